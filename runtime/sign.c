/* ECDSA: signing a digest e with the key d and a nonce k, as r = x(k * G) mod n and s = (e + r d) / k. */
#include "ecgen_internal.h"

/* A digest as a scalar: its leftmost bits, as many as n has (FIPS 186-5, section 6.4.1). */

#define EXCESS_BITS (8 * ECGEN_SCALAR_BYTES - ECGEN_ORDER_BITS)

#if ECGEN_ORDER_BITS % 8
/* Shifts SCALAR_BYTES down to ORDER_BITS. */
void ecgen_truncate(uint8_t ECGEN_RAM *scalar) ECGEN_STACKED
{
    uint8_t above = 0;
    unsigned i = 0;
    /* Invariant: the bytes before i are shifted, and `above` is what the last of them held before. */
#if ECGEN_WORD_BITS == 64
    for (; i + 4 <= ECGEN_SCALAR_BYTES; i += 4) {
        const uint64_t five_bytes = ((uint64_t)above << 32) | ecgen_four_bytes(scalar + i);
        ecgen_put_four_bytes(scalar + i, (uint32_t)(five_bytes >> EXCESS_BITS));
        above = (uint8_t)five_bytes;
    }
#endif
    for (; i < ECGEN_SCALAR_BYTES; i++) {
        uint8_t byte = scalar[i];
        scalar[i] = (uint8_t)((uint8_t)(above << (8 - EXCESS_BITS)) | (byte >> EXCESS_BITS));
        above = byte;
    }
}
#endif

/* Gives `number` = the digest's leading ORDER_BITS, and returns its last SCALAR_BYTES. */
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

/* The two halves of a signature. */

/* Needs 0 < k < n, and keeps it. Gives r and R^2 / k in `nonce`, which may be scalars.nonce. Returns whether r,
   which is public, is not 0. Overwrites the phase, and what ecgen_multiply_generator does. */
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
    ecgen_invert_scalar(w, &nonce->inverse, &w->k);
    return 1;
}

/* Needs a valid `priv`, and a nonce from ecgen_commit. Returns whether s, which is public, is not 0, and only then
   writes the signature. Overwrites k, `number`, scalars.a and scalars.spare. */
uint8_t ecgen_respond(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv,
                      const ecgen_nonce ECGEN_RAM *nonce, const uint8_t *digest, size_t length) ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_sc_from_bytes(&w->k, priv);
    ecgen_sc_from_bytes(&w->phase.scalars.a, nonce->r);
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a); /* r d / R */
    ecgen_sc_from_bytes(&w->phase.scalars.a, ecgen_shorten_digest(w, digest, length));
    ecgen_lower_scalar(w, &w->phase.scalars.a);
    ecgen_sc_add(&w->k, &w->k, &w->phase.scalars.a); /* (e + r d) / R */
    ecgen_sc_mul(&w->k, &w->k, &nonce->inverse);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    ECGEN_DECLASSIFY(w->number, ECGEN_SCALAR_BYTES);
    if (!ecgen_bytes_any(w->number, ECGEN_SCALAR_BYTES))
        return 0;
    ecgen_bytes_copy(sig, nonce->r, ECGEN_SCALAR_BYTES);
    ecgen_bytes_copy(sig + ECGEN_SCALAR_BYTES, w->number, ECGEN_SCALAR_BYTES);
    return 1;
}

/* Signing a digest of any hash, with a nonce from HMAC-SHA-256. */

int ecgen_sign(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv, const uint8_t *digest,
               size_t digest_len)
{
    return ecgen_sign_with_sha256(w, sig, priv, digest, digest_len, NULL);
}

int ecgen_sign_hedged(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv, const uint8_t *digest,
                      size_t digest_len, const uint8_t *random)
{
    if (!random)
        return ECGEN_ERROR_RANDOM;
    return ecgen_sign_with_sha256(w, sig, priv, digest, digest_len, random);
}

/* Signing with a nonce that is made ahead of time. */

/* The nonce comes from RFC 6979's generator, with the random bytes in place of a digest. */
int ecgen_presign(ecgen_workspace ECGEN_RAM *w, ecgen_nonce ECGEN_RAM *nonce, const uint8_t *priv,
                  const uint8_t *random)
{
    uint8_t attempt, alive = ecgen_bytes_any(random, ECGEN_RANDOM_BYTES);
    ECGEN_DECLASSIFY(&alive, sizeof alive);
    ecgen_wipe(nonce, sizeof *nonce);
    if (!alive)
        return ecgen_finish(w, ECGEN_ERROR_RANDOM);
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    /* Invariant: the generator's first `attempt` nonces gave r = 0, which only a toy curve ever sees. */
    for (attempt = 0; attempt < 255; attempt++) {
        ecgen_derive_nonce_sha256(w, priv, NULL, random, attempt);
        if (ecgen_commit(w, nonce))
            return ecgen_finish(w, ECGEN_OK);
    }
    return ecgen_finish(w, ECGEN_ERROR_NONCE);
}

/* The nonce comes straight from the random bytes. */
int ecgen_presign_raw(ecgen_workspace ECGEN_RAM *w, ecgen_nonce ECGEN_RAM *nonce, const uint8_t *random)
{
    ecgen_wipe(nonce, sizeof *nonce);
    if (!ecgen_scalar_from_random(w, random) || !ecgen_commit(w, nonce))
        return ecgen_finish(w, ECGEN_ERROR_RANDOM);
    return ecgen_finish(w, ECGEN_OK);
}

#ifdef ECGEN_TARGET_MCS51
/* The 8051 wipes no stack, and has none to spare for a further call. */
int ecgen_sign_presigned(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv, ecgen_nonce ECGEN_RAM *nonce,
                         const uint8_t *digest, size_t digest_len)
#else
/* All of ecgen_sign_presigned but the stack's wipe, which so starts from a small frame, no deeper than presigning's. */
static ECGEN_NO_INLINE int spend_nonce(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv,
                                       ecgen_nonce ECGEN_RAM *nonce, const uint8_t *digest, size_t digest_len)
#endif
{
    int status = ECGEN_OK;
    if (digest_len < ECGEN_MIN_DIGEST_BYTES)
        status = ECGEN_ERROR_DIGEST;
    else if (!ecgen_scalar_is_valid(priv))
        status = ECGEN_ERROR_PRIVATE_KEY;
    else if (!ecgen_scalar_is_valid(nonce->r) || !ecgen_respond(w, sig, priv, nonce, digest, digest_len))
        status = ECGEN_ERROR_NONCE;
    ecgen_wipe(nonce, sizeof *nonce);
    return ecgen_wipe_workspace(w, status);
}

#ifndef ECGEN_TARGET_MCS51
int ecgen_sign_presigned(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv, ecgen_nonce ECGEN_RAM *nonce,
                         const uint8_t *digest, size_t digest_len)
{
    return ecgen_finish_stack(spend_nonce(w, sig, priv, nonce, digest, digest_len));
}
#endif
