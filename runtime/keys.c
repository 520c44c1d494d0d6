/* Reading and checking a public key, making one, and Diffie-Hellman. */
#include "ecgen_internal.h"

#if ECGEN_SHORT_WEIERSTRASS

/* Compressed points. The bit is the parity of y, and y^2 = x^3 + ax + b. */

#if ECGEN_TWO_ADICITY == 1
/* Needs t[1]. Gives q.y = a square root of it, if it has one: its power (Q + 1) / 4, in a field of Q elements. */
static void square_root_var(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe_power_root(&s->q.y, &s->t[1]);
}
#else
/* Needs t[1]. Gives q.y = a square root of it, if it has one. By Tonelli and Shanks: the field has 2^e t + 1 elements,
   with t odd and e = TWO_ADICITY. */
static void square_root_var(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe ECGEN_RAM *root = &s->q.y, *error = &s->t[1], *unity = &s->t[2], *probe = &s->t[0];
    unsigned round, i;
    ecgen_fe_power_root(probe, error); /* to (t - 1) / 2 */
    ecgen_fe_mul(root, probe, error);
    ecgen_fe_mul(error, probe, root);
    ecgen_fe_load(unity, &ecgen_root_of_unity);
    ecgen_fe_load(&s->t[3], &ecgen_one);
    /* Invariant: root^2 = the square * error, error^(2^round) = 1, and `unity` has order 2^(round + 1). */
    for (round = ECGEN_TWO_ADICITY - 1; round; round--) {
        ECGEN_TICK();
        ecgen_fe_copy(probe, error);
        for (i = 1; i < round; i++)
            ecgen_fe_sqr(probe, probe);
        ecgen_fe_sub(probe, probe, &s->t[3]);
        if (!ecgen_is_zero(s, probe)) { /* error^(2^(round - 1)) = -1 */
            ecgen_fe_mul(root, root, unity);
            ecgen_fe_mul(error, error, unity);
            ecgen_fe_mul(error, error, unity);
        }
        ecgen_fe_sqr(unity, unity);
    }
}
#endif

/* Needs x and y in q. Returns the bit that a compressed key holds. Overwrites `number`. */
uint8_t ecgen_sign_bit_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
#if ECGEN_FIELD_EXTENSION
    /* The parity of the lowest non-zero coefficient. Alone in an element, a coefficient is its own integer. */
    unsigned first, i;
    /* Invariant: the words of y before `first` are those of zero coefficients. */
    for (first = 0; first < ECGEN_FE_WORDS; first += ECGEN_FE_COEFFICIENT_WORDS) {
        ecgen_wipe(&s->t[0], sizeof s->t[0]);
        for (i = 0; i < ECGEN_FE_COEFFICIENT_WORDS; i++)
            ((volatile ecgen_word ECGEN_RAM *)s->t[0].word)[i] = s->q.y.word[first + i];
        if (!ecgen_is_zero(s, &s->t[0]))
            break;
    }
    ecgen_fe_to_bytes(w->number, &s->t[0]);
#else
    ecgen_fe_to_bytes(w->number, &s->q.y);
#endif
    return w->number[ECGEN_FIELD_BYTES - 1] & 1;
}

/* Needs q.x. Gives the q.y with this bit, if there is one: the caller checks the equation. Overwrites `number`. */
void ecgen_find_y_var(ecgen_workspace ECGEN_RAM *w, uint8_t sign_bit) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_curve_right(s);
    ECGEN_TICK();
    square_root_var(s);
    if (ecgen_sign_bit_var(w) != sign_bit)
        ecgen_reflect(s);
}

#elif ECGEN_BINARY_WEIERSTRASS

/* Compressed points. The bit is the constant term of z = y / x, and z^2 + z = x + a + b / x^2. */

/* Needs c in t[1]. Gives t[0] = a root of z^2 + z = c, if it has one. Overwrites q.z. The field has degree m. */
static void solve_quadratic_var(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    unsigned i;
    ECGEN_TICK();
#if ECGEN_FIELD_DEGREE % 2
    ecgen_fe_copy(&s->t[0], &s->t[1]);
    /* Invariant: t[1] = c^(4^i), and t[0] is the sum of c^(4^j) for j up to i. At the end that is the half-trace. */
    for (i = 0; i < ECGEN_FIELD_DEGREE / 2; i++) {
        ecgen_fe_sqr(&s->t[1], &s->t[1]);
        ecgen_fe_sqr(&s->t[1], &s->t[1]);
        ecgen_fe_add(&s->t[0], &s->t[0], &s->t[1]);
    }
    ECGEN_TICK();
#else
    /* With d of trace one, in q.z, a root is the sum of c^(2^v) d^(2^u) over u < v < m. */
    ecgen_fe_sub(&s->t[0], &s->t[1], &s->t[1]);
    ecgen_fe_copy(&s->t[2], &s->t[1]);
    ecgen_fe_load(&s->q.z, &ecgen_trace_one);
    /* Invariant: t[0] is that sum over u < v < i, and t[2] is the sum of c^(2^v) over v < i. */
    for (i = 1; i < ECGEN_FIELD_DEGREE; i++) {
        ECGEN_TICK();
        ecgen_fe_sqr(&s->t[2], &s->t[2]);
        ecgen_fe_mul(&s->t[3], &s->t[2], &s->q.z);
        ecgen_fe_sqr(&s->t[0], &s->t[0]);
        ecgen_fe_add(&s->t[0], &s->t[0], &s->t[3]);
        ecgen_fe_add(&s->t[2], &s->t[2], &s->t[1]);
    }
#endif
}

/* Needs t[0]. Returns its constant term. */
static uint8_t constant_term(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe_decode(s->t[1].word, &s->t[0]);
    return (uint8_t)(s->t[1].word[0] & 1);
}

/* Needs x and y in q. Returns the bit that a compressed key holds. */
uint8_t ecgen_sign_bit_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_y_over_x(&w->phase.group);
    return constant_term(&w->phase.group);
}

/* Needs q.x. Gives the q.y with this bit, if there is one: the caller checks the equation. Overwrites q.z.
   x = 0 gives y = 0, which is off the curve. The true point there has order two. */
void ecgen_find_y_var(ecgen_workspace ECGEN_RAM *w, uint8_t sign_bit) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_curve_right(s);
    ECGEN_TICK();
    ecgen_over_x_squared(s);
    solve_quadratic_var(s);
    ecgen_y_from_ratio(s);
    if (constant_term(s) != sign_bit)
        ecgen_reflect(s);
}

#endif

#if ECGEN_HALVINGS

/* The subgroup of a binary curve with cofactor 2 or 4: the points that can be halved once or twice.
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

/* The subgroup: the points that n takes to infinity. */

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

/* Reading a public key. */

/* The first byte of a key (SEC 1, section 2.3.3). A compressed key adds its bit. */
#define TAG_COMPRESSED   2
#define TAG_UNCOMPRESSED 4

#if ECGEN_HAS_GROUP
/* Needs x and y in q, and their gap in t[0]. Gives them in `base`, and returns whether they are a point of order n.
   Only that is public: in a build with ecgen_point_mul, the subgroup's check has no other branch on the point. */
static uint8_t take_secret_point(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    uint8_t on_curve = ecgen_is_zero(s, &s->t[0]);
    ECGEN_DECLASSIFY(&on_curve, sizeof on_curve);
    ecgen_fe_copy(&w->base.x, &s->q.x);
    ecgen_fe_copy(&w->base.y, &s->q.y);
#if ECGEN_HAS_COFACTOR
    if (on_curve) {
        uint8_t in_subgroup = ecgen_in_subgroup_var(w);
        ECGEN_DECLASSIFY(&in_subgroup, sizeof in_subgroup);
        return in_subgroup;
    }
#endif
    return on_curve;
}
#endif

/* Takes a key in any form that ecgen.h names. Gives its x and y in `base`, and returns ECGEN_OK, just if it is a point
   of order n. Overwrites the phase, `base` and `number`. */
int ecgen_read_public_key(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub, size_t length) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
#if ECGEN_READS_COMPRESSED_KEYS
    uint8_t form = TAG_UNCOMPRESSED;
    if (length == ECGEN_PUBLIC_KEY_BYTES) {
        if (*pub++ != TAG_UNCOMPRESSED)
            return ECGEN_ERROR_PUBLIC_KEY;
    } else if (length == ECGEN_COMPRESSED_KEY_BYTES) {
        form = *pub++;
        if ((form | 1) != (TAG_COMPRESSED | 1))
            return ECGEN_ERROR_PUBLIC_KEY;
    } else if (length != 2 * ECGEN_FIELD_BYTES) {
        return ECGEN_ERROR_PUBLIC_KEY;
    }
    if (ecgen_fe_from_bytes(&s->q.x, pub))
        return ECGEN_ERROR_PUBLIC_KEY;
    if (form != TAG_UNCOMPRESSED)
        ecgen_find_y_var(w, form & 1);
    else if (ecgen_fe_from_bytes(&s->q.y, pub + ECGEN_FIELD_BYTES))
        return ECGEN_ERROR_PUBLIC_KEY;
#else
    /* With one byte to an element there is no bare form, as in a build that reads compressed keys of that length. */
    if (length == ECGEN_PUBLIC_KEY_BYTES ? *pub++ != TAG_UNCOMPRESSED
                                         : length != 2 * ECGEN_FIELD_BYTES || ECGEN_FIELD_BYTES == 1)
        return ECGEN_ERROR_PUBLIC_KEY;
    if (ecgen_fe_from_bytes(&s->q.x, pub) || ecgen_fe_from_bytes(&s->q.y, pub + ECGEN_FIELD_BYTES))
        return ECGEN_ERROR_PUBLIC_KEY;
#endif

    ecgen_curve_gap(s);
#if ECGEN_HAS_GROUP
    return take_secret_point(w) ? ECGEN_OK : ECGEN_ERROR_PUBLIC_KEY;
#else
    if (!ecgen_is_zero(s, &s->t[0]))
        return ECGEN_ERROR_PUBLIC_KEY;
    ecgen_fe_copy(&w->base.x, &s->q.x);
    ecgen_fe_copy(&w->base.y, &s->q.y);
#if ECGEN_HAS_COFACTOR
    if (!ecgen_in_subgroup_var(w))
        return ECGEN_ERROR_PUBLIC_KEY;
#endif
    return ECGEN_OK;
#endif
}

int ecgen_check_public_key(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub, size_t pub_len)
{
    return ecgen_read_public_key(w, pub, pub_len);
}

int ecgen_compress_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *compressed, const uint8_t *pub, size_t pub_len)
{
    int status = ecgen_read_public_key(w, pub, pub_len);
    if (status)
        return status;
    ecgen_get(&w->phase.group, &w->base);
    compressed[0] = TAG_COMPRESSED | ecgen_sign_bit_var(w);
    ecgen_fe_to_bytes(compressed + 1, &w->base.x);
    return ECGEN_OK;
}

int ecgen_expand_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *expanded, const uint8_t *pub, size_t pub_len)
{
    int status = ecgen_read_public_key(w, pub, pub_len);
    if (status)
        return status;
    expanded[0] = TAG_UNCOMPRESSED;
    ecgen_fe_to_bytes(expanded + 1, &w->base.x);
    ecgen_fe_to_bytes(expanded + 1 + ECGEN_FIELD_BYTES, &w->base.y);
    return ECGEN_OK;
}

/* Making a key. */

/* Needs 0 < k < n. Writes k * G, which is public. Overwrites what ecgen_multiply_generator does. */
void ecgen_write_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *pub) ECGEN_STACKED
{
    ecgen_multiply_generator(w);
    pub[0] = TAG_UNCOMPRESSED;
    ecgen_fe_to_bytes(pub + 1, &w->phase.group.p.x);
    ecgen_fe_to_bytes(pub + 1 + ECGEN_FIELD_BYTES, &w->phase.group.p.y);
    ECGEN_DECLASSIFY(pub, ECGEN_PUBLIC_KEY_BYTES);
}

int ecgen_public_key(ecgen_workspace ECGEN_RAM *w, uint8_t *pub, const uint8_t *priv)
{
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    ecgen_sc_from_bytes(&w->k, priv);
    ecgen_write_public_key(w, pub);
    return ecgen_finish(w, ECGEN_OK);
}

int ecgen_keygen(ecgen_workspace ECGEN_RAM *w, uint8_t *priv, uint8_t *pub, const uint8_t *random)
{
    if (ecgen_overlap(priv, ECGEN_SCALAR_BYTES, pub, ECGEN_PUBLIC_KEY_BYTES))
        return ECGEN_ERROR_OVERLAP;
    if (!ecgen_scalar_from_random(w, random))
        return ecgen_finish(w, ECGEN_ERROR_RANDOM);
    ecgen_bytes_copy(priv, w->number, ECGEN_SCALAR_BYTES);
    ecgen_write_public_key(w, pub);
    return ecgen_finish(w, ECGEN_OK);
}

/* Diffie-Hellman. */

/* Needs 0 < k < n. Checks the key, and only then writes x of k * pub. Overwrites all of the workspace but k. */
int ecgen_agree(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *pub, size_t length) ECGEN_STACKED
{
    int status = ecgen_read_public_key(w, pub, length);
    if (status)
        return status;
    ecgen_multiply(w);
    ecgen_fe_to_bytes(secret, &w->phase.group.p.x);
    return ECGEN_OK;
}

int ecgen_ecdh(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *priv, const uint8_t *pub, size_t pub_len)
{
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    ecgen_sc_from_bytes(&w->k, priv);
    return ecgen_finish(w, ecgen_agree(w, secret, pub, pub_len));
}

int ecgen_ecdh_cofactor(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *priv, const uint8_t *pub,
                        size_t pub_len)
{
#if ECGEN_HAS_COFACTOR
    if (!ecgen_scalar_is_valid(priv))
        return ecgen_finish(w, ECGEN_ERROR_PRIVATE_KEY);
    /* The key is checked to have order n, so the cofactor can join the scalar mod n. */
    ecgen_sc_from_bytes(&w->k, priv);
    ecgen_sc_load(&w->phase.scalars.a, &ecgen_cofactor);
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    if (!ecgen_scalar_is_valid(w->number)) /* n divides the cofactor: every result is infinity */
        return ecgen_finish(w, ECGEN_ERROR_PUBLIC_KEY);
    return ecgen_finish(w, ecgen_agree(w, secret, pub, pub_len));
#else
    return ecgen_ecdh(w, secret, priv, pub, pub_len);
#endif
}
