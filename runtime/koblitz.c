/* Any point of a Koblitz curve. The Frobenius map tau squares each coordinate and satisfies tau^2 = mu tau - 2, where
   mu is 1 if a is, else -1. So it takes the place of doubling: here signed digit i stands for tau^i. */
#include "ecgen_internal.h"

#if ECGEN_TAU_LIMBS

/* Recoding, in constant time and without a multiplier.

   delta = (tau^m - 1) / (tau - 1) has norm n and kills the subgroup. With r0 + r1 tau = k conj(delta), each
   coefficient taken mod n, rho = delta (r0 + r1 tau) / n is congruent to k and has half-size coefficients. Being small,
   they can be found mod a power of two, where dividing by n is a product with constants: ecgen_tau_basis.

   Coefficients are two's complement, in limbs with three spare bits. No sum below has more than four limbs and a
   carry, so none overflows. In each loop over limbs, those below i are final, and a carry goes into limb i. */

#define LIMBS     ECGEN_TAU_LIMBS
#define LIMB_BITS ECGEN_TAU_LIMB_BITS
#define LIMB_MASK ((ecgen_limb)(((ecgen_limb)1 << LIMB_BITS) - 1))

/* All ones if the bit is set, else zeros. */
static ecgen_limb limb_mask_of(uint8_t bit)
{
    ecgen_limb flag = bit;
    ECGEN_HIDE(ecgen_limb, flag);
    return (ecgen_limb)(0u - flag);
}

/* Gives sum = 2 sum + (the first constant & first) + (the second constant & second). */
static ECGEN_INLINE void limbs_shift_in(ecgen_limb ECGEN_RAM *sum, const ecgen_limb ECGEN_ROM *constants,
                                        ecgen_limb first, ecgen_limb second)
{
    ecgen_limb carry = 0;
    unsigned i;
    ECGEN_UNROLL
    for (i = 0; i < LIMBS; i++) {
        carry = (ecgen_limb)(carry + sum[i] + sum[i] + (constants[i] & first) + (constants[LIMBS + i] & second));
        ECGEN_HIDE(ecgen_limb, carry);
        sum[i] = carry & LIMB_MASK;
        carry >>= LIMB_BITS;
    }
}

/* Gives sum = sum + constant if `flag`, which may be secret. */
static void limbs_add_if(ecgen_limb ECGEN_RAM *sum, const ecgen_limb ECGEN_ROM *constant, uint8_t flag) ECGEN_STACKED
{
    ecgen_limb mask = limb_mask_of(flag), carry = 0;
    unsigned i;
    ECGEN_UNROLL
    for (i = 0; i < LIMBS; i++) {
        carry = (ecgen_limb)(carry + sum[i] + (constant[i] & mask));
        ECGEN_HIDE(ecgen_limb, carry);
        sum[i] = carry & LIMB_MASK;
        carry >>= LIMB_BITS;
    }
}

/* Needs r0 and r1 in the scratch, and gives rho there. Their bits above the limbs drop out, and so are not read. */
static void find_rho(ecgen_tau_scratch ECGEN_RAM *scratch) ECGEN_STACKED
{
    unsigned place = ECGEN_NUMBER_BYTES - (LIMBS * LIMB_BITS + 7) / 8;
    ecgen_wipe(scratch, offsetof(ecgen_tau_scratch, r));
    /* Invariant: rho is that of the bits of r0 and r1 that have been read, from the top down. */
    for (; place < ECGEN_NUMBER_BYTES; place++) {
        uint8_t r0 = scratch->r[0][place], r1 = scratch->r[1][place], bit;
        ECGEN_UNROLL
        for (bit = 8; bit; bit--) {
            ecgen_limb first = limb_mask_of((r0 >> (bit - 1)) & 1), second = limb_mask_of((r1 >> (bit - 1)) & 1);
            limbs_shift_in(scratch->rho0, ecgen_tau_basis, first, second);
            limbs_shift_in(scratch->rho1, ecgen_tau_basis + 2 * LIMBS, first, second);
        }
    }
}

/* Needs an odd rho. Gives rho = (rho - digit) / tau, for the digit that leaves it odd. Returns 1 for +1 and 0 for -1.
   With h = (rho0 - digit) / 2, the quotient is (rho1 + mu h) - h tau. */
static ECGEN_INLINE uint8_t divide_by_tau(ecgen_limb ECGEN_RAM *rho0, ecgen_limb ECGEN_RAM *rho1)
{
    uint8_t positive = (uint8_t)ecgen_hidden((unsigned)((rho0[0] >> 1) ^ rho1[0]) & 1);
    /* h = floor(rho0 / 2) + 1 - positive, so -h = ~floor(rho0 / 2) + positive. */
    ecgen_limb carry0 = (ecgen_limb)(ECGEN_A_IS_ONE ? positive ^ 1 : positive), carry1 = positive;
    unsigned i;
    ECGEN_UNROLL
    for (i = 0; i < LIMBS; i++) {
        ecgen_limb above = i + 1 < LIMBS ? rho0[i + 1] : rho0[i] >> (LIMB_BITS - 1); /* at the top, the sign */
        ecgen_limb half = (ecgen_limb)((rho0[i] >> 1) | ((above & 1) << (LIMB_BITS - 1)));
        carry0 = (ecgen_limb)(carry0 + rho1[i] + (ECGEN_A_IS_ONE ? half : half ^ LIMB_MASK));
        carry1 = (ecgen_limb)(carry1 + (half ^ LIMB_MASK));
        ECGEN_HIDE(ecgen_limb, carry0);
        ECGEN_HIDE(ecgen_limb, carry1);
        rho0[i] = carry0 & LIMB_MASK;
        rho1[i] = carry1 & LIMB_MASK;
        carry0 >>= LIMB_BITS;
        carry1 >>= LIMB_BITS;
    }
    return positive;
}

/* Needs k. Gives WINDOW_DIGITS digits in `number`, and returns a top digit above them; their sum is k mod delta.
   The top digit is 1 or, if bit 0 is set, conj(tau) = mu - tau. Bit 1 negates it. Overwrites the phase. */
static ECGEN_NO_INLINE uint8_t recode_tau(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_tau_scratch ECGEN_RAM *scratch = &w->phase.scalars.tau;
    uint8_t even, conjugate;
    unsigned i;
    for (i = 0; i < 2; i++) {
        ecgen_sc_load(&w->phase.scalars.a, &ecgen_tau_conjugate[i]);
        ecgen_sc_mul(&w->phase.scalars.a, &w->phase.scalars.a, &w->k);
        ecgen_sc_to_bytes(scratch->r[i], ECGEN_NUMBER_BYTES, &w->phase.scalars.a);
    }
    find_rho(scratch);
    /* delta is odd, so this makes rho odd. */
    even = (uint8_t)(~scratch->rho0[0] & 1);
    limbs_add_if(scratch->rho0, ecgen_tau_minus_delta, even);
    limbs_add_if(scratch->rho1, ecgen_tau_minus_delta + LIMBS, even);

    /* Invariant: k = rho tau^(i - 1) + the i - 1 digits so far, mod delta, and rho is odd. A pass fills one byte. */
    for (i = 1; i <= ECGEN_WINDOW_DIGITS;) {
        unsigned place = ECGEN_BYTE_OF_BIT(i);
        uint8_t byte = 0;
        do {
            byte |= (uint8_t)(divide_by_tau(scratch->rho0, scratch->rho1) << (i & 7));
            i++;
        } while ((i & 7) && i <= ECGEN_WINDOW_DIGITS);
        w->number[place] = byte;
    }
    for (i = ECGEN_BYTE_OF_BIT(ECGEN_WINDOW_DIGITS); i--;) /* so that all of `number` has a value */
        ((volatile uint8_t ECGEN_RAM *)w->number)[i] = 0;

    /* What is left is 1 or mu - tau, or the negative of one. So rho0 is 1 or -1, and its bit 1 is its sign. */
    conjugate = (uint8_t)ecgen_hidden((unsigned)scratch->rho1[0] & 1);
#if ECGEN_A_IS_ONE
    return (uint8_t)((scratch->rho0[0] & 2) | conjugate);
#else
    return (uint8_t)(((scratch->rho0[0] & 2) ^ (ecgen_limb)(conjugate << 1)) | conjugate);
#endif
}

/* Multiplying, by windows of such digits. */

/* Needs q in seed form. Gives the finished table of a window. Overwrites p and q.
   A round appends a digit: entry i gives entries 2i and 2i + 1, which are tau times it, minus and plus the seed. */
static void build_tau_table(ecgen_group ECGEN_RAM *s, ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED
{
    uint8_t size, i;
    ecgen_multiples_start(s, table);
    /* Invariant: the first `size` entries are the table of a narrower window. */
    for (size = 1; size < ECGEN_WINDOW_ENTRIES; size = (uint8_t)(size + size)) {
        /* Invariant: the entries below i are the old ones, and those from 2i on are the new. */
        for (i = size; i--;) {
            uint8_t upper = (uint8_t)(i + i + 1);
            ecgen_multiples_load(s, table, i);
            ecgen_frobenius(s);
            ecgen_multiples_store(s, table, upper);
            ecgen_multiples_offset(s, table, (uint8_t)(upper - 1), 1);
            ecgen_multiples_load(s, table, upper);
            ecgen_multiples_offset(s, table, upper, 0);
        }
    }
    ecgen_multiples_finish(s, table, ECGEN_WINDOW_ENTRIES);
}

/* Gives p = the top digit, which is secret, times the table's seed. Overwrites q.
   Below, B is the seed with the digit's sign. */
static void take_top_digit(ecgen_group ECGEN_RAM *s, const ecgen_multiples ECGEN_RAM *table, uint8_t top_digit)
    ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_multiples_seed(s, table);
    ecgen_multiple_negate_if(s, (uint8_t)ecgen_hidden((top_digit >> 1) ^ 1)); /* q = -B */
    ecgen_take(s, ECGEN_FROM_SEED);
    ecgen_frobenius(s);
    ecgen_multiple_negate_if(s, ECGEN_A_IS_ONE);  /* q = mu B */
    ecgen_add(s, ECGEN_FROM_SEED);                /* p = (mu - tau) B */
    ecgen_multiple_negate_if(s, !ECGEN_A_IS_ONE); /* q = B */
#if !ECGEN_SEED_HAS_Z
    ecgen_fe_load(&s->q.z, &ecgen_one);
#endif
    ecgen_point_select(s, &s->p, &s->q, (uint8_t)ecgen_hidden(~top_digit & 1));
}

#if ECGEN_TAU_LOWER_DIGITS

/* As two sums side by side, in windows of four digits. The second takes the lowest TAU_LOWER_DIGITS, and the first the
   others, with the top digit. Neither is long enough to meet an exception. */

/* Needs p. Gives `to` = tau^2 p, and q = -p. Overwrites p. */
static void spread_digits(ecgen_group ECGEN_RAM *s, ecgen_point ECGEN_RAM *to) ECGEN_STACKED
{
    ecgen_copy_point(&s->q, &s->p);
    ecgen_multiple_negate_if(s, 1);
    ecgen_frobenius(s);
    ecgen_frobenius(s);
    ecgen_copy_point(to, &s->p);
}

/* Needs first.q in seed form. Gives the table's seed and `points`, in five pairs of additions. Overwrites the pair.
   With A = (tau - 1) seed and B = (tau + 1) seed, the entries are tau^2 A and then tau^2 B, each plus -B, -A, A, B. */
static void build_tau_points(ecgen_pair ECGEN_RAM *pair, ecgen_multiples ECGEN_RAM *table) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *first = &pair->first, *second = &pair->second;
    unsigned i;
    ecgen_multiples_start(first, table);
    ecgen_copy_point(&second->q, &first->q);
    ecgen_multiple_negate_if(first, 1);
    ecgen_frobenius(first);
    ecgen_copy_point(&second->p, &first->p);
    ecgen_add_chudnovsky_twice(pair);
    spread_digits(first, &table->points[3]);
    spread_digits(second, &table->points[7]);
    /* Invariant: the q are A and B, or for an even i their negatives. A half of the table that is not finished has
       tau^2 A or tau^2 B as its last entry. */
    for (i = 0; i < 4; i++) {
        ecgen_point ECGEN_RAM *half = table->points + 4 * (i >> 1);
        const unsigned is_plus = i & 1;
        ecgen_copy_point(&first->p, &half[3]);
        ecgen_copy_point(&second->p, &half[3]);
        ecgen_add_chudnovsky_twice(pair);
        ecgen_copy_point(&half[is_plus ? 2 : 1], &first->p);
        ecgen_copy_point(&half[is_plus ? 3 : 0], &second->p);
        ecgen_multiple_negate_if(first, 1);
        ecgen_multiple_negate_if(second, 1);
    }
}

/* As ecgen_window_get, from the table's `points`, for either set of registers. */
static void window_get_into(ecgen_workspace ECGEN_RAM *w, unsigned top, ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    const uint8_t index = ecgen_signed_index(w->number, top, ECGEN_WINDOW_TEETH, 1);
    ecgen_scan_points(&s->q, w->multiples->points, ECGEN_WINDOW_ENTRIES, index);
    ecgen_multiple_negate_if(s, ECGEN_IS_MINUS(w->number, top));
}

/* Gives p = tau^TAU_LOWER_DIGITS p. The routine squares that often, by a few matrices of bits. */
static void frobenius_far(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe_power_far(&s->p.x, &s->p.x);
    ecgen_fe_power_far(&s->p.y, &s->p.y);
    ecgen_fe_power_far(&s->p.z, &s->p.z);
}

/* Needs the digits, their table, and the top digit's multiple in first.p. Gives there the sum of them all. */
static void add_tau_windows(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_pair ECGEN_RAM *pair = &w->phase.pair;
    unsigned left = ECGEN_TAU_LOWER_DIGITS - ECGEN_WINDOW_TEETH;
#if ECGEN_WINDOW_DIGITS == 2 * ECGEN_TAU_LOWER_DIGITS
    ecgen_frobenius_fourth(&pair->first);
    window_get_into(w, ECGEN_WINDOW_DIGITS - 1, &pair->first);
    ecgen_add_chudnovsky(&pair->first);
#endif
    window_get_into(w, ECGEN_TAU_LOWER_DIGITS - 1, &pair->second);
    ecgen_take(&pair->second, ECGEN_FROM_MULTIPLES);
    /* Invariant: each sum lacks its lowest `left` digits. */
    for (; left; left -= ECGEN_WINDOW_TEETH) {
        ECGEN_TICK();
        window_get_into(w, ECGEN_TAU_LOWER_DIGITS + left - 1, &pair->first);
        window_get_into(w, left - 1, &pair->second);
        ecgen_tau_window_twice(pair);
    }
    frobenius_far(&pair->first);
    ecgen_join_pair(pair);
}

#endif

/* Needs `base` of order n, and 0 < k < n. Gives p = k * base. Overwrites the phase, `number` and multiples[0]. */
void ecgen_tau_sum(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    uint8_t top_digit = recode_tau(w);
#if !ECGEN_TAU_LOWER_DIGITS
    unsigned left;
#endif
    ecgen_get(s, &w->base);
    ecgen_to_seed_form(s);
#if ECGEN_TAU_LOWER_DIGITS
    build_tau_points(&w->phase.pair, w->multiples);
    take_top_digit(s, w->multiples, top_digit);
    add_tau_windows(w);
#else
    build_tau_table(s, w->multiples);
    take_top_digit(s, w->multiples, top_digit);
    /* Invariant: tau^left p = base times the sum of the digits from `left` up. */
    for (left = ECGEN_WINDOW_DIGITS; left; left -= ECGEN_WINDOW_TEETH) {
        uint8_t i;
        ECGEN_TICK();
        /* Invariant: i of this window's powers of tau are still to come. */
        for (i = ECGEN_WINDOW_TEETH; i >= 4; i -= 4)
            ecgen_frobenius_fourth(s);
        while (i--)
            ecgen_frobenius(s);
        ecgen_window_get(w, left - 1);
        if (left > ECGEN_GUARDED_DIGITS)
            ecgen_add(s, ECGEN_FROM_MULTIPLES);
        else
            ecgen_add_guarded(s, ECGEN_FROM_MULTIPLES);
    }
#endif
}

/* As ecgen_tau_sum, but gives x and y in p. */
void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_tau_sum(w);
    ecgen_normalize(&w->phase.group);
    ecgen_from_table_form(&w->phase.group);
}

#endif
