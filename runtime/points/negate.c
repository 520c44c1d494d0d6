/* A sign that a secret decides. */
#include "ecgen_internal.h"

void ecgen_negate_if(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
#if ECGEN_LAMBDA && ECGEN_WORD_BITS == 64
    /* The slope gains 1. Here three calls would take longer than the work. */
    ecgen_word mask = 0u - s->flag;
    unsigned i;
    ECGEN_HIDE(ecgen_word, mask);
    for (i = 0; i < ECGEN_FE_WORDS; i++)
        s->q.y.word[i] ^= ecgen_one.word[i] & mask;
#else
    ecgen_negate(s);
    ecgen_fe_select(&s->q.y, &s->q.y, &s->t[0], &s->flag);
#endif
}
