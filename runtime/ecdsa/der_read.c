/* A signature from strict DER: each value has one encoding, and nothing follows it. */
#include "ecgen_internal.h"

/* The contents of the element at `in`, with their length; null unless it has this tag and ends by `end`. */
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
            size = (size_t)in[0] << 8 | in[1];
            in += 2;
        } else {
            return NULL;
        }
        if (size < least)
            return NULL;
#endif
    }
    *length = size;
    return size && size <= (size_t)(end - in) ? in : NULL;
}

/* The digits of the integer at `in`, with their count; null unless it is in its shortest form and fits a scalar. */
static const uint8_t *open_integer(const uint8_t *in, const uint8_t *end, size_t *length) ECGEN_STACKED
{
    in = open_element(in, end, 2, length);
    if (!in || *in >= 128)
        return NULL;
    if (*length > 1 && !*in) {
        --*length;
        if (*++in < 128)
            return NULL;
    }
    return *length <= ECGEN_SCALAR_BYTES ? in : NULL;
}

int ecgen_sig_from_der(uint8_t *sig, const uint8_t *der, size_t der_len)
{
    const uint8_t *end, *r, *s;
    size_t r_length, s_length = 0;
    unsigned i;
    if (der_len < 8 || der_len > ECGEN_DER_MAX_BYTES)
        return ECGEN_ERROR_ENCODING;
    end = der + der_len;
    r = open_element(der, end, 0x30, &r_length);
    if (!r || r + r_length != end)
        return ECGEN_ERROR_ENCODING;
    r = open_integer(r, end, &r_length);
    s = r ? open_integer(r + r_length, end, &s_length) : NULL;
    if (!s || s + s_length != end)
        return ECGEN_ERROR_ENCODING;
    for (i = 0; i < ECGEN_SIGNATURE_BYTES; i++)
        ((volatile uint8_t *)sig)[i] = 0;
    ecgen_bytes_copy(sig + ECGEN_SCALAR_BYTES - r_length, r, (unsigned)r_length);
    ecgen_bytes_copy(sig + ECGEN_SIGNATURE_BYTES - s_length, s, (unsigned)s_length);
    return ECGEN_OK;
}
