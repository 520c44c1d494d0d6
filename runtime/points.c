/* What every method of multiplication is made of: sums with no exception, signed digits, and tables. */
#include "ecgen_internal.h"

/* Operations on the registers. */

/* Whether a is 0. Overwrites only `flag`. */
uint8_t ecgen_is_zero(ecgen_group ECGEN_RAM *s, const ecgen_fe ECGEN_RAM *a) ECGEN_STACKED
{
    ecgen_fe_is_zero(&s->flag, a);
    return (uint8_t)s->flag;
}

/* Gives to = from if `chosen`, which may be secret. */
void ecgen_point_select(ecgen_group ECGEN_RAM *s, ecgen_point ECGEN_RAM *to, const ecgen_point ECGEN_RAM *from,
                        uint8_t chosen) ECGEN_STACKED
{
    s->flag = chosen;
    ecgen_fe_select(&to->x, &to->x, &from->x, &s->flag);
    ecgen_fe_select(&to->y, &to->y, &from->y, &s->flag);
    ecgen_fe_select(&to->z, &to->z, &from->z, &s->flag);
}

/* Gives q.x and q.y = the entry. */
void ecgen_get(ecgen_group ECGEN_RAM *s, const ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED
{
    ecgen_fe_copy(&s->q.x, &entry->x);
    ecgen_fe_copy(&s->q.y, &entry->y);
}

/* Gives the entry = p.x and p.y. */
void ecgen_put(const ecgen_group ECGEN_RAM *s, ecgen_affine ECGEN_RAM *entry) ECGEN_STACKED
{
    ecgen_fe_copy(&entry->x, &s->p.x);
    ecgen_fe_copy(&entry->y, &s->p.y);
}

#if !ECGEN_EDWARDS /* edwards.c has these, and those that are left out below */

/* Gives p = infinity. */
void ecgen_set_infinity(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_wipe(&s->p, sizeof s->p);
}

/* Needs q in the form of its `source`. Gives p = q. */
void ecgen_take(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    ecgen_fe_copy(&s->p.x, &s->q.x);
    ecgen_fe_copy(&s->p.y, &s->q.y);
    ecgen_fe_load(&s->p.z, &ecgen_one);
#if ECGEN_CHUDNOVSKY
    if (source)
        ecgen_fe_copy(&s->p.z, &s->q.z);
#else
    (void)source;
#endif
}

/* Needs q in table form. Gives q = -q if `negative`, which may be secret. */
void ecgen_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
#if ECGEN_LAMBDA && ECGEN_WORD_BITS == 64
    /* This is ecgen_negate, by words: the slope gains 1. Here three calls would take longer than the work. */
    ecgen_word mask = (ecgen_word)0 - negative;
    unsigned i;
    ECGEN_HIDE(ecgen_word, mask);
    for (i = 0; i < ECGEN_FE_WORDS; i++)
        s->q.y.word[i] ^= ecgen_one.word[i] & mask;
#else
    ecgen_negate(s);
    s->flag = negative;
    ecgen_fe_select(&s->q.y, &s->q.y, &s->t[0], &s->flag);
#endif
}

/* Needs q in table form. Gives q = -q if `negative`. */
void ecgen_negate_if_var(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
    if (negative) {
        ecgen_negate(s);
        ecgen_fe_copy(&s->q.y, &s->t[0]);
    }
}

#endif

/* Gives p = 2^count p. Infinity stays so. */
void ecgen_double_times(ecgen_group ECGEN_RAM *s, unsigned count) ECGEN_STACKED
{
#if ECGEN_MODIFIED
    if (count)
        ecgen_weigh(s);
    /* Invariant: the result is 2^count p, and while a doubling is to come, t[3] is the weight of p. */
#else
    /* Invariant: the result is 2^count p. */
#endif
    while (count--) {
        ECGEN_TICK();
#if ECGEN_NEEDS_WEIGHT && !ECGEN_MODIFIED
        ecgen_weigh(s);
#endif
        ecgen_double(s);
#if ECGEN_MODIFIED
        if (count)
            ecgen_reweigh(s);
#endif
    }
}

#if !ECGEN_EDWARDS

/* Needs a finite q in the form of its `source`. Gives p = p + q for every p, in constant time. Overwrites q.
   Methods use it only for the last few additions of a sum: the generator works out that the earlier ones cannot meet
   infinity or an equal x. */
void ecgen_add_guarded(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    uint8_t infinite = ecgen_is_zero(s, &s->p.z), equal;
    ecgen_add(s, source);
    equal = ecgen_is_zero(s, &s->p.z);
    equal &= ecgen_is_zero(s, &s->t[0]);
    equal &= infinite ^ 1;
    if (source == ECGEN_FROM_AFFINE)
        ecgen_fe_load(&s->q.z, &ecgen_one);
    ecgen_point_select(s, &s->p, &s->q, infinite | equal);

    /* p is now the sum, or half of it if the points were equal. */
    ecgen_point_select(s, &s->q, &s->p, 1);
    ecgen_double_times(s, 1);
    ecgen_point_select(s, &s->p, &s->q, equal ^ 1);
}

/* Needs a finite q in the form of its `source`. Gives p = p + q for every p. */
void ecgen_add_var(ecgen_group ECGEN_RAM *s, uint8_t source) ECGEN_STACKED
{
    ECGEN_TICK();
    if (ecgen_is_zero(s, &s->p.z)) {
        ecgen_take(s, source);
        return;
    }
    ecgen_add(s, source);
    if (ecgen_is_zero(s, &s->t[0]) && ecgen_is_zero(s, &s->p.z)) { /* they were equal */
        ecgen_take(s, source);
        ecgen_double_times(s, 1);
    }
}

#endif

#if ECGEN_DOUBLE_ADDS
/* Needs a finite q in the form of its `source`. Gives p = p + q, or 2p + q if verifier.owes_doubling, for every p.
   Then none is owed. Overwrites q. */
void ecgen_add_term_var(ecgen_workspace ECGEN_RAM *w, uint8_t source) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const ecgen_word owes_doubling = w->verifier.owes_doubling;
    w->verifier.owes_doubling = 0;
    if (!owes_doubling || ecgen_is_zero(s, &s->p.z)) {
        ecgen_add_var(s, source);
        return;
    }
    ECGEN_TICK();
#if ECGEN_CHUDNOVSKY
    if (source)
        ecgen_double_add_chudnovsky(s);
    else
        ecgen_double_add_affine(s);
#else
    ecgen_double_add_affine(s);
#endif
    if (!ecgen_is_zero(s, &s->p.z))
        return;
    if (!ecgen_is_zero(s, &s->t[1])) { /* they were opposite */
        ecgen_negate_if(s, 1);
        ecgen_take(s, source);
    } else if (ecgen_is_zero(s, &s->t[0])) { /* they were equal */
        ecgen_take(s, source);
        ecgen_double_times(s, 1);
        ecgen_add_var(s, source);
    }
}
#endif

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
uint8_t ecgen_signed_index(const uint8_t ECGEN_RAM *number, unsigned top, uint8_t teeth, unsigned stride) ECGEN_STACKED
{
    unsigned bit = top + 1;
    uint8_t negative = ECGEN_SECRET_BIT(number, bit) ^ 1, index = 0;
#if ECGEN_WORD_BITS == 64
    if (stride == 1) {
        /* There are at most 9 teeth, so adjacent ones lie within two bytes. */
        const unsigned lowest = bit - teeth + 1, index_mask = (1u << (teeth - 1)) - 1;
        const unsigned both = ((unsigned)number[ECGEN_BYTE_OF_BIT(bit)] << 8) | number[ECGEN_BYTE_OF_BIT(lowest)];
        return (uint8_t)(((both >> (lowest & 7)) ^ (0u - negative)) & index_mask);
    }
#endif
    /* Invariant: `index` has a bit for each lower tooth so far, which is set if its sign is that of the top one. */
    while (--teeth) {
        bit -= stride;
        index = (uint8_t)(index + index + (ECGEN_SECRET_BIT(number, bit) ^ negative));
    }
    return index;
}

#if !ECGEN_FIXED_WIDE_PRODUCT
/* Returns index * sizeof(ecgen_affine), without a multiplier, whose time may depend on the index.
   It serves where the user vouches for the memory's timing, so that a secret may choose an address. */
size_t ecgen_entry_offset(uint8_t index) ECGEN_STACKED
{
    size_t offset = 0, step = sizeof(ecgen_affine);
    uint8_t i;
    /* Invariant: the result is offset + index * step. */
    for (i = 0; i < ECGEN_INDEX_BITS; i++) {
        size_t mask = (size_t)0 - ecgen_hidden(index & 1u);
        offset += step & mask;
        step += step;
        index >>= 1;
    }
    return offset;
}
#endif

#if ECGEN_X86_VECTORS && ECGEN_FE_WORDS * ECGEN_WORD_BITS >= 128

#define CPU_AVX2 16u

typedef uint32_t sse2_vector __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint32_t avx2_vector __attribute__((vector_size(32), aligned(1), may_alias));

/* Vectors cover an element; the last overlaps the one before if it must. */
#define PIECES(vector)            ((sizeof(ecgen_fe) + sizeof(vector) - 1) / sizeof(vector))
#define PIECE_OFFSET(vector, j)   ((j) + 1 < PIECES(vector) ? (j) * sizeof(vector) : sizeof(ecgen_fe) - sizeof(vector))
#define PIECE(vector, element, j) (*(const vector *)((const char *)&(element) + PIECE_OFFSET(vector, j)))

/* A turn takes two entries, since each turn waits for the last; a table of one takes that twice, with no second mask.
   Invariant: the wanted entry is `distance` after `table`, and the sums hold it if it has been passed, else zeros. */
/* clang-format off */
#define SCAN(vector)                                                                                    \
    vector sum_x[PIECES(vector)], sum_y[PIECES(vector)], zero = {0}, distance = zero + index;           \
    const size_t next = count > 1;                                                                      \
    size_t j;                                                                                           \
    ECGEN_UNROLL for (j = 0; j < PIECES(vector); j++) {                                                 \
        sum_x[j] = zero;                                                                                \
        sum_y[j] = zero;                                                                                \
    }                                                                                                   \
    for (count = (count + 1) / 2; count; count--, table += 1 + next, distance -= 2) {                   \
        vector even = (vector)(distance == zero), odd = (vector)(distance == zero + 1);                 \
        __asm__("" : "+x"(even));                                                                       \
        __asm__("" : "+x"(odd));                                                                        \
        ECGEN_UNROLL for (j = 0; j < PIECES(vector); j++) {                                             \
            vector of_x = (PIECE(vector, table->x, j) & even) | (PIECE(vector, table[next].x, j) & odd);\
            vector of_y = (PIECE(vector, table->y, j) & even) | (PIECE(vector, table[next].y, j) & odd);\
            __asm__("" : "+x"(of_x));                                                                   \
            __asm__("" : "+x"(of_y));                                                                   \
            sum_x[j] |= of_x;                                                                           \
            sum_y[j] |= of_y;                                                                           \
        }                                                                                               \
    }                                                                                                   \
    ECGEN_UNROLL for (j = 0; j < PIECES(vector); j++) {                                                 \
        *(vector *)((char *)x + PIECE_OFFSET(vector, j)) = sum_x[j];                                    \
        *(vector *)((char *)y + PIECE_OFFSET(vector, j)) = sum_y[j];                                    \
    }
/* clang-format on */

__attribute__((target("avx2"))) static void scan_avx2(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table,
                                                      unsigned count, uint32_t index)
{
#if ECGEN_FE_WORDS * ECGEN_WORD_BITS >= 256
    SCAN(avx2_vector)
#else
    SCAN(sse2_vector)
#endif
}

static void scan_sse2(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table, unsigned count, uint32_t index)
{
    SCAN(sse2_vector)
}

/* Gives x and y = table[index], for a power of two of entries. It reads every entry, so no address depends on the
 * index. */
void ecgen_scan(ecgen_fe *x, ecgen_fe *y, const ecgen_affine *table, unsigned count, uint8_t index)
{
    if (ecgen_cpu_features() & CPU_AVX2)
        scan_avx2(x, y, table, count, index);
    else
        scan_sse2(x, y, table, count, index);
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

#endif

#if !ECGEN_EDWARDS

/* Tables made at run time, of multiples of a public point: the seed. An entry is stored in the coordinates of p, and
   can be added once the table is finished. The generator checks that no sum on the way is exceptional. */

/* Gives p = entry i of an unfinished table. */
void ecgen_multiples_load(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_fe_copy(&s->p.x, &table->xy[i].x);
    ecgen_fe_copy(&s->p.y, &table->xy[i].y);
#if !ECGEN_AFFINE
    ecgen_fe_copy(&s->p.z, &table->z[i]);
#endif
}

/* Gives entry i = p. */
void ecgen_multiples_store(const ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_put(s, &table->xy[i]);
#if !ECGEN_AFFINE
    ecgen_fe_copy(&table->z[i], &s->p.z);
#endif
}

/* Needs q in seed form. Gives the seed, entry 0 and p = q. */
void ecgen_multiples_start(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED
{
    ecgen_take(s, ECGEN_FROM_SEED);
    ecgen_put(s, &table->seed);
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&table->seed_z, &s->p.z);
#endif
    ecgen_multiples_store(s, table, 0);
}

/* Gives q = the seed, in seed form. */
void ecgen_multiples_seed(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED
{
    ecgen_get(s, &table->seed);
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&s->q.z, &table->seed_z);
#endif
}

#if ECGEN_SEED_HAS_Z
/* Needs the seed or an entry in q. Gives q = -q if `negative`, which may be secret. */
void ecgen_multiple_negate_if(ecgen_group ECGEN_RAM *s, uint8_t negative) ECGEN_STACKED
{
    ecgen_negate_multiple(s);
    s->flag = negative;
    ecgen_fe_select(&s->q.y, &s->q.y, &s->t[0], &s->flag);
}
#endif

/* Needs a finite p with another x than the seed. Gives p and entry `to` = p plus or minus the seed. Overwrites q. */
void ecgen_multiples_offset(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t to, uint8_t negative)
    ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_multiples_seed(s, table);
    if (negative)
        ecgen_multiple_negate_if(s, 1);
    ecgen_add(s, ECGEN_FROM_SEED);
    ecgen_multiples_store(s, table, to);
}

#if !ECGEN_AFFINE
/* Brings `count` finite entries to table form, with one inversion: Montgomery's trick. Overwrites p and table->extra.
 */
void ecgen_multiples_normalize(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
    uint8_t i;
    ecgen_fe_load(&s->t[2], &ecgen_one);
    /* Invariant: t[2] is the product of z over the entries before i, and each of those has its own in `extra`. */
    for (i = 0; i < count; i++) {
        ecgen_fe_copy(&table->extra[i].x, &s->t[2]);
        ecgen_fe_copy(&s->p.z, &table->z[i]);
        ecgen_batch_gather(s);
    }
    ECGEN_TICK();
    ecgen_batch_invert(s);
    /* Invariant: t[2] is the inverse of that product, and the entries from i on are in table form. */
    while (i--) {
        ECGEN_TICK();
        ecgen_multiples_load(s, table, i);
        ecgen_fe_copy(&s->t[0], &table->extra[i].x);
        ecgen_batch_split(s);
        ecgen_unscale(s);
        ecgen_put(s, &table->xy[i]);
    }
}
#endif

#if ECGEN_CHUDNOVSKY
/* Finishes `count` entries, which keep their z: fills table->extra with what else an addition needs. Overwrites q. */
void ecgen_multiples_finish(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
#if ECGEN_LAMBDA
    (void)s;
#endif
    while (count--) {
#if ECGEN_LAMBDA
        ecgen_fe_copy(&table->extra[count].x, &table->z[count]); /* in a shape that ecgen_scan reads */
        ecgen_fe_copy(&table->extra[count].y, &table->z[count]);
#else
        ecgen_fe_copy(&s->q.z, &table->z[count]);
        ecgen_powers_of_z(s);
        ecgen_fe_copy(&table->extra[count].x, &s->zz);
        ecgen_fe_copy(&table->extra[count].y, &s->zzz);
#endif
    }
}
#endif

/* Needs q in seed form. Gives a finished table whose entry i is (2i + 1) q. Overwrites p and q.
   Twice entry i lies between entries 2i and 2i + 1, so only the seed itself is ever added. */
void ecgen_odd_multiples(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table, uint8_t count) ECGEN_STACKED
{
    uint8_t upper;
    ecgen_multiples_start(s, table);
    /* Invariant: entry 0 and the entries below upper - 1 are made. */
    for (upper = 1; upper < count; upper += 2) {
        ecgen_multiples_load(s, table, upper >> 1);
        ecgen_double_times(s, 1);
        if (upper > 1) {
            ecgen_multiples_store(s, table, upper); /* the double waits here */
            ecgen_multiples_offset(s, table, (uint8_t)(upper - 1), 1);
            ecgen_multiples_load(s, table, upper);
        }
        ecgen_multiples_offset(s, table, upper, 0);
    }
    ecgen_multiples_finish(s, table, count);
}

/* Gives q = entry i of a finished table. */
void ecgen_multiples_get_var(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t i) ECGEN_STACKED
{
    ecgen_get(s, &table->xy[i]);
#if ECGEN_CHUDNOVSKY
    ecgen_fe_copy(&s->q.z, &table->z[i]);
#endif
#if ECGEN_CHUDNOVSKY && !ECGEN_LAMBDA
    ecgen_fe_copy(&s->zz, &table->extra[i].x);
    ecgen_fe_copy(&s->zzz, &table->extra[i].y);
#endif
}

/* Needs secret digits in `number`, and the finished table of a window in multiples[0].
   Gives q = the sum of the WINDOW_TEETH digits from `top` down, times the seed, as an entry. */
void ecgen_window_get(ecgen_workspace ECGEN_RAM *w, unsigned top) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const ecgen_multiples ECGEN_RAM *table = w->multiples;
    const uint8_t index = ecgen_signed_index(w->number, top, ECGEN_WINDOW_TEETH, 1);
#if ECGEN_INDEX_BY_SECRET && !ECGEN_CHUDNOVSKY
    ecgen_get(s, (const void ECGEN_RAM *)((const uint8_t ECGEN_RAM *)table->xy + ecgen_entry_offset(index)));
#else
    ecgen_scan(&s->q.x, &s->q.y, table->xy, ECGEN_WINDOW_ENTRIES, index);
#endif
#if ECGEN_CHUDNOVSKY && ECGEN_LAMBDA
    ecgen_scan(&s->q.z, &s->t[0], table->extra, ECGEN_WINDOW_ENTRIES, index);
#elif ECGEN_CHUDNOVSKY
    {
        uint8_t i;
        ecgen_scan(&s->zz, &s->zzz, table->extra, ECGEN_WINDOW_ENTRIES, index);
        /* Invariant: q.z is the wanted entry's if index < i. */
        for (i = 0; i < ECGEN_WINDOW_ENTRIES; i++) {
            const ecgen_fe ECGEN_RAM *so_far = i ? (const ecgen_fe ECGEN_RAM *)&s->q.z : &table->z[0];
            s->flag = (uint8_t)(ecgen_is_nonzero(i ^ index) ^ 1);
            ecgen_fe_select(&s->q.z, so_far, &table->z[i], &s->flag);
        }
    }
#endif
    ecgen_multiple_negate_if(s, ECGEN_IS_MINUS(w->number, top));
}

#endif
