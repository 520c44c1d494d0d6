/* Jacobian coordinates: x = X / Z^2 and y = Y / Z^3. M and S count products and squares. */
#include "ecgen_internal.h"

#if ECGEN_NEEDS_WEIGHT

void ecgen_weigh(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_load(&s->t[0], &ecgen_curve_a);
    ecgen_fe_sqr(&s->t[3], &s->p.z);
    ecgen_fe_sqr(&s->t[3], &s->t[3]);
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->t[0]);
}

/* For any a, given the weight W = a Z^4: 3M + 4S. Halving the slope saves the small multiples. */
void ecgen_double(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[0], &s->p.x);
    ecgen_fe_sqr(&s->t[2], &s->p.y);
    ecgen_fe_mul(&s->p.z, &s->p.y, &s->p.z);
    ecgen_fe_add(&s->t[1], &s->t[0], &s->t[3]);
    ecgen_fe_half(&s->t[1], &s->t[1]);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]); /* L = (3 X^2 + W) / 2 */
    ecgen_fe_mul(&s->t[1], &s->p.x, &s->t[2]);  /* T = X Y^2 */
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
    ecgen_fe_sqr(&s->t[2], &s->t[2]); /* Y^4, which ecgen_reweigh reads */
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[1]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[1]); /* L^2 - 2T */
    ecgen_fe_sub(&s->t[1], &s->t[1], &s->p.x);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[1], &s->t[2]); /* L (T - X') - Y^4 */
}

/* Within a run of doublings W costs 1M to renew: the modified coordinates of Cohen, Miyaji and Ono. */
void ecgen_reweigh(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->t[2]);
}

/* Leaves the weight as a doubling does: as two factors, which ecgen_reweigh multiplies. */
void ecgen_factor_weight(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[3], &s->p.z);
    ecgen_fe_load(&s->t[2], &ecgen_curve_a);
    ecgen_fe_sqr(&s->t[3], &s->t[3]);
}

#elif ECGEN_SPARES_HALF

/* For a = 0 or -3, in a build that has no other use for fe_half: a few more sums take less code than that kernel. */
void ecgen_double(ecgen_group ECGEN_RAM *s)
{
#if ECGEN_A_IS_ZERO
    ecgen_fe_sqr(&s->t[0], &s->p.x);
#else
    ecgen_fe_sqr(&s->t[0], &s->p.z);
    ecgen_fe_sub(&s->t[1], &s->p.x, &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->p.x, &s->t[0]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
#endif
    ecgen_fe_add(&s->t[1], &s->t[0], &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]); /* M = 3 X^2 + a Z^4 */
    ecgen_fe_add(&s->t[1], &s->p.y, &s->p.y);
    ecgen_fe_mul(&s->p.z, &s->t[1], &s->p.z);
    ecgen_fe_mul(&s->t[2], &s->t[1], &s->p.y);
    ecgen_fe_add(&s->t[1], &s->t[2], &s->t[2]);
    ecgen_fe_mul(&s->t[3], &s->p.x, &s->t[1]);  /* S = 4 X Y^2 */
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->t[1]); /* 8 Y^4 */
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]); /* M^2 - 2S */
    ecgen_fe_sub(&s->t[3], &s->t[3], &s->p.x);
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[3], &s->t[2]); /* M (S - X') - 8 Y^4 */
}

#elif ECGEN_A_IS_ZERO

/* For a = 0: 3M + 4S. Halving the slope saves the small multiples. */
void ecgen_double(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[0], &s->p.x);
    ecgen_fe_sqr(&s->t[2], &s->p.y);
    ecgen_fe_mul(&s->p.z, &s->p.y, &s->p.z);
    ecgen_fe_half(&s->t[1], &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]); /* L = 3/2 X^2 */
    ecgen_fe_mul(&s->t[3], &s->p.x, &s->t[2]);  /* T = X Y^2 */
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
#if !ECGEN_JOINS_PRODUCTS
    ecgen_fe_sqr(&s->t[2], &s->t[2]);
#endif
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]); /* L^2 - 2T */
    ecgen_fe_sub(&s->t[3], &s->t[3], &s->p.x);
#if ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul_less_sqr(&s->p.y, &s->t[3], &s->t[0], &s->t[2]); /* L (T - X') - Y^4 */
#else
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[3], &s->t[2]); /* L (T - X') - Y^4 */
#endif
}

#else

/* For a = -3: 4M + 4S or 3M + 5S. Halving the slope saves the small multiples. */
void ecgen_double(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[0], &s->p.z);
    ecgen_fe_sqr(&s->t[2], &s->p.y);
#if ECGEN_PREFERS_SQUARES
    ecgen_fe_add(&s->p.z, &s->p.y, &s->p.z);
    ecgen_fe_sqr(&s->p.z, &s->p.z);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[0]);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[2]);
    ecgen_fe_half(&s->p.z, &s->p.z); /* Y Z */
#else
    ecgen_fe_mul(&s->p.z, &s->p.y, &s->p.z);
#endif
    ecgen_fe_sub(&s->t[1], &s->p.x, &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->p.x, &s->t[0]);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_mul(&s->t[3], &s->p.x, &s->t[2]); /* T = X Y^2 */
    ecgen_fe_half(&s->t[1], &s->t[0]);
    ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]); /* L = 3/2 (X^2 - Z^4) */
#if !ECGEN_JOINS_PRODUCTS
    ecgen_fe_sqr(&s->t[2], &s->t[2]);
#endif
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]); /* L^2 - 2T */
    ecgen_fe_sub(&s->t[3], &s->t[3], &s->p.x);
#if ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul_less_sqr(&s->p.y, &s->t[3], &s->t[0], &s->t[2]); /* L (T - X') - Y^4 */
#else
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[3], &s->t[2]); /* L (T - X') - Y^4 */
#endif
}

#endif

/* 8M + 3S or 7M + 4S */
void ecgen_add_affine(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[3], &s->p.z);
    ecgen_fe_mul(&s->t[0], &s->p.z, &s->q.y);
    ecgen_fe_mul(&s->t[2], &s->t[3], &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[3]);
    ecgen_fe_sub(&s->t[1], &s->t[2], &s->p.x); /* H */
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->p.y); /* R */
    ecgen_fe_sqr(&s->t[2], &s->t[1]);
#if ECGEN_PREFERS_SQUARES
    ecgen_fe_add(&s->p.z, &s->p.z, &s->t[1]);
    ecgen_fe_sqr(&s->p.z, &s->p.z);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[3]);
    ecgen_fe_sub(&s->p.z, &s->p.z, &s->t[2]);
    ecgen_fe_half(&s->p.z, &s->p.z); /* Z H */
#else
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->t[1]);
#endif
    ecgen_fe_mul(&s->t[3], &s->t[2], &s->t[1]); /* H^3 */
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->p.x);  /* V = X H^2 */
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[2]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[2]); /* R^2 - H^3 - 2V */
    ecgen_fe_sub(&s->t[2], &s->t[2], &s->p.x);
#if ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul_less_mul(&s->p.y, &s->t[2], &s->t[0], &s->t[3]); /* R (V - X') - Y H^3 */
#else
    ecgen_fe_mul(&s->t[3], &s->t[3], &s->p.y);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[2], &s->t[3]); /* R (V - X') - Y H^3 */
#endif
}

/* 11M + 3S */
void ecgen_add_chudnovsky(ecgen_group ECGEN_RAM *s)
{
    /* Scaling by q.z maps the curve to one where q is affine, and addition does not depend on the curve. */
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->zz);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->zzz);
    ecgen_add_affine(s);
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->q.z);
}

/* 4M + 2S. Z is the difference of the x, and its powers come on the way. So adding the sum to p makes 15M + 5S in all,
   where adding each point takes 16M + 6S. */
void ecgen_couple(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sub(&s->q.z, &s->zz, &s->q.x);   /* H */
    ecgen_fe_sub(&s->t[0], &s->zzz, &s->q.y); /* R */
    ecgen_fe_sqr(&s->zz, &s->q.z);
    ecgen_fe_sqr(&s->t[2], &s->t[0]);
    ecgen_fe_mul(&s->zzz, &s->zz, &s->q.z);
    ecgen_fe_mul(&s->t[1], &s->zz, &s->q.x); /* V = x H^2 */
    ecgen_fe_sub(&s->q.x, &s->t[2], &s->t[1]);
    ecgen_fe_sub(&s->q.x, &s->q.x, &s->zzz);
    ecgen_fe_sub(&s->q.x, &s->q.x, &s->t[1]); /* R^2 - H^3 - 2V */
    ecgen_fe_sub(&s->t[1], &s->t[1], &s->q.x);
#if ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul_less_mul(&s->q.y, &s->t[1], &s->t[0], &s->zzz); /* R (V - X') - y H^3 */
#else
    ecgen_fe_mul(&s->t[2], &s->zzz, &s->q.y);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[0]);
    ecgen_fe_sub(&s->q.y, &s->t[1], &s->t[2]); /* R (V - X') - y H^3 */
#endif
}

/* I + 2M + S. Where an inversion costs under about seven products, that is less than adding either point to p. */
void ecgen_couple_affine(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sub(&s->t[1], &s->zz, &s->q.x);
    ecgen_fe_sub(&s->t[0], &s->zzz, &s->q.y);
    ecgen_fe_inv(&s->t[1], &s->t[1]);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[0]); /* the slope */
    ecgen_fe_sqr(&s->t[0], &s->t[1]);
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->zz);
    ecgen_fe_sub(&s->q.x, &s->t[0], &s->q.x);
    ecgen_fe_sub(&s->t[0], &s->zz, &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_sub(&s->q.y, &s->t[0], &s->zzz);
}

/* 13M + 5S, after Longa and Miri, "New composite operations and precomputation scheme for elliptic curve
   cryptosystems over prime fields". 2p + q is (p + q) + p, and the first sum leaves p over its own Z for free. */
void ecgen_double_add_affine(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[3], &s->p.z);
    ecgen_fe_mul(&s->t[0], &s->p.z, &s->q.y);
    ecgen_fe_mul(&s->t[2], &s->t[3], &s->q.x);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[3]);
    ecgen_fe_sub(&s->t[1], &s->t[2], &s->p.x); /* H */
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->p.y); /* R */
    ecgen_fe_sqr(&s->t[2], &s->t[1]);
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->t[1]);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[2]);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->t[2]); /* V = X H^2 */
    ecgen_fe_sqr(&s->t[3], &s->t[0]);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[1]); /* W = Y H^3, so that p is (V, W) over the new Z */
    ecgen_fe_add(&s->t[2], &s->p.x, &s->p.x);
    ecgen_fe_sub(&s->t[1], &s->t[1], &s->t[3]);
    ecgen_fe_add(&s->t[2], &s->t[2], &s->p.x);
    ecgen_fe_add(&s->t[1], &s->t[1], &s->t[2]); /* the second H: V less the X of p + q */
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->t[1]);
    ecgen_fe_sqr(&s->t[2], &s->t[1]);
    ecgen_fe_add(&s->t[3], &s->p.y, &s->p.y);
    ecgen_fe_sub(&s->t[0], &s->t[3], &s->t[0]); /* the second R: W less the Y of p + q */
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->t[1]);
    ecgen_fe_mul(&s->t[3], &s->t[2], &s->t[1]);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->p.x);
    ecgen_fe_sqr(&s->p.x, &s->t[0]);
#if !ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[3]);
#endif
    ecgen_fe_add(&s->p.x, &s->p.x, &s->t[3]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[2]);
    ecgen_fe_sub(&s->p.x, &s->p.x, &s->t[2]); /* R^2 + H^3 - 2 V H^2 */
    ecgen_fe_sub(&s->t[2], &s->t[2], &s->p.x);
#if ECGEN_JOINS_PRODUCTS
    ecgen_fe_mul_less_mul(&s->p.y, &s->t[2], &s->t[0], &s->t[3]); /* R (V H^2 - X') - W H^3 */
#else
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->t[0]);
    ecgen_fe_sub(&s->p.y, &s->t[2], &s->p.y); /* R (V H^2 - X') - W H^3 */
#endif
}

/* 16M + 5S, scaled as in ecgen_add_chudnovsky. */
void ecgen_double_add_chudnovsky(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->zz);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->zzz);
    ecgen_double_add_affine(s);
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->q.z);
}

void ecgen_share_z(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[0], &s->p.z);
    ecgen_fe_mul(&s->q.y, &s->q.y, &s->p.z);
    ecgen_fe_mul(&s->q.x, &s->q.x, &s->t[0]);
    ecgen_fe_mul(&s->q.y, &s->q.y, &s->t[0]);
}

/* 5M + 2S, after Meloni, "New point addition formulae for ECC applications". */
void ecgen_add_co_z(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sub(&s->t[1], &s->q.x, &s->p.x); /* H */
    ecgen_fe_sub(&s->t[0], &s->q.y, &s->p.y); /* R */
    ecgen_fe_sqr(&s->t[2], &s->t[1]);
    ecgen_fe_mul(&s->p.z, &s->p.z, &s->t[1]);
    ecgen_fe_mul(&s->t[1], &s->t[1], &s->t[2]);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->t[2]); /* V = X H^2 */
    ecgen_fe_sqr(&s->q.x, &s->t[0]);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[1]); /* W = Y H^3, so that p is (V, W) over the new Z */
    ecgen_fe_sub(&s->q.x, &s->q.x, &s->t[1]);
    ecgen_fe_sub(&s->q.x, &s->q.x, &s->p.x);
    ecgen_fe_sub(&s->q.x, &s->q.x, &s->p.x); /* R^2 - H^3 - 2V */
    ecgen_fe_sub(&s->q.y, &s->p.x, &s->q.x);
    ecgen_fe_mul(&s->q.y, &s->q.y, &s->t[0]);
    ecgen_fe_sub(&s->q.y, &s->q.y, &s->p.y); /* R (V - X') - W */
}

void ecgen_powers_of_z(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->zz, &s->q.z);
    ecgen_fe_mul(&s->zzz, &s->zz, &s->q.z);
}

void ecgen_unscale(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[1], &s->t[0]);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[0]);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->t[1]);
    ecgen_fe_mul(&s->p.y, &s->p.y, &s->t[1]);
}

void ecgen_compare_x(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sqr(&s->t[0], &s->p.z);
    ecgen_fe_mul(&s->t[0], &s->t[0], &s->q.x);
    ecgen_fe_sub(&s->t[0], &s->t[0], &s->p.x);
}
