/* Point compression in odd characteristic. */
#include "ecgen_internal.h"

uint8_t ecgen_sign_bit_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
#if ECGEN_FIELD_EXTENSION
    /* The parity of the lowest non-zero coefficient. Alone in an element, a coefficient is its own integer. */
    unsigned first, i;
    for (first = 0; first < ECGEN_FE_WORDS; first += ECGEN_FE_COEFFICIENT_WORDS) {
        ecgen_wipe(&s->t[0], sizeof s->t[0]);
        for (i = 0; i < ECGEN_FE_COEFFICIENT_WORDS; i++)
            ((volatile ecgen_word ECGEN_RAM *)s->t[0].word)[i] = s->q.y.word[first + i];
        if (!ecgen_is_zero(s, &s->t[0]))
            break;
    }
    ecgen_fe_to_bytes(w->number, &s->t[0]);
#else
    ecgen_fe_to_bytes(w->number, &s->q.y);
#endif
    return w->number[ECGEN_FIELD_BYTES - 1] & 1;
}

void ecgen_find_y_var(ecgen_workspace ECGEN_RAM *w, uint8_t sign_bit) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_curve_right(s);
    ECGEN_TICK();
#if ECGEN_TWO_ADICITY == 1
    ecgen_fe_power_root(&s->q.y, &s->t[1]); /* to (q + 1) / 4 */
#else
    ecgen_square_root_var(s);
#endif
    if (ecgen_sign_bit_var(w) != sign_bit) {
        /* An image that only verifies then needs no fe_neg. */
        ecgen_fe_sub(&s->t[0], &s->q.y, &s->q.y);
        ecgen_fe_sub(&s->q.y, &s->t[0], &s->q.y);
    }
}
