/* A formula on two sets of registers. Alone, its products wait for each other. A target with vectors of two halves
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

void ecgen_frobenius_fourth_twice(ecgen_pair ECGEN_RAM *s)
{
    ecgen_frobenius_fourth(&s->first);
    ecgen_frobenius_fourth(&s->second);
}

#endif
