/* The extended coordinates of Hisil, Wong, Carter and Dawson, "Twisted Edwards curves revisited": x = X / Z, y = Y / Z
   and xy = T / Z. Doubling does not read T, so it is kept as its two factors e and h, and only an addition multiplies
   them, as in Hamburg, "Fast and compact elliptic-curve cryptography".

   As a is a square and d is not, no denominator is ever zero: the formulas are right for all points of the curve. */
#include "ecgen_internal.h"

static void load_coefficients(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_load(&s->d, &ecgen_curve_d);
#if ECGEN_A_IS_MINUS_ONE
    ecgen_fe_add(&s->d, &s->d, &s->d);
#elif ECGEN_GENERAL_A
    ecgen_fe_load(&s->a, &ecgen_curve_a);
#endif
}

void ecgen_start_at_identity(ecgen_group ECGEN_RAM *s)
{
    load_coefficients(s);
    ecgen_fe_load(&s->p.y, &ecgen_one);
    ecgen_fe_sub(&s->p.x, &s->p.y, &s->p.y);
    ecgen_fe_copy(&s->p.z, &s->p.y);
    ecgen_fe_copy(&s->e, &s->p.x);
    ecgen_fe_copy(&s->h, &s->p.y);
}

/* Scaling by Z makes T = X Y. */
void ecgen_start_at_q(ecgen_group ECGEN_RAM *s)
{
    load_coefficients(s);
    ecgen_fe_mul(&s->p.x, &s->q.x, &s->q.z);
    ecgen_fe_mul(&s->p.y, &s->q.y, &s->q.z);
    ecgen_fe_sqr(&s->p.z, &s->q.z);
    ecgen_fe_copy(&s->e, &s->q.x);
    ecgen_fe_copy(&s->h, &s->q.y);
}

/* Needs x = e / t[1] and y = h / t[0]. Gives that point in p. */
static void clear_denominators(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->p.y, &s->h, &s->t[1]);
    ecgen_fe_mul(&s->p.x, &s->e, &s->t[0]);
    ecgen_fe_mul(&s->p.z, &s->t[0], &s->t[1]);
}

/* 3M + 4S, and for a general a one more M. With G = Y^2 + a X^2, x = 2 X Y / G and y = (Y^2 - a X^2) / (2 Z^2 - G). */
void ecgen_double(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_add(&s->e, &s->p.x, &s->p.y);
    ecgen_fe_sqr(&s->t[2], &s->p.x);
    ecgen_fe_sqr(&s->t[3], &s->p.y);
    ecgen_fe_sqr(&s->t[0], &s->p.z);
    ecgen_fe_sqr(&s->e, &s->e);
#if ECGEN_A_IS_MINUS_ONE
    ecgen_fe_add(&s->h, &s->t[3], &s->t[2]);
    ecgen_fe_sub(&s->e, &s->e, &s->h);
    ecgen_fe_sub(&s->t[1], &s->t[3], &s->t[2]);
#elif ECGEN_GENERAL_A
    ecgen_fe_sub(&s->e, &s->e, &s->t[2]);
    ecgen_fe_sub(&s->e, &s->e, &s->t[3]);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->a);
    ecgen_fe_sub(&s->h, &s->t[3], &s->t[2]);
    ecgen_fe_add(&s->t[1], &s->t[3], &s->t[2]);
#else
    ecgen_fe_sub(&s->h, &s->t[3], &s->t[2]);
    ecgen_fe_add(&s->t[1], &s->t[3], &s->t[2]);
    ecgen_fe_sub(&s->e, &s->e, &s->t[1]);
#endif
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[0]);
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->t[1]);
    clear_denominators(s);
}

#if !ECGEN_A_IS_MINUS_ONE
/* Gives e = X1 Y2 + Y1 X2 and h = Y1 Y2 - a X1 X2. Keeps t[2] and t[3]. */
static void find_numerators(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_add(&s->e, &s->p.x, &s->p.y);
    ecgen_fe_add(&s->h, &s->q.x, &s->q.y);
    ecgen_fe_mul(&s->t[0], &s->p.x, &s->q.x);
    ecgen_fe_mul(&s->t[1], &s->p.y, &s->q.y);
    ecgen_fe_mul(&s->e, &s->e, &s->h);
    ecgen_fe_sub(&s->e, &s->e, &s->t[0]);
    ecgen_fe_sub(&s->e, &s->e, &s->t[1]);
#if ECGEN_GENERAL_A
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->a);
#endif
    ecgen_fe_sub(&s->h, &s->t[1], &s->t[0]);
}
#endif

/* Needs t[2] = the register d times the T of both points, and t[3] = the product of their Z. Gives p = p + q:
   x = (X1 Y2 + Y1 X2) / (Z1 Z2 + d T1 T2) and y = (Y1 Y2 - a X1 X2) / (Z1 Z2 - d T1 T2). */
static void complete_addition(ecgen_group ECGEN_RAM *s)
{
#if ECGEN_A_IS_MINUS_ONE
    /* Two products give twice each numerator, so the denominators are doubled too. */
    ecgen_fe_add(&s->t[3], &s->t[3], &s->t[3]);
    ecgen_fe_add(&s->t[0], &s->p.y, &s->p.x);
    ecgen_fe_add(&s->e, &s->q.y, &s->q.x);
    ecgen_fe_sub(&s->t[1], &s->p.y, &s->p.x);
    ecgen_fe_sub(&s->h, &s->q.y, &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->e);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->h);
    ecgen_fe_sub(&s->e, &s->t[0], &s->t[1]);
    ecgen_fe_add(&s->h, &s->t[0], &s->t[1]);
#else
    find_numerators(s);
#endif
    ecgen_fe_sub(&s->t[0], &s->t[3], &s->t[2]);
    ecgen_fe_add(&s->t[1], &s->t[3], &s->t[2]);
    clear_denominators(s);
}

/* 9M for a = -1 */
void ecgen_add_affine(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[2], &s->q.x, &s->q.y);
    ecgen_fe_mul(&s->t[0], &s->e, &s->h);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->d);
    ecgen_fe_copy(&s->t[3], &s->p.z);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->t[0]);
    complete_addition(s);
}

/* 8M for a = -1 */
void ecgen_add_chudnovsky(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[2], &s->e, &s->h);
    ecgen_fe_mul(&s->t[3], &s->p.z, &s->q.z);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->dt);
    complete_addition(s);
}

/* Gives q.x and q.y of -q if `flag` is set, for a q in Niels form. */
static void reflect_niels_if(ecgen_group ECGEN_RAM *s)
{
#if ECGEN_A_IS_MINUS_ONE
    ecgen_fe_swap(&s->q.x, &s->q.y, &s->flag);
#else
    ecgen_fe_neg(&s->t[0], &s->q.x);
    ecgen_fe_select(&s->q.x, &s->q.x, &s->t[0], &s->flag);
#endif
}

void ecgen_start_at_niels(ecgen_group ECGEN_RAM *s)
{
    load_coefficients(s);
    reflect_niels_if(s);
#if ECGEN_A_IS_MINUS_ONE
    ecgen_fe_sub(&s->p.x, &s->q.y, &s->q.x);
    ecgen_fe_add(&s->p.y, &s->q.y, &s->q.x);
#else
    ecgen_fe_copy(&s->p.x, &s->q.x);
    ecgen_fe_copy(&s->p.y, &s->q.y);
#endif
    ecgen_fe_load(&s->p.z, &ecgen_one);
    ecgen_fe_copy(&s->e, &s->p.x);
    ecgen_fe_copy(&s->h, &s->p.y);
}

/* 7M for a = -1. The other sign of q.z would exchange the denominators. */
void ecgen_add_niels(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[2], &s->e, &s->h);
    reflect_niels_if(s);
#if ECGEN_A_IS_MINUS_ONE
    ecgen_fe_add(&s->t[0], &s->p.y, &s->p.x);
    ecgen_fe_sub(&s->t[1], &s->p.y, &s->p.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->q.y);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->q.z);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->q.x);
    ecgen_fe_sub(&s->e, &s->t[0], &s->t[1]);
    ecgen_fe_add(&s->h, &s->t[0], &s->t[1]);
#else
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->q.z);
    find_numerators(s);
#endif
    ecgen_fe_sub(&s->t[0], &s->p.z, &s->t[2]);
    ecgen_fe_add(&s->t[1], &s->p.z, &s->t[2]);
    ecgen_fe_swap(&s->t[0], &s->t[1], &s->flag);
    clear_denominators(s);
}

void ecgen_entry_term(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[0], &s->e, &s->h);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->d);
}

void ecgen_minus_x_and_dt(ecgen_group ECGEN_RAM *s)
{
    ecgen_minus_x(s);
    ecgen_fe_neg(&s->t[1], &s->dt);
}

void ecgen_unscale(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->t[0]);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[0]);
}

void ecgen_divide_by_z(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_inv(&s->t[0], &s->p.z);
    ecgen_unscale(s);
}
