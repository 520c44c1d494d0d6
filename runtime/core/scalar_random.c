/* A scalar from random bytes. The 64 spare bits bound its bias by 2^-64. */
#include "ecgen_internal.h"

uint8_t ecgen_scalar_from_random(ecgen_workspace ECGEN_RAM *w, const uint8_t *random) ECGEN_STACKED
{
    ecgen_sc_from_long(w, &w->k, random, ECGEN_RANDOM_BYTES);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    return ecgen_scalar_is_valid(w->number);
}
