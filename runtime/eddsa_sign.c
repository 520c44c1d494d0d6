/* EdDSA (RFC 8032): a signature by the key A = a * G is R = r * G and s = r + k a, where r hashes a secret prefix with
   the message, and k hashes R, A and the message. */
#include "ecgen_internal.h"

/* Hashing. */

/* Starts a hash with what sets the forms apart: the RFC's dom2 or dom4. */
void ecgen_start_hash(ecgen_eddsa_hash ECGEN_RAM *hash, uint8_t form, const uint8_t *context, uint8_t context_len)
    ECGEN_STACKED
{
    uint8_t head[2];
    ecgen_eddsa_init(hash);
#if !ECGEN_HAS_SHAKE256
    if (form == ECGEN_FORM_PLAIN)
        return;
#endif
    head[0] = form == ECGEN_FORM_PREHASHED;
    head[1] = context_len;
#ifdef ECGEN_TARGET_AVR
    uint8_t domain[sizeof ecgen_domain]; /* the hash reads RAM alone */
    ecgen_bytes_copy(domain, ecgen_domain, sizeof domain);
    ecgen_eddsa_absorb(hash, domain, sizeof domain);
#else
    ecgen_eddsa_absorb(hash, ecgen_domain, sizeof ecgen_domain);
#endif
    ecgen_eddsa_absorb(hash, head, sizeof head);
    ecgen_eddsa_absorb(hash, context, context_len);
}

/* Closes the hash, and gives r = its digest mod n. Overwrites the phase and `digest`; r may be scalars.a. */
void ecgen_hash_to_scalar(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r, ecgen_eddsa_hash ECGEN_RAM *hash)
    ECGEN_STACKED
{
    ecgen_eddsa_close(hash, w->digest);
    ecgen_bytes_reverse(w->digest, w->digest, sizeof w->digest);
    ECGEN_TICK();
    ecgen_sc_from_long(w, r, w->digest, sizeof w->digest);
}

/* Keys. */

/* Needs k < n, and keeps it. Gives k * G, which is public, at the start of `number`: y, and in the last bit the parity
   of x. Overwrites what ecgen_multiply_generator does. */
void ecgen_encode_multiple(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    uint8_t sign;
    ecgen_multiply_generator(w);
    ecgen_fe_to_bytes(w->number, &w->phase.group.p.x);
    sign = (uint8_t)(w->number[ECGEN_FIELD_BYTES - 1] << 7);
    w->number[ECGEN_PUBLIC_KEY_BYTES - 1] = 0; /* y may not reach this byte */
    ecgen_fe_to_bytes(w->number, &w->phase.group.p.y);
    ecgen_bytes_reverse(w->number, w->number, ECGEN_FIELD_BYTES);
    w->number[ECGEN_PUBLIC_KEY_BYTES - 1] |= sign;
    ECGEN_DECLASSIFY(w->number, ECGEN_PUBLIC_KEY_BYTES);
}

/* Gives k = a, the prefix in the second half of `digest`, and A at the start of `number`.
   Overwrites what ecgen_encode_multiple does. */
void ecgen_expand_seed(ecgen_workspace ECGEN_RAM *w, const uint8_t *priv) ECGEN_STACKED
{
    ecgen_eddsa_init(&w->phase.eddsa);
    ecgen_eddsa_absorb(&w->phase.eddsa, priv, ECGEN_SCALAR_BYTES);
    ecgen_eddsa_close(&w->phase.eddsa, w->digest);
    ecgen_clamp(w, w->digest);
    ecgen_sc_from_long(w, &w->k, ECGEN_ELEMENT_IN(w->number), ECGEN_FIELD_BYTES);
    ecgen_encode_multiple(w);
}

int ecgen_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *pub, const uint8_t *priv)
{
    ecgen_expand_seed(w, priv);
    ecgen_bytes_copy(pub, w->number, ECGEN_PUBLIC_KEY_BYTES);
    return ecgen_finish(w, ECGEN_OK);
}

int ecgen_keygen(ecgen_workspace ECGEN_RAM *w, uint8_t *priv, uint8_t *pub, const uint8_t *random)
{
    const int status = ecgen_draw_key(w, priv, pub, random, ECGEN_SCALAR_BYTES);
    if (!status) {
        ecgen_expand_seed(w, priv);
        ecgen_bytes_copy(pub, w->number, ECGEN_PUBLIC_KEY_BYTES);
    }
    return ecgen_finish(w, status);
}

int ecgen_expand_key(ecgen_workspace ECGEN_RAM *w, ecgen_signing_key ECGEN_RAM *key, const uint8_t *priv)
{
    ecgen_expand_seed(w, priv);
    ecgen_sc_mul(&key->scalar, ecgen_sc_in_ram(w, &ecgen_chunk_radix), &w->k); /* that radix is R */
    ecgen_bytes_copy(key->prefix, w->digest + ECGEN_SCALAR_BYTES, ECGEN_SCALAR_BYTES);
    ecgen_bytes_copy(key->pub, w->number, ECGEN_PUBLIC_KEY_BYTES);
    return ecgen_finish(w, ECGEN_OK);
}

/* Signing. */

/* Writes the signature, and that last, so it may lie over the message. Overwrites all of the workspace. */
int ecgen_sign_in_form(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const ecgen_signing_key ECGEN_RAM *key,
                       const uint8_t *message, size_t length, uint8_t form, const uint8_t *context, size_t context_len)
    ECGEN_STACKED
{
    if (context_len > ECGEN_MAX_CONTEXT_BYTES)
        return ECGEN_ERROR_LENGTH;
    /* y = 0 has order four, so it is no one's key: this one was wiped, or never made. */
    if (!ecgen_bytes_any(key->pub, ECGEN_PUBLIC_KEY_BYTES))
        return ECGEN_ERROR_PRIVATE_KEY;

    ecgen_start_hash(&w->phase.eddsa, form, context, (uint8_t)context_len);
    ecgen_eddsa_absorb(&w->phase.eddsa, key->prefix, ECGEN_SCALAR_BYTES);
    ecgen_eddsa_absorb(&w->phase.eddsa, message, length);
    ecgen_hash_to_scalar(w, &w->k, &w->phase.eddsa); /* r */
    ecgen_encode_multiple(w);

    ecgen_start_hash(&w->phase.eddsa, form, context, (uint8_t)context_len);
    ecgen_eddsa_absorb(&w->phase.eddsa, w->number, ECGEN_PUBLIC_KEY_BYTES);
    ecgen_eddsa_absorb(&w->phase.eddsa, key->pub, ECGEN_PUBLIC_KEY_BYTES);
    ecgen_eddsa_absorb(&w->phase.eddsa, message, length);
    ecgen_hash_to_scalar(w, &w->phase.scalars.a, &w->phase.eddsa);
    ecgen_sc_mul(&w->phase.scalars.a, &w->phase.scalars.a, &key->scalar);
    ecgen_sc_add(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_to_bytes(w->digest, ECGEN_SCALAR_BYTES, &w->k);
    ECGEN_DECLASSIFY(w->digest, ECGEN_SCALAR_BYTES);

    ecgen_bytes_copy(sig, w->number, ECGEN_PUBLIC_KEY_BYTES);
    ecgen_bytes_reverse(sig + ECGEN_PUBLIC_KEY_BYTES, w->digest, ECGEN_SCALAR_BYTES);
    return ECGEN_OK;
}

int ecgen_sign_message(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const ecgen_signing_key ECGEN_RAM *key,
                       const uint8_t *message, size_t length)
{
    return ecgen_finish(w, ecgen_sign_in_form(w, sig, key, message, length, ECGEN_FORM_PLAIN, NULL, 0));
}

int ecgen_sign_context(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const ecgen_signing_key ECGEN_RAM *key,
                       const uint8_t *message, size_t length, const uint8_t *context, size_t context_len)
{
    return ecgen_finish(w, ecgen_sign_in_form(w, sig, key, message, length, ECGEN_FORM_CONTEXT, context, context_len));
}

int ecgen_sign_prehashed(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const ecgen_signing_key ECGEN_RAM *key,
                         const uint8_t *digest, const uint8_t *context, size_t context_len)
{
    return ecgen_finish(
        w, ecgen_sign_in_form(w, sig, key, digest, ECGEN_PREHASH_BYTES, ECGEN_FORM_PREHASHED, context, context_len));
}
