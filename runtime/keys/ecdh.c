/* Diffie-Hellman. */
#include "ecgen_internal.h"

int ecgen_agree(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *pub, size_t length) ECGEN_STACKED
{
    int status = ecgen_read_public_key(w, pub, length);
    if (status)
        return status;
    ecgen_multiply(w);
    ecgen_fe_to_bytes(secret, &w->phase.group.p.x);
    return ECGEN_OK;
}

int ecgen_ecdh(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *priv, const uint8_t *pub, size_t pub_len)
{
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    ecgen_sc_from_bytes(&w->k, priv);
    return ecgen_finish(w, ecgen_agree(w, secret, pub, pub_len));
}
