/* A scalar's range. */
#include "ecgen_internal.h"

uint8_t ecgen_scalar_is_valid(const uint8_t *scalar) ECGEN_STACKED
{
    uint8_t valid = ecgen_bytes_any(scalar, ECGEN_SCALAR_BYTES);
    valid &= ecgen_bytes_less(scalar, ECGEN_ORDER_BYTES, ECGEN_SCALAR_BYTES);
    ECGEN_DECLASSIFY(&valid, sizeof valid);
    return valid;
}
