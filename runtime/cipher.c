/* ChaCha20-Poly1305 (RFC 8439), as Noise's cipher state uses it. */
#include "ecgen_internal.h"

/* ChaCha20 (RFC 8439) with Noise's nonce: 32 zero bits, then the count. */

#define ROTATE_LEFT(x, n) (((x) << (n)) | ((x) >> (32 - (n))))

/* "expand 32-byte k" */
static const uint32_t ECGEN_ROM chacha_sigma[4] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};

/* Of four bytes. */
static uint32_t little_endian(const uint8_t *bytes)
{
    uint32_t word = 0;
    uint8_t i = 4;
    while (i--)
        word = (word << 8) | bytes[i];
    return word;
}

/* Gives the input of block 0, from the cipher's key and count. */
static void chacha_start(ecgen_chacha ECGEN_RAM *c, const ecgen_cipher ECGEN_RAM *cipher) ECGEN_STACKED
{
    uint8_t i;
    for (i = 0; i < 12; i++)
        c->input[i] = i < 4 ? chacha_sigma[i] : little_endian(cipher->key + 4 * (i - 4));
    c->input[12] = 0;
    c->input[13] = 0;
    c->input[14] = little_endian(cipher->count);
    c->input[15] = little_endian(cipher->count + 4);
}

/* Of column i, or with a slope of 1 of diagonal i. */
static void quarter_round(uint32_t ECGEN_RAM *x, uint8_t i, uint8_t slope)
{
    const uint8_t j = (uint8_t)(4 + ((i + slope) & 3)), k = (uint8_t)(8 + ((j + slope) & 3));
    const uint8_t l = (uint8_t)(12 + ((k + slope) & 3));
    uint32_t a = x[i], b = x[j], c = x[k], d = x[l];
    a += b, d ^= a, d = ROTATE_LEFT(d, 16);
    c += d, b ^= c, b = ROTATE_LEFT(b, 12);
    a += b, d ^= a, d = ROTATE_LEFT(d, 8);
    c += d, b ^= c, b = ROTATE_LEFT(b, 7);
    x[i] = a, x[j] = b, x[k] = c, x[l] = d;
}

/* Gives the input's block of the stream in `output`, and counts it. */
static void chacha_next_block(ecgen_chacha ECGEN_RAM *c)
{
    volatile uint32_t ECGEN_RAM *output = c->output; /* or the copy becomes a call of memcpy */
    uint8_t i;
    ECGEN_TICK();
    for (i = 0; i < 16; i++)
        output[i] = c->input[i];
    /* Each eight are a double round: four columns, then four diagonals. */
    for (i = 0; i < 80; i++)
        quarter_round(c->output, i & 3, (i >> 2) & 1);
    for (i = 0; i < 16; i++)
        c->output[i] += c->input[i];
    c->input[12]++;
}

/* XORs with the stream, from the start of its next block. A null `in` stands for zeros. The two may overlap. */
void ecgen_chacha_apply(ecgen_chacha ECGEN_RAM *c, uint8_t *out, const uint8_t *in, size_t length) ECGEN_STACKED
{
    uint8_t used = 0;
    /* An output that starts inside the input would overwrite bytes that are yet to be read.
       So the input moves there first, starting from its end, and the stream is applied in place. */
    if (in && in != out && ecgen_points_into(out, in, length)) {
        size_t left = length;
        while (left--)
            ((volatile uint8_t *)out)[left] = in[left];
        in = out;
    }
    /* Invariant: `used` bytes of the block are shifted out of `output`; at 0, a new block is due. */
    while (length--) {
        if (!used)
            chacha_next_block(c);
        *out++ = (uint8_t)((in ? *in++ : 0) ^ (uint8_t)c->output[used >> 2]);
        c->output[used >> 2] >>= 8;
        used = (uint8_t)((used + 1) & 63);
    }
}

/* Poly1305, which computes mod p = 2^130 - 5. On five limbs of 26 bits, no carry needs a comparison. */

#define LOW_26_BITS ((uint32_t)0x3ffffff)

/* Leaves limbs 1 to 4 within 26 bits, and brings the top's excess back as 2^130 = 5. Needs limbs below 2^31. */
static void poly_carry(uint32_t ECGEN_RAM *x)
{
    uint32_t excess = 0;
    uint8_t i;
    /* Invariant: the limbs below i have 26 bits, and `excess`, below 2^6, belongs to limb i. */
    for (i = 0; i < 5; i++) {
        excess += x[i];
        ECGEN_HIDE(uint32_t, excess);
        x[i] = excess & LOW_26_BITS;
        excess >>= 26;
    }
    x[0] += (excess << 2) + excess;
}

#if ECGEN_WIDE_PRODUCT_IS_SAFE

/* Gives spare = total * r mod p. A column is below 25 * 2^28 * 2^26, so it fits 64 bits. */
static void poly_multiply(ecgen_poly ECGEN_RAM *p)
{
    uint64_t column = 0;
    unsigned i, k;
    /* Invariant: the limbs below k are made, and `column` is their carry. A term above limb 4 comes back times 5. */
    for (k = 0; k < 5; k++) {
        for (i = 0; i < 5; i++)
            column += (uint64_t)p->total[i] * (i <= k ? p->r[k - i] : 5 * p->r[k + 5 - i]);
        p->spare[k] = (uint32_t)(column & LOW_26_BITS);
        column >>= 26;
    }
    column = p->spare[0] + (column << 2) + column;
    p->spare[0] = (uint32_t)(column & LOW_26_BITS);
    p->spare[1] += (uint32_t)(column >> 26);
}

#else

/* Gives spare = total * r mod p, by doubling and adding: here a wide multiply's time may depend on its operands. */
static void poly_multiply(ecgen_poly ECGEN_RAM *p) ECGEN_STACKED
{
    uint8_t limb = 5, bit, i;
    ecgen_wipe(p->spare, sizeof p->spare);
    /* Invariant: spare = total times the bits of r that have been read, from the top down, mod p. */
    while (limb--) {
        uint32_t bits = p->r[limb] << 6;
        for (bit = 0; bit < 26; bit++, bits <<= 1) {
#ifdef ECGEN_TARGET_AVR
            uint32_t mask = bits >> ecgen_hidden(31); /* if avr-gcc sees the 31, it skips on the bit */
#else
            uint32_t mask = bits >> 31;
#endif
            ECGEN_HIDE(uint32_t, mask);
            mask = 0 - mask;
            for (i = 0; i < 5; i++)
                p->spare[i] = (p->spare[i] << 1) + (p->total[i] & mask);
            /* Two steps take a limb to at most 4 * 2^27 + 3 * 2^28. */
            if (bit & 1)
                poly_carry(p->spare);
        }
    }
}

#endif

/* Adds the block, a little-endian number, to x. */
static void poly_add_block(const ecgen_poly ECGEN_RAM *p, uint32_t ECGEN_RAM *x) ECGEN_STACKED
{
    x[0] += little_endian(p->block) & LOW_26_BITS;
    x[1] += (little_endian(p->block + 3) >> 2) & LOW_26_BITS;
    x[2] += (little_endian(p->block + 6) >> 4) & LOW_26_BITS;
    x[3] += little_endian(p->block + 9) >> 6;
    x[4] += little_endian(p->block + 12) >> 8;
}

/* Needs the two halves of the key in `block` and `mask`. Gives r, clamped, and a total of 0. */
static void poly_start(ecgen_poly ECGEN_RAM *p)
{
    uint8_t i;
    for (i = 3; i < 16; i = (uint8_t)(i + 4)) {
        p->block[i] &= 0x0f;
        if (i < 15)
            p->block[i + 1] &= 0xfc;
    }
    ecgen_wipe(p->r, sizeof p->r);
    ecgen_wipe(p->total, sizeof p->total);
    poly_add_block(p, p->r);
}

/* Pads with zeros to whole blocks, as the AEAD does. Overwrites `block` and `spare`. */
void ecgen_poly_absorb(ecgen_poly ECGEN_RAM *p, const uint8_t *data, size_t length) ECGEN_STACKED
{
    /* Invariant: `total` is the RFC's accumulator for the blocks before `data`, mod p. */
    while (length) {
        const uint8_t taken = length < 16 ? (uint8_t)length : 16;
        uint8_t i;
        ECGEN_TICK();
        ecgen_bytes_copy(p->block, data, taken);
        ecgen_bytes_zero(p->block + taken, 16u - taken);
        poly_add_block(p, p->total);
        p->total[4] += (uint32_t)1 << 24;
        poly_multiply(p);
        for (i = 0; i < 5; i++)
            ((volatile uint32_t ECGEN_RAM *)p->total)[i] = p->spare[i];
        data += taken;
        length -= taken;
    }
}

/* Gives the tag in `block`. Overwrites `total`. */
static void poly_finish(ecgen_poly ECGEN_RAM *p) ECGEN_STACKED
{
    uint32_t over = 5, pending = 0;
    uint8_t i, limb = 0, bits = 0;
    poly_carry(p->total);
    /* The total is now below 2p. It is p or more just if adding 5 reaches 2^130; then, mod 2^128, add those 5. */
    for (i = 0; i < 5; i++) {
        over += p->total[i];
        ECGEN_HIDE(uint32_t, over);
        over >>= 26;
    }
    p->total[0] += (over << 2) + over;
    ecgen_bytes_copy(p->block, p->mask, 16);
    poly_add_block(p, p->total);
    for (i = 0; i < 4; i++) {
        p->total[i + 1] += p->total[i] >> 26;
        p->total[i] &= LOW_26_BITS;
    }
    /* Invariant: i bytes are written, and `pending` has the next `bits`. With a new limb that is at most 6 + 26. */
    for (i = 0; i < 16; i++) {
        if (bits < 8) {
            pending |= p->total[limb++] << bits;
            bits = (uint8_t)(bits + 26);
        }
        p->block[i] = (uint8_t)pending;
        pending >>= 8;
        bits = (uint8_t)(bits - 8);
    }
}

/* The two together. */

typedef struct {
    ecgen_chacha stream;
    ecgen_poly mac;
    uint8_t bytes[32];
} aead_state;

/* Gives the message's stream and its Poly1305 key, and counts the message in the cipher. */
static void start_message(aead_state ECGEN_RAM *a, ecgen_cipher ECGEN_RAM *cipher)
{
    uint8_t i = 0;
    chacha_start(&a->stream, cipher);
    ecgen_chacha_apply(&a->stream, a->bytes, NULL, 32);
    ecgen_bytes_copy(a->mac.block, a->bytes, 16);
    ecgen_bytes_copy(a->mac.mask, a->bytes + 16, 16);
    poly_start(&a->mac);
    /* Invariant: the bytes of the count below i have wrapped to 0, so byte i gains 1. */
    while (i < 8 && !++cipher->count[i])
        i++;
}

/* Needs the state from start_message. Gives the tag in a->mac.block. */
static void authenticate(aead_state ECGEN_RAM *a, const uint8_t *hash, const uint8_t *text, size_t length)
{
    uint8_t i;
    ecgen_bytes_zero(a->bytes, 16);
    if (hash) {
        a->bytes[0] = 32;
        ecgen_poly_absorb(&a->mac, hash, 32);
    }
    ecgen_poly_absorb(&a->mac, text, length);
    for (i = 8; length; length >>= 8)
        a->bytes[i++] = (uint8_t)length;
    ecgen_poly_absorb(&a->mac, a->bytes, 16);
    poly_finish(&a->mac);
}

/* Writes `length` bytes and a tag, which are public, and counts the message.
   `hash` is 32 bytes of associated data, or null. `out` and `in` may overlap. */
void ecgen_encrypt(ecgen_cipher ECGEN_RAM *cipher, const uint8_t *hash, uint8_t *out, const uint8_t *in, size_t length)
{
    aead_state a;
    start_message(&a, cipher);
    ecgen_chacha_apply(&a.stream, out, in, length);
    authenticate(&a, hash, out, length);
    ecgen_bytes_copy(out + length, a.mac.block, ECGEN_TAG_BYTES);
    ECGEN_DECLASSIFY(out, length + ECGEN_TAG_BYTES);
    ecgen_wipe(&a, sizeof a);
}

/* The reverse; `length` is the plain text's. Returns whether the tag is right, and writes nothing if it is not. */
uint8_t ecgen_decrypt(ecgen_cipher ECGEN_RAM *cipher, const uint8_t *hash, uint8_t *out, const uint8_t *in,
                      size_t length)
{
    aead_state a;
    uint8_t forged;
    start_message(&a, cipher);
    authenticate(&a, hash, in, length);
    forged = ecgen_bytes_differ(a.mac.block, in + length, ECGEN_TAG_BYTES);
    if (!forged)
        ecgen_chacha_apply(&a.stream, out, in, length);
    ecgen_wipe(&a, sizeof a);
    return !forged;
}
