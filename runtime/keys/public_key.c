/* The public key of a private key. */
#include "ecgen_internal.h"

void ecgen_write_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *pub) ECGEN_STACKED
{
    ecgen_multiply_generator(w);
    pub[0] = 4;
    ecgen_fe_to_bytes(pub + 1, &w->phase.group.p.x);
    ecgen_fe_to_bytes(pub + 1 + ECGEN_FIELD_BYTES, &w->phase.group.p.y);
    ECGEN_DECLASSIFY(pub, ECGEN_PUBLIC_KEY_BYTES);
}

int ecgen_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *pub, const uint8_t *priv)
{
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    ecgen_sc_from_bytes(&w->k, priv);
    ecgen_write_public_key(w, pub);
    return ecgen_finish(w, ECGEN_OK);
}
