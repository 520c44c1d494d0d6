/* Byte strings, and wiping. Lengths and addresses are public; nothing here branches on what the bytes hold.
   A store is volatile where a compiler would otherwise turn its loop into a call of memcpy or memset. */
#include "ecgen_internal.h"

#define WORD_BYTES (ECGEN_WORD_BITS / 8u)

/* Whether a < b, as big-endian numbers. Each difference is wider than its operands, so a borrow shows above them. */
uint8_t ecgen_bytes_less(const uint8_t ECGEN_ANY *a, const uint8_t ECGEN_ANY *b, unsigned length) ECGEN_STACKED
{
    uint8_t borrow = 0;
    /* Invariant: `borrow` tells whether a < b in the bytes from `length` on. */
#if ECGEN_WORD_BITS == 64
    for (; length >= 4; length -= 4) {
        uint64_t difference = ecgen_four_bytes(a + length - 4) - ecgen_four_bytes(b + length - 4) - borrow;
        ECGEN_HIDE(uint64_t, difference);
        borrow = (uint8_t)ecgen_hidden((unsigned)(difference >> 63));
    }
#endif
    while (length--)
        borrow = (uint8_t)ecgen_hidden((ecgen_hidden((unsigned)a[length] - b[length] - borrow) >> 8) & 1);
    return borrow;
}

/* Whether some byte is not 0. */
uint8_t ecgen_bytes_any(const uint8_t *a, unsigned length) ECGEN_STACKED
{
    uint8_t bits = 0;
#if ECGEN_WORD_BITS == 64
    uint64_t wide = 0;
    /* Invariant: `wide` is below 2^32, and is 0 just if the bytes from `length` on are. */
    for (; length >= 4; length -= 4)
        wide |= ecgen_four_bytes(a + length - 4);
    wide = 0 - wide;
    ECGEN_HIDE(uint64_t, wide);
    bits = (uint8_t)ecgen_hidden((unsigned)(wide >> 63));
#elif ECGEN_MOVES_WORDS
    uint32_t wide = 0;
    /* Invariant: `wide` is 0 just if the bytes from `length` on are. */
    for (; length >= 4; length -= 4)
        wide |= ecgen_four_bytes(a + length - 4);
    wide |= wide >> 16;
    bits = (uint8_t)(wide | (wide >> 8));
#endif
    /* Invariant: `bits` is 0 just if the bytes from `length` on are. */
    while (length--)
        bits |= a[length];
    return ecgen_is_nonzero(bits);
}

/* Whether a and b differ. The answer is public. */
uint8_t ecgen_bytes_differ(const uint8_t *a, const uint8_t ECGEN_ANY *b, unsigned length)
{
    uint8_t bits = 0;
    /* Invariant: `bits` is 0 just if a and b agree from `length` on. */
    while (length--)
        bits |= (uint8_t)(a[length] ^ b[length]);
    bits = ecgen_bytes_any(&bits, 1);
    ECGEN_DECLASSIFY(&bits, sizeof bits);
    return bits;
}

#if ECGEN_X86_VECTORS
typedef uint64_t __attribute__((may_alias, aligned(1))) eight_bytes;
#endif

/* Copies from the first byte to the last, so `to` must not start inside `from`. */
void ecgen_bytes_copy(uint8_t *to, const uint8_t ECGEN_ANY *from, unsigned length) ECGEN_STACKED
{
    volatile uint8_t *out = to;
#if ECGEN_X86_VECTORS
    for (; length >= sizeof(eight_bytes); length -= 8, out += 8, from += 8)
        *(volatile eight_bytes *)out = *(const eight_bytes *)from;
#endif
    while (length--)
        *out++ = *from++;
}

/* Zeroes bytes at any alignment. */
void ecgen_bytes_zero(uint8_t *bytes, size_t length)
{
    volatile uint8_t *out = bytes;
#if ECGEN_X86_VECTORS
    for (; length >= sizeof(eight_bytes); length -= 8, out += 8)
        *(volatile eight_bytes *)out = 0;
#endif
    while (length--)
        *out++ = 0;
}

/* Whether `pointer` is the address of one of the buffer's bytes. */
uint8_t ecgen_points_into(const void *pointer, const void *buffer, size_t length) ECGEN_STACKED
{
    /* As integers, since C orders pointers only within one object. Below the buffer, the difference wraps around. */
    return (uintptr_t)pointer - (uintptr_t)buffer < length;
}

/* Copies one byte or more from code memory, for a compiler whose routines read RAM alone. `from` may be secret. */
void ecgen_load(void ECGEN_RAM *to, const void ECGEN_ROM *from, ecgen_load_size size) ECGEN_STACKED
{
    uint8_t ECGEN_RAM *out = to;
    const uint8_t ECGEN_ROM *in = from;
    ecgen_load_size i = size;
    /* Invariant: all from i on is copied. Indexing adds with carry, where stepping a pointer by one would branch. */
    do {
        i--;
        out[i] = in[i];
    } while (i);
}

/* Gives `count` words, the lowest first, from a big-endian number that fits them. */
void ecgen_words_from_bytes(ecgen_word ECGEN_RAM *words, unsigned count, const uint8_t *bytes, unsigned length)
    ECGEN_STACKED
{
    unsigned left;
    ecgen_word word = 0;
#if ECGEN_WORD_BITS == 64
    /* Invariant: the words before `words` hold the bytes from `length` on. */
    for (; count && length >= 8; count--, length -= 8)
        *(volatile ecgen_word ECGEN_RAM *)words++ = ecgen_eight_bytes(bytes + length - 8);
#elif ECGEN_MOVES_WORDS
    /* Invariant: the words before `words` hold the bytes from `length` on. */
    for (; count && length >= 4; count--, length -= 4)
        *(volatile ecgen_word ECGEN_RAM *)words++ = ecgen_four_bytes(bytes + length - 4);
#endif
    left = count * WORD_BYTES;
    /* Invariant: `word` ends in the bytes above the lowest `left`, and the words that lie wholly there are final. */
    while (left--) {
#if ECGEN_WORD_BITS == 8
        word = 0;
#else
        word = (ecgen_word)(word << 8);
#endif
        if (left < length)
            word |= *bytes++;
        ((volatile ecgen_word ECGEN_RAM *)words)[left / WORD_BYTES] = word;
    }
}

/* Gives the lowest `length` bytes of a number of `count` words, big-endian. Above the words they are zeros. */
void ecgen_words_to_bytes(uint8_t *bytes, unsigned length, const ecgen_word ECGEN_RAM *words, unsigned count)
    ECGEN_STACKED
{
    ecgen_word word = 0;
    unsigned i;
#if ECGEN_WORD_BITS == 64
    /* Invariant: the bytes from `length` on hold the words before `words`. */
    for (; count && length >= 8; count--, length -= 8) {
        uint8_t *b = bytes + length - 8;
        const ecgen_word x = *words++;
        b[0] = (uint8_t)(x >> 56), b[1] = (uint8_t)(x >> 48), b[2] = (uint8_t)(x >> 40), b[3] = (uint8_t)(x >> 32);
        b[4] = (uint8_t)(x >> 24), b[5] = (uint8_t)(x >> 16), b[6] = (uint8_t)(x >> 8), b[7] = (uint8_t)x;
    }
#elif ECGEN_MOVES_WORDS
    /* Invariant: the bytes from `length` on hold the words before `words`. */
    for (; count && length >= 4; count--, length -= 4) {
        uint8_t *b = bytes + length - 4;
        const ecgen_word x = *words++;
        b[0] = (uint8_t)(x >> 24), b[1] = (uint8_t)(x >> 16), b[2] = (uint8_t)(x >> 8), b[3] = (uint8_t)x;
    }
#endif
    /* Invariant: the lowest i bytes are written, and `word` is what is left of the last word that was read. */
    for (i = 0; length--; i++) {
        if (i % WORD_BYTES == 0 && i / WORD_BYTES < count)
            word = words[i / WORD_BYTES];
        ((volatile uint8_t *)bytes)[length] = (uint8_t)word;
        word = (ecgen_word)((word >> 4) >> 4); /* in two steps, since a word may have only 8 bits */
    }
}

/* Wiping. ecgen_internal.h has the rules for calling ecgen_finish. */

#if defined(ECGEN_TARGET_X86_64)
typedef uint64_t __attribute__((may_alias, aligned(4))) wipe_unit;
#elif ECGEN_WORD_BITS >= 32
typedef uint32_t ECGEN_MAY_ALIAS wipe_unit;
#else
typedef ecgen_word ECGEN_MAY_ALIAS wipe_unit;
#endif

/* Zeroes an object in a way that compilers keep. It must be aligned as a word or a uint32_t is. */
void ecgen_wipe(void ECGEN_RAM *object, size_t size) ECGEN_STACKED
{
    volatile wipe_unit ECGEN_RAM *next = object;
    /* Invariant: only the `size` bytes from `next` on are left. */
#if ECGEN_WORD_BITS == 8
    while (size) {
        uint8_t count = size > 255 ? 255 : (uint8_t)size; /* counting in one byte is twice as fast */
        size -= count;
        do
            *next++ = 0;
        while (--count);
    }
#else
#if ECGEN_MOVES_WORDS || ECGEN_X86_VECTORS
    for (; size >= 4 * sizeof(wipe_unit); size -= 4 * sizeof(wipe_unit), next += 4) {
        next[0] = 0;
        next[1] = 0;
        next[2] = 0;
        next[3] = 0;
    }
#endif
    for (; size >= sizeof(wipe_unit); size -= sizeof(wipe_unit))
        *next++ = 0;
    while (size--)
        ((volatile uint8_t ECGEN_RAM *)next)[size] = 0;
#endif
}

/* Zeroes all of the workspace that can depend on a secret. Returns `status`, as the two below do. */
int ecgen_wipe_workspace(ecgen_workspace ECGEN_RAM *w, int status) ECGEN_STACKED
{
#if ECGEN_HAS_CURVE
    ecgen_wipe(w, offsetof(ecgen_workspace, base));
#else
    ecgen_wipe(w, sizeof w->phase);
#endif
    return status;
}

#ifndef __SDCC

#if ECGEN_X86_VECTORS
typedef size_t stack_unit __attribute__((vector_size(16)));
#else
typedef size_t stack_unit;
#endif

/* Rounded up, and at least one, since C has no empty array. */
#define STACK_PAIR_BYTES (2 * sizeof(stack_unit))
#define STACK_PAIRS ((ECGEN_STACK_WIPE_BYTES + STACK_PAIR_BYTES - 1) / STACK_PAIR_BYTES + (ECGEN_STACK_WIPE_BYTES == 0))

/* A compiler may pad above the array of ecgen_wipe_stack, to align it. Between separate ints it has no need to. */
int ecgen_wipe_stack_top(int status)
{
    volatile int a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0;
    (void)a, (void)b, (void)c, (void)d, (void)e, (void)f, (void)g, (void)h;
    return status;
}

/* The array lies where the frames of the caller's earlier calls lay. No frame may come between, since its padding
   would not be overwritten. */
int ecgen_wipe_stack(int status)
{
    volatile stack_unit frame[STACK_PAIRS][2];
    size_t i;
    for (i = 0; i < sizeof frame / sizeof frame[0]; i++) {
        frame[i][0] = (stack_unit){0};
        frame[i][1] = (stack_unit){0};
    }
    return status;
}

#endif

size_t ecgen_workspace_bytes(void)
{
    return sizeof(ecgen_workspace);
}
