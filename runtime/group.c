/* Points and scalars, for protocols that are built on the group itself. Only whether an input is valid is public. */
#include "ecgen_internal.h"

#if ECGEN_HAS_GROUP

/* Points. */

/* Here `base` and the tables made from it are secret, and ecgen_finish would leave them. Returns `status`. */
static int wipe_whole_workspace(ecgen_workspace ECGEN_RAM *w, int status) ECGEN_STACKED
{
    ecgen_wipe(w, sizeof *w);
    return status;
}

/* Needs x and y in p, and writes them as an uncompressed point. */
static void write_point(const ecgen_group ECGEN_RAM *s, uint8_t *out) ECGEN_STACKED
{
    out[0] = 4;
    ecgen_fe_to_bytes(out + 1, &s->p.x);
    ecgen_fe_to_bytes(out + 1 + ECGEN_FIELD_BYTES, &s->p.y);
}

/* Checks the inputs, and only then writes scalar * point. Overwrites all of the workspace. */
static ECGEN_NO_INLINE int write_product(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *scalar,
                                         const uint8_t *point, size_t length) ECGEN_STACKED
{
    int status;
    if (!ecgen_scalar_is_valid(scalar))
        return ECGEN_ERROR_SCALAR;
    ecgen_sc_from_bytes(&w->k, scalar);
    status = ecgen_read_public_key(w, point, length);
    if (status)
        return status;
    ecgen_multiply(w);
    write_point(&w->phase.group, out);
    return ECGEN_OK;
}

/* Checks both points, and only then writes a + b, or a - b. Overwrites all of the workspace. */
static ECGEN_NO_INLINE int write_sum(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a, size_t a_len,
                                     const uint8_t *b, size_t b_len, uint8_t subtract) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    uint8_t infinite;
    if (ecgen_read_public_key(w, a, a_len))
        return ECGEN_ERROR_PUBLIC_KEY;
    ecgen_fe_copy(&w->first.x, &w->base.x);
    ecgen_fe_copy(&w->first.y, &w->base.y);
    if (ecgen_read_public_key(w, b, b_len))
        return ECGEN_ERROR_PUBLIC_KEY;

    ecgen_get(s, &w->first);
    ecgen_to_table_form(s);
    ecgen_take(s, ECGEN_FROM_AFFINE);
    ecgen_get(s, &w->base);
    ecgen_to_table_form(s);
    ecgen_negate_if_var(s, subtract);
    ecgen_add_guarded(s, ECGEN_FROM_AFFINE); /* whether the two are equal stays secret */
    infinite = ecgen_is_zero(s, &s->p.z);
    ECGEN_DECLASSIFY(&infinite, sizeof infinite);
    if (infinite)
        return ECGEN_ERROR_INFINITY;
    ecgen_normalize(s);
    ecgen_from_table_form(s);
    write_point(s, out);
    return ECGEN_OK;
}

int ecgen_point_mul(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *scalar, const uint8_t *point,
                    size_t point_len)
{
    const int status = wipe_whole_workspace(w, write_product(w, out, scalar, point, point_len));
    return ecgen_finish_stack(status);
}

int ecgen_point_add(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a, size_t a_len, const uint8_t *b,
                    size_t b_len)
{
    const int status = wipe_whole_workspace(w, write_sum(w, out, a, a_len, b, b_len, 0));
    return ecgen_finish_stack(status);
}

int ecgen_point_sub(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a, size_t a_len, const uint8_t *b,
                    size_t b_len)
{
    const int status = wipe_whole_workspace(w, write_sum(w, out, a, a_len, b, b_len, 1));
    return ecgen_finish_stack(status);
}

/* Scalars. */

/* Gives k = a and scalars.a = b. Returns whether both are below n, which is public. */
static ECGEN_NO_INLINE uint8_t read_operands(ecgen_workspace ECGEN_RAM *w, const uint8_t *a, const uint8_t *b)
    ECGEN_STACKED
{
    uint8_t in_range = ecgen_bytes_less(a, ECGEN_ORDER_BYTES, ECGEN_SCALAR_BYTES);
    in_range &= ecgen_bytes_less(b, ECGEN_ORDER_BYTES, ECGEN_SCALAR_BYTES);
    ECGEN_DECLASSIFY(&in_range, sizeof in_range);
    ecgen_sc_from_bytes(&w->k, a);
    ecgen_sc_from_bytes(&w->phase.scalars.a, b);
    return in_range;
}

/* The arithmetic is kept out of line, as a compiler may put a routine's temporaries in the frame of its caller. */

/* Needs what read_operands gave. Writes the sum, or the difference. */
static ECGEN_NO_INLINE void write_scalar_sum(ecgen_workspace ECGEN_RAM *w, uint8_t *out, uint8_t subtract) ECGEN_STACKED
{
    if (subtract)
        ecgen_sc_sub(&w->k, &w->k, &w->phase.scalars.a);
    else
        ecgen_sc_add(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_to_bytes(out, ECGEN_SCALAR_BYTES, &w->k);
}

/* Needs what read_operands gave. Writes the product. Each sc_mul divides by R, and the constant is stored as R^2. */
static ECGEN_NO_INLINE void write_scalar_product(ecgen_workspace ECGEN_RAM *w, uint8_t *out) ECGEN_STACKED
{
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a);
    ecgen_sc_mul(&w->k, ecgen_sc_in_ram(w, &ecgen_scalar_factor), &w->k);
    ecgen_sc_to_bytes(out, ECGEN_SCALAR_BYTES, &w->k);
}

/* Needs 0 < a < n. Writes 1 / a, from the R^2 / a that sc_inv gives. */
static ECGEN_NO_INLINE void write_inverse(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a) ECGEN_STACKED
{
    ecgen_sc_from_bytes(&w->phase.scalars.a, a);
    ecgen_invert_scalar(w, &w->k, &w->phase.scalars.a);
    ecgen_lower_scalar(w, &w->k);
    ecgen_lower_scalar(w, &w->k);
    ecgen_sc_to_bytes(out, ECGEN_SCALAR_BYTES, &w->k);
}

/* Needs at most REDUCE_MAX_BYTES. Writes their number mod n. */
static ECGEN_NO_INLINE void write_residue(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *in,
                                          unsigned length) ECGEN_STACKED
{
    uint8_t ECGEN_RAM *padded = w->phase.scalars.padded;
    ecgen_bytes_zero(padded, ECGEN_REDUCE_MAX_BYTES - length);
    ecgen_bytes_copy(padded + (ECGEN_REDUCE_MAX_BYTES - length), in, length);
    ecgen_sc_from_long(w, &w->k, padded, ECGEN_REDUCE_MAX_BYTES);
    ecgen_sc_to_bytes(out, ECGEN_SCALAR_BYTES, &w->k);
}

int ecgen_scalar_add(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    if (!read_operands(w, a, b))
        return ecgen_finish(w, ECGEN_ERROR_SCALAR);
    write_scalar_sum(w, out, 0);
    return ecgen_finish(w, ECGEN_OK);
}

int ecgen_scalar_sub(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    if (!read_operands(w, a, b))
        return ecgen_finish(w, ECGEN_ERROR_SCALAR);
    write_scalar_sum(w, out, 1);
    return ecgen_finish(w, ECGEN_OK);
}

int ecgen_scalar_mul(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a, const uint8_t *b)
{
    if (!read_operands(w, a, b))
        return ecgen_finish(w, ECGEN_ERROR_SCALAR);
    write_scalar_product(w, out);
    return ecgen_finish(w, ECGEN_OK);
}

int ecgen_scalar_invert(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *a)
{
    if (!ecgen_scalar_is_valid(a))
        return ecgen_finish(w, ECGEN_ERROR_SCALAR);
    write_inverse(w, out, a);
    return ecgen_finish(w, ECGEN_OK);
}

int ecgen_scalar_reduce(ecgen_workspace ECGEN_RAM *w, uint8_t *out, const uint8_t *in, size_t length)
{
    if (length > ECGEN_REDUCE_MAX_BYTES)
        return ecgen_finish(w, ECGEN_ERROR_LENGTH);
    write_residue(w, out, in, (unsigned)length);
    return ecgen_finish(w, ECGEN_OK);
}

#endif
