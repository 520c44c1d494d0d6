/* s = (e + r d) / k */
#include "ecgen_internal.h"

uint8_t ecgen_respond(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv,
                      const ecgen_nonce ECGEN_RAM *nonce, const uint8_t *digest, size_t length) ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_sc_from_bytes(&w->k, priv);
    ecgen_sc_from_bytes(&w->phase.scalars.a, nonce->r);
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_from_bytes(&w->phase.scalars.a, ecgen_shorten_digest(w, digest, length));
    ecgen_lower_scalar(w, &w->phase.scalars.a);
    ecgen_sc_add(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_mul(&w->k, &w->k, &nonce->inverse);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    ECGEN_DECLASSIFY(w->number, ECGEN_SCALAR_BYTES);
    if (!ecgen_bytes_any(w->number, ECGEN_SCALAR_BYTES))
        return 0;
    ecgen_bytes_copy(sig, nonce->r, ECGEN_SCALAR_BYTES);
    ecgen_bytes_copy(sig + ECGEN_SCALAR_BYTES, w->number, ECGEN_SCALAR_BYTES);
    return 1;
}
