/* What the runtime's files share. Private.

   A function's comment says what it needs, gives and overwrites. It stands above the definition; for the formulas and
   the hashes it stands here. It calls the workspace's members by their own names: k, `number`, `base`, scalars.a.
   The members of the *phase* share memory, so a write to the scalars or to a hash destroys the points' registers.

   A name that ends in _var takes time that depends on its operands. Truth values are 0 or 1. */
#ifndef ECGEN_INTERNAL_H
#define ECGEN_INTERNAL_H

#include "ecgen.h"
#include "ecgen_routines.h"

#ifdef __SDCC
/* These passes keep addresses in internal RAM, which is scarce, and step pointers with a branch on the carry. */
#pragma nogcse
#pragma noinduction
#pragma noinvariant
#endif

ECGEN_DECLARE_WATCHDOG

#ifdef ECGEN_TARGET_AVR
/* With this pass, avr-gcc 5 steps a pointer of three bytes down by adding 0x00ffff. */
#pragma GCC optimize("no-ivopts")

/* For a pointer into either RAM or flash. */
#define ECGEN_ANY __memx
#else
#define ECGEN_ANY
#endif

#if ECGEN_HAS_CURVE && ECGEN_X86_VECTORS
unsigned ecgen_cpu_features(void);
#endif

ECGEN_PRIVATE_BEGIN

#include "ecgen_constants.h"

/* ECGEN_HIDE for an expression. */
#ifdef __SDCC
#define ecgen_hidden(value) (value)
#else
static inline unsigned ecgen_hidden(unsigned value)
{
    ECGEN_HIDE(unsigned, value);
    return value;
}
#endif

/* 1 unless the byte is 0. By adding, since SDCC decrements a wider number with a branch. */
#define ecgen_is_nonzero(byte) ((uint8_t)ecgen_hidden(ecgen_hidden((unsigned)(uint8_t)(byte) + 0xffu) >> 8))

/* Bytes. */

/* Big-endian. Compilers make one load of this, and one store of the next. */
static inline ecgen_word ecgen_four_bytes(const uint8_t *b)
{
    return ((uint32_t)b[0] << 24) | ((uint32_t)b[1] << 16) | ((uint32_t)b[2] << 8) | b[3];
}

static inline void ecgen_put_four_bytes(uint8_t *b, uint32_t x) ECGEN_STACKED
{
    b[0] = (uint8_t)(x >> 24), b[1] = (uint8_t)(x >> 16), b[2] = (uint8_t)(x >> 8), b[3] = (uint8_t)x;
}

#if ECGEN_WORD_BITS == 64
/* Big-endian. Compilers make one load of this. */
static inline uint64_t ecgen_eight_bytes(const uint8_t *b)
{
    return ((uint64_t)b[0] << 56) | ((uint64_t)b[1] << 48) | ((uint64_t)b[2] << 40) | ((uint64_t)b[3] << 32) |
           ((uint64_t)b[4] << 24) | ((uint64_t)b[5] << 16) | ((uint64_t)b[6] << 8) | b[7];
}
#endif

ECGEN_NO_INLINE uint8_t ecgen_bytes_less(const uint8_t ECGEN_ANY *a, const uint8_t ECGEN_ANY *b, unsigned length)
    ECGEN_STACKED;
ECGEN_NO_INLINE uint8_t ecgen_bytes_any(const uint8_t *a, unsigned length) ECGEN_STACKED;
uint8_t ecgen_bytes_differ(const uint8_t *a, const uint8_t ECGEN_ANY *b, unsigned length);
ECGEN_NO_INLINE void ecgen_bytes_copy(uint8_t *to, const uint8_t ECGEN_ANY *from, unsigned length) ECGEN_STACKED;
void ecgen_bytes_zero(uint8_t *bytes, size_t length);
uint8_t ecgen_points_into(const void *pointer, const void *buffer, size_t length) ECGEN_STACKED;
#if 2 * ECGEN_FE_WORDS * ECGEN_WORD_BITS < 8 * 256 /* a point is the most that is loaded */
typedef uint8_t ecgen_load_size;
#else
typedef unsigned ecgen_load_size;
#endif
void ecgen_load(void ECGEN_RAM *to, const void ECGEN_ROM *from, ecgen_load_size size) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_words_from_bytes(ecgen_word ECGEN_RAM *words, unsigned count, const uint8_t *bytes,
                                            unsigned length) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_words_to_bytes(uint8_t *bytes, unsigned length, const ecgen_word ECGEN_RAM *words,
                                          unsigned count) ECGEN_STACKED;
void ecgen_wipe(void ECGEN_RAM *object, size_t size) ECGEN_STACKED;

/* Whether two buffers share memory. */
#define ecgen_overlap(a, a_size, b, b_size) (ecgen_points_into(a, b, b_size) || ecgen_points_into(b, a, a_size))

/* These bring a constant to where the generated routines can read it. */
#ifdef __SDCC
#define ecgen_fe_load(r, constant) ecgen_load(r, constant, sizeof(ecgen_fe))
#define ecgen_sc_load(r, constant) ecgen_load(r, constant, sizeof(ecgen_sc))
#define ecgen_sc_in_ram(w, constant)                                                                                   \
    (ecgen_sc_load(&(w)->phase.scalars.constant_copy, constant), &(w)->phase.scalars.constant_copy)
#elif defined(ECGEN_TARGET_AVR)
#define ecgen_fe_load(r, constant) ecgen_load(r, constant, sizeof(ecgen_fe))
#define ecgen_sc_load(r, constant) ecgen_load(r, constant, sizeof(ecgen_sc))
#define ecgen_sc_in_ram(w, constant)                                                                                   \
    (ecgen_sc_load(&(w)->phase.scalars.constant_copy, constant), &(w)->phase.scalars.constant_copy)
#else
#define ecgen_fe_load                ecgen_fe_copy
#define ecgen_sc_load                ecgen_sc_copy
#define ecgen_sc_in_ram(w, constant) (constant)
#endif

#if ECGEN_HAS_CURVE || ECGEN_HAS_HASH

/* A call that handles a secret ends with ecgen_finish, or with ecgen_finish_stack if it has no workspace. They wipe the
   workspace's secrets and the stack below the frame of the function that calls them, and give `status`.

   That function's own frame is not wiped, and link-time optimisation may make it a part of the user's. So it handles
   only pointers, lengths and public results, and leaves whatever reads a secret to ECGEN_NO_INLINE functions. */
#define ecgen_finish(w, status) ecgen_finish_stack(ecgen_wipe_workspace(w, status))
int ecgen_wipe_workspace(ecgen_workspace ECGEN_RAM *w, int status) ECGEN_STACKED;
#ifndef __SDCC
ECGEN_NO_INLINE int ecgen_wipe_stack_top(int status);
ECGEN_NO_INLINE int ecgen_wipe_stack(int status);
/* Something follows the call that this wraps, so the caller's frame is not released before it. */
static inline int ecgen_no_tail_call(int result)
{
    ECGEN_PIN(result);
    return result;
}
#define ecgen_finish_stack(status)                                                                                     \
    (ECGEN_STACK_WIPE_BYTES > 0 ? ecgen_no_tail_call(ecgen_wipe_stack(ecgen_wipe_stack_top(status))) : (status))
#else
#define ecgen_finish_stack(status) (status)
#endif

#endif

#if ECGEN_HAS_HASH

/* Hashing. */

/* A compression function folds the block into the chain, and may destroy the block. */
#if ECGEN_HAS_SHA256 && !ECGEN_EXTERNAL_SHA256
#if ECGEN_GENERATED_ROUNDS
#define ecgen_sha256_compress(state) ecgen_sha256_rounds((state)->chain, (state)->block)
#else
extern const uint32_t ECGEN_ROM ecgen_sha256_constants[64];
ECGEN_NO_INLINE void ecgen_sha256_compress(ecgen_sha256_state ECGEN_RAM *state);
ECGEN_NO_INLINE void ecgen_sha256_compress_two(ecgen_sha256_state *first, ecgen_sha256_state *second);
#endif
#endif
#if (ECGEN_HAS_SHA384 && !ECGEN_EXTERNAL_SHA384) || (ECGEN_HAS_SHA512 && !ECGEN_EXTERNAL_SHA512)
#if !ECGEN_GENERATED_ROUNDS
extern const uint32_t ECGEN_ROM ecgen_sha512_constants[160];
ECGEN_NO_INLINE void ecgen_sha512_rounds(uint32_t ECGEN_RAM *chain, uint32_t ECGEN_RAM *block);
#endif
#define ecgen_sha384_compress(state) ecgen_sha512_rounds((state)->chain, (state)->block)
#define ecgen_sha512_compress(state) ecgen_sha512_rounds((state)->chain, (state)->block)
#endif

/* absorb and close are update and final, but they leave the stack to the caller's ecgen_finish. */
#if ECGEN_EXTERNAL_SHANNN
#define ecgen_shaNNN_absorb ecgen_shaNNN_update
#define ecgen_shaNNN_close  ecgen_shaNNN_final
#else
extern const uint32_t ECGEN_ROM ecgen_shaNNN_initial[ECGEN_SHANNN_CHAIN_WORDS];
ECGEN_NO_INLINE void ecgen_shaNNN_absorb(ecgen_shaNNN_state ECGEN_RAM *state, const uint8_t *message, size_t length);
ECGEN_NO_INLINE void ecgen_shaNNN_close(ecgen_shaNNN_state ECGEN_RAM *state, uint8_t *digest);
/* Pads, leaving the digest in the chain. */
void ecgen_shaNNN_pad(ecgen_shaNNN_state ECGEN_RAM *state);
void ecgen_shaNNN_output(const ecgen_shaNNN_state ECGEN_RAM *state, uint8_t *digest);
#endif

#define ECGEN_INNER_PAD 0x36
#define ECGEN_OUTER_PAD 0x5c

/* HMAC with a key that stays where it is, of at most a block. Init with ECGEN_INNER_PAD, absorb, and close.
   The tag is written last, so it may lie over the key. */
void ecgen_shaNNN_init_keyed(ecgen_shaNNN_state ECGEN_RAM *hash, const uint8_t *key, uint8_t key_len, uint8_t pad);
void ecgen_shaNNN_close_keyed(ecgen_shaNNN_state ECGEN_RAM *hash, const uint8_t *key, uint8_t key_len, uint8_t *tag);
/* The same in one call, with any key. Overwrites mac->hash and mac->value, which may be the tag. */
ECGEN_NO_INLINE void ecgen_hmac_shaNNN_whole(ecgen_shaNNN_mac ECGEN_RAM *mac, uint8_t *tag, const uint8_t *key,
                                             size_t key_len, const uint8_t *message, size_t length) ECGEN_STACKED;

/* HMAC with a key of a digest's length, which `mac` keeps until the next. Between start and finish, absorb into
   mac->hash. These leave mac->value alone. */
void ecgen_hmac_shaNNN_key(ecgen_shaNNN_mac ECGEN_RAM *mac, const uint8_t *key);
void ecgen_hmac_shaNNN_start(ecgen_shaNNN_mac ECGEN_RAM *mac);
void ecgen_hmac_shaNNN_finish(ecgen_shaNNN_mac ECGEN_RAM *mac, uint8_t *tag);
/* Finishes, and takes the result as the key. */
void ecgen_hmac_shaNNN_finish_as_key(ecgen_shaNNN_mac ECGEN_RAM *mac);

#endif

#if ECGEN_HAS_CURVE

/* Scalars are plain integers below n, never converted. So with R for Montgomery's factor, sc_mul gives a b / R, for a b
   of any words, and sc_inv gives R^2 / a. A constant is stored times R. */

/* n in SCALAR_BYTES. */
#define ECGEN_ORDER_BYTES (ecgen_order + (ECGEN_NUMBER_BYTES - ECGEN_SCALAR_BYTES))

/* A number is big-endian, in NUMBER_BYTES. Its bit 0 is the lowest. */
#define ECGEN_BYTE_OF_BIT(i)        (ECGEN_NUMBER_BYTES - 1 - ((i) >> 3))
#define ECGEN_BIT(number, i)        ((uint8_t)(((number)[ECGEN_BYTE_OF_BIT(i)] >> ((i) & 7)) & 1))
#define ECGEN_SECRET_BIT(number, i) ((uint8_t)ecgen_hidden(ECGEN_BIT(number, i)))

#define ecgen_sc_from_bytes(r, bytes)       ecgen_words_from_bytes((r)->word, ECGEN_SC_WORDS, bytes, ECGEN_SCALAR_BYTES)
#define ecgen_sc_to_bytes(bytes, length, a) ecgen_words_to_bytes(bytes, length, (a)->word, ECGEN_SC_WORDS)

/* Gives r = R^2 / a. Of the phase, it overwrites scalars.inversion, if there is one. */
#if ECGEN_SC_INV_STATE_WORDS
#define ecgen_invert_scalar(w, r, a) ecgen_sc_inv(r, a, (w)->phase.scalars.inversion)
#else
#define ecgen_invert_scalar(w, r, a) ecgen_sc_inv(r, a)
#endif

ECGEN_NO_INLINE uint8_t ecgen_scalar_is_valid(const uint8_t *scalar) ECGEN_STACKED;
void ecgen_sc_from_long(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r, const uint8_t *bytes, unsigned length)
    ECGEN_STACKED;
void ecgen_lower_scalar(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r) ECGEN_STACKED;
ECGEN_NO_INLINE uint8_t ecgen_scalar_from_random(ecgen_workspace ECGEN_RAM *w, const uint8_t *random) ECGEN_STACKED;
void ecgen_set_number(ecgen_workspace ECGEN_RAM *w, const uint8_t *bytes, unsigned length) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_number_adjust(uint8_t ECGEN_RAM *number, uint8_t negate, uint8_t add) ECGEN_STACKED;

#include "ecgen_points.h"
#if ECGEN_CLAMPED_KEYS
#include "ecgen_clamped.h"
#endif
#include "ecgen_fused.h"

/* Keys. */

uint8_t ecgen_sign_bit_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
void ecgen_find_y_var(ecgen_workspace ECGEN_RAM *w, uint8_t sign_bit) ECGEN_STACKED;
ECGEN_NO_INLINE uint8_t ecgen_in_subgroup_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_read_public_key(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub, size_t length)
    ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_write_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *pub) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_agree(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *pub, size_t length)
    ECGEN_STACKED;

/* Signatures. */

void ecgen_truncate(uint8_t ECGEN_RAM *scalar) ECGEN_STACKED;
ECGEN_NO_INLINE const uint8_t *ecgen_shorten_digest(ecgen_workspace ECGEN_RAM *w, const uint8_t *digest, size_t length)
    ECGEN_STACKED;

#if ECGEN_HAS_SIGN && !ECGEN_EDWARDS
ECGEN_NO_INLINE uint8_t ecgen_commit(ecgen_workspace ECGEN_RAM *w, ecgen_nonce ECGEN_RAM *nonce) ECGEN_STACKED;
ECGEN_NO_INLINE uint8_t ecgen_respond(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv,
                                      const ecgen_nonce ECGEN_RAM *nonce, const uint8_t *digest, size_t length)
    ECGEN_STACKED;

ECGEN_NO_INLINE void ecgen_derive_nonce_shaNNN(ecgen_workspace ECGEN_RAM *w, const uint8_t *priv, const uint8_t *hashed,
                                               const uint8_t *random, uint8_t skip) ECGEN_STACKED;
int ecgen_sign_with_shaNNN(ecgen_workspace ECGEN_RAM *w, uint8_t *sig, const uint8_t *priv, const uint8_t *digest,
                           size_t length, const uint8_t *random) ECGEN_STACKED;

#endif

#if ECGEN_HAS_VERIFY
void ecgen_interleave_var(ecgen_workspace ECGEN_RAM *w, const ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED;
#if ECGEN_VERIFY_INTERLEAVED
#define ecgen_combine_var(w) ecgen_interleave_var(w, NULL)
#else
void ecgen_combine_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
#endif
void ecgen_build_key_comb_var(ecgen_workspace ECGEN_RAM *w, ecgen_prepared_key ECGEN_RAM *key) ECGEN_STACKED;
int ecgen_verify_begin(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, size_t digest_length) ECGEN_STACKED;
void ecgen_verify_scalars(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *digest, size_t length)
    ECGEN_STACKED;
int ecgen_verify_match(ecgen_workspace ECGEN_RAM *w, const uint8_t *r) ECGEN_STACKED;
#endif

#endif

#if ECGEN_HAS_HANDSHAKE

/* The handshake. */

/* Generated: they name the profile and the curve. */
extern const uint8_t ECGEN_ROM ecgen_initial_hash[32];
extern const uint8_t ECGEN_ROM ecgen_certificate_domain[ECGEN_DOMAIN_BYTES];
extern const uint16_t ECGEN_ROM ecgen_message_lengths[4];
#if ECGEN_HANDSHAKE_NOISE
extern const uint8_t ECGEN_ROM ecgen_hello[ECGEN_HELLO_BYTES];
#endif

typedef struct {
    uint32_t input[16], output[16];
} ecgen_chacha;

typedef struct {
    uint32_t r[5], total[5], spare[5]; /* limbs of 26 bits */
    uint8_t mask[16], block[16];
} ecgen_poly;

void ecgen_chacha_apply(ecgen_chacha ECGEN_RAM *c, uint8_t *out, const uint8_t *in, size_t length) ECGEN_STACKED;
void ecgen_poly_absorb(ecgen_poly ECGEN_RAM *p, const uint8_t *data, size_t length) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_encrypt(ecgen_cipher ECGEN_RAM *cipher, const uint8_t *hash, uint8_t *out, const uint8_t *in,
                                   size_t length);
ECGEN_NO_INLINE uint8_t ecgen_decrypt(ecgen_cipher ECGEN_RAM *cipher, const uint8_t *hash, uint8_t *out,
                                      const uint8_t *in, size_t length);
ECGEN_NO_INLINE void ecgen_mix_key(ecgen_workspace ECGEN_RAM *w, ecgen_handshake ECGEN_RAM *h, const uint8_t *material,
                                   size_t length) ECGEN_STACKED;
void ecgen_certificate_digest(ecgen_workspace ECGEN_RAM *w, uint8_t *digest, const uint8_t *certificate,
                              const uint8_t *x) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_verify_certificate(ecgen_workspace ECGEN_RAM *w, const ecgen_handshake ECGEN_RAM *h);

#endif

ECGEN_PRIVATE_END

#endif
