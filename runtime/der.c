/* A signature as DER, SEQUENCE { INTEGER r, INTEGER s }, and with a low s. Everything here is public. */
#include "ecgen_internal.h"

#define DER_INTEGER  0x02
#define DER_SEQUENCE 0x30

/* Writing DER. */

/* The bytes of a scalar's shortest two's complement form, which starts with a 0 if its top bit is set. */
static unsigned integer_length(const uint8_t *scalar) ECGEN_STACKED
{
    unsigned length = ECGEN_SCALAR_BYTES;
    /* Invariant: `scalar` has `length` bytes left, and those before it are 0. */
    for (; length > 1 && !*scalar; scalar++)
        length--;
    return length + (*scalar >> 7);
}

/* The bytes of an element whose contents have this length. */
static unsigned with_header(unsigned length) ECGEN_STACKED
{
    return length + (length < 128 ? 2u : length < 256 ? 3u : 4u);
}

/* Writes a tag and a length, and returns what follows them. */
static uint8_t *write_header(uint8_t *out, uint8_t tag, unsigned length) ECGEN_STACKED
{
    *out++ = tag;
    if (length >= 256) {
        *out++ = 0x82;
        *out++ = (uint8_t)(length >> 8);
    } else if (length >= 128) {
        *out++ = 0x81;
    }
    *out++ = (uint8_t)length;
    return out;
}

/* Writes a scalar as an element, and returns what follows it. */
static uint8_t *write_integer(uint8_t *out, const uint8_t *scalar) ECGEN_STACKED
{
    unsigned length = integer_length(scalar);
    out = write_header(out, DER_INTEGER, length);
    if (length > ECGEN_SCALAR_BYTES) {
        *out++ = 0;
        length--;
    }
    ecgen_bytes_copy(out, scalar + (ECGEN_SCALAR_BYTES - length), length);
    return out + length;
}

int ecgen_sig_to_der(uint8_t *der, size_t *der_len, const uint8_t *sig)
{
    uint8_t copy[ECGEN_SIGNATURE_BYTES]; /* since `der` may overlap `sig` */
    unsigned body;
    ecgen_bytes_copy(copy, sig, ECGEN_SIGNATURE_BYTES);
    body = with_header(integer_length(copy)) + with_header(integer_length(copy + ECGEN_SCALAR_BYTES));
    if (*der_len < with_header(body))
        return ECGEN_ERROR_ROOM;
    *der_len = with_header(body);
    der = write_header(der, DER_SEQUENCE, body);
    der = write_integer(der, copy);
    write_integer(der, copy + ECGEN_SCALAR_BYTES);
    return ECGEN_OK;
}

/* Reading strict DER: each value has one encoding, and nothing follows it. */

/* Returns the contents of the element at `in`, and gives their length. Returns null unless the element has this tag,
   is not empty, and ends by `end`. */
static const uint8_t *open_element(const uint8_t *in, const uint8_t *end, uint8_t tag, size_t *length) ECGEN_STACKED
{
    size_t size;
    if (end - in < 3 || *in++ != tag)
        return NULL;
    size = *in++;
    if (size >= 128) {
#if ECGEN_DER_MAX_BYTES < 130
        return NULL;
#else
        size_t least = size == 0x81 ? 128 : 256;
        if (size == 0x81) {
            size = *in++;
        } else if (size == 0x82 && end - in >= 2) {
            size = ((size_t)in[0] << 8) | in[1];
            in += 2;
        } else {
            return NULL;
        }
        if (size < least)
            return NULL;
#endif
    }
    *length = size;
    return (size && size <= (size_t)(end - in)) ? in : NULL;
}

/* Gives the integer at `in` as a scalar, and returns what follows it. Returns null unless it is not negative, has its
   shortest form, and fits. */
static const uint8_t *read_integer(volatile uint8_t *scalar, const uint8_t *in, const uint8_t *end) ECGEN_STACKED
{
    size_t length;
    unsigned left;
    in = open_element(in, end, DER_INTEGER, &length);
    if (!in || *in >= 128)
        return NULL;
    if (length > 1 && !*in) {
        length--;
        if (*++in < 128)
            return NULL;
    }
    if (length > ECGEN_SCALAR_BYTES)
        return NULL;
    in += length;
    /* Invariant: `left` bytes of the scalar are still to write. The last `length` at most are those before `in`. */
    for (left = ECGEN_SCALAR_BYTES; left; left--)
        *scalar++ = left > length ? 0 : *(in - left);
    return in;
}

int ecgen_sig_from_der(uint8_t *sig, const uint8_t *der, size_t der_len)
{
    uint8_t scalars[ECGEN_SIGNATURE_BYTES]; /* since `sig` may overlap `der` */
    const uint8_t *end, *in;
    size_t length;
    if (der_len < 8 || der_len > ECGEN_DER_MAX_BYTES)
        return ECGEN_ERROR_ENCODING;
    end = der + der_len;
    in = open_element(der, end, DER_SEQUENCE, &length);
    if (!in || in + length != end)
        return ECGEN_ERROR_ENCODING;
    in = read_integer(scalars, in, end);
    if (!in || read_integer(scalars + ECGEN_SCALAR_BYTES, in, end) != end)
        return ECGEN_ERROR_ENCODING;
    ecgen_bytes_copy(sig, scalars, ECGEN_SIGNATURE_BYTES);
    return ECGEN_OK;
}

/* The lower of the two values of s that verify. */

void ecgen_sig_to_low_s(uint8_t *sig)
{
    const uint8_t ECGEN_ANY *half = ecgen_half_order + (ECGEN_NUMBER_BYTES - ECGEN_SCALAR_BYTES);
    uint8_t *s = sig + ECGEN_SCALAR_BYTES, borrow = 0;
    unsigned i = ECGEN_SCALAR_BYTES;
    if (!ecgen_bytes_less(half, s, ECGEN_SCALAR_BYTES)) /* it is low */
        return;
    if (!ecgen_bytes_less(s, ECGEN_ORDER_BYTES, ECGEN_SCALAR_BYTES)) /* it is invalid, and must stay so */
        return;
    /* Invariant: the bytes from i on are those of n - s, and `borrow` goes into the byte before them. */
    while (i--) {
        const unsigned difference = (unsigned)ECGEN_ORDER_BYTES[i] - s[i] - borrow;
        s[i] = (uint8_t)difference;
        borrow = (uint8_t)((difference >> 8) & 1);
    }
}
