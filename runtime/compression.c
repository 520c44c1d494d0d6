/* The initial values of SHA-2 (FIPS 180-4) and, unless they are generated, its compression functions. */
#include "ecgen_internal.h"

#if ECGEN_HAS_SHA256 && !ECGEN_EXTERNAL_SHA256

const uint32_t ECGEN_ROM ecgen_sha256_initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

#if !ECGEN_GENERATED_ROUNDS

/* SHA-256's. The message schedule rolls through the block in place. */

#define ROTATE_32(x, n) (((x) >> (n)) | ((x) << (32 - (n))))

const uint32_t ECGEN_ROM ecgen_sha256_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

#if ECGEN_X86_VECTORS

#define CPU_SHA 8u

typedef int sha_vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef unsigned sha_unsigned_vector __attribute__((vector_size(16)));

#define ADD_VECTORS(a, b) ((sha_vector)((sha_unsigned_vector)(a) + (sha_unsigned_vector)(b)))

/* By the SHA extensions. Built-in functions keep it free of the C library's headers. */
#define WITH_EXTENSIONS __attribute__((target("sha,sse4.1")))

/* After 4i rounds: the standard's a to h, and the next 16 of W(t). */
typedef struct {
    sha_vector abef, cdgh, w0, w1, w2, w3;
} sha_stream;

WITH_EXTENSIONS static ECGEN_INLINE void start_stream(sha_stream *s, const ecgen_sha256_state *state)
{
    const sha_vector *chain = (const sha_vector *)state->chain, *block = (const sha_vector *)state->block;
    s->abef = ECGEN_SHUFFLE(chain[0], chain[1], 5, 4, 1, 0);
    s->cdgh = ECGEN_SHUFFLE(chain[0], chain[1], 7, 6, 3, 2);
    s->w0 = block[0];
    s->w1 = block[1];
    s->w2 = block[2];
    s->w3 = block[3];
}

WITH_EXTENSIONS static ECGEN_INLINE void four_rounds(sha_stream *s, unsigned i)
{
    const sha_vector keyed = ADD_VECTORS(s->w0, ((const sha_vector *)ecgen_sha256_constants)[i]);
    const sha_vector next =
        ADD_VECTORS(__builtin_ia32_sha256msg1(s->w0, s->w1), ECGEN_SHUFFLE(s->w2, s->w3, 1, 2, 3, 4));
    s->cdgh = __builtin_ia32_sha256rnds2(s->cdgh, s->abef, keyed);
    s->abef = __builtin_ia32_sha256rnds2(s->abef, s->cdgh, ECGEN_SHUFFLE(keyed, keyed, 2, 3, 0, 1));
    s->w0 = s->w1;
    s->w1 = s->w2;
    s->w2 = s->w3;
    s->w3 = __builtin_ia32_sha256msg2(next, s->w3);
}

WITH_EXTENSIONS static ECGEN_INLINE void finish_stream(const sha_stream *s, ecgen_sha256_state *state)
{
    sha_vector *chain = (sha_vector *)state->chain;
    chain[0] = ADD_VECTORS(chain[0], ECGEN_SHUFFLE(s->abef, s->cdgh, 3, 2, 7, 6));
    chain[1] = ADD_VECTORS(chain[1], ECGEN_SHUFFLE(s->abef, s->cdgh, 1, 0, 5, 4));
}

WITH_EXTENSIONS static void compress_by_extensions(ecgen_sha256_state *state)
{
    sha_stream stream;
    unsigned i;
    start_stream(&stream, state);
#pragma GCC unroll 16
    for (i = 0; i < 16; i++)
        four_rounds(&stream, i);
    finish_stream(&stream, state);
}

/* Each round waits for the last, so a second block fits in the gaps. */
WITH_EXTENSIONS static void compress_two_by_extensions(ecgen_sha256_state *first, ecgen_sha256_state *second)
{
    sha_stream one, other;
    unsigned i;
    start_stream(&one, first);
    start_stream(&other, second);
#pragma GCC unroll 16
    for (i = 0; i < 16; i++) {
        four_rounds(&one, i);
        four_rounds(&other, i);
    }
    finish_stream(&one, first);
    finish_stream(&other, second);
}

void ecgen_sha256_compress_two(ecgen_sha256_state *first, ecgen_sha256_state *second)
{
    if (ecgen_cpu_features() & CPU_SHA) {
        compress_two_by_extensions(first, second);
    } else {
        ecgen_sha256_compress(first);
        ecgen_sha256_compress(second);
    }
}

#endif

void ecgen_sha256_compress(ecgen_sha256_state ECGEN_RAM *state)
{
    uint32_t a, b, c, d, e, f, g, h;
    uint8_t round;
#if ECGEN_X86_VECTORS
    if (ecgen_cpu_features() & CPU_SHA) {
        compress_by_extensions(state);
        return;
    }
#endif
    a = state->chain[0];
    b = state->chain[1];
    c = state->chain[2];
    d = state->chain[3];
    e = state->chain[4];
    f = state->chain[5];
    g = state->chain[6];
    h = state->chain[7];
    /* Invariant: a to h are the standard's after `round` rounds, and W(t) of the last 16 is at t mod 16. */
    for (round = 0; round < 64; round++) {
        uint32_t sum = state->block[round & 15];
        if (round >= 16) {
            uint32_t x = state->block[(round + 1) & 15];
            sum += ROTATE_32(x, 7) ^ ROTATE_32(x, 18) ^ (x >> 3);
            x = state->block[(round + 14) & 15];
            sum += ROTATE_32(x, 17) ^ ROTATE_32(x, 19) ^ (x >> 10);
            sum += state->block[(round + 9) & 15];
            state->block[round & 15] = sum;
        }
        sum += h + ecgen_sha256_constants[round];
        sum += ROTATE_32(e, 6) ^ ROTATE_32(e, 11) ^ ROTATE_32(e, 25);
        sum += g ^ (e & (f ^ g));
        h = g;
        g = f;
        f = e;
        e = d + sum;
        sum += ROTATE_32(a, 2) ^ ROTATE_32(a, 13) ^ ROTATE_32(a, 22);
        sum += (a & b) | (c & (a | b));
        d = c;
        c = b;
        b = a;
        a = sum;
    }
    state->chain[0] += a;
    state->chain[1] += b;
    state->chain[2] += c;
    state->chain[3] += d;
    state->chain[4] += e;
    state->chain[5] += f;
    state->chain[6] += g;
    state->chain[7] += h;
}

#endif

#endif

/* SHA-384 and SHA-512. Each of their 64-bit words is stored as two of 32 bits, the high one first. */

#if ECGEN_HAS_SHA384 && !ECGEN_EXTERNAL_SHA384
const uint32_t ECGEN_ROM ecgen_sha384_initial[16] = {
    0xcbbb9d5d, 0xc1059ed8, 0x629a292a, 0x367cd507, 0x9159015a, 0x3070dd17, 0x152fecd8, 0xf70e5939,
    0x67332667, 0xffc00b31, 0x8eb44a87, 0x68581511, 0xdb0c2e0d, 0x64f98fa7, 0x47b5481d, 0xbefa4fa4,
};
#endif

#if ECGEN_HAS_SHA512 && !ECGEN_EXTERNAL_SHA512
const uint32_t ECGEN_ROM ecgen_sha512_initial[16] = {
    0x6a09e667, 0xf3bcc908, 0xbb67ae85, 0x84caa73b, 0x3c6ef372, 0xfe94f82b, 0xa54ff53a, 0x5f1d36f1,
    0x510e527f, 0xade682d1, 0x9b05688c, 0x2b3e6c1f, 0x1f83d9ab, 0xfb41bd6b, 0x5be0cd19, 0x137e2179,
};
#endif

#if !ECGEN_GENERATED_ROUNDS

const uint32_t ECGEN_ROM ecgen_sha512_constants[160] = {
    0x428a2f98, 0xd728ae22, 0x71374491, 0x23ef65cd, 0xb5c0fbcf, 0xec4d3b2f, 0xe9b5dba5, 0x8189dbbc, 0x3956c25b,
    0xf348b538, 0x59f111f1, 0xb605d019, 0x923f82a4, 0xaf194f9b, 0xab1c5ed5, 0xda6d8118, 0xd807aa98, 0xa3030242,
    0x12835b01, 0x45706fbe, 0x243185be, 0x4ee4b28c, 0x550c7dc3, 0xd5ffb4e2, 0x72be5d74, 0xf27b896f, 0x80deb1fe,
    0x3b1696b1, 0x9bdc06a7, 0x25c71235, 0xc19bf174, 0xcf692694, 0xe49b69c1, 0x9ef14ad2, 0xefbe4786, 0x384f25e3,
    0x0fc19dc6, 0x8b8cd5b5, 0x240ca1cc, 0x77ac9c65, 0x2de92c6f, 0x592b0275, 0x4a7484aa, 0x6ea6e483, 0x5cb0a9dc,
    0xbd41fbd4, 0x76f988da, 0x831153b5, 0x983e5152, 0xee66dfab, 0xa831c66d, 0x2db43210, 0xb00327c8, 0x98fb213f,
    0xbf597fc7, 0xbeef0ee4, 0xc6e00bf3, 0x3da88fc2, 0xd5a79147, 0x930aa725, 0x06ca6351, 0xe003826f, 0x14292967,
    0x0a0e6e70, 0x27b70a85, 0x46d22ffc, 0x2e1b2138, 0x5c26c926, 0x4d2c6dfc, 0x5ac42aed, 0x53380d13, 0x9d95b3df,
    0x650a7354, 0x8baf63de, 0x766a0abb, 0x3c77b2a8, 0x81c2c92e, 0x47edaee6, 0x92722c85, 0x1482353b, 0xa2bfe8a1,
    0x4cf10364, 0xa81a664b, 0xbc423001, 0xc24b8b70, 0xd0f89791, 0xc76c51a3, 0x0654be30, 0xd192e819, 0xd6ef5218,
    0xd6990624, 0x5565a910, 0xf40e3585, 0x5771202a, 0x106aa070, 0x32bbd1b8, 0x19a4c116, 0xb8d2d0c8, 0x1e376c08,
    0x5141ab53, 0x2748774c, 0xdf8eeb99, 0x34b0bcb5, 0xe19b48a8, 0x391c0cb3, 0xc5c95a63, 0x4ed8aa4a, 0xe3418acb,
    0x5b9cca4f, 0x7763e373, 0x682e6ff3, 0xd6b2b8a3, 0x748f82ee, 0x5defb2fc, 0x78a5636f, 0x43172f60, 0x84c87814,
    0xa1f0ab72, 0x8cc70208, 0x1a6439ec, 0x90befffa, 0x23631e28, 0xa4506ceb, 0xde82bde9, 0xbef9a3f7, 0xb2c67915,
    0xc67178f2, 0xe372532b, 0xca273ece, 0xea26619c, 0xd186b8c7, 0x21c0c207, 0xeada7dd6, 0xcde0eb1e, 0xf57d4f7f,
    0xee6ed178, 0x06f067aa, 0x72176fba, 0x0a637dc5, 0xa2c898a6, 0x113f9804, 0xbef90dae, 0x1b710b35, 0x131c471b,
    0x28db77f5, 0x23047d84, 0x32caab7b, 0x40c72493, 0x3c9ebe0a, 0x15c9bebc, 0x431d67c4, 0x9c100d4c, 0x4cc5d4be,
    0xcb3e42b6, 0x597f299c, 0xfc657e2a, 0x5fcb6fab, 0x3ad6faec, 0x6c44198c, 0x4a475817,
};

#if ECGEN_WORD_BITS == 64

#define ROTATE_64(x, n) (((x) >> (n)) | ((x) << (64 - (n))))

#if ECGEN_UNROLLED_HASHES
#define ROUNDS_IN_A_PASS 16 /* which is unrolled, so that no variable moves and each index is a constant */
#else
#define ROUNDS_IN_A_PASS 80
#endif

static uint64_t joined_word(const uint32_t *halves, unsigned index)
{
    return ((uint64_t)halves[2 * index] << 32) | halves[2 * index + 1];
}

static void add_to_halves(uint32_t *halves, unsigned index, uint64_t addend)
{
    const uint64_t sum = joined_word(halves, index) + addend;
    halves[2 * index] = (uint32_t)(sum >> 32);
    halves[2 * index + 1] = (uint32_t)sum;
}

void ecgen_sha512_rounds(uint32_t ECGEN_RAM *chain, uint32_t ECGEN_RAM *block)
{
    uint64_t a = joined_word(chain, 0), b = joined_word(chain, 1), c = joined_word(chain, 2), d = joined_word(chain, 3);
    uint64_t e = joined_word(chain, 4), f = joined_word(chain, 5), g = joined_word(chain, 6), h = joined_word(chain, 7);
    uint64_t schedule[16]; /* whole words are quicker than the block's halves */
    unsigned first, i;
    for (i = 0; i < 16; i++)
        schedule[i] = joined_word(block, i);
    /* Invariant: a to h are the standard's after first + i rounds, and W(t) of the last 16 is at t mod 16. */
    for (first = 0; first < 80; first += ROUNDS_IN_A_PASS) {
#if ECGEN_UNROLLED_HASHES
#pragma GCC unroll 16
#endif
        for (i = 0; i < ROUNDS_IN_A_PASS; i++) {
            uint64_t sum = schedule[i & 15];
            if (first + i >= 16) {
                const uint64_t x = schedule[(i + 1) & 15], y = schedule[(i + 14) & 15];
                sum += schedule[(i + 9) & 15];
                sum += ROTATE_64(x, 1) ^ ROTATE_64(x, 8) ^ (x >> 7);
                sum += ROTATE_64(y, 19) ^ ROTATE_64(y, 61) ^ (y >> 6);
                schedule[i & 15] = sum;
            }
            sum += h + joined_word(ecgen_sha512_constants, first + i);
            sum += ROTATE_64(e, 14) ^ ROTATE_64(e, 18) ^ ROTATE_64(e, 41);
            sum += g ^ (e & (f ^ g));
            h = g;
            g = f;
            f = e;
            e = d + sum;
            sum += ROTATE_64(a, 28) ^ ROTATE_64(a, 34) ^ ROTATE_64(a, 39);
            sum += (a & b) | (c & (a | b));
            d = c;
            c = b;
            b = a;
            a = sum;
        }
    }
    add_to_halves(chain, 0, a);
    add_to_halves(chain, 1, b);
    add_to_halves(chain, 2, c);
    add_to_halves(chain, 3, d);
    add_to_halves(chain, 4, e);
    add_to_halves(chain, 5, f);
    add_to_halves(chain, 6, g);
    add_to_halves(chain, 7, h);
}

#else

/* On a narrower machine a compiler may call its own library for uint64_t, or branch on a carry. So work in halves. */

/* One half of a word that is rotated right by n < 32 bits. To rotate by 32 + n, exchange the arguments. */
#define ROTATE_HALF(half, other, n) (((half) >> (n)) | ((other) << (32 - (n))))

/* One half of each of the standard's four sigmas. `above` is what a shift brings in: the high half, or zeros. */
#define SMALL_SIGMA_0(half, other, above)                                                                              \
    (ROTATE_HALF(half, other, 1) ^ ROTATE_HALF(half, other, 8) ^ ROTATE_HALF(half, above, 7))
#define SMALL_SIGMA_1(half, other, above)                                                                              \
    (ROTATE_HALF(half, other, 19) ^ ROTATE_HALF(other, half, 29) ^ ROTATE_HALF(half, above, 6))
#define BIG_SIGMA_0(half, other)                                                                                       \
    (ROTATE_HALF(half, other, 28) ^ ROTATE_HALF(other, half, 2) ^ ROTATE_HALF(other, half, 7))
#define BIG_SIGMA_1(half, other)                                                                                       \
    (ROTATE_HALF(half, other, 14) ^ ROTATE_HALF(half, other, 18) ^ ROTATE_HALF(other, half, 9))

/* The low halves carry if both of their top bits are set, or if one is and the sum's is not.
   Inline, so that its callers call nothing: SDCC then overlays their frames, and spares the 8051's small stack. */
static inline void add_halves(uint32_t ECGEN_RAM *sum, uint32_t high, uint32_t low)
{
    const uint32_t before = sum[1], after = before + low;
    sum[0] += high + (((before & low) | ((before | low) & ~after)) >> 31);
    sum[1] = after;
}

/* The block's word for round t + n, where it holds the 16 from t on. */
#define SCHEDULED(n) (block + 2 * ((round + (n)) & 15))

/* Replaces W(round - 16) with W(round). */
static void extend_schedule(uint32_t ECGEN_RAM *block, uint8_t round)
{
    uint32_t ECGEN_RAM *word = SCHEDULED(0);
    uint32_t high = SCHEDULED(1)[0], low = SCHEDULED(1)[1];
    add_halves(word, SMALL_SIGMA_0(high, low, UINT32_C(0)), SMALL_SIGMA_0(low, high, high));
    high = SCHEDULED(14)[0];
    low = SCHEDULED(14)[1];
    add_halves(word, SMALL_SIGMA_1(high, low, UINT32_C(0)), SMALL_SIGMA_1(low, high, high));
    add_halves(word, SCHEDULED(9)[0], SCHEDULED(9)[1]);
}

/* Variable n of a to h. Instead of moving each round, they stay, and their names move. */
#define WORKING(n)   (working + 2 * (((n) + 80 - round) & 7))

/* h += K + W + Sigma1(e) + Ch(e, f, g), which is the standard's T1; then d += T1. */
static void first_half_of_round(uint32_t ECGEN_RAM *working, const uint32_t ECGEN_RAM *block, uint8_t round)
{
    uint32_t ECGEN_RAM *h = WORKING(7);
    const uint32_t ECGEN_RAM *f = WORKING(5), *g = WORKING(6);
    const uint32_t high = WORKING(4)[0], low = WORKING(4)[1];
    add_halves(h, SCHEDULED(0)[0], SCHEDULED(0)[1]);
    add_halves(h, ecgen_sha512_constants[2 * round], ecgen_sha512_constants[2 * round + 1]);
    add_halves(h, g[0] ^ (high & (f[0] ^ g[0])), g[1] ^ (low & (f[1] ^ g[1])));
    add_halves(h, BIG_SIGMA_1(high, low), BIG_SIGMA_1(low, high));
    add_halves(WORKING(3), h[0], h[1]);
}

/* h += Sigma0(a) + Maj(a, b, c), which makes it the next round's a. */
static void second_half_of_round(uint32_t ECGEN_RAM *working, uint8_t round)
{
    uint32_t ECGEN_RAM *h = WORKING(7);
    const uint32_t ECGEN_RAM *b = WORKING(1), *c = WORKING(2);
    const uint32_t high = WORKING(0)[0], low = WORKING(0)[1];
    add_halves(h, (high & b[0]) | (c[0] & (high | b[0])), (low & b[1]) | (c[1] & (low | b[1])));
    add_halves(h, BIG_SIGMA_0(high, low), BIG_SIGMA_0(low, high));
}

static void load_working(volatile uint32_t ECGEN_RAM *working, const uint32_t ECGEN_RAM *chain)
{
    uint8_t i;
    for (i = 0; i < 16; i++)
        working[i] = chain[i];
}

static void add_to_chain(uint32_t ECGEN_RAM *chain, const uint32_t ECGEN_RAM *working)
{
    uint8_t i;
    for (i = 0; i < 16; i += 2)
        add_halves(chain + i, working[i], working[i + 1]);
}

void ecgen_sha512_rounds(uint32_t ECGEN_RAM *chain, uint32_t ECGEN_RAM *block)
{
    uint32_t ECGEN_RAM working[16];
    uint8_t round;
    load_working(working, chain);
    /* Invariant: a to h are the standard's after `round` rounds, and W(t) of the last 16 is at t mod 16. */
    for (round = 0; round < 80; round++) {
        if (round >= 16)
            extend_schedule(block, round);
        first_half_of_round(working, block, round);
        second_half_of_round(working, round);
    }
    add_to_chain(chain, working); /* after a multiple of 8 rounds, each name is back in its place */
}

#endif

#endif
