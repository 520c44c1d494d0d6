/* SHA-NNN (FIPS 180-4), with HMAC and HKDF. */
#include "ecgen_internal.h"

#if !ECGEN_EXTERNAL_SHANNN

/* Buffering and padding. The block is held as 32-bit words, so byte order plays no part. */

/* Chains and padded keys move in these. Rounds that load vectors would stall on words that are just stored. */
#if ECGEN_X86_VECTORS
typedef uint32_t shaNNN_unit __attribute__((vector_size(16), aligned(4), may_alias));
#define SHANNN_IN_EACH_WORD(word) {word, word, word, word}
#else
typedef uint32_t shaNNN_unit;
#define SHANNN_IN_EACH_WORD(word) (word)
#endif
#define SHANNN_CHAIN_UNITS (4 * ECGEN_SHANNN_CHAIN_WORDS / sizeof(shaNNN_unit))

void ecgen_shaNNN_init(ecgen_shaNNN_state ECGEN_RAM *state)
{
    const shaNNN_unit ECGEN_ROM *initial = (const shaNNN_unit ECGEN_ROM *)ecgen_shaNNN_initial;
    uint8_t i;
    ECGEN_UNROLL
    for (i = 0; i < SHANNN_CHAIN_UNITS; i++)
        ((volatile shaNNN_unit ECGEN_RAM *)state->chain)[i] = initial[i];
    state->pending = 0;
    state->bytes_low = 0;
    state->bytes_high = 0;
}

#define SHANNN_WORD_AT(b) (((uint32_t)(b)[0] << 24) | ((uint32_t)(b)[1] << 16) | ((uint32_t)(b)[2] << 8) | (b)[3])

#if ECGEN_X86_VECTORS
typedef uint32_t shaNNN_bytes __attribute__((vector_size(16), aligned(1), may_alias));

/* From big-endian words to the machine's, or back. */
#define SHANNN_TURNED(v) (((v) << 24) | (((v) & 0xff00) << 8) | (((v) >> 8) & 0xff00) | ((v) >> 24))
#endif

/* Four words a turn: beside quick rounds, a loop's own instructions would be a tenth of the hash. */
static void shaNNN_take_block(uint32_t ECGEN_RAM *block, const uint8_t *message)
{
    const uint8_t *end = message + ECGEN_SHANNN_BLOCK_BYTES;
    for (; message != end; message += 16, block += 4) {
        block[0] = SHANNN_WORD_AT(message);
        block[1] = SHANNN_WORD_AT(message + 4);
        block[2] = SHANNN_WORD_AT(message + 8);
        block[3] = SHANNN_WORD_AT(message + 12);
    }
}

/* Takes bytes up to the end of the block, and returns how many. */
static uint8_t shaNNN_fill(ecgen_shaNNN_state ECGEN_RAM *state, const uint8_t *message, size_t length)
{
    uint32_t word = state->pending;
    uint8_t used = (uint8_t)(state->bytes_low & (ECGEN_SHANNN_BLOCK_BYTES - 1));
    uint8_t count = (uint8_t)(ECGEN_SHANNN_BLOCK_BYTES - used), i = 0;
    if (length < count)
        count = (uint8_t)length;
#if ECGEN_GENERATED_ROUNDS || ECGEN_UNROLLED_HASHES
    if (count == ECGEN_SHANNN_BLOCK_BYTES) {
        shaNNN_take_block(state->block, message);
        state->bytes_low += count;
        state->bytes_high += !state->bytes_low;
        return count;
    }
#endif
    /* Invariant of what follows: the block holds `used` bytes, of which the last i are from this message. */
#if ECGEN_X86_VECTORS
    for (; !(used & 15) && i + 16 <= count; i += 16, used += 16, message += 16) {
        const shaNNN_unit next = *(const shaNNN_bytes *)message;
        ((shaNNN_unit *)state->block)[used >> 4] = SHANNN_TURNED(next);
    }
#endif
#if ECGEN_WORD_BITS == 64
    for (; i + 4 <= count; i += 4, used += 4, message += 4) {
        const uint32_t next = SHANNN_WORD_AT(message);
        const unsigned pending_bits = 8 * (used & 3u);
        state->block[used >> 2] = ((word << 1) << (31 - pending_bits)) | (next >> pending_bits);
        word = next;
    }
#elif ECGEN_WORD_BITS == 32
    for (; !(used & 3) && i + 4 <= count; i += 4, used += 4, message += 4)
        state->block[used >> 2] = SHANNN_WORD_AT(message);
#endif
    for (; i < count; i++, used++) {
        word = (word << 8) | *message++;
        state->block[used >> 2] = word;
    }
    state->pending = word;
    state->bytes_low += count;
    if (!state->bytes_low)
        state->bytes_high++;
    return count;
}

void ecgen_shaNNN_absorb(ecgen_shaNNN_state ECGEN_RAM *state, const uint8_t *message, size_t length)
{
    /* Invariant: the chain covers every whole block before `message`, and the block holds the rest. */
    while (length) {
        uint8_t count = shaNNN_fill(state, message, length);
        message += count;
        length -= count;
        if (!(state->bytes_low & (ECGEN_SHANNN_BLOCK_BYTES - 1))) {
            ECGEN_TICK();
            ecgen_shaNNN_compress(state);
        }
    }
}

/* Appends the one bit. Returns how many words of the block are then taken. */
static uint8_t shaNNN_mark_end(ecgen_shaNNN_state ECGEN_RAM *state)
{
    uint8_t used = (uint8_t)(state->bytes_low & (ECGEN_SHANNN_BLOCK_BYTES - 1));
    state->block[used >> 2] = ((state->pending << 8) | 0x80) << (24 - 8 * (used & 3));
    return (uint8_t)((used >> 2) + 1);
}

static void shaNNN_zero_rest(volatile uint32_t ECGEN_RAM *block, uint8_t taken)
{
    while (taken < ECGEN_SHANNN_BLOCK_WORDS)
        block[taken++] = 0;
}

/* In bits. A message has fewer than 2^64 of them, so a wider field starts with zeros. */
static void shaNNN_append_length(ecgen_shaNNN_state ECGEN_RAM *state)
{
    state->block[ECGEN_SHANNN_BLOCK_WORDS - 2] = (state->bytes_high << 3) | (state->bytes_low >> 29);
    state->block[ECGEN_SHANNN_BLOCK_WORDS - 1] = state->bytes_low << 3;
}

#if ECGEN_X86_VECTORS
/* Needs a block that is half full, as HMAC's are with a digest. Gives it its padding and the length, by vectors. */
static void shaNNN_pad_half(ecgen_shaNNN_state *state)
{
    volatile shaNNN_unit *units = (shaNNN_unit *)state->block;
    const shaNNN_unit mark = {0x80000000, 0, 0, 0}, zeros = {0};
    const shaNNN_unit length = {0, 0, (state->bytes_high << 3) | (state->bytes_low >> 29), state->bytes_low << 3};
    uint8_t i = ECGEN_SHANNN_BLOCK_WORDS / 8;
    units[i++] = mark;
    while (i < ECGEN_SHANNN_BLOCK_WORDS / 4 - 1)
        units[i++] = zeros;
    units[i] = length;
}
#endif

void ecgen_shaNNN_pad(ecgen_shaNNN_state ECGEN_RAM *state)
{
    uint8_t taken;
#if ECGEN_X86_VECTORS
    if ((state->bytes_low & (ECGEN_SHANNN_BLOCK_BYTES - 1)) == ECGEN_SHANNN_BLOCK_BYTES / 2) {
        ECGEN_TICK();
        shaNNN_pad_half(state);
        ecgen_shaNNN_compress(state);
        return;
    }
#endif
    taken = shaNNN_mark_end(state);
    ECGEN_TICK();
    shaNNN_zero_rest(state->block, taken);
    /* The length's field is the last eighth of a block. */
    if (taken > ECGEN_SHANNN_BLOCK_WORDS - ECGEN_SHANNN_BLOCK_WORDS / 8) {
        ecgen_shaNNN_compress(state);
        shaNNN_zero_rest(state->block, 0);
    }
    shaNNN_append_length(state);
    ecgen_shaNNN_compress(state);
}

void ecgen_shaNNN_output(const ecgen_shaNNN_state ECGEN_RAM *state, uint8_t *digest)
{
    uint8_t i;
#if ECGEN_X86_VECTORS
    for (i = 0; i < ECGEN_SHANNN_BYTES / 16; i++) {
        const shaNNN_unit words = ((const shaNNN_unit *)state->chain)[i];
        ((shaNNN_bytes *)digest)[i] = SHANNN_TURNED(words);
    }
#else
    for (i = 0; i < ECGEN_SHANNN_BYTES / 4; i++) {
        uint32_t word = state->chain[i];
        ECGEN_HIDE(uint32_t, word); /* or gcc vectorises this loop, in a frame larger than the stack's wipe */
        *digest++ = (uint8_t)(word >> 24);
        *digest++ = (uint8_t)(word >> 16);
        *digest++ = (uint8_t)(word >> 8);
        *digest++ = (uint8_t)word;
    }
#endif
}

void ecgen_shaNNN_close(ecgen_shaNNN_state ECGEN_RAM *state, uint8_t *digest)
{
    ecgen_shaNNN_pad(state);
    ecgen_shaNNN_output(state, digest);
    ecgen_wipe(state, sizeof *state);
}

/* SHA-NNN of a message in pieces, for the caller. The library's own hashing wipes the stack once, at its end. */

void ecgen_shaNNN_update(ecgen_shaNNN_state ECGEN_RAM *state, const uint8_t *message, size_t length)
{
    ecgen_shaNNN_absorb(state, message, length);
    (void)ecgen_finish_stack(ECGEN_OK);
}

void ecgen_shaNNN_final(ecgen_shaNNN_state ECGEN_RAM *state, uint8_t *digest)
{
    ecgen_shaNNN_close(state, digest);
    (void)ecgen_finish_stack(ECGEN_OK);
}

#endif

/* SHA-NNN of a message in one piece. */

/* Out of line, as the product's own hash may not be. */
static ECGEN_NO_INLINE void shaNNN_whole(ecgen_shaNNN_state ECGEN_RAM *state, uint8_t *digest, const uint8_t *message,
                                         size_t length) ECGEN_STACKED
{
    ecgen_shaNNN_init(state);
    ecgen_shaNNN_absorb(state, message, length);
    ecgen_shaNNN_close(state, digest);
}

void ecgen_shaNNN(ecgen_workspace ECGEN_RAM *w, uint8_t *digest, const uint8_t *message, size_t length)
{
    shaNNN_whole(&w->phase.shaNNN.hash, digest, message, length);
    (void)ecgen_finish(w, ECGEN_OK);
}

/* HMAC-SHA-NNN (RFC 2104) on init, update and final alone: little memory, and it suits the product's own hash. */

void ecgen_shaNNN_init_keyed(ecgen_shaNNN_state ECGEN_RAM *hash, const uint8_t *key, uint8_t key_len, uint8_t pad)
{
    uint8_t chunk[8], i;
    ecgen_shaNNN_init(hash);
    /* Invariant: of the padded key's first i bytes, the last i mod 8 wait in `chunk`, and the others are hashed. */
    for (i = 0; i < ECGEN_SHANNN_BLOCK_BYTES; i++) {
        chunk[i & 7] = i < key_len ? key[i] ^ pad : pad;
        if ((i & 7) == 7)
            ecgen_shaNNN_absorb(hash, chunk, 8);
    }
}

void ecgen_shaNNN_close_keyed(ecgen_shaNNN_state ECGEN_RAM *hash, const uint8_t *key, uint8_t key_len, uint8_t *tag)
{
    uint32_t inner[ECGEN_SHANNN_BYTES / 4]; /* words, for ecgen_wipe */
    ecgen_shaNNN_close(hash, (uint8_t *)inner);
    ecgen_shaNNN_init_keyed(hash, key, key_len, ECGEN_OUTER_PAD);
    ecgen_shaNNN_absorb(hash, (const uint8_t *)inner, ECGEN_SHANNN_BYTES);
    ecgen_shaNNN_close(hash, tag);
    ecgen_wipe(inner, sizeof inner);
}

#if !ECGEN_SHANNN_MIDSTATES

void ecgen_hmac_shaNNN_key(ecgen_shaNNN_mac ECGEN_RAM *mac, const uint8_t *key)
{
    ecgen_bytes_copy(mac->key, key, ECGEN_SHANNN_BYTES);
}

void ecgen_hmac_shaNNN_start(ecgen_shaNNN_mac ECGEN_RAM *mac)
{
    ecgen_shaNNN_init_keyed(&mac->hash, mac->key, ECGEN_SHANNN_BYTES, ECGEN_INNER_PAD);
}

void ecgen_hmac_shaNNN_finish(ecgen_shaNNN_mac ECGEN_RAM *mac, uint8_t *tag)
{
    ecgen_shaNNN_close_keyed(&mac->hash, mac->key, ECGEN_SHANNN_BYTES, tag);
}

void ecgen_hmac_shaNNN_finish_as_key(ecgen_shaNNN_mac ECGEN_RAM *mac)
{
    ecgen_hmac_shaNNN_finish(mac, mac->key);
}

#endif

/* HMAC-SHA-NNN that hashes each padded key once, which halves the work on short messages. */

#if ECGEN_SHANNN_MIDSTATES

static void shaNNN_copy_chain(uint32_t ECGEN_RAM *to, const uint32_t ECGEN_RAM *from)
{
    uint8_t i;
    ECGEN_UNROLL
    for (i = 0; i < SHANNN_CHAIN_UNITS; i++)
        ((volatile shaNNN_unit ECGEN_RAM *)to)[i] = ((const shaNNN_unit ECGEN_RAM *)from)[i];
}

/* The key is as long as a digest. */
static void shaNNN_pad_key(uint32_t ECGEN_RAM *block, const uint32_t ECGEN_RAM *key, uint32_t pad)
{
    volatile shaNNN_unit ECGEN_RAM *units = (shaNNN_unit ECGEN_RAM *)block;
    const shaNNN_unit pads = SHANNN_IN_EACH_WORD(pad);
    uint8_t i;
    ECGEN_UNROLL
    for (i = 0; i < ECGEN_SHANNN_BYTES / sizeof pads; i++)
        units[i] = ((const shaNNN_unit ECGEN_RAM *)key)[i] ^ pads;
    ECGEN_UNROLL
    for (; i < ECGEN_SHANNN_BLOCK_BYTES / sizeof pads; i++)
        units[i] = pads;
}

#if ECGEN_X86_VECTORS && NNN == 256
/* Its callers leave the stack, and these two states there, to ecgen_finish. */
static void shaNNN_take_key(ecgen_shaNNN_mac *mac, const uint32_t *key)
{
    ecgen_shaNNN_state inner, outer;
    ecgen_shaNNN_init(&inner);
    ecgen_shaNNN_init(&outer);
    shaNNN_pad_key(inner.block, key, ECGEN_INNER_PAD * UINT32_C(0x01010101));
    shaNNN_pad_key(outer.block, key, ECGEN_OUTER_PAD * UINT32_C(0x01010101));
    ecgen_shaNNN_compress_two(&inner, &outer);
    shaNNN_copy_chain(mac->inner, inner.chain);
    shaNNN_copy_chain(mac->outer, outer.chain);
}
#else
/* Replaces a key with the chain after its padded block. */
static void shaNNN_absorb_key(ecgen_shaNNN_state ECGEN_RAM *hash, uint32_t ECGEN_RAM *key, uint32_t pad)
{
    ecgen_shaNNN_init(hash);
    shaNNN_pad_key(hash->block, key, pad);
    ecgen_shaNNN_compress(hash);
    shaNNN_copy_chain(key, hash->chain);
}

static void shaNNN_take_key(ecgen_shaNNN_mac ECGEN_RAM *mac, const uint32_t ECGEN_RAM *key)
{
    shaNNN_copy_chain(mac->inner, key);
    shaNNN_copy_chain(mac->outer, key);
    shaNNN_absorb_key(&mac->hash, mac->inner, ECGEN_INNER_PAD * UINT32_C(0x01010101));
    shaNNN_absorb_key(&mac->hash, mac->outer, ECGEN_OUTER_PAD * UINT32_C(0x01010101));
}
#endif

/* Leaves the tag in the chain. Padding overwrites whatever of the inner chain is no part of its digest. */
static void shaNNN_hash_outer(ecgen_shaNNN_mac ECGEN_RAM *mac)
{
    ecgen_shaNNN_pad(&mac->hash);
    shaNNN_copy_chain(mac->hash.block, mac->hash.chain);
    shaNNN_copy_chain(mac->hash.chain, mac->outer);
    mac->hash.bytes_low = ECGEN_SHANNN_BLOCK_BYTES + ECGEN_SHANNN_BYTES;
    mac->hash.bytes_high = 0;
    ecgen_shaNNN_pad(&mac->hash);
}

void ecgen_hmac_shaNNN_key(ecgen_shaNNN_mac ECGEN_RAM *mac, const uint8_t *key)
{
    ecgen_shaNNN_init(&mac->hash);
    ecgen_shaNNN_absorb(&mac->hash, key, ECGEN_SHANNN_BYTES); /* to pack it into words */
    shaNNN_take_key(mac, mac->hash.block);
}

void ecgen_hmac_shaNNN_start(ecgen_shaNNN_mac ECGEN_RAM *mac)
{
    shaNNN_copy_chain(mac->hash.chain, mac->inner);
    mac->hash.pending = 0;
    mac->hash.bytes_low = ECGEN_SHANNN_BLOCK_BYTES;
    mac->hash.bytes_high = 0;
}

void ecgen_hmac_shaNNN_finish(ecgen_shaNNN_mac ECGEN_RAM *mac, uint8_t *tag)
{
    shaNNN_hash_outer(mac);
    ecgen_shaNNN_output(&mac->hash, tag);
}

void ecgen_hmac_shaNNN_finish_as_key(ecgen_shaNNN_mac ECGEN_RAM *mac)
{
    shaNNN_hash_outer(mac);
    shaNNN_take_key(mac, mac->hash.chain);
}

#endif

/* HMAC-SHA-NNN (RFC 2104) of a message in one piece, with a key of any length. */

void ecgen_hmac_shaNNN_whole(ecgen_shaNNN_mac ECGEN_RAM *mac, uint8_t *tag, const uint8_t *key, size_t key_len,
                             const uint8_t *message, size_t length) ECGEN_STACKED
{
    if (key_len > ECGEN_SHANNN_BLOCK_BYTES) {
        ecgen_shaNNN_init(&mac->hash);
        ecgen_shaNNN_absorb(&mac->hash, key, key_len);
        ecgen_shaNNN_close(&mac->hash, mac->value);
        key = mac->value;
        key_len = ECGEN_SHANNN_BYTES;
    }
    ecgen_shaNNN_init_keyed(&mac->hash, key, (uint8_t)key_len, ECGEN_INNER_PAD);
    ecgen_shaNNN_absorb(&mac->hash, message, length);
    ecgen_shaNNN_close_keyed(&mac->hash, key, (uint8_t)key_len, tag);
}

void ecgen_hmac_shaNNN(ecgen_workspace ECGEN_RAM *w, uint8_t *tag, const uint8_t *key, size_t key_len,
                       const uint8_t *message, size_t length)
{
    ecgen_hmac_shaNNN_whole(&w->phase.shaNNN, tag, key, key_len, message, length);
    (void)ecgen_finish(w, ECGEN_OK);
}

/* HKDF (RFC 5869) with SHA-NNN. */

/* Needs the extracted key in mac->value. Block i is T(i) = HMAC(key, T(i - 1) || info || i), with T(0) empty. */
static ECGEN_NO_INLINE void shaNNN_expand(ecgen_shaNNN_mac ECGEN_RAM *mac, uint8_t *out, size_t out_len,
                                          const uint8_t *info, size_t info_len) ECGEN_STACKED
{
    uint8_t block;
    ecgen_hmac_shaNNN_key(mac, mac->value);
    /* Invariant: the blocks before `block` are written, and mac->value holds the last of them. */
    for (block = 1; out_len; block++) {
        const unsigned count = out_len < ECGEN_SHANNN_BYTES ? (unsigned)out_len : ECGEN_SHANNN_BYTES;
        ecgen_hmac_shaNNN_start(mac);
        if (block > 1)
            ecgen_shaNNN_absorb(&mac->hash, mac->value, ECGEN_SHANNN_BYTES);
        ecgen_shaNNN_absorb(&mac->hash, info, info_len);
        ecgen_shaNNN_absorb(&mac->hash, &block, 1);
        ecgen_hmac_shaNNN_finish(mac, mac->value);
        ecgen_bytes_copy(out, mac->value, count);
        out += count;
        out_len -= count;
    }
}

int ecgen_hkdf_shaNNN(ecgen_workspace ECGEN_RAM *w, uint8_t *out, size_t out_len, const uint8_t *salt, size_t salt_len,
                      const uint8_t *secret, size_t secret_len, const uint8_t *info, size_t info_len)
{
    if (out_len > 255 * ECGEN_SHANNN_BYTES)
        return ECGEN_ERROR_LENGTH;
    /* Each block reads `info` again. */
    if (out_len > ECGEN_SHANNN_BYTES && info_len && ecgen_overlap(out, out_len, info, info_len))
        return ECGEN_ERROR_OVERLAP;
    /* HMAC pads its key with zeros, so an empty salt is the RFC's salt of zeros. */
    ecgen_hmac_shaNNN_whole(&w->phase.shaNNN, w->phase.shaNNN.value, salt, salt_len, secret, secret_len);
    shaNNN_expand(&w->phase.shaNNN, out, out_len, info, info_len);
    return ecgen_finish(w, ECGEN_OK);
}
