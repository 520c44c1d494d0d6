/* The formulas that are the same for every equation and all coordinates. */
#include "ecgen_internal.h"

#if !ECGEN_BINARY_WEIERSTRASS /* binary.c has its own */
void ecgen_ladder_rung(ecgen_group ECGEN_RAM *s)
{
    ecgen_ladder_swap(s);
    ecgen_ladder_step(s, &s->q, &s->p);
}
#endif

void ecgen_divide_by_z(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_inv(&s->t[0], &s->p.z);
    ecgen_unscale(s);
}

void ecgen_batch_gather(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->p.z);
}

void ecgen_batch_invert(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_inv(&s->t[2], &s->t[2]);
}

void ecgen_batch_split(ecgen_group ECGEN_RAM *s)
{
    ecgen_fe_mul(&s->t[0], &s->t[2], &s->t[0]);
    ecgen_fe_mul(&s->t[2], &s->t[2], &s->p.z);
}
