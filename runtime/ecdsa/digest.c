/* A digest as a scalar: its leftmost bits, as many as n has (FIPS 186-5, section 6.4.1). */
#include "ecgen_internal.h"

#define EXCESS (8 * ECGEN_SCALAR_BYTES - ECGEN_ORDER_BITS)

#if ECGEN_ORDER_BITS % 8
void ecgen_truncate(uint8_t ECGEN_RAM *scalar) ECGEN_STACKED
{
    uint8_t above = 0;
    unsigned i;
    for (i = 0; i < ECGEN_SCALAR_BYTES; i++) {
        uint8_t byte = scalar[i];
        scalar[i] = (uint8_t)((uint8_t)(above << (8 - EXCESS)) | byte >> EXCESS);
        above = byte;
    }
}
#endif

const uint8_t *ecgen_shorten_digest(ecgen_workspace ECGEN_RAM *w, const uint8_t *digest, size_t length) ECGEN_STACKED
{
    uint8_t ECGEN_RAM *scalar = w->number + (ECGEN_NUMBER_BYTES - ECGEN_SCALAR_BYTES);
    const unsigned taken = length < ECGEN_SCALAR_BYTES ? (unsigned)length : ECGEN_SCALAR_BYTES;
    ecgen_set_number(w, digest, taken);
#if ECGEN_ORDER_BITS % 8
    if (taken == ECGEN_SCALAR_BYTES)
        ecgen_truncate(scalar);
#endif
    return scalar;
}
