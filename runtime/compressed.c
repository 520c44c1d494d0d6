/* Compressed points: the bit that stands for y, and finding y again. */
#include "ecgen_internal.h"

#if ECGEN_SHORT_WEIERSTRASS

/* The bit is the parity of y, and y^2 = x^3 + ax + b. */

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

/* The bit is the constant term of z = y / x, and z^2 + z = x + a + b / x^2. */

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
