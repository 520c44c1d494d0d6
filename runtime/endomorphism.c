/* A curve with a = 0 or b = 0 may have an endomorphism that takes one product, and multiplies the subgroup by some
   lambda. With k = k0 + lambda k1 for halves of HALF_BITS, k P is k0 P + k1 (lambda P), on half as many doublings.
   After Gallant, Lambert and Vanstone, "Faster point multiplication on elliptic curves with efficient endomorphisms".
 */
#include "ecgen_internal.h"

#if ECGEN_HALF_BITS

/* Needs k, which may be secret or scalars.spare. Gives its halves in scalars.halves. Overwrites scalars.a, the copy of
   a constant, and `number`.

   The pairs (x, y) with x + lambda y = 0 mod n have a short basis v0, v1 with no negative coordinate. For r_i = k times
   ecgen_split_duals[i] mod n, (k0, k1) = (r0 v0 + r1 v1) / n differs from (k, 0) by such a pair. Being small, k1 can be
   found mod a power of two, where y_i / n is a constant. A chunk of r_i times that is so far below n that arithmetic
   mod n gives the plain sum of those products. */
void ecgen_split(ecgen_workspace ECGEN_RAM *w, const ecgen_sc ECGEN_RAM *k) ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *term = &w->phase.scalars.a, *halves = w->phase.scalars.halves;
    const ecgen_sc ECGEN_ROM *weight = ecgen_split_weights;
    uint8_t i, place;
    ecgen_wipe(&halves[1], sizeof *halves);
    for (i = 0; i < 2; i++) {
        ecgen_sc_mul(term, ecgen_sc_in_ram(w, &ecgen_split_duals[i]), k);
        ecgen_sc_to_bytes(w->number, ECGEN_SPLIT_CHUNKS * ECGEN_SPLIT_CHUNK_BYTES, term);
        for (place = 0; place < ECGEN_SPLIT_CHUNKS * ECGEN_SPLIT_CHUNK_BYTES; place += ECGEN_SPLIT_CHUNK_BYTES) {
            ecgen_words_from_bytes(term->word, ECGEN_SC_WORDS, w->number + place, ECGEN_SPLIT_CHUNK_BYTES);
            ecgen_sc_mul(term, ecgen_sc_in_ram(w, weight), term);
            ecgen_sc_add(&halves[1], &halves[1], term);
            weight++;
        }
    }
    ecgen_sc_to_bytes(w->number, ECGEN_HALF_BYTES, &halves[1]);
    ecgen_words_from_bytes(halves[1].word, ECGEN_SC_WORDS, w->number, ECGEN_HALF_BYTES);
    ecgen_sc_mul(&halves[0], ecgen_sc_in_ram(w, &ecgen_split_minus_lambda), &halves[1]);
    ecgen_sc_add(&halves[0], &halves[0], k);
}

#endif

#if ECGEN_WINDOW_SPLITS

/* Any point, by signed windows of both halves over one table. */

/* `number` ends in the second half, the first, and a spare byte. These are the places of their lowest digits. */
#define HALF_DIGIT_BYTES ((ECGEN_WINDOW_DIGITS + 7) / 8)
#define FIRST_HALF       7u
#define SECOND_HALF      (FIRST_HALF + 8u * HALF_DIGIT_BYTES)

/* Needs k. Gives WINDOW_DIGITS signed digits for each half. The first sum plus lambda times the second is k mod n.
   Overwrites the phase. Digits whose bits spell m sum to 2m + 1 - 2^WINDOW_DIGITS, so that is undone first. */
static ECGEN_NO_INLINE void recode_halves(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *shifted = &w->phase.scalars.spare;
    const unsigned first = ECGEN_NUMBER_BYTES - 1 - HALF_DIGIT_BYTES;
    ecgen_sc_mul(shifted, ecgen_sc_in_ram(w, &ecgen_split_one_half), &w->k);
    ecgen_sc_add(shifted, shifted, ecgen_sc_in_ram(w, &ecgen_split_offset));
    ecgen_split(w, shifted);
    ecgen_sc_to_bytes(w->number, first, &w->phase.scalars.halves[1]);
    ecgen_sc_to_bytes(w->number + first, HALF_DIGIT_BYTES, &w->phase.scalars.halves[0]);
    w->number[ECGEN_NUMBER_BYTES - 1] = 0;
}

/* Needs an entry in q, for the window whose highest digit is `top`. Gives p = p + q. Overwrites q. */
static ECGEN_INLINE void add_half_window(ecgen_group ECGEN_RAM *s, unsigned top)
{
    if (top + 1 > ECGEN_GUARDED_DIGITS)
        ecgen_add(s, ECGEN_FROM_MULTIPLES);
    else
        ecgen_add_guarded(s, ECGEN_FROM_MULTIPLES);
}

/* Needs `base` of order n, and 0 < k < n. Gives k * base as x and y in p. Overwrites the phase, `number` and
   multiples[0]. */
void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned top = ECGEN_WINDOW_DIGITS - 1;
    recode_halves(w);
    ecgen_get(s, &w->base);
    ecgen_odd_multiples(s, w->multiples, ECGEN_WINDOW_ENTRIES);
    ecgen_window_get(w, FIRST_HALF + top);
    ecgen_take(s, ECGEN_FROM_MULTIPLES);
    /* Invariant: p has both halves' windows above the one whose highest digit is `top`, and that of the first half. */
    for (;;) {
        ECGEN_TICK();
        ecgen_window_get(w, SECOND_HALF + top);
        ecgen_endomorphism(s);
        add_half_window(s, top);
        if (top < ECGEN_WINDOW_TEETH)
            break;
        top -= ECGEN_WINDOW_TEETH;
        ecgen_double_times(s, ECGEN_WINDOW_TEETH);
        ECGEN_TICK();
        ecgen_window_get(w, FIRST_HALF + top);
        add_half_window(s, top);
    }
    ecgen_normalize(s);
}

#endif
