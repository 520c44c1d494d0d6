/* The ladder of Montgomery, "Speeding the Pollard and elliptic curve methods of factorization", on
   B y^2 = x^3 + A x^2 + x. A point is x = X / Z. Nothing depends on B, so the formulas serve the twist too. */
#include "ecgen_internal.h"

void ecgen_ladder_start(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *base)
{
    ecgen_fe_load(&s->p.x, &ecgen_one);
    ecgen_fe_sub(&s->p.z, &s->p.x, &s->p.x);
    ecgen_fe_copy(&s->q.x, &base->x);
    ecgen_fe_copy(&s->q.z, &s->p.x);
    ecgen_fe_copy(&s->t[2], &base->x);
#if !ECGEN_SMALL_A24
    ecgen_fe_load(&s->t[3], &ecgen_a24);
#endif
}

/* 5M + 4S, and a product by (A + 2) / 4. The sum is the same whichever way round the points are, so they are not
   exchanged: the flag only picks the one to double. p.y and q.y are scratch.
   The order keeps products from waiting on the call just before, also from one rung to the next. */
void ecgen_ladder_rung(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_sub(&s->q.y, &s->q.x, &s->q.z);
    ecgen_fe_add(&s->p.y, &s->q.x, &s->q.z);
    ecgen_fe_sub(&s->t[1], &s->p.x, &s->p.z);
    ecgen_fe_add(&s->t[0], &s->p.x, &s->p.z);
    ecgen_fe_mul(&s->q.x, &s->t[0], &s->q.y);
    ecgen_fe_select(&s->t[0], &s->t[0], &s->p.y, &s->flag);
    ecgen_fe_mul(&s->q.z, &s->p.y, &s->t[1]);
    ecgen_fe_add(&s->p.x, &s->q.x, &s->q.z);
    ecgen_fe_sqr(&s->t[0], &s->t[0]); /* (X + Z)^2 */
    ecgen_fe_select(&s->t[1], &s->t[1], &s->q.y, &s->flag);
    ecgen_fe_sqr(&s->t[1], &s->t[1]); /* (X - Z)^2 */
    ecgen_fe_sub(&s->q.y, &s->q.x, &s->q.z);
    ecgen_fe_sub(&s->p.y, &s->t[0], &s->t[1]); /* 4 X Z */
    ecgen_fe_sqr(&s->q.z, &s->q.y);
#if ECGEN_SMALL_A24
    ecgen_fe_add_times_a24(&s->p.z, &s->t[1], &s->p.y);
#else
    ecgen_fe_mul(&s->p.z, &s->p.y, &s->t[3]);
    ecgen_fe_add(&s->p.z, &s->p.z, &s->t[1]);
#endif
    ecgen_fe_sqr(&s->q.x, &s->p.x);
    ecgen_fe_mul(&s->p.z, &s->p.y, &s->p.z);
    ecgen_fe_mul(&s->q.z, &s->q.z, &s->t[2]);
    ecgen_fe_mul(&s->p.x, &s->t[0], &s->t[1]);
}

void ecgen_ladder_swap(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_swap(&s->p.x, &s->q.x, &s->flag);
    ecgen_fe_swap(&s->p.z, &s->q.z, &s->flag);
}

void ecgen_ladder_finish(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_inv(&s->p.z, &s->p.z);
    ecgen_fe_mul(&s->p.x, &s->p.x, &s->p.z);
}
