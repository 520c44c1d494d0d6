/* A certificate is a role, an identity, an expiry, and the authority's signature over those and a key. */
#include "ecgen_internal.h"

#define SIGNED_BYTES (1 + ECGEN_IDENTITY_BYTES + ECGEN_TIME_BYTES)

#if ECGEN_EDWARDS

#define TEXT_BYTES (ECGEN_DOMAIN_BYTES + SIGNED_BYTES + ECGEN_X_KEY_BYTES)

/* Writes what the authority signs, for this key. It is never sent: the receiver writes it anew, which is what ties a
   certificate to the key in use. */
static void certificate_text(uint8_t *text, const uint8_t *certificate, const uint8_t *key) ECGEN_STACKED
{
    ecgen_bytes_copy(text, ecgen_certificate_domain, ECGEN_DOMAIN_BYTES);
    text[ECGEN_DOMAIN_BYTES] = certificate[0];
    ecgen_bytes_copy(text + ECGEN_DOMAIN_BYTES + 1, key, ECGEN_X_KEY_BYTES);
    ecgen_bytes_copy(text + ECGEN_DOMAIN_BYTES + 1 + ECGEN_X_KEY_BYTES, certificate + 1, SIGNED_BYTES - 1);
}

int ecgen_certify(ecgen_workspace ECGEN_RAM *w, uint8_t *certificate, const uint8_t *authority_priv, const uint8_t *pub,
                  int role, const uint8_t *identity, const uint8_t *expiry)
{
    uint8_t fields[SIGNED_BYTES], text[TEXT_BYTES];
    ecgen_signing_key ECGEN_RAM key;
    int status;
    if (role != ECGEN_USER && role != ECGEN_SERVER)
        return ECGEN_ERROR_ROLE;
    status = ecgen_x_check_public_key(w, pub, ECGEN_X_KEY_BYTES);
    if (status)
        return status;
    fields[0] = (uint8_t)role;
    ecgen_bytes_copy(fields + 1, identity, ECGEN_IDENTITY_BYTES);
    ecgen_bytes_copy(fields + 1 + ECGEN_IDENTITY_BYTES, expiry, ECGEN_TIME_BYTES);
    certificate_text(text, fields, pub);
    status = ecgen_expand_key(w, &key, authority_priv);
    if (!status)
        status = ecgen_sign_message(w, certificate + SIGNED_BYTES, &key, text, sizeof text);
    ecgen_wipe(&key, sizeof key);
    if (!status)
        ecgen_bytes_copy(certificate, fields, SIGNED_BYTES);
    return status;
}

/* Checks the authority's signature in h->peer_certificate, for the key in h->peer_static. */
int ecgen_verify_certificate(ecgen_workspace ECGEN_RAM *w, const ecgen_handshake ECGEN_RAM *h)
{
    uint8_t text[TEXT_BYTES];
    certificate_text(text, h->peer_certificate, h->peer_static);
    return ecgen_verify_message(w, h->peer_certificate + SIGNED_BYTES, h->authority, ECGEN_PUBLIC_KEY_BYTES, text,
                                sizeof text);
}

#else

/* Writes what the authority signs, for the key with this x. The digest is never sent: the receiver recomputes it,
   which is what ties a certificate to the key in use. */
void ecgen_certificate_digest(ecgen_workspace ECGEN_RAM *w, uint8_t *digest, const uint8_t *certificate,
                              const uint8_t *x) ECGEN_STACKED
{
#ifdef ECGEN_TARGET_AVR
    uint8_t domain[ECGEN_DOMAIN_BYTES]; /* the hash reads RAM alone */
    ecgen_bytes_copy(domain, ecgen_certificate_domain, ECGEN_DOMAIN_BYTES);
    ecgen_sha256_init(&w->phase.sha256.hash);
    ecgen_sha256_absorb(&w->phase.sha256.hash, domain, ECGEN_DOMAIN_BYTES);
#else
    ecgen_sha256_init(&w->phase.sha256.hash);
    ecgen_sha256_absorb(&w->phase.sha256.hash, ecgen_certificate_domain, ECGEN_DOMAIN_BYTES);
#endif
    ecgen_sha256_absorb(&w->phase.sha256.hash, certificate, 1);
    ecgen_sha256_absorb(&w->phase.sha256.hash, x, ECGEN_FIELD_BYTES);
    ecgen_sha256_absorb(&w->phase.sha256.hash, certificate + 1, ECGEN_IDENTITY_BYTES + ECGEN_TIME_BYTES);
    ecgen_sha256_close(&w->phase.sha256.hash, digest);
}

int ecgen_certify(ecgen_workspace ECGEN_RAM *w, uint8_t *certificate, const uint8_t *authority_priv, const uint8_t *pub,
                  int role, const uint8_t *identity, const uint8_t *expiry)
{
    uint8_t fields[SIGNED_BYTES], digest[32];
    int status;
    if (role != ECGEN_USER && role != ECGEN_SERVER)
        return ECGEN_ERROR_ROLE;
    status = ecgen_check_public_key(w, pub, ECGEN_PUBLIC_KEY_BYTES);
    if (status)
        return status;
    fields[0] = (uint8_t)role;
    ecgen_bytes_copy(fields + 1, identity, ECGEN_IDENTITY_BYTES);
    ecgen_bytes_copy(fields + 1 + ECGEN_IDENTITY_BYTES, expiry, ECGEN_TIME_BYTES);
    ecgen_certificate_digest(w, digest, fields, pub + 1);
    status = ecgen_sign(w, certificate + SIGNED_BYTES, authority_priv, digest, sizeof digest);
    if (!status)
        ecgen_bytes_copy(certificate, fields, SIGNED_BYTES);
    return status;
}

#endif
