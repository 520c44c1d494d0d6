/* Looks for secrets that a call leaves on the stack or in the workspace. It needs no C library.

   One script of calls runs twice, with other secrets the second time. Before each call the stack and the workspace are
   painted; whatever then differs between the two runs came from a secret. A function may push a register that it
   does not use, so no register of this file may differ: all state is static, and the runs are compared only at the end. */
#include "e.h"

void lab_main(void);
void lab_write(unsigned char byte);

#define NO_INLINE   __attribute__((noinline))
#define STACK_BYTES 16384
#define TEXT_BYTES  150
#define PAINT       0xa5

static e_workspace w;
#if E_EDWARDS
static e_signing_key key;
#else
static e_nonce nonce;
#endif
static e_sha256_state sha256;
static e_sha384_state sha384;
static e_sha512_state sha512;
static e_handshake user, server;
static e_session sender, receiver;
static uint8_t random_bytes[3][E_RANDOM_BYTES], text[TEXT_BYTES], out[TEXT_BYTES + E_TAG_BYTES + E_PUBLIC_KEY_BYTES];
static uint8_t priv[E_SCALAR_BYTES], pub[E_PUBLIC_KEY_BYTES], certificates[2][E_CERTIFICATE_BYTES];
static uint8_t peer_priv[E_SCALAR_BYTES], peer[E_PUBLIC_KEY_BYTES], other[E_PUBLIC_KEY_BYTES];
static uint8_t message[E_HANDSHAKE_MESSAGE_BYTES + E_CERTIFICATE_BYTES];
static size_t length;
static const uint8_t digest[64] = {1, 2, 3}, identity[8] = {4}, now[8] = {5};

#if E_EDWARDS
#define AUTHORITY other /* the EdDSA key of the peer's private bytes */
#define MAKE_PEER (e_x_keygen(&w, peer_priv, peer, random_bytes[0]) || e_public_key(&w, other, peer_priv))
#define SIGN_WITH(X, H)
#define CALLS_OF_CURVE(X)                                                                                              \
    X(expand_key, !e_expand_key(&w, &key, priv))                                                                       \
    X(sign_message, !e_sign_message(&w, out, &key, text, sizeof text))                                                 \
    X(sign_context, !e_sign_context(&w, out, &key, text, sizeof text, digest, 3))                                      \
    X(sign_prehashed, !e_sign_prehashed(&w, out, &key, text, digest, 3))                                               \
    X(x_keygen, !e_x_keygen(&w, priv, pub, random_bytes[1]))                                                           \
    X(x_public_key, !e_x_public_key(&w, out, priv))                                                                    \
    X(x_ecdh, !e_x_ecdh(&w, out, priv, peer, E_X_KEY_BYTES))                                                           \
    X(x_ecdh_refused, e_x_ecdh(&w, out, priv, digest + 8, E_X_KEY_BYTES))
#else
#define AUTHORITY peer
#define MAKE_PEER                                                                                                      \
    (e_keygen(&w, peer_priv, peer, random_bytes[0]) || e_compress_public_key(&w, other, peer, sizeof peer))
#define SIGN_WITH(X, H) X(sign_##H, !e_sign_##H(&w, out, priv, digest))
#define CALLS_OF_CURVE(X)                                                                                              \
    X(sign, !e_sign(&w, out, priv, digest, 32))                                                                        \
    X(sign_hedged, !e_sign_hedged(&w, out, priv, digest, 32, random_bytes[1]))                                         \
    X(presign, !e_presign(&w, &nonce, priv, random_bytes[1]))                                                          \
    X(presign_raw, !e_presign_raw(&w, &nonce, random_bytes[1]))                                                        \
    X(sign_presigned, !e_sign_presigned(&w, out, priv, &nonce, digest, 32))                                            \
    X(sign_presigned_refused, e_sign_presigned(&w, out, priv, &nonce, digest, 32))                                     \
    X(ecdh, !e_ecdh(&w, out, priv, peer, sizeof peer))                                                                 \
    X(ecdh_refused, e_ecdh(&w, out, priv, peer, 1))                                                                    \
    X(ecdh_cofactor, !e_ecdh_cofactor(&w, out, priv, other, E_COMPRESSED_KEY_BYTES))
#endif

#if E_HAS_GROUP
/* `pub` differs between the runs, and here it is a secret. */
#define CALLS_OF_GROUP(X)                                                                                              \
    X(point_mul, !e_point_mul(&w, out, priv, pub, sizeof pub))                                                         \
    X(point_add, !e_point_add(&w, out, pub, sizeof pub, pub, sizeof pub))                                              \
    X(point_sub, !e_point_sub(&w, out, peer, sizeof peer, pub, sizeof pub))                                            \
    X(point_sub_refused, e_point_sub(&w, out, pub, sizeof pub, pub, sizeof pub))                                       \
    X(scalar_add, !e_scalar_add(&w, out, priv, priv))                                                                  \
    X(scalar_sub, !e_scalar_sub(&w, out, peer_priv, priv))                                                             \
    X(scalar_mul, !e_scalar_mul(&w, out, priv, priv))                                                                  \
    X(scalar_invert, !e_scalar_invert(&w, out, priv))                                                                  \
    X(scalar_reduce, !e_scalar_reduce(&w, out, text, E_REDUCE_MAX_BYTES))
#else
#define CALLS_OF_GROUP(X)
#endif

/* Both parties keep the peer's key, since checking a certificate may leave public data below the wipe. */
static const e_credentials of_user = {peer_priv, peer, certificates[0], AUTHORITY};
static const e_credentials of_server = {peer_priv, peer, certificates[1], AUTHORITY};
static const e_credentials of_stranger = {priv, peer, certificates[0], AUTHORITY};

#define WRITE(party) (length = sizeof message, e_handshake_write(&w, &party, message, &length))
#define READ(party)  e_handshake_read(&w, &party, message, length)

/* `text` is longer than a block, so as a key or a salt it is hashed first. */
#define CALLS_OF_HASH(X, H)                                                                                            \
    X(H, (e_##H(&w, out, text, sizeof text), 1))                                                                       \
    X(H##_update, (e_##H##_init(&H), e_##H##_update(&H, text, sizeof text), 1))                                        \
    X(H##_final, (e_##H##_final(&H, out), 1))                                                                          \
    X(hmac_##H, (e_hmac_##H(&w, out, text, 40, text, sizeof text), 1))                                                 \
    X(hkdf_##H, !e_hkdf_##H(&w, out, 70, text, sizeof text, priv, sizeof priv, text, sizeof text))                     \
    SIGN_WITH(X, H)

/* Each is true if the call went as it should. The first lets the registers of the loop settle. */
#define CALLS(X)                                                                                                       \
    X(nothing, 1)                                                                                                      \
    X(keygen, !e_keygen(&w, priv, pub, random_bytes[0]))                                                               \
    X(public_key, !e_public_key(&w, out, priv))                                                                        \
    CALLS_OF_CURVE(X)                                                                                                  \
    CALLS_OF_GROUP(X)                                                                                                  \
    CALLS_OF_HASH(X, sha256)                                                                                           \
    CALLS_OF_HASH(X, sha384)                                                                                           \
    CALLS_OF_HASH(X, sha512)                                                                                           \
    X(certify, !e_certify(&w, message, priv, peer, E_SERVER, identity, now))                                           \
    X(handshake_start_refused, e_handshake_start(&user, 0, &of_stranger, NULL, now, random_bytes[1]))                  \
    X(handshake_start_stranger, !e_handshake_start(&user, E_USER, &of_stranger, NULL, now, random_bytes[1]))           \
    X(handshake_start, !e_handshake_start(&user, E_USER, &of_user, NULL, now, random_bytes[1]))                        \
    X(handshake_start_server, !e_handshake_start(&server, E_SERVER, &of_server, NULL, now, random_bytes[2]))           \
    X(handshake_write_1, !WRITE(server))                                                                               \
    X(handshake_read_1, !READ(user))                                                                                   \
    X(handshake_write_2, !WRITE(user))                                                                                 \
    X(handshake_read_2, !READ(server))                                                                                 \
    X(handshake_write_3, !WRITE(server))                                                                               \
    X(handshake_read_3, !READ(user))                                                                                   \
    X(handshake_write_4, !WRITE(user))                                                                                 \
    X(handshake_read_4, !READ(server))                                                                                 \
    X(handshake_finish, !e_handshake_finish(&user, &sender, NULL))                                                     \
    X(handshake_finish_server, !e_handshake_finish(&server, &receiver, NULL))                                          \
    X(seal, !e_seal(&sender, out, text, sizeof text))                                                                  \
    X(open, !e_open(&receiver, out, out, sizeof text + E_TAG_BYTES))                                                   \
    X(open_refused, e_open(&receiver, out, out, sizeof text + E_TAG_BYTES))

/* With link-time optimisation, the library's public functions may be inlined into these. */
#define DEFINE(name, call)                                                                                             \
    static NO_INLINE int call_##name(void)                                                                             \
    {                                                                                                                  \
        return call;                                                                                                   \
    }
CALLS(DEFINE)

#define LIST(name, call) {#name, call_##name},
static const struct {
    const char *name;
    int (*call)(void);
} calls[] = {CALLS(LIST)};

#define COUNT (sizeof calls / sizeof calls[0])

/* Checksums of what each call left, in this run and in the one before. */
static volatile struct {
    uint32_t stack, workspace;
} left[COUNT], left_before[COUNT];

static volatile size_t run, step, at, workspace_bytes;
static volatile uintptr_t painted;
static volatile int went_well;

static void say(const char *words)
{
    while (*words)
        lab_write((unsigned char)*words++);
}

static NO_INLINE void paint(void)
{
    volatile uint8_t area[STACK_BYTES + 256];
    size_t i;
    for (i = 0; i < sizeof area; i++)
        area[i] = PAINT;
    for (i = 0; i < sizeof w; i++)
        ((volatile uint8_t *)&w)[i] = PAINT;
    painted = (uintptr_t)area;
}

/* The gap keeps the call clear of the frames of paint and checksum. */
static NO_INLINE void call_below_a_gap(void)
{
    volatile uint8_t gap[512];
    for (at = 0; at < sizeof gap; at++)
        gap[at] = PAINT;
    went_well = calls[step].call();
}

/* Marsaglia's xorshift, which maps no two numbers to the same. */
static uint32_t stirred(uint32_t state)
{
    state ^= state << 13, state ^= state >> 17;
    return state ^ state << 5;
}

static NO_INLINE uint32_t checksum(const volatile uint8_t *bytes, size_t count)
{
    uint32_t sum = 0;
    while (count--)
        sum = stirred(sum ^ *bytes++);
    return sum;
}

static NO_INLINE void draw(volatile uint8_t *bytes, size_t count)
{
    static uint32_t state = 1;
    while (count--) {
        state = stirred(state);
        *bytes++ = (uint8_t)(state >> 8);
    }
}

void lab_main(void)
{
    draw(random_bytes[0], E_RANDOM_BYTES);
    if (MAKE_PEER || e_certify(&w, certificates[0], peer_priv, peer, E_USER, identity, now) ||
        e_certify(&w, certificates[1], peer_priv, peer, E_SERVER, identity, now))
        say("setting up failed\n");
    for (run = 0; run < 2; run++) {
        draw((uint8_t *)random_bytes, sizeof random_bytes);
        draw(text, sizeof text);
        workspace_bytes = sizeof w;
        for (step = 0; step < COUNT; step++) {
            left_before[step].stack = left[step].stack;
            left_before[step].workspace = left[step].workspace;
        }
        for (step = 0; step < COUNT; step++) {
            /* Ephemeral public keys differ between the runs too, and may stay in the workspace's public part. */
            if (calls[step].call == call_handshake_start)
                workspace_bytes = offsetof(e_workspace, base);
            paint();
            call_below_a_gap();
            left[step].stack = checksum((const volatile uint8_t *)painted, STACK_BYTES);
            left[step].workspace = checksum((const volatile uint8_t *)&w, workspace_bytes);
            if (!went_well)
                say(calls[step].name), say(" failed\n");
        }
    }
    for (step = 0; step < COUNT; step++) {
        if (left[step].stack != left_before[step].stack)
            say(calls[step].name), say(" leaves a secret on the stack\n");
        if (left[step].workspace != left_before[step].workspace)
            say(calls[step].name), say(" leaves a secret in the workspace\n");
    }
    say("done\n");
}

#if __STDC_HOSTED__
int putchar(int byte);

void lab_write(unsigned char byte)
{
    putchar(byte);
}

int main(void)
{
    lab_main();
    return 0;
}
#endif
