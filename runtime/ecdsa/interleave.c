/* u1 * G + k * Q on one chain of doublings. A point with a comb adds its columns as the chain reaches them;
   a point without one gets a table of odd multiples, and its scalar a width-w non-adjacent form. */
#include "ecgen_internal.h"

#define NAF_OF_Q 0
#define NAF_OF_G (ECGEN_NAF_TABLES - 1)

#if ECGEN_NAF_TABLES
static void recode_naf(ecgen_workspace ECGEN_RAM *w, int8_t ECGEN_RAM *naf, const ecgen_sc ECGEN_RAM *k) ECGEN_STACKED
{
    uint8_t window; /* the next NAF_WIDTH bits, plus a carry from below */
    unsigned i;
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, k);
    window = w->number[ECGEN_NUMBER_BYTES - 1] & ((1u << ECGEN_NAF_WIDTH) - 1);
    for (i = ECGEN_NAF_WIDTH; i <= ECGEN_ORDER_BITS + ECGEN_NAF_WIDTH; i++) {
        int8_t digit = 0;
        if (window & 1)
            digit = (int8_t)(window >> (ECGEN_NAF_WIDTH - 1) ? window - (1 << ECGEN_NAF_WIDTH) : window);
        *naf++ = digit;
        window = (uint8_t)(((window - digit) >> 1) + (ECGEN_BIT(w->number, i) << (ECGEN_NAF_WIDTH - 1)));
    }
}

static void build_table(ecgen_workspace ECGEN_RAM *w, uint8_t which) ECGEN_STACKED
{
    ecgen_to_seed_form(&w->phase.group);
    ecgen_odd_multiples(&w->phase.group, &w->multiples[which], 1u << (ECGEN_NAF_WIDTH - 2));
}

static void add_digit(ecgen_workspace ECGEN_RAM *w, uint8_t which, int8_t digit) ECGEN_STACKED
{
    if (digit) {
        ecgen_multiples_get_var(&w->phase.group, &w->multiples[which], (uint8_t)((digit < 0 ? -digit : digit) >> 1));
        if (digit < 0)
            ecgen_multiple_negate_if(&w->phase.group, 1);
        ecgen_add_var(&w->phase.group, ECGEN_FROM_MULTIPLES);
    }
}
#endif

#if ECGEN_KEY_TEETH
static void add_key_column(ecgen_workspace ECGEN_RAM *w, const ecgen_affine ECGEN_RAM *table, unsigned column)
    ECGEN_STACKED
{
    unsigned top = column + (ECGEN_KEY_TEETH - 1) * ECGEN_KEY_COLUMNS;
    for (; top < ECGEN_KEY_DIGITS; top += ECGEN_KEY_TEETH * ECGEN_KEY_COLUMNS) {
        uint8_t index = ecgen_signed_index(&w->phase.group, w->number, top, ECGEN_KEY_TEETH, ECGEN_KEY_COLUMNS);
        ecgen_get(&w->phase.group, table + index);
        ecgen_negate_if_var(&w->phase.group, (uint8_t)w->phase.group.flag);
        ecgen_add_var(&w->phase.group, ECGEN_FROM_AFFINE);
        table += 1u << (ECGEN_KEY_TEETH - 1);
    }
}
#endif

static void set_up(ecgen_workspace ECGEN_RAM *w, const ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED
{
    (void)key;
#if ECGEN_COMB_TEETH
    ecgen_recode_signs(w->verifier.number, &w->verifier.u1, ECGEN_COMB_DIGITS);
#else
    recode_naf(w, w->verifier.naf[NAF_OF_G], &w->verifier.u1);
#endif
#if ECGEN_KEY_TEETH
    if (key)
        ecgen_recode_signs(w->number, &w->k, ECGEN_KEY_DIGITS);
#endif
#if ECGEN_VERIFY_INTERLEAVED
    if (!key) {
        recode_naf(w, w->verifier.naf[NAF_OF_Q], &w->k);
        ecgen_get(&w->phase.group, &w->base);
        build_table(w, NAF_OF_Q);
    }
#endif
#if !ECGEN_COMB_TEETH
    ecgen_get_constant(&w->phase.group, &ecgen_generator);
    build_table(w, NAF_OF_G);
#endif
    ecgen_set_infinity(&w->phase.group);
}

void ecgen_interleave_var(ecgen_workspace ECGEN_RAM *w, const ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED
{
    unsigned position = ECGEN_ORDER_BITS + 1;
    unsigned last = 0; /* where the last addition was, once there is one: doublings wait, since runs are cheaper */
#if ECGEN_COMB_TEETH
    unsigned comb_column = ECGEN_COMB_LAST_COLUMN;
#endif
    set_up(w, key);
    while (position--) {
        int8_t of_g, of_q = 0;
#if ECGEN_COMB_TEETH
        of_g = position == comb_column;
#else
        of_g = w->verifier.naf[NAF_OF_G][position];
#endif
#if ECGEN_KEY_TEETH
        of_q = position < ECGEN_KEY_COLUMNS;
#endif
#if ECGEN_VERIFY_INTERLEAVED
        if (!key)
            of_q = w->verifier.naf[NAF_OF_Q][position];
#endif
        if (!of_g && !of_q)
            continue;
        if (last)
            ecgen_double_times(&w->phase.group, last - position);
        last = position;
#if ECGEN_COMB_TEETH
        if (of_g) {
            ecgen_comb_column_var(w, position);
            comb_column -= ECGEN_COMB_COLUMN_STRIDE;
        }
#else
        add_digit(w, NAF_OF_G, of_g);
#endif
#if ECGEN_KEY_TEETH
        if (key && of_q)
            add_key_column(w, key->table, position);
#endif
#if ECGEN_VERIFY_INTERLEAVED
        if (!key)
            add_digit(w, NAF_OF_Q, of_q);
#endif
    }
    ecgen_double_times(&w->phase.group, last);
}

#if ECGEN_VERIFY_INTERLEAVED
void ecgen_combine_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_interleave_var(w, NULL);
}
#endif
