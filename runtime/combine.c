/* The sum that verifying needs: u1 * G + k * Q. Everything here is public. */
#include "ecgen_internal.h"

#if ECGEN_VERIFY_SEPARATELY

/* As two products, by the methods that secrets use. On a Koblitz curve neither needs a long chain of doublings, so
   there is nothing to share. */

/* Needs x and y in p. Gives that point in the coordinates of p. Overwrites q. */
static void resume_from_xy(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe_copy(&s->q.x, &s->p.x);
    ecgen_fe_copy(&s->q.y, &s->p.y);
    ECGEN_TICK();
    ecgen_to_seed_form(s);
    ecgen_take(s, ECGEN_FROM_SEED);
}

/* Needs `base` of order n, verifier.u1, and 0 < k < n. Gives p = u1 * G + k * base.
   Overwrites the phase, k, `base`, `number`, multiples[0], verifier.number and verifier.saved. */
void ecgen_combine_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_sc_to_bytes(w->verifier.number, ECGEN_NUMBER_BYTES, &w->verifier.u1);
#if ECGEN_TAU_LIMBS
    ecgen_tau_sum(w);
#else
    ecgen_multiply(w);
    resume_from_xy(s);
#endif
    if (!ecgen_bytes_any(w->verifier.number, ECGEN_NUMBER_BYTES))
        return;

    /* k * base waits in seed form. */
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&w->verifier.saved_z, &s->p.z);
#else
    ecgen_normalize(s);
#endif
    ecgen_put(s, &w->verifier.saved);

#if ECGEN_COMB_TEETH
    {
        unsigned column = ECGEN_COMB_LAST_COLUMN;
        ecgen_recode_signs(w->verifier.number, &w->verifier.u1, ECGEN_COMB_DIGITS);
        ecgen_set_infinity(s);
        ecgen_comb_column_var(w, column);
        /* Invariant: 2^column p = G times the sum of the digits in the columns from `column` up. */
        while (column) {
            column -= ECGEN_COMB_COLUMN_STRIDE;
            ecgen_double_times(s, ECGEN_COMB_COLUMN_STRIDE);
            ecgen_comb_column_var(w, column);
        }
    }
#else
    ecgen_sc_copy(&w->k, &w->verifier.u1);
    ecgen_multiply_generator(w);
    resume_from_xy(s);
#endif

    ecgen_get(s, &w->verifier.saved);
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&s->q.z, &w->verifier.saved_z);
#endif
    ecgen_add_var(s, ECGEN_FROM_SEED);
}

#elif !ECGEN_VERIFY_INTERLEAVED

/* On one chain of doublings, bit by bit: the least code and memory. */

#define SCALAR_BIT(scalar, i) (((scalar).word[(i) / ECGEN_WORD_BITS] >> ((i) % ECGEN_WORD_BITS)) & 1)

/* Needs `base` of order n, verifier.u1 and k. Gives p = u1 * G + k * base. Overwrites q and `base`. */
void ecgen_combine_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned i = ECGEN_ORDER_BITS;
#if ECGEN_LAMBDA
    ecgen_get(s, &w->base);
    ecgen_to_table_form(s);
    ecgen_fe_copy(&w->base.y, &s->q.y);
#endif
    ecgen_set_infinity(s);
    /* Invariant: p = (u1 >> i) * G + (k >> i) * base. */
    while (i--) {
        ecgen_double_times(s, 1);
        if (SCALAR_BIT(w->verifier.u1, i)) {
            ecgen_get_constant(s, &ecgen_generator_entry);
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
        }
        if (SCALAR_BIT(w->k, i)) {
            ecgen_get(s, &w->base);
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
        }
    }
}

#endif

/* On one chain of doublings, with tables. A point with a comb adds its columns as the chain reaches them. A point
   without one gets a table of odd multiples, and its scalar a non-adjacent form: or one for each half, where an
   endomorphism splits it. The chain has NAF_DIGITS positions.

   Along a whole chain, a wide form has fewer digits than G's comb has entries to add. So where ROM also holds G's odd
   multiples, the comb serves only beside a key's. */

/* Their places in verifier.naf and in `multiples`. */
#define NAF_OF_Q 0
#define NAF_OF_G (ECGEN_NAF_TABLES - 1)
#define NAF_OF_R 1 /* EdDSA's commitment has a form only where G has a comb */
/* The place of the second half's form. It has no table of its own. */
#define SECOND_NAF(which) ((which) + ECGEN_NAF_TABLES)

#define NAF_ENTRIES (1u << (ECGEN_NAF_WIDTH - 2))

#define KEY_BLOCK_ENTRIES      (1u << (ECGEN_KEY_TEETH - 1))
#define KEY_BLOCK_DIGITS       (ECGEN_KEY_TEETH * ECGEN_KEY_COLUMNS)
#define KEY_TOP_TOOTH          ((ECGEN_KEY_TEETH - 1) * ECGEN_KEY_COLUMNS)
#define KEY_INDEX(number, top) ecgen_signed_index(number, top, ECGEN_KEY_TEETH, ECGEN_KEY_COLUMNS)
/* With two combs, the chain starts at the highest column. */
#define COLUMN_POSITIONS (ECGEN_KEY_COLUMNS > ECGEN_COMB_LAST_COLUMN ? ECGEN_KEY_COLUMNS : ECGEN_COMB_LAST_COLUMN + 1)

/* Needs k < 2^(NAF_DIGITS - 1), and a width of at most 8. Gives NAF_DIGITS digits, the lowest first, whose sum with
   powers of two is k. Each is 0, or odd and less than 2^(width - 1) in size. Overwrites `number`. */
static void recode_naf(ecgen_workspace ECGEN_RAM *w, int8_t ECGEN_RAM *naf, const ecgen_sc ECGEN_RAM *k, uint8_t width)
    ECGEN_STACKED
{
    unsigned i = 0, carry = 0;
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, k);
    ecgen_bytes_zero((uint8_t ECGEN_RAM *)naf, ECGEN_NAF_DIGITS);
    /* Invariant: k = the digits so far + 2^i (carry + (k >> i)), and the digits from i on are 0. */
    while (i < ECGEN_NAF_DIGITS) {
        if (ECGEN_BIT(w->number, i) == carry) { /* what is left is even */
            i++;
        } else {
            /* The next `width` bits lie within two bytes. With the carry they are odd, so they do not overflow. */
            const unsigned upper = w->number[ECGEN_BYTE_OF_BIT(i + width - 1)], lower = w->number[ECGEN_BYTE_OF_BIT(i)];
            const unsigned window = ((((upper << 8) | lower) >> (i & 7)) & ((1u << width) - 1)) + carry;
            carry = window >> (width - 1);
            naf[i] = (int8_t)((int)window - (int)(carry << width));
            i += width;
        }
    }
}

#if ECGEN_NAF_SPLITS
/* Gives the forms of k's halves in verifier.naf. Overwrites the phase and `number`. */
static void recode_scalar(ecgen_workspace ECGEN_RAM *w, uint8_t which, const ecgen_sc ECGEN_RAM *k) ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_split(w, k);
    recode_naf(w, w->verifier.naf[which], &w->phase.scalars.halves[0], ECGEN_NAF_WIDTH);
    recode_naf(w, w->verifier.naf[SECOND_NAF(which)], &w->phase.scalars.halves[1], ECGEN_NAF_WIDTH);
}
#else
/* Gives the form of k in verifier.naf. Overwrites `number`. */
#define recode_scalar(w, which, k) recode_naf(w, (w)->verifier.naf[which], k, ECGEN_NAF_WIDTH)
#endif

/* Needs x and y in q. Gives its odd multiples in multiples[which]. Overwrites p and q. */
static void build_naf_table(ecgen_workspace ECGEN_RAM *w, uint8_t which) ECGEN_STACKED
{
    ecgen_to_seed_form(&w->phase.group);
    ecgen_odd_multiples(&w->phase.group, &w->multiples[which], NAF_ENTRIES);
}

/* Adds to p the digit times the point that verifier.naf[which] multiplies. Overwrites q. */
static void add_naf_digit(ecgen_workspace ECGEN_RAM *w, uint8_t which, int8_t digit) ECGEN_STACKED
{
    if (digit) {
        const uint8_t entry = (uint8_t)((digit < 0 ? -digit : digit) >> 1);
#if ECGEN_NAF_SPLITS
        ecgen_multiples_get_var(&w->phase.group, &w->multiples[which % ECGEN_NAF_TABLES], entry);
        if (which >= SECOND_NAF(0))
            ecgen_endomorphism(&w->phase.group);
#else
        ecgen_multiples_get_var(&w->phase.group, &w->multiples[which], entry);
#endif
        if (digit < 0)
            ecgen_multiple_negate_if(&w->phase.group, 1);
        ecgen_add_term_var(w, ECGEN_FROM_MULTIPLES);
    }
}

/* Adds to p the digit times G, from the table of its odd multiples in ROM. Overwrites q. */
static void add_odd_digit(ecgen_workspace ECGEN_RAM *w, int8_t digit) ECGEN_STACKED
{
    if (digit) {
        ecgen_get_constant(&w->phase.group, &ecgen_odd_table[(digit < 0 ? -digit : digit) >> 1]);
        ecgen_negate_if_var(&w->phase.group, digit < 0);
        ecgen_add_term_var(w, ECGEN_FROM_AFFINE);
    }
}

/* Needs signed digits in `number`. Adds to p the entries of one column of a key's comb. Overwrites q. */
static void add_key_column(ecgen_workspace ECGEN_RAM *w, const ecgen_affine ECGEN_RAM *block, unsigned column)
    ECGEN_STACKED
{
    unsigned i, top = column + KEY_TOP_TOOTH;
#if ECGEN_X86_VECTORS
    uint8_t indices[ECGEN_KEY_BLOCKS];
    for (i = 0; i < ECGEN_KEY_BLOCKS; i++) {
        indices[i] = KEY_INDEX(w->number, top + i * KEY_BLOCK_DIGITS);
        ecgen_prefetch(&block[i * KEY_BLOCK_ENTRIES + indices[i]]);
    }
#endif
    /* Invariant: p has gained the entries of the blocks before `block`, but for one that waits. */
    for (i = 0; i < ECGEN_KEY_BLOCKS; i++, block += KEY_BLOCK_ENTRIES, top += KEY_BLOCK_DIGITS) {
#if ECGEN_X86_VECTORS
        const uint8_t index = indices[i];
#else
        const uint8_t index = KEY_INDEX(w->number, top);
#endif
        ecgen_get(&w->phase.group, block + index);
        ecgen_negate_if_var(&w->phase.group, ECGEN_IS_MINUS(w->number, top));
#if ECGEN_KEY_COUPLED
        ecgen_add_coupled_var(w, i, ECGEN_KEY_BLOCKS);
#else
        ecgen_add_term_var(w, ECGEN_FROM_AFFINE);
#endif
    }
}

/* Needs what ecgen_interleave_var does. Gives p = infinity, and the digits of each scalar. For G's comb they are in
   verifier.number, for a key's in `number`, for the table in ROM in verifier.odd_digits, and otherwise in
   verifier.naf, with a table in `multiples`. Overwrites the phase. */
static void start_interleaving(ecgen_workspace ECGEN_RAM *w, const ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED
{
    (void)key;
#if ECGEN_ODD_WIDTH
    if (key)
        ecgen_recode_signs(w->verifier.number, &w->verifier.u1, ECGEN_COMB_DIGITS);
    else
        recode_naf(w, w->verifier.odd_digits, &w->verifier.u1, ECGEN_ODD_WIDTH);
#elif ECGEN_COMB_TEETH
    ecgen_recode_signs(w->verifier.number, &w->verifier.u1, ECGEN_COMB_DIGITS);
#else
    recode_scalar(w, NAF_OF_G, &w->verifier.u1);
#endif
#if ECGEN_NAF_SHORTENS
    recode_scalar(w, NAF_OF_R, &w->verifier.multiplier);
    ecgen_get(&w->phase.group, &w->verifier.commitment);
    build_naf_table(w, NAF_OF_R);
#endif
#if ECGEN_KEY_TEETH
    if (key)
        ecgen_recode_signs(w->number, &w->k, ECGEN_KEY_DIGITS);
#endif
#if ECGEN_VERIFY_INTERLEAVED
    if (!key) {
        recode_scalar(w, NAF_OF_Q, &w->k);
        ecgen_get(&w->phase.group, &w->base);
        build_naf_table(w, NAF_OF_Q);
    }
#endif
#if !ECGEN_COMB_TEETH
    ecgen_get_constant(&w->phase.group, &ecgen_generator);
    build_naf_table(w, NAF_OF_G);
#endif
    ecgen_set_infinity(&w->phase.group);
}

/* Needs verifier.u1, k, and Q of order n: as its comb in `key`, or if that is null in `base`.
   Gives p = u1 * G + k * Q. Overwrites the phase, `number`, `multiples`, and the digits in `verifier`. */
#if ECGEN_NAF_SHORTENS
/* Here it needs verifier.multiplier and verifier.commitment too, and p gains their product. */
#endif
void ecgen_interleave_var(ecgen_workspace ECGEN_RAM *w, const ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED
{
#if ECGEN_KEY_TEETH && ECGEN_COMB_TEETH
    unsigned position = key ? COLUMN_POSITIONS : ECGEN_NAF_DIGITS;
#else
    unsigned position = ECGEN_NAF_DIGITS;
#endif
    unsigned last = 0; /* where the last addition was, once there is one: doublings wait, since runs are cheaper */
#if ECGEN_COMB_TEETH
    unsigned comb_column = ECGEN_COMB_LAST_COLUMN; /* the next; after column 0 it wraps around, and is not read */
#endif
    start_interleaving(w, key);
    /* Invariant: 2^last p is the part of the result that the digits and columns from `position` up give. */
    while (position--) {
        int8_t of_g, of_q = 0; /* a digit, or for a comb whether it has a column here */
#if ECGEN_NAF_SPLITS
        int8_t second_of_g = 0, second_of_q = 0;
#if !ECGEN_COMB_TEETH
        second_of_g = w->verifier.naf[SECOND_NAF(NAF_OF_G)][position];
#endif
        if (!key)
            second_of_q = w->verifier.naf[SECOND_NAF(NAF_OF_Q)][position];
#endif
#if ECGEN_ODD_WIDTH
        of_g = key ? position == comb_column : w->verifier.odd_digits[position];
#elif ECGEN_COMB_TEETH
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
#if ECGEN_NAF_SPLITS
        if (!of_g && !of_q && !second_of_g && !second_of_q)
            continue;
#elif ECGEN_NAF_SHORTENS
        if (!of_g && !of_q && !w->verifier.naf[NAF_OF_R][position])
            continue;
#else
        if (!of_g && !of_q)
            continue;
#endif
#if ECGEN_DOUBLE_ADDS
        /* The last doubling is cheaper as a part of the first addition. */
        w->verifier.owes_doubling = last != 0;
        if (last)
            ecgen_double_times(&w->phase.group, last - position - 1);
#else
        if (last)
            ecgen_double_times(&w->phase.group, last - position);
#endif
        last = position;
#if ECGEN_ODD_WIDTH
        if (!key) {
            add_odd_digit(w, of_g);
            add_naf_digit(w, NAF_OF_Q, of_q);
            continue;
        }
#endif
#if ECGEN_COMB_TEETH
        if (of_g) {
            ecgen_comb_column_var(w, position);
            comb_column -= ECGEN_COMB_COLUMN_STRIDE;
        }
#else
        add_naf_digit(w, NAF_OF_G, of_g);
#endif
#if ECGEN_KEY_TEETH
        if (key && of_q)
            add_key_column(w, key->table, position);
#endif
#if ECGEN_VERIFY_INTERLEAVED && !ECGEN_ODD_WIDTH
        if (!key)
            add_naf_digit(w, NAF_OF_Q, of_q);
#endif
#if ECGEN_NAF_SHORTENS
        add_naf_digit(w, NAF_OF_R, w->verifier.naf[NAF_OF_R][position]);
#elif ECGEN_NAF_SPLITS
#if !ECGEN_COMB_TEETH
        add_naf_digit(w, SECOND_NAF(NAF_OF_G), second_of_g);
#endif
        if (!key)
            add_naf_digit(w, SECOND_NAF(NAF_OF_Q), second_of_q);
#endif
    }
    ecgen_double_times(&w->phase.group, last);
}

/* Making the comb of a public key, laid out as G's is. The generator checks that no sum on the way is infinity. */

/* Needs a finite p. Gives it as an entry, in table form. Overwrites p. */
static void store_normalized(ecgen_group ECGEN_RAM *s, ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED
{
    ecgen_normalize(s);
    ecgen_put(s, entry);
}

/* Gives p and q = an entry in table form. */
static void take_entry(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED
{
    ecgen_get(s, entry);
    ecgen_take(s, ECGEN_FROM_AFFINE);
}

/* Needs the block's lowest tooth in `base`, in table form, and gives the next block's there. Gives entry 0 = the top
   tooth less the others, and entry 2^j = twice tooth j. Overwrites p and q. */
static void place_teeth(ecgen_workspace ECGEN_RAM *w, ecgen_affine ECGEN_RAM *block) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned place;
    /* Invariant: for place = 2^j, `base` is tooth j, and entry 0 is minus the teeth below it, if there are any. */
    for (place = 1; place <= KEY_BLOCK_ENTRIES; place += place) {
        const uint8_t is_below_top = place < KEY_BLOCK_ENTRIES;
        if (place == 1)
            ecgen_set_infinity(s);
        else
            take_entry(s, block);
        ecgen_get(s, &w->base);
        ecgen_negate_if_var(s, is_below_top);
        ecgen_add_var(s, ECGEN_FROM_AFFINE);
        store_normalized(s, block);

        take_entry(s, &w->base);
        ecgen_double_times(s, 1);
        if (is_below_top) {
            store_normalized(s, block + place);
            take_entry(s, block + place);
        }
        ecgen_double_times(s, ECGEN_KEY_COLUMNS - 1);
        store_normalized(s, &w->base);
    }
}

/* Needs the entries below `place`, and twice a tooth at `place`. Gives as many again: the same with that tooth's sign
   turned to plus. Overwrites p, q and multiples[0], where a batch of them shares an inversion. */
static void turn_tooth(ecgen_workspace ECGEN_RAM *w, ecgen_affine ECGEN_RAM *block, unsigned place) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_multiples ECGEN_RAM *batch = w->multiples;
    uint8_t i, count = place < ECGEN_MULTIPLES ? (uint8_t)place : ECGEN_MULTIPLES;
    unsigned done;
    take_entry(s, block + place);
    ecgen_put(s, &batch->seed);
    /* Invariant: the entries below place + done are final. `count` divides `place`, since both are powers of two. */
    for (done = 0; done < place; done += count) {
        for (i = 0; i < count; i++) {
            take_entry(s, block + done + i);
            ecgen_get(s, &batch->seed);
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
            ecgen_multiples_store(s, batch, i);
        }
        ecgen_multiples_normalize(s, batch, count);
        for (i = 0; i < count; i++) {
            ecgen_multiples_load(s, batch, i);
            ecgen_put(s, block + place + done + i);
        }
    }
}

/* Needs `base` of order n. Gives its comb in `key`. Overwrites p, q, `base` and multiples[0]. */
void ecgen_build_key_comb_var(ecgen_workspace ECGEN_RAM *w, ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED
{
    ecgen_affine ECGEN_RAM *block = key->table;
    unsigned left, place;
    ecgen_get(&w->phase.group, &w->base);
    ecgen_to_table_form(&w->phase.group);
    ecgen_take(&w->phase.group, ECGEN_FROM_AFFINE);
    ecgen_put(&w->phase.group, &w->base);
    /* Invariant: the blocks before `block` are final, and `base` is its lowest tooth. */
    for (left = ECGEN_KEY_BLOCKS; left; left--, block += KEY_BLOCK_ENTRIES) {
        place_teeth(w, block);
        /* Invariant: the block's entries below `place` are final. */
        for (place = 1; place < KEY_BLOCK_ENTRIES; place += place)
            turn_tooth(w, block, place);
    }
}
