/* EdDSA's equation holds just if a multiple of it does. Half of Euclid's algorithm on n and k finds a multiplier t for
   which both t and t k mod n have half the length, so verifying takes half the doublings. After Antipa and others,
   "Accelerated verification of ECDSA signatures". Everything here is public.

   Only speed depends on how short they are: any t but 0 gives the same verdict. So nothing below need be exact, and
   the rare k that it does badly on takes a bounded time. */
#include "ecgen_internal.h"

#if ECGEN_NAF_SHORTENS

/* An encoded scalar may have more bytes, even more than fit its words. */
#define BYTES_OF_N ((ECGEN_ORDER_BITS + 7) / 8)

/* Needs shift < WORD_BITS. Gives to = to + (from << shift) within `count` words, or minus if `flip` is all ones. */
static void add_shifted_var(ecgen_sc ECGEN_RAM *to, const ecgen_sc ECGEN_RAM *from, uint32_t count, uint32_t shift,
                            ecgen_word flip) ECGEN_STACKED
{
    ecgen_word carry = 0; /* with the bits that were shifted out of the word below */
    uint32_t i;
    for (i = 0; i < count; i++) {
        const ecgen_word word = from->word[i], partial = (to->word[i] ^ flip) + carry, sum = partial + (word << shift);
        carry = ((word >> 1) >> (ECGEN_WORD_BITS - 1 - shift)) + (partial < carry) + (sum < partial);
        to->word[i] = sum ^ flip; /* a - b = ~(~a + b) */
    }
}

/* Needs a length that is not too short. Gives the true one, but no less than a word's, and the leading word. */
static void measure_row_var(ecgen_euclid_row ECGEN_RAM *row) ECGEN_STACKED
{
    const ecgen_word ECGEN_RAM *words = row->remainder.word;
    uint32_t top = row->length - 1;
    ecgen_word upper;
    /* Invariant: no bit above `top` is set. */
    while (top >= ECGEN_WORD_BITS && !(words[top / ECGEN_WORD_BITS] >> (top % ECGEN_WORD_BITS)))
        top--;
    row->length = top + 1;
    upper = words[top / ECGEN_WORD_BITS] << (ECGEN_WORD_BITS - 1 - top % ECGEN_WORD_BITS);
    row->leading =
        top < ECGEN_WORD_BITS ? upper : upper | ((words[top / ECGEN_WORD_BITS - 1] >> 1) >> (top % ECGEN_WORD_BITS));
}

/* Takes from the larger remainder the other, times the highest power of two that goes into it. */
static void reduce_row_var(ecgen_euclid_row ECGEN_RAM *larger, const ecgen_euclid_row ECGEN_RAM *smaller) ECGEN_STACKED
{
    uint32_t shift = larger->length - smaller->length;
    if (shift && larger->leading <= smaller->leading)
        shift--;
    if (shift >= ECGEN_WORD_BITS)
        shift = ECGEN_WORD_BITS - 1;
    add_shifted_var(&larger->remainder, &smaller->remainder, (larger->length - 1) / ECGEN_WORD_BITS + 1, shift,
                    ~(ecgen_word)0);
    /* A factor times the other row's remainder is at most n. */
    add_shifted_var(&larger->factor, &smaller->factor, ECGEN_SC_WORDS - (smaller->length - 1) / ECGEN_WORD_BITS, shift,
                    0);
    measure_row_var(larger);
}

/* Needs k. Gives verifier.multiplier, which is not 0 mod n. Overwrites the phase and `number`. */
static ECGEN_NO_INLINE void find_multiplier_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_euclid_row ECGEN_RAM *plus = &w->phase.scalars.rows[0], *minus = &w->phase.scalars.rows[1];
    uint32_t steps;
    ecgen_wipe(&plus->factor, sizeof plus->factor);
    ecgen_wipe(&minus->factor, sizeof minus->factor);
    plus->factor.word[0] = 1;
    ecgen_sc_copy(&plus->remainder, &w->k);
    ecgen_words_from_bytes(minus->remainder.word, ECGEN_SC_WORDS, ECGEN_ORDER_BYTES + (ECGEN_SCALAR_BYTES - BYTES_OF_N),
                           BYTES_OF_N);
    plus->length = ECGEN_ORDER_BITS;
    minus->length = ECGEN_ORDER_BITS;
    measure_row_var(plus);
    measure_row_var(minus);
    /* Invariant: mod n, the remainder of `plus` is k times its factor, and that of `minus` is -k times its own. */
    for (steps = ECGEN_ORDER_BITS; steps && plus->length > (ECGEN_ORDER_BITS + 1) / 2; steps--) {
        ECGEN_TICK();
        if (plus->length > minus->length || (plus->length == minus->length && plus->leading >= minus->leading))
            reduce_row_var(plus, minus);
        else
            reduce_row_var(minus, plus);
    }
    ecgen_sc_mul(&w->verifier.multiplier, ecgen_sc_in_ram(w, &ecgen_scalar_one), &plus->factor);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->verifier.multiplier);
    if (!ecgen_bytes_any(w->number, ECGEN_SCALAR_BYTES))
        ecgen_sc_load(&w->verifier.multiplier, &ecgen_scalar_one);
}

/* Needs k and verifier.u1. Gives a verifier.multiplier that is not 0, and both of them times that, mod n.
   Overwrites the phase and `number`. */
void ecgen_shorten_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *scaled = &w->phase.scalars.a;
    find_multiplier_var(w);
    ecgen_sc_mul(scaled, ecgen_sc_in_ram(w, &ecgen_chunk_radix), &w->verifier.multiplier); /* that radix is R */
    ecgen_sc_mul(&w->k, &w->k, scaled);
    ecgen_sc_mul(&w->verifier.u1, &w->verifier.u1, scaled);
}

#endif
