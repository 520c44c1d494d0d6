/* Multiplying the generator G by a scalar. */
#include "ecgen_internal.h"

#if ECGEN_COMB_TEETH

/* G, by a table in ROM. The signed digits fall into blocks, each with its own part of the table. An entry sums
   COMB_TEETH digits, COMB_TOOTH_STRIDE apart; a column takes one entry from every block, and is named by its lowest
   digit. In a comb the teeth are spread and the columns adjacent; in windows it is the other way round. */

#define COMB_ENTRIES      (1u << (ECGEN_COMB_TEETH - 1))
#define COMB_BLOCK_DIGITS (ECGEN_COMB_TEETH * ECGEN_COMB_COLUMNS)
#define COMB_TOP_TOOTH    ((ECGEN_COMB_TEETH - 1) * ECGEN_COMB_TOOTH_STRIDE)

#define COMB_INDEX(number, top) ecgen_signed_index(number, top, ECGEN_COMB_TEETH, ECGEN_COMB_TOOTH_STRIDE)

#if ECGEN_COMB_PAIRED

/* The first sum takes the lower blocks, and the second the others. Each has too few digits to reach a multiple of n,
   so only the addition that joins them needs a guard. */
#define LOWER_BLOCKS (ECGEN_COMB_BLOCKS / 2)

/* Needs secret digits in `number`. Gives s->q, in table form, from this block and column. */
static ECGEN_INLINE void comb_get_into(ecgen_group ECGEN_RAM *s, const uint8_t ECGEN_RAM *number, unsigned block,
                                       unsigned column) ECGEN_STACKED
{
    const unsigned top = block * COMB_BLOCK_DIGITS + column + COMB_TOP_TOOTH;
    const uint8_t index = COMB_INDEX(number, top);
    ecgen_scan(&s->q.x, &s->q.y, ecgen_comb_table + block * COMB_ENTRIES, COMB_ENTRIES, index);
    ecgen_negate_if(s, ECGEN_IS_MINUS(number, top));
}

/* Needs 0 < k < n. Gives k * G as x and y in p. Overwrites the phase and `number`. */
void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_pair ECGEN_RAM *pair = &w->phase.pair;
    unsigned block, column;
    ecgen_recode_signs(w->number, &w->k, ECGEN_COMB_DIGITS);
    /* Invariant: 2^column times each p is G times the sum of its digits in the columns above. */
    for (column = ECGEN_COMB_LAST_COLUMN;; column -= ECGEN_COMB_COLUMN_STRIDE) {
        for (block = 0; block < LOWER_BLOCKS; block++) {
            ECGEN_TICK();
            comb_get_into(&pair->first, w->number, block, column);
            comb_get_into(&pair->second, w->number, LOWER_BLOCKS + block, column);
            if (block || column != ECGEN_COMB_LAST_COLUMN) {
                ecgen_add_affine_twice(pair);
            } else {
                ecgen_take(&pair->first, ECGEN_FROM_AFFINE);
                ecgen_take(&pair->second, ECGEN_FROM_AFFINE);
            }
        }
#if ECGEN_COMB_BLOCKS % 2
        comb_get_into(&pair->second, w->number, ECGEN_COMB_BLOCKS - 1, column);
        ecgen_add_affine(&pair->second);
#endif
        if (!column)
            break;
        ecgen_double_times(&pair->first, ECGEN_COMB_COLUMN_STRIDE);
        ecgen_double_times(&pair->second, ECGEN_COMB_COLUMN_STRIDE);
    }
    ecgen_join_pair(pair);
    ecgen_normalize(&pair->first);
    ecgen_from_table_form(&pair->first);
}

#else

#if ECGEN_COMB_NIELS
/* Needs secret digits in `number`. Gives q, in Niels form, from this block for the teeth whose highest is `top`, and
   its sign in `flag`. */
static void comb_get(ecgen_workspace ECGEN_RAM *w, const ecgen_comb_entry ECGEN_ROM *block, unsigned top) ECGEN_STACKED
{
    const uint8_t index = COMB_INDEX(w->number, top);
#if ECGEN_INDEX_BY_SECRET
    const void ECGEN_ROM *entry = (const uint8_t ECGEN_ROM *)block + ecgen_entry_offset(index);
    ecgen_get_niels(&w->phase.group, entry);
#else
    ecgen_scan_points(&w->phase.group.q, block, COMB_ENTRIES, index);
#endif
    w->phase.group.flag = ECGEN_IS_MINUS(w->number, top);
}
#else
/* Needs secret digits in `number`. Gives q, in table form, from this block for the teeth whose highest is `top`. */
static void comb_get(ecgen_workspace ECGEN_RAM *w, const ecgen_comb_entry ECGEN_ROM *block, unsigned top) ECGEN_STACKED
{
    const uint8_t index = COMB_INDEX(w->number, top);
#if ECGEN_INDEX_BY_SECRET
    const void ECGEN_ROM *entry = (const uint8_t ECGEN_ROM *)block + ecgen_entry_offset(index);
    ecgen_get_constant(&w->phase.group, entry);
#else
    ecgen_scan(&w->phase.group.q.x, &w->phase.group.q.y, block, COMB_ENTRIES, index);
#endif
    ecgen_negate_if(&w->phase.group, ECGEN_IS_MINUS(w->number, top));
}
#endif

#if ECGEN_COMB_TERM_BLOCKS > 1

/* Needs 0 < k < n. Gives k * G as x and y in p. Overwrites q and `number`.
   A term is the sum of the entries of COMB_TERM_BLOCKS neighbouring blocks, or of those that are left over. */
void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const ecgen_comb_entry ECGEN_ROM *block = ecgen_comb_table;
    unsigned left, top = COMB_TOP_TOOTH + ECGEN_COMB_LAST_COLUMN;
    ecgen_recode_signs(w->number, &w->k, ECGEN_COMB_DIGITS);
    /* Invariant: p is the sum of the terms so far, if there are any, as the column of `top` weighs them. */
    for (left = ECGEN_COMB_TERMS; left > ECGEN_COMB_ENDS_ALONE;
         left--, block += COMB_ENTRIES, top += COMB_BLOCK_DIGITS) {
        uint8_t source = ECGEN_FROM_AFFINE;
        if (top >= ECGEN_COMB_DIGITS) { /* on to the first block of the column below */
            block = ecgen_comb_table;
            top -= ECGEN_COMB_DIGITS + ECGEN_COMB_COLUMN_STRIDE;
            ecgen_double_times(s, ECGEN_COMB_COLUMN_STRIDE);
        }
#if ECGEN_COMB_ENDS_ALONE
        if (top == COMB_TOP_TOOTH) { /* this entry waits, since as the last term it cannot be exceptional */
            block += COMB_ENTRIES;
            top += COMB_BLOCK_DIGITS;
        }
#endif
        ECGEN_TICK();
        comb_get(w, block, top);
#if ECGEN_COMB_AFFINE_TERMS
        /* Invariant: q is the sum of this column's entries, up to that of `block`. */
        while (top + COMB_BLOCK_DIGITS < ECGEN_COMB_DIGITS) {
            ecgen_hold(s);
            block += COMB_ENTRIES;
            top += COMB_BLOCK_DIGITS;
            ECGEN_TICK();
            comb_get(w, block, top);
            ecgen_couple_affine(s);
        }
#else
        if (top + COMB_BLOCK_DIGITS < ECGEN_COMB_DIGITS) {
            ecgen_hold(s);
            block += COMB_ENTRIES;
            top += COMB_BLOCK_DIGITS;
            comb_get(w, block, top);
            ecgen_couple(s);
            source = ECGEN_FROM_COUPLE;
        }
#endif
        if (left == ECGEN_COMB_TERMS)
            ecgen_take(s, source);
#if ECGEN_COMB_GUARDED
        else if (left <= ECGEN_COMB_GUARDED)
            ecgen_add_guarded(s, source);
#endif
        else
            ecgen_add(s, source);
    }
#if ECGEN_COMB_ENDS_ALONE
    ECGEN_TICK();
    comb_get(w, ecgen_comb_table, COMB_TOP_TOOTH);
    ecgen_add_affine(s);
#endif
    ecgen_normalize(s);
}

#else

/* Needs 0 < k < n. Gives k * G as x and y in p. Overwrites q and `number`. */
void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    const ecgen_comb_entry ECGEN_ROM *block = ecgen_comb_table;
    unsigned left, top = COMB_TOP_TOOTH + ECGEN_COMB_LAST_COLUMN;
    ecgen_recode_signs(w->number, &w->k, ECGEN_COMB_DIGITS);
    comb_get(w, block, top);
#if ECGEN_COMB_NIELS
    ecgen_start_at_niels(&w->phase.group);
#else
    ecgen_take(&w->phase.group, ECGEN_FROM_AFFINE);
#endif
    /* Invariant: 2^c p = G times the sum of the digits read so far, for c the column of `top`; `left` entries remain.
     */
    for (left = ECGEN_COMB_BLOCKS * ECGEN_COMB_COLUMNS - 1; left; left--) {
        block += COMB_ENTRIES;
        top += COMB_BLOCK_DIGITS;
        if (top >= ECGEN_COMB_DIGITS) { /* on to the first block of the column below */
            block = ecgen_comb_table;
            top -= ECGEN_COMB_DIGITS + ECGEN_COMB_COLUMN_STRIDE;
            ecgen_double_times(&w->phase.group, ECGEN_COMB_COLUMN_STRIDE);
        }
        ECGEN_TICK();
        comb_get(w, block, top);
#if ECGEN_COMB_GUARDED
        if (left <= ECGEN_COMB_GUARDED) {
            ecgen_add_guarded(&w->phase.group, ECGEN_FROM_AFFINE);
            continue;
        }
#endif
#if ECGEN_COMB_NIELS
        ecgen_add_niels(&w->phase.group);
#else
        ecgen_add_affine(&w->phase.group);
#endif
    }
    ecgen_normalize(&w->phase.group);
    ecgen_from_table_form(&w->phase.group);
}

#endif
#endif

/* Needs public digits in verifier.number. Adds to p the entries of one column. Overwrites q. */
void ecgen_comb_column_var(ecgen_workspace ECGEN_RAM *w, unsigned column) ECGEN_STACKED
{
    const ecgen_comb_entry ECGEN_ROM *block = ecgen_comb_table;
    unsigned i, top = column + COMB_TOP_TOOTH;
#if ECGEN_X86_VECTORS
    uint8_t indices[ECGEN_COMB_BLOCKS];
    for (i = 0; i < ECGEN_COMB_BLOCKS; i++) {
        indices[i] = COMB_INDEX(w->verifier.number, top + i * COMB_BLOCK_DIGITS);
        ecgen_prefetch(&block[i * COMB_ENTRIES + indices[i]]);
    }
#endif
    /* Invariant: p has gained the entries of the blocks before `block`, but for one that waits. */
    for (i = 0; i < ECGEN_COMB_BLOCKS; i++, block += COMB_ENTRIES, top += COMB_BLOCK_DIGITS) {
#if ECGEN_X86_VECTORS
        const uint8_t index = indices[i];
#else
        const uint8_t index = COMB_INDEX(w->verifier.number, top);
#endif
#if ECGEN_COMB_NIELS
        ECGEN_TICK();
        ecgen_get_niels(&w->phase.group, block + index);
        w->phase.group.flag = ECGEN_IS_MINUS(w->verifier.number, top);
        ecgen_add_niels(&w->phase.group);
#else
        ecgen_get_constant(&w->phase.group, block + index);
        ecgen_negate_if_var(&w->phase.group, ECGEN_IS_MINUS(w->verifier.number, top));
#if ECGEN_COMB_COUPLED
        ecgen_add_coupled_var(w, i, ECGEN_COMB_BLOCKS);
#else
        ecgen_add_term_var(w, ECGEN_FROM_AFFINE);
#endif
#endif
    }
}

#elif ECGEN_ROOIJ_DIGITS

/* G, by de Rooij, "Efficient exponentiation using precomputation and vector addition chains": Euclid's algorithm on
   the two largest digits of k. The time depends on k. Term i is rooij_digits[i] * rooij_points[i]. */

/* Gives terms whose sum is k * G. Overwrites `number`. */
static void rooij_load_terms(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    unsigned i, byte = ECGEN_NUMBER_BYTES - ECGEN_ROOIJ_DIGITS * ECGEN_ROOIJ_DIGIT_BYTES;
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, &w->k);
    /* Invariant: the digits from i on hold the bytes of k before `byte`. */
    for (i = ECGEN_ROOIJ_DIGITS; i--;) {
        uint8_t j;
        w->rooij_digits[i] = 0;
        for (j = 0; j < ECGEN_ROOIJ_DIGIT_BYTES; j++)
            w->rooij_digits[i] = (w->rooij_digits[i] << 8) | w->number[byte++];
        ecgen_fe_load(&w->rooij_points[i].x, &ecgen_rooij_table[i].x);
        ecgen_fe_load(&w->rooij_points[i].y, &ecgen_rooij_table[i].y);
    }
}

/* Returns the term with the largest digit but for `except`, or ROOIJ_DIGITS if the others are all zero. */
static unsigned rooij_largest(const ecgen_workspace ECGEN_RAM *w, unsigned except) ECGEN_STACKED
{
    unsigned i, found = ECGEN_ROOIJ_DIGITS;
    uint32_t most = 0;
    /* Invariant: `found` is the answer among the terms before i, and `most` its digit. */
    for (i = 0; i < ECGEN_ROOIJ_DIGITS; i++) {
        if (i != except && w->rooij_digits[i] > most) {
            most = w->rooij_digits[i];
            found = i;
        }
    }
    return found;
}

/* Needs q in table form, and 0 < divisor <= digit. Gives p = (digit / divisor) * q, and returns the remainder. */
static uint32_t rooij_divide(ecgen_group ECGEN_RAM *s, uint32_t digit, uint32_t divisor) ECGEN_STACKED
{
    uint8_t shifts = 0;
    /* Invariant: `divisor` is 2^shifts times the given one, and at most the digit, so it cannot overflow. */
    for (; divisor <= (digit >> 1); divisor <<= 1)
        shifts++;
    digit -= divisor;
    ecgen_take(s, ECGEN_FROM_AFFINE);
    /* Invariant: divisor * p + digit * q is the given digit times q, and `digit` is below `divisor`. */
    while (shifts--) {
        divisor >>= 1;
        ecgen_double_times(s, 1);
        if (digit >= divisor) {
            digit -= divisor;
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
        }
    }
    return digit;
}

/* Needs 0 < k < n. Gives k * G as x and y in p. Overwrites q, `number` and the terms. */
void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    rooij_load_terms(w);
    /* Invariant: the sum of the terms is k * G. */
    for (;;) {
        unsigned first = rooij_largest(w, ECGEN_ROOIJ_DIGITS), second = rooij_largest(w, first);
        ecgen_get(s, &w->rooij_points[first]);
        if (second == ECGEN_ROOIJ_DIGITS) {
            rooij_divide(s, w->rooij_digits[first], 1);
            break;
        }
        w->rooij_digits[first] = rooij_divide(s, w->rooij_digits[first], w->rooij_digits[second]);
        ecgen_get(s, &w->rooij_points[second]);
        ecgen_add_var(s, ECGEN_FROM_AFFINE);
        if (ecgen_is_zero(s, &s->p.z)) {
            w->rooij_digits[second] = 0; /* infinity adds nothing */
        } else {
            ecgen_normalize(s);
            ecgen_put(s, &w->rooij_points[second]);
        }
    }
    ecgen_normalize(s);
    ecgen_from_table_form(s);
}

#else

/* G, as any other point. */

/* Needs 0 < k < n. Gives k * G as x and y in p. Overwrites `base`, and what ecgen_multiply does. */
void ecgen_multiply_generator(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_fe_load(&w->base.x, &ecgen_generator.x);
    ecgen_fe_load(&w->base.y, &ecgen_generator.y);
    ecgen_multiply(w);
}

#endif
