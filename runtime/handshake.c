/* The handshake. */
#include "ecgen_internal.h"

/* The symmetric state of the Noise Protocol Framework, revision 34, with SHA-256 and ChaCha20-Poly1305.
   In this file, a function that is given the workspace may overwrite all of it, and hands on no value there. */

/* Gives h->hash = SHA-256(h->hash || data). */
static void mix_hash(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *data, size_t length)
    ECGEN_STACKED
{
    ecgen_sha256_init(&w->phase.sha256.hash);
    ecgen_sha256_absorb(&w->phase.sha256.hash, h->hash, 32);
    ecgen_sha256_absorb(&w->phase.sha256.hash, data, length);
    ecgen_sha256_close(&w->phase.sha256.hash, h->hash);
}

/* Gives h->chain and the key = HKDF(h->chain, material), and a count of 0. With no material, that is Split. */
void ecgen_mix_key(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *material, size_t length)
    ECGEN_STACKED
{
    ecgen_sha256_mac ECGEN_RAM *mac = &w->phase.sha256;
    uint8_t block = 1;
    ecgen_hmac_sha256_key(mac, h->chain);
    ecgen_hmac_sha256_start(mac);
    ecgen_sha256_absorb(&mac->hash, material, length);
    ecgen_hmac_sha256_finish_as_key(mac);

    ecgen_hmac_sha256_start(mac);
    ecgen_sha256_absorb(&mac->hash, &block, 1);
    ecgen_hmac_sha256_finish(mac, h->chain);

    block = 2;
    ecgen_hmac_sha256_start(mac);
    ecgen_sha256_absorb(&mac->hash, h->chain, 32);
    ecgen_sha256_absorb(&mac->hash, &block, 1);
    ecgen_hmac_sha256_finish(mac, h->cipher.key);
    ecgen_bytes_zero(h->cipher.count, sizeof h->cipher.count);
}

/* Writes `length` bytes and a tag, and mixes them into the hash. */
static void encrypt_and_hash(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *out,
                             const uint8_t *in, size_t length) ECGEN_STACKED
{
    ecgen_encrypt(&h->cipher, h->hash, out, in, length);
    mix_hash(w, h, out, length + ECGEN_TAG_BYTES);
}

/* The reverse; `length` is the plain text's, which is public. */
static int decrypt_and_hash(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *out, const uint8_t *in,
                            size_t length) ECGEN_STACKED
{
    if (!ecgen_decrypt(&h->cipher, h->hash, out, in, length))
        return ECGEN_ERROR_AUTHENTICATION;
    ECGEN_DECLASSIFY(out, length); /* a public key or a certificate */
    mix_hash(w, h, in, length + ECGEN_TAG_BYTES);
    return ECGEN_OK;
}

/* Needs the key that the peer used in h->peer_static. Opens the peer's sealed certificate, and checks it against that.
   Gives h->peer_certificate and h->peer_identity. Overwrites h->scratch. */
static int accept_certificate(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *sealed)
{
    const uint8_t ECGEN_RAM *identity = h->peer_certificate + 1, *expiry = identity + ECGEN_IDENTITY_BYTES;
    int status = decrypt_and_hash(w, h, h->peer_certificate, sealed, ECGEN_CERTIFICATE_BYTES);
    if (status)
        return status;
#if ECGEN_EDWARDS
    status = ecgen_verify_certificate(w, h);
#else
    ecgen_certificate_digest(w, h->scratch, h->peer_certificate, h->peer_static + 1);
    status = ecgen_verify(w, expiry + ECGEN_TIME_BYTES, h->authority, ECGEN_PUBLIC_KEY_BYTES, h->scratch, 32);
#endif
    if (status)
        return status == ECGEN_ERROR_PUBLIC_KEY ? status : ECGEN_ERROR_CERTIFICATE;
    if (h->peer_certificate[0] != ECGEN_USER + ECGEN_SERVER - h->role) /* the other role */
        return ECGEN_ERROR_ROLE;
    if (ecgen_bytes_less(expiry, h->now, ECGEN_TIME_BYTES))
        return ECGEN_ERROR_EXPIRED;
    if (h->checks_identity && ecgen_bytes_differ(identity, h->peer_identity, ECGEN_IDENTITY_BYTES))
        return ECGEN_ERROR_IDENTITY;
    ecgen_bytes_copy(h->peer_identity, identity, ECGEN_IDENTITY_BYTES);
    return ECGEN_OK;
}

#if ECGEN_HANDSHAKE_NOISE

/* The profile `noise`: Noise XX with the user as initiator, on x coordinates padded to DH_BYTES.

   1  server -> user   hello, the prologue
   2  user -> server   e
   3  server -> user   e, ee, s, es, certificate
   4  user -> server   s, se, certificate */

#define DH_BYTES      (ECGEN_FIELD_BYTES < 32 ? 32 : ECGEN_FIELD_BYTES)
#define PADDING_BYTES (DH_BYTES - ECGEN_FIELD_BYTES)
#define SEALED_BYTES  (DH_BYTES + ECGEN_TAG_BYTES)

#if ECGEN_EDWARDS

/* The keys of RFC 7748 are sent as they are: the generator has checked that they are long enough. */

/* Mixes the secret that `priv` shares with a key into the chain. Overwrites h->scratch. */
static int mix_agreed(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *priv,
                      const uint8_t *key) ECGEN_STACKED
{
    const int status = ecgen_x_ecdh(w, h->scratch, priv, key, DH_BYTES);
    if (!status)
        ecgen_mix_key(w, h, h->scratch, DH_BYTES);
    return status;
}

/* The token e. Gives h->ephemeral from h->random, which it wipes. */
static int write_ephemeral(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *message) ECGEN_STACKED
{
    const int status = ecgen_x_keygen(w, h->ephemeral, message, h->random);
    ecgen_bytes_zero(h->random, sizeof h->random);
    if (!status)
        mix_hash(w, h, message, DH_BYTES);
    return status;
}

/* The token e. Gives h->peer_ephemeral, which is checked when it is used. */
static int read_ephemeral(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *message)
    ECGEN_STACKED
{
    mix_hash(w, h, message, DH_BYTES);
    ecgen_bytes_copy(h->peer_ephemeral, message, DH_BYTES);
    return ECGEN_OK;
}

#else

/* Writes x in DH_BYTES. */
static void pad_x(uint8_t *padded, const uint8_t *x) ECGEN_STACKED
{
    ecgen_bytes_zero(padded, PADDING_BYTES);
    ecgen_bytes_copy(padded + PADDING_BYTES, x, ECGEN_FIELD_BYTES);
}

/* The reverse, as a compressed key: either point with this x gives the same secret. The padding must be zeros. */
static int unpad_x(uint8_t ECGEN_RAM *key, const uint8_t *padded) ECGEN_STACKED
{
    key[0] = 2;
    ecgen_bytes_copy(key + 1, padded + PADDING_BYTES, ECGEN_FIELD_BYTES);
    return ecgen_bytes_any(padded, PADDING_BYTES) ? ECGEN_ERROR_PUBLIC_KEY : ECGEN_OK;
}

/* Mixes the Diffie-Hellman secret of `priv` and a compressed key into the chain. Overwrites h->scratch. */
static int mix_agreed(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *priv,
                      const uint8_t *key) ECGEN_STACKED
{
    const int status = ecgen_ecdh(w, h->scratch + PADDING_BYTES, priv, key, 1 + ECGEN_FIELD_BYTES);
    if (!status) {
        ecgen_bytes_zero(h->scratch, PADDING_BYTES);
        ecgen_mix_key(w, h, h->scratch, DH_BYTES);
    }
    return status;
}

/* The token e. Gives h->ephemeral from h->random, which it wipes. Overwrites h->scratch. */
static int write_ephemeral(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *message) ECGEN_STACKED
{
    const int status = ecgen_keygen(w, h->ephemeral, h->scratch, h->random);
    ecgen_bytes_zero(h->random, sizeof h->random);
    pad_x(message, h->scratch + 1);
    mix_hash(w, h, message, DH_BYTES);
    return status;
}

/* The token e. Gives h->peer_ephemeral, which is checked when it is used. */
static int read_ephemeral(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *message)
    ECGEN_STACKED
{
    mix_hash(w, h, message, DH_BYTES);
    return unpad_x(h->peer_ephemeral, message);
}

#endif

/* Needs h->peer_ephemeral. Writes s, mixes in its agreement with that, and writes the certificate: how messages 3
   and 4 both end. Overwrites h->scratch. */
static int write_static(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *message) ECGEN_STACKED
{
    int status;
#if ECGEN_EDWARDS
    encrypt_and_hash(w, h, message, h->pub, DH_BYTES);
#else
    pad_x(h->scratch, h->pub + 1);
    encrypt_and_hash(w, h, message, h->scratch, DH_BYTES);
#endif
    status = mix_agreed(w, h, h->priv, h->peer_ephemeral);
    if (!status)
        encrypt_and_hash(w, h, message + SEALED_BYTES, h->certificate, ECGEN_CERTIFICATE_BYTES);
    return status;
}

/* The reverse. Needs h->ephemeral. Gives h->peer_static, and what accept_certificate does. Overwrites h->scratch. */
static int read_static(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *message) ECGEN_STACKED
{
#if ECGEN_EDWARDS
    int status = decrypt_and_hash(w, h, h->peer_static, message, DH_BYTES);
#else
    int status = decrypt_and_hash(w, h, h->scratch, message, DH_BYTES);
    if (!status)
        status = unpad_x(h->peer_static, h->scratch);
#endif
    if (!status)
        status = mix_agreed(w, h, h->ephemeral, h->peer_static);
    return status ? status : accept_certificate(w, h, message + SEALED_BYTES);
}

/* Writes message number h->step, which has room. Overwrites h->scratch. */
static ECGEN_NO_INLINE int profile_write(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *message)
    ECGEN_STACKED
{
    int status;
    if (h->step == 1) {
        ecgen_bytes_copy(message, ecgen_hello, ECGEN_HELLO_BYTES);
        mix_hash(w, h, message, ECGEN_HELLO_BYTES);
        return ECGEN_OK;
    }
    if (h->step == 4)
        return write_static(w, h, message);
    status = write_ephemeral(w, h, message);
    if (h->step == 2) {
        mix_hash(w, h, message, 0); /* the empty payload */
        return status;
    }
    if (!status)
        status = mix_agreed(w, h, h->ephemeral, h->peer_ephemeral);
    return status ? status : write_static(w, h, message + DH_BYTES);
}

/* Reads message number h->step, which has the right length. Overwrites h->scratch. */
static ECGEN_NO_INLINE int profile_read(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h,
                                        const uint8_t *message) ECGEN_STACKED
{
    int status;
    if (h->step == 1) {
        mix_hash(w, h, message, ECGEN_HELLO_BYTES);
        return ecgen_bytes_differ(message, ecgen_hello, ECGEN_HELLO_BYTES) ? ECGEN_ERROR_MESSAGE : ECGEN_OK;
    }
    if (h->step == 4)
        return read_static(w, h, message);
    status = read_ephemeral(w, h, message);
    if (status)
        return status;
    if (h->step == 2) {
        mix_hash(w, h, message, 0);
#if ECGEN_EDWARDS
        return ecgen_x_check_public_key(w, h->peer_ephemeral, sizeof h->peer_ephemeral);
#else
        return ecgen_check_public_key(w, h->peer_ephemeral, sizeof h->peer_ephemeral);
#endif
    }
    status = mix_agreed(w, h, h->ephemeral, h->peer_ephemeral);
    return status ? status : read_static(w, h, message + DH_BYTES);
}

#else

/* The profile `compact`: the protocol of Aydos, Yanik and Koc, repaired. It has no forward secrecy.

   1  server -> user   the server's key, compressed
   2  user -> server   the user's key, compressed; a nonce
   3  server -> user   a nonce; the sealed certificate
   4  user -> server   the sealed certificate */

#define NONCE_BYTES 12

/* Writes a public nonce from h->random, hashed so that the wire never shows the caller's generator.
   Overwrites h->scratch. */
static void write_nonce(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *nonce) ECGEN_STACKED
{
    ecgen_sha256(w, h->scratch, h->random, sizeof h->random);
    ecgen_bytes_copy(nonce, h->scratch, NONCE_BYTES);
    ECGEN_DECLASSIFY(nonce, NONCE_BYTES);
}

/* The static secret is the same in every session. Mixing in the transcript, with both nonces, makes the keys fresh. */
static void mix_last_nonce(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *nonce)
    ECGEN_STACKED
{
    mix_hash(w, h, nonce, NONCE_BYTES);
    ecgen_mix_key(w, h, h->hash, 32);
}

/* Writes message number h->step, which has room. Overwrites h->scratch. */
static ECGEN_NO_INLINE int profile_write(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *message)
    ECGEN_STACKED
{
    if (h->step <= 2) {
        const int status = ecgen_compress_public_key(w, message, h->pub, ECGEN_PUBLIC_KEY_BYTES);
        if (status)
            return status;
        if (h->step == 2)
            write_nonce(w, h, message + ECGEN_COMPRESSED_KEY_BYTES);
        mix_hash(w, h, message, ecgen_message_lengths[h->step - 1]);
        return ECGEN_OK;
    }
    if (h->step == 3) {
        write_nonce(w, h, message);
        mix_last_nonce(w, h, message);
        message += NONCE_BYTES;
    }
    encrypt_and_hash(w, h, message, h->certificate, ECGEN_CERTIFICATE_BYTES);
    return ECGEN_OK;
}

/* Reads message number h->step, which has the right length. Overwrites h->scratch. */
static ECGEN_NO_INLINE int profile_read(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h,
                                        const uint8_t *message) ECGEN_STACKED
{
    if (h->step <= 2) {
        const int status = ecgen_ecdh(w, h->scratch, h->priv, message, ECGEN_COMPRESSED_KEY_BYTES);
        if (status)
            return status;
        ecgen_bytes_copy(h->peer_static, message, ECGEN_COMPRESSED_KEY_BYTES);
        mix_hash(w, h, message, ecgen_message_lengths[h->step - 1]);
        ecgen_mix_key(w, h, h->scratch, ECGEN_FIELD_BYTES);
        return ECGEN_OK;
    }
    if (h->step == 3) {
        mix_last_nonce(w, h, message);
        message += NONCE_BYTES;
    }
    return accept_certificate(w, h, message);
}

#endif

/* The state machine: whose turn it is, lengths, and wiping on failure. */

enum { LAST_MESSAGE = 4 };

/* Ends the handshake for good, and returns `status`. */
static int fail_handshake(ecgen_handshake ECGEN_RAM *h, int status)
{
    ecgen_wipe(h, sizeof *h);
    return status;
}

int ecgen_handshake_start(ecgen_handshake ECGEN_RAM *h, int role, const ecgen_credentials *mine,
                          const uint8_t *expected_identity, const uint8_t *now, const uint8_t *random)
{
    uint8_t fresh = ecgen_bytes_any(random, ECGEN_RANDOM_BYTES);
    ECGEN_DECLASSIFY(&fresh, sizeof fresh);
    ecgen_wipe(h, sizeof *h);
    if (role != ECGEN_USER && role != ECGEN_SERVER)
        return ecgen_finish_stack(ECGEN_ERROR_ROLE);
    if (!fresh)
        return ecgen_finish_stack(ECGEN_ERROR_RANDOM);
#if !ECGEN_EDWARDS
    if (!ecgen_scalar_is_valid(mine->priv))
        return ecgen_finish_stack(ECGEN_ERROR_PRIVATE_KEY);
#endif
    h->role = (uint8_t)role;
    h->step = 1;
    if (expected_identity) {
        h->checks_identity = 1;
        ecgen_bytes_copy(h->peer_identity, expected_identity, ECGEN_IDENTITY_BYTES);
    }
    ecgen_bytes_copy(h->now, now, ECGEN_TIME_BYTES);
    ecgen_bytes_copy(h->random, random, ECGEN_RANDOM_BYTES);
    ecgen_bytes_copy(h->priv, mine->priv, sizeof h->priv);
    ecgen_bytes_copy(h->pub, mine->pub, sizeof h->pub);
    ecgen_bytes_copy(h->authority, mine->authority_pub, ECGEN_PUBLIC_KEY_BYTES);
    ecgen_bytes_copy(h->certificate, mine->certificate, ECGEN_CERTIFICATE_BYTES);
    ecgen_bytes_copy(h->hash, ecgen_initial_hash, 32);
    ecgen_bytes_copy(h->chain, ecgen_initial_hash, 32);
    return ecgen_finish_stack(ECGEN_OK);
}

/* Whether this side is now to write, or to read. The server writes the odd messages. */
static uint8_t has_turn(const ecgen_handshake ECGEN_RAM *h, uint8_t write)
{
    const uint8_t is_writer = (h->step & 1) == (h->role == ECGEN_SERVER);
    return h->step >= 1 && h->step <= LAST_MESSAGE && is_writer == write;
}

/* After a message: fails, or moves on. After the last, h->chain and h->cipher.key are the user's and the server's key.
 */
static int end_step(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, int status) ECGEN_STACKED
{
    if (status)
        return fail_handshake(h, status);
    if (h->step++ == LAST_MESSAGE)
        ecgen_mix_key(w, h, h->hash, 0);
    ecgen_bytes_zero(h->scratch, sizeof h->scratch);
    return ECGEN_OK;
}

int ecgen_handshake_write(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, uint8_t *message, size_t *length)
{
    size_t needed;
    int status;
    if (!has_turn(h, 1))
        return fail_handshake(h, ECGEN_ERROR_STATE);
    needed = ecgen_message_lengths[h->step - 1];
    if (*length < needed)
        return fail_handshake(h, ECGEN_ERROR_ROOM);
    status = profile_write(w, h, message);
    if (status)
        ecgen_bytes_zero(message, needed);
    else
        *length = needed;
    return ecgen_finish(w, end_step(w, h, status));
}

int ecgen_handshake_read(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *message,
                         size_t length)
{
    if (!has_turn(h, 0))
        return fail_handshake(h, ECGEN_ERROR_STATE);
    if (length != ecgen_message_lengths[h->step - 1])
        return fail_handshake(h, ECGEN_ERROR_MESSAGE);
    return ecgen_finish(w, end_step(w, h, profile_read(w, h, message)));
}

int ecgen_handshake_finish(ecgen_handshake ECGEN_RAM *h, ecgen_session ECGEN_RAM *session, uint8_t *peer_identity)
{
    const uint8_t is_user = h->role == ECGEN_USER;
    ecgen_wipe(session, sizeof *session);
    if (h->step != LAST_MESSAGE + 1)
        return fail_handshake(h, ECGEN_ERROR_STATE);
    session->is_open = 1;
    ecgen_bytes_copy(is_user ? session->send.key : session->receive.key, h->chain, 32);
    ecgen_bytes_copy(is_user ? session->receive.key : session->send.key, h->cipher.key, 32);
    ecgen_bytes_copy(session->handshake_hash, h->hash, 32);
    if (peer_identity)
        ecgen_bytes_copy(peer_identity, h->peer_identity, ECGEN_IDENTITY_BYTES);
    ecgen_wipe(h, sizeof *h);
    return ecgen_finish_stack(ECGEN_OK);
}
