/* The layout of the objects that the caller holds for the library. Every member is private. */
#ifndef ECGEN_STATE_H
#define ECGEN_STATE_H

#if ECGEN_EXTERNAL_SHANNN
typedef union {
    uint8_t bytes[ECGEN_SHANNN_STATE_BYTES];
#ifndef __SDCC
    uint64_t integer_alignment;
#endif
    void *pointer_alignment;
} ecgen_shaNNN_state;
#else
#define ECGEN_SHANNN_CHAIN_WORDS (ECGEN_SHANNN_BLOCK_BYTES / 8)
#define ECGEN_SHANNN_BLOCK_WORDS (ECGEN_SHANNN_BLOCK_BYTES / 4)
typedef struct {
    uint32_t chain[ECGEN_SHANNN_CHAIN_WORDS];
    uint32_t block[ECGEN_SHANNN_BLOCK_WORDS];
    uint32_t pending; /* ends in the bytes of the block's unfinished word */
    uint32_t bytes_low, bytes_high;
} ecgen_shaNNN_state;
#endif

/* A hash, the key of an HMAC, and one digest: RFC 6979's V, or HKDF's last block. */
typedef struct {
    ecgen_shaNNN_state hash;
#if ECGEN_SHANNN_MIDSTATES
    uint32_t inner[ECGEN_SHANNN_CHAIN_WORDS], outer[ECGEN_SHANNN_CHAIN_WORDS]; /* the chain after each padded key */
#else
    uint8_t key[ECGEN_SHANNN_BYTES];
#endif
    uint8_t value[ECGEN_SHANNN_BYTES];
} ecgen_shaNNN_mac;

#if !ECGEN_HAS_CURVE

typedef struct {
#if ECGEN_HAS_HASH
    union {

        ecgen_shaNNN_mac shaNNN;

    } phase;
    /* From here on nothing depends on a secret. */
#endif
    ecgen_fe t[2];
} ecgen_workspace;

#else

typedef struct {
    ecgen_fe x, y;
} ecgen_affine;

/* z = 0 at infinity, in every coordinate system. */
typedef struct {
    ecgen_fe x, y, z;
} ecgen_point;

/* The registers of the point formulas. */
typedef struct {
    ecgen_point p; /* the accumulator */
    ecgen_point q; /* the addend */
    ecgen_fe t[4];
#if ECGEN_EDWARDS
    ecgen_fe e, h; /* a part of p: the factors of its fourth coordinate, so p.z e h = p.x p.y */
    ecgen_fe d;    /* a part of p too, since a fused formula reads no constant: d, or 2d if a = -1 */
#if ECGEN_GENERAL_A
    ecgen_fe a; /* likewise */
#endif
    ecgen_fe dt; /* a part of a q that has its own z: the register d times q.x q.y / q.z */
#elif (ECGEN_ADDS_WITH_Z && !ECGEN_LAMBDA) || ECGEN_COMB_AFFINE_TERMS
    ecgen_fe zz, zzz; /* q.z squared and cubed */
#endif
    ecgen_word flag; /* a truth value, where the generated routines can read or write it */
} ecgen_group;

#if ECGEN_PAIRED
/* For a product that is made as two sums side by side. In the workspace, `first` is phase.group. */
typedef struct {
    ecgen_group first, second;
} ecgen_pair;
#endif

#if ECGEN_HAS_SIGN && !ECGEN_EDWARDS
typedef struct {
    ecgen_sc inverse;              /* R^2 / k */
    uint8_t r[ECGEN_SCALAR_BYTES]; /* zero once used */
} ecgen_nonce;
#endif

#if ECGEN_TAU_LIMBS
#if ECGEN_WORD_BITS == 64
typedef uint64_t ecgen_limb;
#else
typedef uint32_t ecgen_limb;
#endif

typedef struct {
    ecgen_limb rho0[ECGEN_TAU_LIMBS], rho1[ECGEN_TAU_LIMBS];
    uint8_t r[2][ECGEN_NUMBER_BYTES];
} ecgen_tau_scratch;
#endif

#if ECGEN_NAF_SHORTENS
typedef struct {
    ecgen_sc remainder, factor;
    /* Within a round: the remainder's highest bits, and how many of each row as it was the row now holds. */
    ecgen_word leading, own_weight, other_weight;
} ecgen_euclid_row;
#endif

/* The scratch of arithmetic mod n. */
typedef struct {
    ecgen_sc a;
    ecgen_sc spare;
#ifdef __SDCC
    ecgen_sc constant_copy;
#elif defined(ECGEN_TARGET_AVR)
    ecgen_sc constant_copy;
#endif
#if ECGEN_HAS_SIGN && !ECGEN_EDWARDS
    ecgen_nonce nonce;
#endif
#if ECGEN_SC_INV_STATE_WORDS && !ECGEN_CLAMPED_KEYS && (ECGEN_HAS_SIGN || ECGEN_HAS_VERIFY || ECGEN_HAS_GROUP)
    ecgen_word inversion[ECGEN_SC_INV_STATE_WORDS];
#endif
#if ECGEN_TAU_LIMBS
    ecgen_tau_scratch tau;
#endif
#if ECGEN_NAF_SHORTENS
    ecgen_euclid_row rows[2];
#endif
#if ECGEN_HALF_BITS
    ecgen_sc halves[2];
#endif
#if ECGEN_HAS_GROUP
    uint8_t padded[ECGEN_REDUCE_MAX_BYTES];
#endif
} ecgen_scalars;

#if ECGEN_HAS_GROUP && ECGEN_LADDER && ECGEN_SHORT_WEIERSTRASS
/* Room beside the registers for a second copy of the ladder's state. */
typedef struct {
    ecgen_group registers;
    ecgen_fe px, py, qx, qy, t1, t2;
} ecgen_recovery;
#endif

#if ECGEN_HAS_EDDSA
#include "ecgen_eddsa_state.h"
#endif

#if ECGEN_MULTIPLES && ECGEN_EDWARDS
/* A table made at run time, in pairs that can be scanned as a table in ROM is. */
typedef struct {
    ecgen_affine xy[ECGEN_MULTIPLES];
    ecgen_affine zt[ECGEN_MULTIPLES]; /* z, and what the register `dt` takes */
} ecgen_multiples;
#elif ECGEN_MULTIPLES
/* A table made at run time. Its coordinates lie apart so that x and y can be scanned as a table in ROM is. */
typedef struct {
    ecgen_affine seed;
#if ECGEN_SEED_HAS_Z
    ecgen_fe seed_z;
#endif
    ecgen_affine xy[ECGEN_MULTIPLES];
#if !ECGEN_AFFINE
    ecgen_fe z[ECGEN_MULTIPLES];
    ecgen_affine extra[ECGEN_MULTIPLES]; /* powers of z, or its running products */
#endif
#if ECGEN_TAU_LOWER_DIGITS
    ecgen_point points[ECGEN_MULTIPLES]; /* the entries for two sums side by side, where one scan reads them */
#endif
} ecgen_multiples;
#endif

#if ECGEN_HAS_VERIFY
typedef struct {
    ecgen_affine table[ECGEN_KEY_ENTRIES];
} ecgen_prepared_key;

typedef struct {
    ecgen_sc u1;
    uint8_t number[ECGEN_NUMBER_BYTES]; /* u1, recoded */
#if ECGEN_EDWARDS
    ecgen_affine commitment; /* -R */
#else
    ecgen_sc batch[ECGEN_BATCH];
#endif
#if ECGEN_NAF_SHORTENS
    ecgen_sc multiplier; /* of the commitment */
#endif
#if ECGEN_DOUBLE_ADDS
    ecgen_word owes_doubling;
#endif
#if ECGEN_NAF_SPLITS
    int8_t naf[2 * ECGEN_NAF_TABLES][ECGEN_NAF_DIGITS]; /* the first halves, then the second */
#elif ECGEN_NAF_TABLES
    int8_t naf[ECGEN_NAF_TABLES][ECGEN_NAF_DIGITS];
#endif
#if ECGEN_ODD_WIDTH
    int8_t odd_digits[ECGEN_NAF_DIGITS]; /* u1, as a non-adjacent form of that width */
#endif
#if ECGEN_VERIFY_SEPARATELY
    ecgen_affine saved;
#if ECGEN_SEED_HAS_Z
    ecgen_fe saved_z;
#endif
#endif
} ecgen_verifier_scratch;
#endif

typedef struct {
    union {
        ecgen_group group;
        ecgen_scalars scalars;
#if ECGEN_PAIRED
        ecgen_pair pair;
#endif
#if ECGEN_HAS_GROUP && ECGEN_LADDER && ECGEN_SHORT_WEIERSTRASS
        ecgen_recovery recovery;
#endif
#if ECGEN_HAS_EDDSA
        ecgen_eddsa_hash eddsa;
#endif

        ecgen_shaNNN_mac shaNNN;

    } phase;
    ecgen_sc k;                         /* the multiplier */
    uint8_t number[ECGEN_NUMBER_BYTES]; /* big-endian; usually k, recoded */
#if ECGEN_HAS_EDDSA
    uint8_t digest[ECGEN_SIGNATURE_BYTES];
#endif
#if ECGEN_ROOIJ_DIGITS
    uint32_t rooij_digits[ECGEN_ROOIJ_DIGITS];
    ecgen_affine rooij_points[ECGEN_ROOIJ_DIGITS];
#endif
#if ECGEN_HAS_GROUP
    ecgen_affine first; /* of two points to add */
    /* From here on only the ecgen_point_ functions put a secret, and they wipe it. */
#else
    /* From here on nothing depends on a secret. */
#endif
    ecgen_affine base; /* the point to multiply */
#if ECGEN_MULTIPLES
    ecgen_multiples multiples[ECGEN_NAF_TABLES > 1 ? 2 : 1];
#endif
#if ECGEN_HAS_VERIFY
    ecgen_verifier_scratch verifier;
#endif
} ecgen_workspace;

#endif
#endif
