/* k * G by de Rooij, "Efficient exponentiation using precomputation and vector addition chains". Its time depends on k.

   The sum of digit[i] * point[i] stays k * G while Euclid's algorithm shrinks the two largest digits. */
#include "ecgen_internal.h"

/* p = (digit[large] / divisor) * point[large]; the digit becomes the remainder. */
static void take_quotient(ecgen_workspace ECGEN_RAM *w, unsigned large, uint32_t divisor) ECGEN_STACKED
{
    uint8_t shifts = 0;
    for (; divisor <= w->rooij_digits[large] >> 1; divisor <<= 1)
        shifts++;
    w->rooij_digits[large] -= divisor;
    ecgen_get(&w->phase.group, &w->rooij_points[large]);
    ecgen_take(&w->phase.group, ECGEN_FROM_AFFINE);
    while (shifts--) {
        divisor >>= 1;
        ecgen_double_times(&w->phase.group, 1);
        if (w->rooij_digits[large] >= divisor) {
            w->rooij_digits[large] -= divisor;
            ecgen_add_var(&w->phase.group, ECGEN_FROM_AFFINE);
        }
    }
}

/* The largest digit but for `except`; ROOIJ_DIGITS if the others are all zero. */
static unsigned largest(const ecgen_workspace ECGEN_RAM *w, unsigned except) ECGEN_STACKED
{
    unsigned i, found = ECGEN_ROOIJ_DIGITS;
    uint32_t most = 0;
    for (i = 0; i < ECGEN_ROOIJ_DIGITS; i++) {
        if (i != except && w->rooij_digits[i] > most) {
            most = w->rooij_digits[i];
            found = i;
        }
    }
    return found;
}

static void load_terms(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    unsigned i, byte = ECGEN_NUMBER_BYTES - ECGEN_ROOIJ_DIGITS * ECGEN_ROOIJ_DIGIT_BYTES;
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, &w->k);
    for (i = ECGEN_ROOIJ_DIGITS; i--;) {
        uint8_t j;
        w->rooij_digits[i] = 0;
        for (j = 0; j < ECGEN_ROOIJ_DIGIT_BYTES; j++)
            w->rooij_digits[i] = w->rooij_digits[i] << 8 | w->number[byte++];
        ecgen_fe_load(&w->rooij_points[i].x, &ecgen_rooij_table[i].x);
        ecgen_fe_load(&w->rooij_points[i].y, &ecgen_rooij_table[i].y);
    }
}

void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    load_terms(w);
    for (;;) {
        unsigned first = largest(w, ECGEN_ROOIJ_DIGITS), second = largest(w, first);
        if (second == ECGEN_ROOIJ_DIGITS) {
            take_quotient(w, first, 1);
            break;
        }
        take_quotient(w, first, w->rooij_digits[second]);
        ecgen_get(&w->phase.group, &w->rooij_points[second]);
        ecgen_add_var(&w->phase.group, ECGEN_FROM_AFFINE);
        if (ecgen_is_zero(&w->phase.group, &w->phase.group.p.z))
            w->rooij_digits[second] = 0; /* infinity adds nothing */
        ecgen_normalize(&w->phase.group);
        ecgen_put(&w->phase.group, &w->rooij_points[second]);
    }
    ecgen_normalize(&w->phase.group);
    ecgen_from_table_form(&w->phase.group);
}
