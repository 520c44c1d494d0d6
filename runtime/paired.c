/* Two sums on two sets of registers. A formula's products wait for each other. A target with vectors of two halves
   fuses these with one set in each, and so runs both in little more than the time of one. */
#include "ecgen_internal.h"

#if ECGEN_PAIRED

void ecgen_add_affine_twice(ecgen_pair ECGEN_RAM *s)
{
    ecgen_add_affine(&s->first);
    ecgen_add_affine(&s->second);
}

void ecgen_add_chudnovsky_twice(ecgen_pair ECGEN_RAM *s)
{
    ecgen_add_chudnovsky(&s->first);
    ecgen_add_chudnovsky(&s->second);
}

/* p = tau^4 p + q */
void ecgen_tau_window_twice(ecgen_pair ECGEN_RAM *s)
{
    ecgen_frobenius_fourth(&s->first);
    ecgen_add_chudnovsky(&s->first);
    ecgen_frobenius_fourth(&s->second);
    ecgen_add_chudnovsky(&s->second);
}

void ecgen_copy_point(ecgen_point ECGEN_RAM *to, const ecgen_point ECGEN_RAM *from) ECGEN_STACKED
{
    ecgen_fe_copy(&to->x, &from->x);
    ecgen_fe_copy(&to->y, &from->y);
    ecgen_fe_copy(&to->z, &from->z);
}

/* Needs a finite second.p. Gives first.p = first.p + second.p, in constant time. Overwrites first.q. */
void ecgen_join_pair(ecgen_pair ECGEN_RAM *pair) ECGEN_STACKED
{
    ecgen_copy_point(&pair->first.q, &pair->second.p);
    ecgen_add_guarded(&pair->first, ECGEN_FROM_SEED);
}

#endif
