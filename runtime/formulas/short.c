/* The formulas of the equation y^2 = x^3 + ax + b that do not depend on the coordinates. */
#include "ecgen_internal.h"

void ecgen_curve_right(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[1], &s->q.x);
    ecgen_fe_load(&s->t[0], &ecgen_curve_a);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->t[0]);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->q.x);
    ecgen_fe_load(&s->t[0], &ecgen_curve_b);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->t[0]);
}

void ecgen_curve_gap(ecgen_group ECGEN_RAM *s)
{
    ecgen_curve_right(s);
    ecgen_fe_sqr(&s->t[0], &s->q.y);
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->t[1]);
}

void ecgen_negate(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_neg(&s->t[0], &s->q.y);
}

/* By subtracting, so that an image that only verifies needs no fe_neg. */
void ecgen_reflect(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sub(&s->t[0], &s->q.y, &s->q.y);
    ecgen_fe_sub(&s->q.y, &s->t[0], &s->q.y);
}

#if ECGEN_A_IS_ZERO
/* The root has order 3. */
void ecgen_endomorphism(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_load(&s->t[0], &ecgen_endomorphism_root);
    ecgen_fe_mul(&s->q.x, &s->q.x, &s->t[0]);
}
#else
/* b is 0, and the root has order 4. */
void ecgen_endomorphism(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_load(&s->t[0], &ecgen_endomorphism_root);
    ecgen_fe_mul(&s->q.y, &s->q.y, &s->t[0]);
    ecgen_fe_neg(&s->q.x, &s->q.x);
}
#endif

/* The co-Z ladder of Hamburg, "Faster Montgomery and double-add ladders for short Weierstrass curves".

   The base P, A = mP and B = -(m + 1)P lie on one line. For some Z that is never stored, p holds A and q holds B as
   x = (x - x_P) Z^2 and y = 2y Z^3. t[1] is q.x - p.x up to sign, and t[2] is twice the line's slope, times Z. */

/* m = 1 and Z = 2 y_P: the line is the tangent. */
void ecgen_ladder_start(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_add(&s->t[0], &base->x, &base->x);
    ecgen_fe_add(&s->t[0], &s->t[0], &base->x);
    ecgen_fe_mul(&s->t[2], &s->t[0], &base->x);
    ecgen_fe_load(&s->t[1], &ecgen_curve_a);
    ecgen_fe_add(&s->t[2], &s->t[2], &s->t[1]); /* M = 3 x^2 + a */
    ecgen_fe_add(&s->p.y, &base->y, &base->y);
    ecgen_fe_sqr(&s->p.y, &s->p.y);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->p.y);
    ecgen_fe_sqr(&s->p.y, &s->p.y);
    ecgen_fe_sub(&s->p.x, &s->t[0], &s->t[0]);
    ecgen_fe_sqr(&s->q.x, &s->t[2]);
    ecgen_fe_sub(&s->q.x, &s->q.x, &s->t[0]); /* M^2 - 3 x Z^2 */
    ecgen_fe_copy(&s->t[1], &s->q.x);
    ecgen_fe_add(&s->t[2], &s->t[2], &s->t[2]);
    ecgen_fe_mul(&s->t[0], &s->t[2], &s->q.x);
    ecgen_fe_add(&s->q.y, &s->p.y, &s->t[0]);
}

/* 8M + 3S, whatever a is. The two points must differ in x. Z gains the factor (sum.x - doubled.x) doubled.y. */
void ecgen_ladder_step(ecgen_group ECGEN_RAM *ECGEN_ARG s, ecgen_point ECGEN_RAM *ECGEN_ARG sum,
                       ecgen_point ECGEN_RAM *ECGEN_ARG doubled)
{
    ecgen_fe_sqr(&s->t[1], &s->t[1]);
    ecgen_fe_mul(&sum->y, &sum->y, &doubled->y);      /* L */
    ecgen_fe_sqr(&doubled->y, &doubled->y);           /* H */
    ecgen_fe_mul(&doubled->x, &doubled->x, &s->t[1]); /* B */
    ecgen_fe_mul(&sum->x, &sum->x, &s->t[1]);         /* A */
    ecgen_fe_sub(&s->t[0], &sum->y, &doubled->x);     /* J = L - B */
    ecgen_fe_sub(&s->t[2], &doubled->x, &doubled->y);
    ecgen_fe_sub(&s->t[2], &s->t[2], &s->t[0]);
#if ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul_less_mul(&doubled->x, &sum->x, &doubled->y, &s->t[0]); /* A H - B J */
    ecgen_fe_mul(&sum->x, &sum->y, &doubled->y);                        /* L H */
#else
    ecgen_fe_mul(&s->t[1], &sum->x, &doubled->y);
    ecgen_fe_mul(&doubled->x, &doubled->x, &s->t[0]);
    ecgen_fe_mul(&sum->x, &sum->y, &doubled->y);      /* L H */
    ecgen_fe_sub(&doubled->x, &s->t[1], &doubled->x); /* A H - B J */
#endif
    ecgen_fe_sqr(&s->t[0], &s->t[0]);
    ecgen_fe_sub(&s->t[1], &doubled->x, &sum->x); /* D */
    ecgen_fe_sub(&s->t[0], &s->t[1], &s->t[0]);
    ecgen_fe_mul(&sum->y, &doubled->y, &s->t[0]); /* H (D - J^2) */
    ecgen_fe_mul(&s->t[0], &s->t[2], &s->t[1]);
    ecgen_fe_add(&doubled->y, &sum->y, &s->t[0]);
}

/* Steps, and takes the step back unless `flag` is set. Before it p.x was 0, and the rest waits in registers that a
   step leaves alone. */
void ecgen_ladder_start_at_two(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_copy(&s->p.z, &s->p.y);
    ecgen_fe_copy(&s->q.z, &s->q.y);
    ecgen_fe_copy(&s->t[3], &s->q.x);
    ecgen_ladder_step(s, &s->q, &s->p);
    ecgen_fe_sub(&s->t[0], &s->t[3], &s->t[3]);
    ecgen_fe_select(&s->p.x, &s->t[0], &s->p.x, &s->flag);
    ecgen_fe_select(&s->p.y, &s->p.z, &s->p.y, &s->flag);
    ecgen_fe_select(&s->q.x, &s->t[3], &s->q.x, &s->flag);
    ecgen_fe_select(&s->q.y, &s->q.z, &s->q.y, &s->flag);
    ecgen_fe_sub(&s->t[1], &s->q.x, &s->p.x);
}

void ecgen_ladder_swap(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_swap(&s->p.x, &s->q.x, &s->flag);
    ecgen_fe_swap(&s->p.y, &s->q.y, &s->flag);
}

void ecgen_ladder_divisor(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_add(&s->t[0], &base->x, &base->x);
    ecgen_fe_add(&s->t[0], &s->t[0], &base->x);
}

/* Needs 1/Z = t[0] / t[1]. Gives x and y in p. */
static void co_z_unscale(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_inv(&s->t[1], &s->t[1]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_sqr(&s->t[1], &s->t[0]);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->t[1]);
    ecgen_fe_add(&s->p.x, &s->p.x, &base->x);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[0]);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[1]);
    ecgen_fe_half(&s->p.y, &s->p.y);
}

/* The line gives 3 x_P Z^2 = M^2 - p.x - q.x and 2 y_P Z^3 = p.y - 2M p.x. Their ratio gives Z. */
void ecgen_ladder_recover(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_mul(&s->t[3], &s->t[2], &s->p.x);
    ecgen_fe_sub(&s->t[3], &s->p.y, &s->t[3]);
    ecgen_fe_add(&s->t[1], &base->x, &base->x);
    ecgen_fe_add(&s->t[1], &s->t[1], &base->x);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[3]);
    ecgen_fe_half(&s->t[0], &s->t[2]);
    ecgen_fe_sqr(&s->t[0], &s->t[0]);
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->p.x);
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->q.x);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[0]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &base->y);
    co_z_unscale(s, base);
}

/* When 3 x_P = 0 the line gives 2a Z^4 = 2 p.x q.x + 2M (2 y_P Z^3) instead; a is not 0, or P would have order 3. */
void ecgen_ladder_recover_at_zero(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_mul(&s->t[3], &s->t[2], &s->p.x);
    ecgen_fe_sub(&s->t[3], &s->p.y, &s->t[3]);
    ecgen_fe_mul(&s->t[0], &s->p.x, &s->q.x);
    ecgen_fe_mul(&s->t[1], &s->t[2], &s->t[3]);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->t[0]);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->t[0]);
    ecgen_fe_mul(&s->t[1], &s->t[1], &base->y);
    ecgen_fe_load(&s->t[0], &ecgen_curve_a);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[3]);
    co_z_unscale(s, base);
}

void ecgen_ladder_negate(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_neg(&s->t[0], &s->p.y);
}
