/* Cofactor Diffie-Hellman. The key is checked to have order n, so the cofactor can join the scalar mod n. */
#include "ecgen_internal.h"

int ecgen_ecdh_cofactor(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *priv, const uint8_t *pub,
                        size_t pub_len)
{
#if ECGEN_HAS_COFACTOR
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    ecgen_sc_from_bytes(&w->k, priv);
    ecgen_sc_load(&w->phase.scalars.a, &ecgen_cofactor);
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    if (!ecgen_scalar_is_valid(w->number)) /* n divides the cofactor: every result is infinity */
        return ecgen_finish(w, ECGEN_ERROR_PUBLIC_KEY);
    return ecgen_finish(w, ecgen_agree(w, secret, pub, pub_len));
#else
    return ecgen_ecdh(w, secret, priv, pub, pub_len);
#endif
}
