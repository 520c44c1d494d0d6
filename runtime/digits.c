/* From a secret scalar to the entries of a table. */
#include "ecgen_internal.h"

/* Signed digits. A scalar is written as the sum of digit i times 2^i, where each digit is +1 or -1. None is zero, so
   every step of a method does the same work. Digit i is +1 if bit i + 1 of the recoded number is set.
   A table holds sums of a few digits, its teeth: only those whose top digit is +1, since the others are negatives. */

/* Needs k < n < 2^count. Gives `count` digits in `number`, whose sum is k mod n.
   An odd k has the top digit +1, and below it its own bits say the digits. An even k is recoded as n - k, which is
   odd, with every sign reversed. */
void ecgen_recode_signs(uint8_t ECGEN_RAM *number, const ecgen_sc ECGEN_RAM *k, unsigned count) ECGEN_STACKED
{
    uint8_t even, flip;
    unsigned i;
    ecgen_sc_to_bytes(number, ECGEN_NUMBER_BYTES, k);
    even = (uint8_t)ecgen_hidden(~number[ECGEN_BYTE_OF_BIT(0)] & 1);
    ecgen_number_adjust(number, even, even);
    number[ECGEN_BYTE_OF_BIT(count)] |= (uint8_t)(1u << (count & 7));
    flip = (uint8_t)(0u - even);
    for (i = 0; i < ECGEN_NUMBER_BYTES; i++)
        number[i] ^= flip;
}

/* Returns the entry for `teeth` digits of a recoded number, `stride` apart, from digit `top` down.
   Their sum is that entry, or its negative if ECGEN_IS_MINUS(number, top). */
ECGEN_INLINE uint8_t ecgen_signed_index(const uint8_t ECGEN_RAM *number, unsigned top, uint8_t teeth, unsigned stride)
    ECGEN_STACKED
{
    unsigned bit = top + 1;
    uint8_t negative = ECGEN_SECRET_BIT(number, bit) ^ 1, index = 0;
#if ECGEN_WORD_BITS == 64 && ECGEN_NUMBER_BYTES >= 8 && !defined(ECGEN_TARGET_C) /* whose machine may be narrower */
    if ((teeth - 1) * stride <= 56) {
        /* The teeth lie within eight bytes. From the top tooth down, `agree` has a 1 for each digit of its sign. */
        const unsigned later_bytes = bit < 56 ? 0 : (bit >> 3) - 7;
        uint64_t agree = ecgen_eight_bytes(number + (ECGEN_NUMBER_BYTES - 8 - later_bytes)) ^ (0 - (uint64_t)negative);
        agree <<= 63 - (bit - 8 * later_bytes);
        if (stride == 1)
            return (uint8_t)((agree >> (64 - teeth)) & ((1u << (teeth - 1)) - 1));
        while (--teeth) {
            agree <<= stride;
            index = (uint8_t)(index + index + (agree >> 63));
        }
        return index;
    }
#endif
    /* Invariant: `index` has a bit for each lower tooth so far, which is set if its sign is that of the top one. */
    while (--teeth) {
        bit -= stride;
        index = (uint8_t)(index + index + (ECGEN_SECRET_BIT(number, bit) ^ negative));
    }
    return index;
}

#if !ECGEN_FIXED_WIDE_PRODUCT && !defined(ECGEN_TARGET_MCS51)
/* Returns index * sizeof(ecgen_comb_entry), without a multiplier, whose time may depend on the index.
   It serves where the user vouches for the memory's timing, so that a secret may choose an address. */
size_t ecgen_entry_offset(uint8_t index) ECGEN_STACKED
{
    size_t offset = 0, step = index, size;
    /* Invariant: the result is offset + step * size. */
    for (size = sizeof(ecgen_comb_entry); size; size >>= 1) {
        ECGEN_HIDE(size_t, step);
        if (size & 1)
            offset += step;
        step += step;
    }
    return offset;
}
#endif

#if ECGEN_X86_VECTORS && ECGEN_FE_WORDS * ECGEN_WORD_BITS >= 128

#define CPU_AVX2 16u

typedef uint32_t sse2_vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t avx2_vector __attribute__((vector_size(32), aligned(1), may_alias));

#if ECGEN_FE_WORDS * ECGEN_WORD_BITS >= 256
typedef avx2_vector widest_vector;
#else
typedef sse2_vector widest_vector;
#endif

/* Vectors cover an element; the last overlaps the one before if it must. Piece j of an entry lies in its element
   j / PIECES. */
#define PIECES(vector) ((sizeof(ecgen_fe) + sizeof(vector) - 1) / sizeof(vector))
#define PIECE_OFFSET(vector, j)                                                                                        \
    (((j) + 1) % PIECES(vector) ? (j) % PIECES(vector) * sizeof(vector) : sizeof(ecgen_fe) - sizeof(vector))
#define PIECE(vector, entry, j)                                                                                        \
    (*(const vector *)((const char *)(entry) + (j) / PIECES(vector) * sizeof(ecgen_fe) + PIECE_OFFSET(vector, j)))

/* Gives the elements of table[index] at the addresses that follow `elements`, their number.
   A turn takes two entries, since each turn waits for the last; a table of one takes that twice, with no second mask.
   Invariant: the wanted entry is `distance` after `table`, and the sums hold it if it has been passed, else zeros. */
/* clang-format off */
#define SCAN(vector, elements, ...)                                                                         \
    ecgen_fe *const results[elements] = {__VA_ARGS__};                                                      \
    vector sums[(elements) * PIECES(vector)], zero = {0}, distance = zero + index;                          \
    const size_t next = count > 1;                                                                          \
    size_t j;                                                                                               \
    ECGEN_UNROLL for (j = 0; j < (elements) * PIECES(vector); j++)                                          \
        sums[j] = zero;                                                                                     \
    for (count = (count + 1) / 2; count; count--, table += 1 + next, distance -= 2) {                       \
        vector even = (vector)(distance == zero), odd = (vector)(distance == zero + 1);                     \
        __asm__("" : "+x"(even));                                                                           \
        __asm__("" : "+x"(odd));                                                                            \
        ECGEN_UNROLL for (j = 0; j < (elements) * PIECES(vector); j++) {                                    \
            vector found = (PIECE(vector, table, j) & even) | (PIECE(vector, table + next, j) & odd);       \
            __asm__("" : "+x"(found));                                                                      \
            sums[j] |= found;                                                                               \
        }                                                                                                   \
    }                                                                                                       \
    ECGEN_UNROLL for (j = 0; j < (elements) * PIECES(vector); j++)                                          \
        *(vector *)((char *)results[j / PIECES(vector)] + PIECE_OFFSET(vector, j)) = sums[j];
/* clang-format on */

__attribute__((target("avx2"))) static void scan_avx2(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table,
                                                      unsigned count, uint32_t index)
{
    SCAN(widest_vector, 2, x, y)
}

static void scan_sse2(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table, unsigned count, uint32_t index)
{
    SCAN(sse2_vector, 2, x, y)
}

#if ECGEN_FE_WORDS * ECGEN_WORD_BITS == 256
/* Where an element is one vector, the registers hold sums for a row of entries, which so share a mask. It finds the
   wanted entry's row, and then its place there. That second step pays only in a long table. */
#define ROW_ENTRIES 4u
#define LONG_TABLE  32u

__attribute__((target("avx2"))) static void scan_rows_avx2(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table,
                                                           unsigned count, uint32_t index)
{
    const avx2_vector zero = {0};
    avx2_vector sums[ROW_ENTRIES][2], found[2] = {zero, zero}, distance = zero + (index & ~(ROW_ENTRIES - 1));
    unsigned i;
    ECGEN_UNROLL
    for (i = 0; i < ROW_ENTRIES; i++)
        sums[i][0] = zero, sums[i][1] = zero;
    /* Invariant: the wanted row is `distance` after `table`, and the sums hold it if it has been passed, else zeros. */
    for (; count; count -= ROW_ENTRIES, table += ROW_ENTRIES, distance -= ROW_ENTRIES) {
        avx2_vector mask = (avx2_vector)(distance == zero);
        __asm__("" : "+x"(mask));
        ECGEN_UNROLL
        for (i = 0; i < ROW_ENTRIES; i++) {
            sums[i][0] |= PIECE(avx2_vector, table + i, 0) & mask;
            sums[i][1] |= PIECE(avx2_vector, table + i, 1) & mask;
        }
    }
    ECGEN_UNROLL
    for (i = 0; i < ROW_ENTRIES; i++) {
        avx2_vector mask = (avx2_vector)(zero + (index & (ROW_ENTRIES - 1)) == zero + i);
        __asm__("" : "+x"(mask));
        found[0] |= sums[i][0] & mask;
        found[1] |= sums[i][1] & mask;
    }
    *(avx2_vector *)x = found[0];
    *(avx2_vector *)y = found[1];
}
#endif

/* Gives x and y = table[index], for a power of two of entries. It reads every entry, so no address depends on the
 * index. */
ECGEN_INLINE void ecgen_scan(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table, unsigned count, uint8_t index)
{
    if (!(ecgen_cpu_features() & CPU_AVX2))
        scan_sse2(x, y, table, count, index);
#if ECGEN_FE_WORDS * ECGEN_WORD_BITS == 256
    else if (count >= LONG_TABLE)
        scan_rows_avx2(x, y, table, count, index);
#endif
    else
        scan_avx2(x, y, table, count, index);
}

__attribute__((target("avx2"))) static void scan_points_avx2(ecgen_point *to, const ecgen_point *table, unsigned count,
                                                             uint32_t index)
{
    SCAN(widest_vector, 3, &to->x, &to->y, &to->z)
}

static void scan_points_sse2(ecgen_point *to, const ecgen_point *table, unsigned count, uint32_t index)
{
    SCAN(sse2_vector, 3, &to->x, &to->y, &to->z)
}

/* As ecgen_scan, for entries of three elements. */
void ecgen_scan_points(ecgen_point *to, const ecgen_point *table, unsigned count, uint8_t index)
{
    if (ecgen_cpu_features() & CPU_AVX2)
        scan_points_avx2(to, table, count, index);
    else
        scan_points_sse2(to, table, count, index);
}

#else

/* Gives x and y = table[index], of at most 256. It reads every entry, so no address depends on the index. */
void ecgen_scan(ecgen_fe ECGEN_RAM *x, ecgen_fe ECGEN_RAM *y, const ecgen_affine ECGEN_ANY *table, unsigned count,
                uint8_t index) ECGEN_STACKED
{
    unsigned i, j;
    ecgen_wipe(x, sizeof *x);
    ecgen_wipe(y, sizeof *y);
    /* Invariant: x and y are the wanted entry if index < i, else zeros. */
    for (i = 0; i < count; i++, table++) {
        ecgen_word mask = ecgen_is_nonzero(i ^ index);
        mask = (ecgen_word)(mask - 1u); /* all ones at the wanted entry */
        for (j = 0; j < ECGEN_FE_WORDS; j++) {
            x->word[j] |= table->x.word[j] & mask;
            y->word[j] |= table->y.word[j] & mask;
        }
    }
}

/* As ecgen_scan, for entries of three elements. */
void ecgen_scan_points(ecgen_point ECGEN_RAM *to, const ecgen_point ECGEN_ANY *table, unsigned count, uint8_t index)
    ECGEN_STACKED
{
    unsigned i, j;
    ecgen_wipe(to, sizeof *to);
    /* Invariant: `to` is the wanted entry if index < i, else zeros. */
    for (i = 0; i < count; i++, table++) {
        ecgen_word mask = ecgen_is_nonzero(i ^ index);
        mask = (ecgen_word)(mask - 1u); /* all ones at the wanted entry */
        for (j = 0; j < ECGEN_FE_WORDS; j++) {
            to->x.word[j] |= table->x.word[j] & mask;
            to->y.word[j] |= table->y.word[j] & mask;
            to->z.word[j] |= table->z.word[j] & mask;
        }
    }
}

#endif
