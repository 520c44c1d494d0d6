/* r and 1/k. */
#include "ecgen_internal.h"

uint8_t ecgen_commit(ecgen_workspace ECGEN_RAM *w, ecgen_nonce ECGEN_RAM *nonce) ECGEN_STACKED
{
    ecgen_multiply_generator(w);
    ecgen_fe_to_bytes(w->number, &w->phase.group.p.x);
    ecgen_sc_from_long(w, &w->phase.scalars.a, w->number, ECGEN_FIELD_BYTES);
    ecgen_sc_to_bytes(nonce->r, ECGEN_SCALAR_BYTES, &w->phase.scalars.a);
    ECGEN_DECLASSIFY(nonce->r, ECGEN_SCALAR_BYTES);
    if (!ecgen_bytes_any(nonce->r, ECGEN_SCALAR_BYTES))
        return 0;
    ECGEN_TICK();
    ecgen_sc_inv(&nonce->inverse, &w->k);
    return 1;
}
