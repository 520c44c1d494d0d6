/* Whether a point of the curve is among those of order n. */
#include "ecgen_internal.h"

#if ECGEN_HALVINGS

/* On a binary curve with cofactor 2 or 4, those are the points that can be halved once or twice.
   A point can be halved if and only if x and a have the same trace, and a's is 1 just when the cofactor is 2. */

static inline uint8_t parity_of(uint8_t bits)
{
    bits ^= bits >> 4;
    bits ^= bits >> 2;
    return (bits ^ (bits >> 1)) & 1;
}

/* Returns the trace of a, and gives its bytes at the start of `number`. The trace is linear, so a mask finds it. */
static uint8_t trace_of(ecgen_workspace ECGEN_RAM *w, const ecgen_fe ECGEN_RAM *a) ECGEN_STACKED
{
    uint8_t bits = 0;
    unsigned i;
    ecgen_fe_to_bytes(w->number, a);
    /* Invariant: the parity of `bits` is the trace of the first i bytes. */
    for (i = 0; i < ECGEN_FIELD_BYTES; i++)
        bits ^= w->number[i] & ecgen_trace_mask[i];
    return parity_of(bits);
}

#define COEFFICIENT(i) ((w->number[ECGEN_FIELD_BYTES - 1 - ((i) >> 3)] >> ((i) & 7)) & 1u)

#if ECGEN_WORD_BITS == 64
/* Needs the bytes of x at the start of `number`. Returns its coefficients i to i + 7, with i in bit 0. */
static unsigned eight_coefficients(const ecgen_workspace *w, unsigned i)
{
    const uint8_t *last = w->number + (ECGEN_FIELD_BYTES - 1);
    const unsigned both = ((unsigned)*(last - ((i + 7) >> 3)) << 8) | *(last - (i >> 3));
    return (both >> (i & 7)) & 0xff;
}

/* The parity of a[0] b[7] + a[1] b[6] + ... + a[7] b[0], for the bits of two bytes, is that of the result. */
static unsigned crosswise(unsigned a, unsigned b)
{
    b = ((b & 0x0f) << 4) | (b >> 4);
    b = ((b & 0x33) << 2) | ((b >> 2) & 0x33);
    b = ((b & 0x55) << 1) | ((b >> 1) & 0x55);
    return a & b;
}
#endif

/* Needs the bytes of x, of trace 0, at the start of `number`. Returns the sum of the products of pairs of its
   conjugates. That is half the trace of x^2, taken over the integers mod 4: half the sum of x[i] x[j] p[i + j], where
   p[k] sums the kth powers of the polynomial's roots. A sparse polynomial has few of those that are not zero. */
static uint8_t second_trace_var(const ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    unsigned sum = 0, entry, i;
    /* Invariant: mod 4, `sum` has the terms of each p[k] before `entry`. An entry is 4k + p[k], in two bytes. */
    for (entry = 0; entry < sizeof ecgen_power_sums; entry += 2) {
        const uint8_t p = ecgen_power_sums[entry + 1] & 3;
        const unsigned k = ((unsigned)ecgen_power_sums[entry] << 6) | (ecgen_power_sums[entry + 1] >> 2);
#if ECGEN_HAS_GROUP
        if (!(k & 1)) { /* i = j */
            const unsigned bit = ecgen_hidden(COEFFICIENT(k >> 1));
            sum += p & (bit | (ecgen_hidden(bit) << 1));
        }
#else
        if (!(k & 1) && COEFFICIENT(k >> 1)) /* i = j */
            sum += p;
#endif
        if (p & 1) { /* each i < j comes twice, so an even p[k] adds nothing */
            i = k < ECGEN_FIELD_DEGREE ? 0 : k - (ECGEN_FIELD_DEGREE - 1);
#if ECGEN_WORD_BITS == 64
            {
                unsigned products = 0;
                for (; 2 * (i + 7) < k; i += 8)
                    products ^= crosswise(eight_coefficients(w, i), eight_coefficients(w, k - i - 7));
                sum += (unsigned)parity_of((uint8_t)products) << 1;
            }
#endif
            for (; i + i < k; i++)
                sum += (COEFFICIENT(i) & COEFFICIENT(k - i)) << 1;
        }
    }
    return (sum >> 1) & 1;
}

/* Needs a point of the curve, in both `base` and q. Returns whether it has order n. Overwrites q.z and `number`. */
uint8_t ecgen_in_subgroup_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
#if ECGEN_HALVINGS == 1
    return trace_of(w, &w->base.x);
#elif ECGEN_FIELD_DEGREE % 2 && ECGEN_A_IS_ZERO
    /* A half has the slope z with z^2 + z = x, and its x has the trace of y + xz. That of xz is x's second trace. */
    const uint8_t of_y = trace_of(w, &w->base.y);
#if ECGEN_HAS_GROUP
    const uint8_t of_x = trace_of(w, &w->base.x);
    return (uint8_t)(~(of_x | (second_trace_var(w) ^ of_y)) & 1);
#else
    return !trace_of(w, &w->base.x) && second_trace_var(w) == of_y;
#endif
#else
    ecgen_group ECGEN_RAM *s = &w->phase.group;
#if ECGEN_HAS_GROUP
    uint8_t has_no_half = trace_of(w, &w->base.x);
    ECGEN_DECLASSIFY(&has_no_half, sizeof has_no_half);
    if (has_no_half)
        return 0;
#else
    if (trace_of(w, &w->base.x))
        return 0;
#endif
    /* A half has the slope z with z^2 + z = x + a, and its x is the square root of y + xz + x. */
    ecgen_x_plus_a(s);
    solve_quadratic_var(s);
    ecgen_y_plus_xz(s);
    return trace_of(w, &s->t[0]) ^ 1;
#endif
}

#else

/* Those are the points that n takes to infinity. */

#if ECGEN_HAS_GROUP && ECGEN_SHORT_WEIERSTRASS
/* Needs `base`, which may be secret and of any order, and a public `number` < 2^ORDER_BITS.
   Gives p = number * base. Overwrites q. */
static void double_and_add_guarded(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned i = ECGEN_ORDER_BITS;
    ecgen_set_infinity(s);
    /* Invariant: p = (number >> i) * base. */
    while (i--) {
        ecgen_double_times(s, 1);
        if (ECGEN_BIT(w->number, i)) {
            ecgen_get(s, &w->base);
            ecgen_add_guarded(s, ECGEN_FROM_AFFINE);
        }
    }
}
#endif

/* Needs a point of the curve, in both `base` and q. Returns whether it has order n. Overwrites p, q and `number`. */
uint8_t ecgen_in_subgroup_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_bytes_copy(w->number, ecgen_order, ECGEN_NUMBER_BYTES);
#if ECGEN_BINARY_WEIERSTRASS
#if ECGEN_HAS_GROUP
    {
        uint8_t has_order_two = ecgen_is_zero(s, &w->base.x); /* which the ladder does not cover */
        ECGEN_DECLASSIFY(&has_order_two, sizeof has_order_two);
        if (has_order_two)
            return 0;
    }
#else
    if (ecgen_is_zero(s, &w->base.x)) /* order two, which the ladder does not cover */
        return 0;
#endif
    ecgen_ladder_start(s, &w->base);
    ecgen_ladder_run(w, ECGEN_ORDER_BITS);
#elif ECGEN_HAS_GROUP
    double_and_add_guarded(w);
#else
    ecgen_double_and_add_var(w);
#endif
    return ecgen_is_zero(s, &s->p.z);
}

#endif
