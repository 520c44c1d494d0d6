/* The formulas of the equation y^2 + xy = x^3 + ax^2 + b that do not depend on the coordinates. */
#include "ecgen_internal.h"

void ecgen_curve_right(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_load(&s->t[0], &ecgen_curve_a);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->q.x);
    ecgen_fe_sqr(&s->t[1], &s->q.x);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[0]);
    ecgen_fe_load(&s->t[0], &ecgen_curve_b);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->t[0]);
}

void ecgen_curve_gap(ecgen_group ECGEN_RAM *s)
{
    ecgen_curve_right(s);
    ecgen_fe_add(&s->t[0], &s->q.y, &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->q.y);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]);
}

#if !ECGEN_LAMBDA
void ecgen_negate(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_add(&s->t[0], &s->q.y, &s->q.x);
}
#endif

void ecgen_reflect(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_add(&s->q.y, &s->q.y, &s->q.x);
}

void ecgen_y_over_x(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_inv(&s->t[0], &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->q.y);
}

void ecgen_y_from_ratio(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->q.y, &s->t[0], &s->q.x);
}

void ecgen_over_x_squared(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_inv(&s->t[0], &s->q.x);
    ecgen_fe_sqr(&s->t[0], &s->t[0]);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[0]);
}

void ecgen_x_plus_a(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_load(&s->t[1], &ecgen_curve_a);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->q.x);
}

void ecgen_y_plus_xz(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->q.x);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->q.y);
}

/* The Frobenius map of a Koblitz curve, in any coordinates. */

void ecgen_frobenius(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->p.z, &s->p.z);
    ecgen_fe_sqr(&s->p.x, &s->p.x);
    ecgen_fe_sqr(&s->p.y, &s->p.y);
}

/* A target that fuses formulas keeps the coordinates in registers between these. */
void ecgen_frobenius_fourth(ecgen_group ECGEN_RAM *s)
{
    ecgen_frobenius(s);
    ecgen_frobenius(s);
    ecgen_frobenius(s);
    ecgen_frobenius(s);
}

/* The ladder of Lopez and Dahab, "Fast multiplication on elliptic curves over GF(2^m) without precomputation".

   Only x = X / Z is kept. t[2] is x of the base P, which must not be 0, and t[3] is the square root of b. */

/* m = 0 */
void ecgen_ladder_start(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_copy(&s->t[2], &base->x);
    ecgen_fe_load(&s->t[3], &ecgen_root_b);
    ecgen_fe_load(&s->p.x, &ecgen_one);
    ecgen_fe_add(&s->p.z, &s->p.x, &s->p.x);
    ecgen_fe_copy(&s->q.x, &base->x);
    ecgen_fe_copy(&s->q.z, &s->p.x);
}

/* All that the sum needs of the two points. It is the same whichever of them is doubled. */
static void cross_products(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[0], &s->q.x, &s->p.z);
    ecgen_fe_mul(&s->t[1], &s->q.z, &s->p.x);
}

static void finish_step(ecgen_group ECGEN_RAM *s, ecgen_point ECGEN_RAM *sum, ecgen_point ECGEN_RAM *doubled)
{
    ecgen_fe_sqr(&doubled->x, &doubled->x);
    ecgen_fe_sqr(&doubled->z, &doubled->z);
    ecgen_fe_add(&sum->z, &s->t[0], &s->t[1]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_sqr(&sum->z, &sum->z);
#if ECGEN_B_IS_ONE
    ecgen_fe_add(&s->t[1], &doubled->x, &doubled->z);
#else
    ecgen_fe_mul(&s->t[1], &doubled->z, &s->t[3]);
    ecgen_fe_add(&s->t[1], &s->t[1], &doubled->x);
#endif
    ecgen_fe_mul(&doubled->z, &doubled->x, &doubled->z);
    ecgen_fe_mul(&sum->x, &sum->z, &s->t[2]);
    ecgen_fe_sqr(&doubled->x, &s->t[1]); /* X^4 + b Z^4 */
    ecgen_fe_add(&sum->x, &sum->x, &s->t[0]);
}

/* 6M + 4S; 5M + 4S when b = 1. It holds for every m. */
void ecgen_ladder_step(ecgen_group ECGEN_RAM *ECGEN_ARG s, ecgen_point ECGEN_RAM *ECGEN_ARG sum,
                       ecgen_point ECGEN_RAM *ECGEN_ARG doubled)
{
    cross_products(s);
    finish_step(s, sum, doubled);
}

void ecgen_ladder_swap(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_swap(&s->p.x, &s->q.x, &s->flag);
    ecgen_fe_swap(&s->p.z, &s->q.z, &s->flag);
}

/* The longest chain starts at the cross products, so they do not wait for the swap. */
void ecgen_ladder_rung(ecgen_group ECGEN_RAM *s)
{
    cross_products(s);
    ecgen_ladder_swap(s);
    finish_step(s, &s->q, &s->p);
}

/* y = (x_P + x) ((X1 + x_P Z1) (X2 + x_P Z2) + (x_P^2 + y_P) Z1 Z2) / (x_P Z1 Z2) + y_P, for finite p and q. */
void ecgen_ladder_recover(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_mul(&s->t[3], &s->p.z, &s->q.z);
    ecgen_fe_mul(&s->p.z, &s->p.z, &base->x);
    ecgen_fe_mul(&s->q.z, &s->q.z, &base->x);
    ecgen_fe_add(&s->t[0], &s->p.z, &s->p.x);
    ecgen_fe_add(&s->t[1], &s->q.z, &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_sqr(&s->t[1], &base->x);
    ecgen_fe_add(&s->t[1], &s->t[1], &base->y);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[3]);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_mul(&s->t[3], &s->t[3], &base->x);
    ecgen_fe_inv(&s->t[3], &s->t[3]);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->q.z);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[3]);
    ecgen_fe_add(&s->t[1], &s->p.x, &base->x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_add(&s->p.y, &s->t[0], &base->y);
}

void ecgen_ladder_negate(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_add(&s->t[0], &s->p.y, &s->p.x);
}
