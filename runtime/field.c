/* Field elements and scalars, to and from bytes. The generated routines do their arithmetic. */
#include "ecgen_internal.h"

/* Whether the bytes are an element is public. If they are not, r is left as it was. */
int ecgen_fe_from_bytes(ecgen_fe ECGEN_RAM *r, const uint8_t *in)
{
    uint8_t too_large = ecgen_bytes_less(ecgen_largest_element, in, ECGEN_FIELD_BYTES);
#if ECGEN_FIELD_EXTENSION
    ecgen_word integer[ECGEN_FE_INTEGER_WORDS];
#else
    ecgen_word ECGEN_RAM *integer = r->word;
#endif
    ECGEN_DECLASSIFY(&too_large, sizeof too_large);
    if (too_large)
        return ECGEN_ERROR_RANGE;
    ecgen_words_from_bytes(integer, ECGEN_FE_INTEGER_WORDS, in, ECGEN_FIELD_BYTES);
#if ECGEN_CONVERTS_BY_PRODUCT
    {
        /* A product divides by Montgomery's factor R, and this constant is stored as R^2. */
        ecgen_fe factor;
        ecgen_fe_load(&factor, &ecgen_factor);
        ecgen_fe_mul(r, r, &factor);
    }
#else
    ecgen_fe_encode(r, integer);
#endif
#if ECGEN_FIELD_EXTENSION
    ecgen_wipe(integer, sizeof integer);
#endif
    return ECGEN_OK;
}

ECGEN_NO_INLINE void ecgen_fe_to_bytes(uint8_t *out, const ecgen_fe ECGEN_RAM *a)
{
#if ECGEN_CONVERTS_BY_PRODUCT
    /* A product with the integer 1 divides by Montgomery's factor. */
    ecgen_fe product;
    ecgen_word ECGEN_RAM *integer = product.word;
    ecgen_wipe(&product, sizeof product);
    integer[0] = 1;
    ecgen_fe_mul(&product, &product, a);
#else
    ecgen_word integer[ECGEN_FE_INTEGER_WORDS];
    ecgen_fe_decode(integer, a);
#endif
    ecgen_words_to_bytes(out, ECGEN_FIELD_BYTES, integer, ECGEN_FE_INTEGER_WORDS);
    ecgen_wipe(integer, ECGEN_FE_INTEGER_WORDS * sizeof *integer);
}

/* Scalars. */

#define CHUNK_BYTES (ECGEN_SC_WORDS * (ECGEN_WORD_BITS / 8u))

/* Whether 0 < scalar < n, for SCALAR_BYTES. The answer is public. */
uint8_t ecgen_scalar_is_valid(const uint8_t *scalar) ECGEN_STACKED
{
    uint8_t valid = ecgen_bytes_any(scalar, ECGEN_SCALAR_BYTES);
    valid &= ecgen_bytes_less(scalar, ECGEN_ORDER_BYTES, ECGEN_SCALAR_BYTES);
    ECGEN_DECLASSIFY(&valid, sizeof valid);
    return valid;
}

/* Gives r = bytes mod n, for any length. Of the phase, it overwrites scalars.spare and the copy of a constant. */
void ecgen_sc_from_long(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r, const uint8_t *bytes, unsigned length)
    ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *chunk = &w->phase.scalars.spare;
    unsigned done = length;
    while (done > CHUNK_BYTES) /* the first chunk is the short one */
        done -= CHUNK_BYTES;
    ecgen_words_from_bytes(r->word, ECGEN_SC_WORDS, bytes, done);
    /* A product reduces its second factor, whatever its words are. */
    if (done == length)
        ecgen_sc_mul(r, ecgen_sc_in_ram(w, &ecgen_scalar_one), r);
    /* Invariant: r is congruent to the first `done` bytes. */
    for (; done < length; done += CHUNK_BYTES) {
        ecgen_words_from_bytes(chunk->word, ECGEN_SC_WORDS, bytes + done, CHUNK_BYTES);
        ecgen_sc_mul(chunk, ecgen_sc_in_ram(w, &ecgen_scalar_one), chunk);
        ecgen_sc_mul(r, ecgen_sc_in_ram(w, &ecgen_chunk_radix), r);
        ecgen_sc_add(r, r, chunk);
    }
}

/* Gives r = r / R mod n, whatever its words are. Of the phase, it overwrites scalars.spare. */
void ecgen_lower_scalar(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r) ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *one = &w->phase.scalars.spare;
    ecgen_wipe(one, sizeof *one);
    one->word[0] = 1;
    ecgen_sc_mul(r, one, r);
}

/* Gives k = random mod n, and the same as the first SCALAR_BYTES of `number`. Overwrites the phase.
   Returns whether k is not 0, which is public. The 64 spare bits of RANDOM_BYTES bound the bias by 2^-64. */
uint8_t ecgen_scalar_from_random(ecgen_workspace ECGEN_RAM *w, const uint8_t *random) ECGEN_STACKED
{
    ecgen_sc_from_long(w, &w->k, random, ECGEN_RANDOM_BYTES);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    return ecgen_scalar_is_valid(w->number);
}

/* Gives `number` = bytes, of at most NUMBER_BYTES. */
void ecgen_set_number(ecgen_workspace ECGEN_RAM *w, const uint8_t *bytes, unsigned length) ECGEN_STACKED
{
    unsigned i;
    for (i = 0; i < ECGEN_NUMBER_BYTES - length; i++)
        ((volatile uint8_t ECGEN_RAM *)w->number)[i] = 0;
    ecgen_bytes_copy(w->number + i, bytes, length);
}

/* Gives number = (negate ? -number : number) + (add ? n : 0), wrapping within NUMBER_BYTES. The flags may be secret. */
void ecgen_number_adjust(uint8_t ECGEN_RAM *number, uint8_t negate, uint8_t add) ECGEN_STACKED
{
    uint8_t flip, keep, carry;
    unsigned i = ECGEN_NUMBER_BYTES;
    ECGEN_HIDE(uint8_t, negate);
    ECGEN_HIDE(uint8_t, add);
    flip = (uint8_t)(0u - negate);
    keep = (uint8_t)(0u - add);
    carry = negate; /* -number = ~number + 1 */
    /* Invariant: the bytes from i on are the result's, and `carry` is 0 or 1, since a sum has two terms and a carry. */
#if ECGEN_WORD_BITS == 64
    for (; i >= 4; i -= 4) {
        const uint32_t flips = 0u - negate, keeps = 0u - add;
        uint64_t sum =
            (ecgen_four_bytes(number + i - 4) ^ flips) + (ecgen_four_bytes(ecgen_order + i - 4) & keeps) + carry;
        ECGEN_HIDE(uint64_t, sum);
        ecgen_put_four_bytes(number + i - 4, (uint32_t)sum);
        carry = (uint8_t)(sum >> 32);
    }
#endif
    while (i--) {
        unsigned sum = (unsigned)(uint8_t)(number[i] ^ flip) + (uint8_t)(ecgen_order[i] & keep) + carry;
        ECGEN_HIDE(unsigned, sum);
        number[i] = (uint8_t)sum;
        carry = (uint8_t)(sum >> 8);
    }
}
