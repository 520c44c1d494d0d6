/* EdDSA's equation holds just if a multiple of it does. Half of Euclid's algorithm on n and k finds a multiplier t for
   which both t and t k mod n have half the length, so verifying takes half the doublings. After Antipa and others,
   "Accelerated verification of ECDSA signatures". Everything here is public.

   Only speed depends on how short they are: any t but 0 gives the same verdict. So nothing below need be exact, and
   the rare k that it does badly on takes a bounded time. */
#include "ecgen_internal.h"

#if ECGEN_NAF_SHORTENS

/* An encoded scalar may have more bytes, even more than fit its words. */
#define BYTES_OF_N ((ECGEN_ORDER_BITS + 7) / 8)

#define SHORT_BITS ((ECGEN_ORDER_BITS + 1) / 2)
#define HALF_WORD  (ECGEN_WORD_BITS / 2)
#define LOW_HALF   (((ecgen_word)1 << HALF_WORD) - 1)

/* By Lehmer's method, a round takes its steps on the remainders' leading words, and then applies them all at once.
   While both words are at least this, no weight reaches 2^(HALF_WORD - 1), and no whole remainder turns negative. */
#define LEAST_LEADING ((ecgen_word)2 << HALF_WORD)

/* Returns how often y can be taken from x within a round. */
static ecgen_word quotient_var(ecgen_word x, ecgen_word y) ECGEN_STACKED
{
    if (x < LEAST_LEADING || y < LEAST_LEADING)
        return 0;
    x -= LEAST_LEADING;
#if ECGEN_WORD_BITS == 64
    return x / y;
#else
    {
        /* A narrower machine may have no instruction that divides. */
        ecgen_word quotient = 0;
        uint32_t length = 1;
        while (length < HALF_WORD && (x >> length) >= y)
            length++;
        /* Invariant: `quotient` has its bits from `length` up, and x is what they leave. */
        while (length--) {
            quotient += quotient;
            if ((x >> length) >= y) {
                x -= y << length;
                quotient++;
            }
        }
        return quotient;
    }
#endif
}

/* Takes the other row from this one as often as it can, in the leading word and the weights. Returns how often. */
static ecgen_word take_step_var(ecgen_euclid_row ECGEN_RAM *row, const ecgen_euclid_row ECGEN_RAM *other) ECGEN_STACKED
{
    const ecgen_word quotient = quotient_var(row->leading, other->leading);
    row->leading -= quotient * other->leading;
    row->own_weight += quotient * other->other_weight;
    row->other_weight += quotient * other->own_weight;
    return quotient;
}

/* Returns a word of the sum of two numbers times a row's weights, and renews the carry. */
static ecgen_word weigh_word(const ecgen_euclid_row ECGEN_RAM *row, ecgen_word own, ecgen_word other, ecgen_word *carry)
    ECGEN_STACKED
{
    const ecgen_word a = row->own_weight, b = row->other_weight;
    const ecgen_word low = a * (own & LOW_HALF) + b * (other & LOW_HALF) + *carry;
    const ecgen_word high = a * (own >> HALF_WORD) + b * (other >> HALF_WORD) + (low >> HALF_WORD);
    *carry = high >> HALF_WORD;
    return (high << HALF_WORD) | (low & LOW_HALF);
}

/* Applies a round's steps to a number of each row: each gains the other, or loses it if `flip` is all ones. */
static void weigh_var(const ecgen_euclid_row ECGEN_RAM *rows, ecgen_sc ECGEN_RAM *first, ecgen_sc ECGEN_RAM *second,
                      ecgen_word flip) ECGEN_STACKED
{
    ecgen_word first_carry = rows[0].other_weight & flip, second_carry = rows[1].other_weight & flip; /* -y = ~y + 1 */
    uint32_t i;
    for (i = 0; i < ECGEN_SC_WORDS; i++) {
        const ecgen_word x = first->word[i], y = second->word[i];
        first->word[i] = weigh_word(&rows[0], x, y ^ flip, &first_carry);
        second->word[i] = weigh_word(&rows[1], y, x ^ flip, &second_carry);
    }
}

/* Needs WORD_BITS <= top < ORDER_BITS. Starts a round: the leading word ends at bit `top` of the remainder. */
static void start_row_var(ecgen_euclid_row ECGEN_RAM *row, uint32_t top) ECGEN_STACKED
{
    const ecgen_word ECGEN_RAM *highest = &row->remainder.word[top / ECGEN_WORD_BITS];
    const uint32_t place = top % ECGEN_WORD_BITS;
    row->leading = (highest[0] << (ECGEN_WORD_BITS - 1 - place)) | ((highest[-1] >> 1) >> place);
    row->own_weight = 1;
    row->other_weight = 0;
}

/* Needs SHORT_BITS <= top < ORDER_BITS, and no higher bit in either remainder. Takes steps until that of `plus` is
   short, or the leading words run out. Returns whether it took any. */
static uint8_t take_round_var(ecgen_workspace ECGEN_RAM *w, uint32_t top) ECGEN_STACKED
{
    ecgen_euclid_row ECGEN_RAM *plus = &w->phase.scalars.rows[0], *minus = &w->phase.scalars.rows[1];
    const uint32_t excess = top - SHORT_BITS;
    const ecgen_word too_long = excess < ECGEN_WORD_BITS ? (ecgen_word)1 << (ECGEN_WORD_BITS - 1 - excess) : 0;
    uint32_t turns;
    ECGEN_TICK();
    start_row_var(plus, top);
    start_row_var(minus, top);
    for (turns = HALF_WORD; turns && plus->leading >= too_long; turns--) {
        const ecgen_word from_minus = take_step_var(minus, plus);
        if (!(take_step_var(plus, minus) | from_minus))
            break;
    }
    if (turns == HALF_WORD)
        return 0;
    weigh_var(w->phase.scalars.rows, &plus->remainder, &minus->remainder, ~(ecgen_word)0);
    weigh_var(w->phase.scalars.rows, &plus->factor, &minus->factor, 0);
    return 1;
}

/* Needs k. Gives verifier.multiplier, which is not 0 mod n. Overwrites the phase and `number`. */
static ECGEN_NO_INLINE void find_multiplier_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_euclid_row ECGEN_RAM *plus = &w->phase.scalars.rows[0], *minus = &w->phase.scalars.rows[1];
    uint32_t turns, top = ECGEN_ORDER_BITS - 1;
    ecgen_wipe(&plus->factor, sizeof plus->factor);
    ecgen_wipe(&minus->factor, sizeof minus->factor);
    plus->factor.word[0] = 1;
    ecgen_sc_copy(&plus->remainder, &w->k);
    ecgen_words_from_bytes(minus->remainder.word, ECGEN_SC_WORDS, ECGEN_ORDER_BYTES + (ECGEN_SCALAR_BYTES - BYTES_OF_N),
                           BYTES_OF_N);
    /* Invariant: mod n, the remainder of `plus` is k times its factor, and that of `minus` is -k times its own.
       Neither has a bit above `top`. A machine that would call a library for the steps takes none. */
    for (turns = ECGEN_WORDS_ARE_NATIVE ? ECGEN_ORDER_BITS : 0; turns && top >= SHORT_BITS; turns--) {
        const ecgen_word either =
            plus->remainder.word[top / ECGEN_WORD_BITS] | minus->remainder.word[top / ECGEN_WORD_BITS];
        if (!(either >> (top % ECGEN_WORD_BITS)))
            top--;
        else if (!take_round_var(w, top))
            break;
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
