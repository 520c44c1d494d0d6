/* The keys of RFC 7748 and RFC 8032: little-endian strings, of which a private one is any that is random. */
#include "ecgen_internal.h"

#if ECGEN_WORD_BITS == 64
/* Compilers make one store of this. */
static inline void put_little_endian(uint8_t *b, uint64_t x) ECGEN_STACKED
{
    ECGEN_HIDE(uint64_t, x); /* or they see through to the single bytes */
    b[0] = (uint8_t)x, b[1] = (uint8_t)(x >> 8), b[2] = (uint8_t)(x >> 16), b[3] = (uint8_t)(x >> 24);
    b[4] = (uint8_t)(x >> 32), b[5] = (uint8_t)(x >> 40), b[6] = (uint8_t)(x >> 48), b[7] = (uint8_t)(x >> 56);
}
#endif

/* Gives `to` = the bytes of `from`, last first. The two are the very same bytes, or share none. */
void ecgen_bytes_reverse(uint8_t *to, const uint8_t *from, unsigned length) ECGEN_STACKED
{
    volatile uint8_t *out = to;
    unsigned low = 0;
    /* Invariant: the bytes before `low` are final, and so are those from `length` on. */
#if ECGEN_WORD_BITS == 64
    for (; low + 16 <= length; low += 8, length -= 8) {
        const uint64_t first = ecgen_eight_bytes(from + low), last = ecgen_eight_bytes(from + length - 8);
        put_little_endian(to + low, last);
        put_little_endian(to + length - 8, first);
    }
#endif
    for (; low < length--; low++) {
        const uint8_t first = from[low], last = from[length];
        out[low] = last;
        out[length] = first;
    }
}

/* Gives `number` = a little-endian number of at most NUMBER_BYTES. */
void ecgen_set_little_endian(ecgen_workspace ECGEN_RAM *w, const uint8_t *bytes, unsigned length) ECGEN_STACKED
{
    ecgen_bytes_zero(w->number, ECGEN_NUMBER_BYTES - length);
    ecgen_bytes_reverse(w->number + (ECGEN_NUMBER_BYTES - length), bytes, length);
}

/* Gives `number` = FIELD_BYTES of a private key, as a multiple of the cofactor that has exactly FIELD_BITS. */
void ecgen_clamp(ecgen_workspace ECGEN_RAM *w, const uint8_t *bytes) ECGEN_STACKED
{
    const uint8_t top = 1u << ((ECGEN_FIELD_BITS - 1) & 7);
    uint8_t i;
    ecgen_set_little_endian(w, bytes, ECGEN_FIELD_BYTES);
    for (i = 0; i < ECGEN_COFACTOR_BITS; i++)
        w->number[ECGEN_BYTE_OF_BIT(i)] &= (uint8_t)~(1u << (i & 7));
    *ECGEN_ELEMENT_IN(w->number) = (uint8_t)((*ECGEN_ELEMENT_IN(w->number) & (top - 1)) | top);
}

/* Whether some byte is not 0. The answer is public. */
uint8_t ecgen_is_not_blank(const uint8_t *bytes, unsigned length) ECGEN_STACKED
{
    uint8_t any = ecgen_bytes_any(bytes, length);
    ECGEN_DECLASSIFY(&any, sizeof any);
    return any;
}

/* Writes a private key of `length` bytes, the first of `random`, unless they are zeros or `pub`, which is as long,
   overlaps it. Overwrites `number`, through which they pass, since `priv` may lie over `random`. */
int ecgen_draw_key(ecgen_workspace ECGEN_RAM *w, uint8_t *priv, const uint8_t *pub, const uint8_t *random,
                   unsigned length) ECGEN_STACKED
{
    if (ecgen_overlap(priv, length, pub, length))
        return ECGEN_ERROR_OVERLAP;
    if (!ecgen_is_not_blank(random, length))
        return ECGEN_ERROR_RANDOM;
    ecgen_bytes_copy(w->number, random, length);
    ecgen_bytes_copy(priv, w->number, length);
    return ECGEN_OK;
}
