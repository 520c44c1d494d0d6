/* EdDSA (RFC 8032): R and s sign a message for the key A if the cofactor takes s * G - k * A - R to the identity, where
   k hashes R, A and the message. Everything here is public. */
#include "ecgen_internal.h"

/* Reading a point. */

/* By Tonelli and Shanks: p = 2^e t + 1, with t odd and e = TWO_ADICITY. Needs u in q.x, u v in t[1] and its power
   (t - 1) / 2 in t[0], with v not 0. Gives q.x = a square root of u / v, if it has one, with no inversion. */
static void root_of_ratio_var(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe ECGEN_RAM *root = &s->q.x, *probe = &s->t[0];
    ecgen_fe_mul(root, root, probe);
#if ECGEN_TWO_ADICITY > 1
    {
        ecgen_fe ECGEN_RAM *error = &s->t[1], *unity = &s->t[2], *one = &s->t[3];
        unsigned round, i;
        ecgen_fe_sqr(probe, probe);
        ecgen_fe_mul(error, error, probe);
        ecgen_fe_load(unity, &ecgen_root_of_unity);
        ecgen_fe_load(one, &ecgen_one);
        /* Invariant: root^2 = error u / v, and `unity` has order 2^(round + 1). If u / v is a square other than 0,
           error^(2^round) = 1. */
        for (round = ECGEN_TWO_ADICITY - 1; round; round--) {
            ECGEN_TICK();
            ecgen_fe_copy(probe, error);
            for (i = 1; i < round; i++)
                ecgen_fe_sqr(probe, probe);
            ecgen_fe_sub(probe, probe, one);
            if (!ecgen_is_zero(s, probe)) {
                ecgen_fe_mul(root, root, unity);
                ecgen_fe_mul(error, error, unity);
                ecgen_fe_mul(error, error, unity);
            }
            ecgen_fe_sqr(unity, unity);
        }
    }
#endif
}

/* Returns whether the bytes hold a y below p. If so, gives it in point->y, and in point->x the u v of its ratio.
   Overwrites the phase and `number`. */
static uint8_t read_y_var(ecgen_workspace ECGEN_RAM *w, ecgen_affine ECGEN_RAM *point, const uint8_t *encoding)
    ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_set_little_endian(w, encoding, ECGEN_PUBLIC_KEY_BYTES);
    w->number[ECGEN_NUMBER_BYTES - ECGEN_PUBLIC_KEY_BYTES] &= 0x7f;
    if (ecgen_bytes_any(w->number, ECGEN_NUMBER_BYTES - ECGEN_FIELD_BYTES) ||
        ecgen_fe_from_bytes(&s->q.y, ECGEN_ELEMENT_IN(w->number)))
        return 0;
    ecgen_ratio_from_y(s);
    ecgen_fe_copy(&point->x, &s->t[1]);
    ecgen_fe_copy(&point->y, &s->q.y);
    return 1;
}

/* The long part of a root: to the power (t - 1) / 2. */
#define raise_x(point) (ECGEN_TICK(), ecgen_fe_power_ratio(&(point)->x, &(point)->x))

/* Needs what read_y_var gave for these bytes, with x raised. Returns whether they are the one encoding of a point.
   If so, gives its negative, which is what verifying adds, both in q and in `point`. Overwrites the phase and `number`.
 */
static uint8_t find_opposite_var(ecgen_workspace ECGEN_RAM *w, ecgen_affine ECGEN_RAM *point, const uint8_t *encoding)
    ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    const uint8_t is_odd = encoding[ECGEN_PUBLIC_KEY_BYTES - 1] >> 7;
    ecgen_fe_copy(&s->q.y, &point->y);
    ecgen_ratio_from_y(s);
    ecgen_fe_copy(&s->t[0], &point->x);
    root_of_ratio_var(s);
    ecgen_curve_gap(s);
    if (!ecgen_is_zero(s, &s->t[0]) || (is_odd && ecgen_is_zero(s, &s->q.x)))
        return 0;
    ecgen_fe_to_bytes(w->number, &s->q.x);
    ecgen_negate_if_var(s, (w->number[ECGEN_FIELD_BYTES - 1] & 1) == is_odd);
    ecgen_fe_copy(&point->x, &s->q.x);
    ecgen_fe_copy(&point->y, &s->q.y);
    return 1;
}

/* Returns whether the cofactor takes p to the identity. Overwrites p. That multiple has odd order, so it is not
   (0, -1), the only other point with x = 0. */
uint8_t ecgen_has_small_order_var(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_double_times(s, ECGEN_COFACTOR_BITS);
    return ecgen_is_zero(s, &s->p.x);
}

/* As find_opposite_var for `base`, but a point of small order is refused too. */
static uint8_t find_key_var(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub) ECGEN_STACKED
{
    if (!find_opposite_var(w, &w->base, pub))
        return 0;
    ecgen_take(&w->phase.group, ECGEN_FROM_AFFINE);
    return !ecgen_has_small_order_var(&w->phase.group);
}

/* Returns ECGEN_OK just if the key encodes a point A that is not of small order, and then gives `base` = -A.
   Overwrites the phase, `base` and `number`. */
int ecgen_read_edwards_key(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub, size_t length) ECGEN_STACKED
{
    if (length != ECGEN_PUBLIC_KEY_BYTES || !read_y_var(w, &w->base, pub))
        return ECGEN_ERROR_PUBLIC_KEY;
    raise_x(&w->base);
    return find_key_var(w, pub) ? ECGEN_OK : ECGEN_ERROR_PUBLIC_KEY;
}

int ecgen_check_public_key(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub, size_t pub_len)
{
    return ecgen_read_edwards_key(w, pub, pub_len);
}

/* The steps that every kind of verification shares. */

/* Checks the key, that R is a point, and that s < n. Gives `base` = -A, verifier.commitment = -R and verifier.u1 = s.
   Overwrites the phase and `number`. */
int ecgen_read_signature(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub, size_t pub_len)
    ECGEN_STACKED
{
    ecgen_affine ECGEN_RAM *commitment = &w->verifier.commitment;
    if (pub_len != ECGEN_PUBLIC_KEY_BYTES || !read_y_var(w, &w->base, pub) || !read_y_var(w, commitment, sig))
        return ecgen_read_edwards_key(w, pub, pub_len) ? ECGEN_ERROR_PUBLIC_KEY : ECGEN_ERROR_SIGNATURE;
#if ECGEN_ROOTS_PAIRED
    /* Each square waits for the one before, so two chains take little longer than one. */
    ECGEN_TICK();
    ecgen_fe_power_ratio_twice(&w->base.x, &commitment->x);
#else
    raise_x(&w->base);
    raise_x(commitment);
#endif
    if (!find_key_var(w, pub))
        return ECGEN_ERROR_PUBLIC_KEY;
    if (!find_opposite_var(w, commitment, sig))
        return ECGEN_ERROR_SIGNATURE;
    ecgen_set_little_endian(w, sig + ECGEN_PUBLIC_KEY_BYTES, ECGEN_SCALAR_BYTES);
    if (!ecgen_bytes_less(w->number, ecgen_order, ECGEN_NUMBER_BYTES))
        return ECGEN_ERROR_SIGNATURE;
    ecgen_sc_from_long(w, &w->verifier.u1, w->number, ECGEN_NUMBER_BYTES);
    return ECGEN_OK;
}

/* Starts the hash that gives k. The message is to follow. */
void ecgen_start_challenge(ecgen_eddsa_hash ECGEN_RAM *hash, const uint8_t *sig, const uint8_t *pub, uint8_t form,
                           const uint8_t *context, uint8_t context_len) ECGEN_STACKED
{
    ecgen_start_hash(hash, form, context, context_len);
    ecgen_eddsa_absorb(hash, sig, ECGEN_PUBLIC_KEY_BYTES);
    ecgen_eddsa_absorb(hash, pub, ECGEN_PUBLIC_KEY_BYTES);
}

/* Needs k, and what ecgen_read_signature gives. Returns ECGEN_OK just if the equation holds. Overwrites the workspace.
   A need not have order n, so reducing k may change k * A, but only by a point that the cofactor removes. */
int ecgen_check_equation(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
#if ECGEN_NAF_SHORTENS
    ecgen_shorten_var(w);
    ecgen_combine_var(w);
#else
    ecgen_combine_var(w);
    ecgen_get(&w->phase.group, &w->verifier.commitment);
    ecgen_add_var(&w->phase.group, ECGEN_FROM_AFFINE);
#endif
    return ecgen_has_small_order_var(&w->phase.group) ? ECGEN_OK : ECGEN_ERROR_SIGNATURE;
}

/* A message in one piece. */

/* Gives k. Overwrites the phase and `digest`. Apart from the sum, so that the two frames do not add up. */
static ECGEN_NO_INLINE void hash_challenge(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub,
                                           const uint8_t *message, size_t length, uint8_t form, const uint8_t *context,
                                           uint8_t context_len) ECGEN_STACKED
{
    ecgen_start_challenge(&w->phase.eddsa, sig, pub, form, context, context_len);
    ecgen_eddsa_absorb(&w->phase.eddsa, message, length);
    ecgen_hash_to_scalar(w, &w->k, &w->phase.eddsa);
}

int ecgen_verify_message(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub, size_t pub_len,
                         const uint8_t *message, size_t length)
{
    const int status = ecgen_read_signature(w, sig, pub, pub_len);
    if (status)
        return status;
    hash_challenge(w, sig, pub, message, length, ECGEN_FORM_PLAIN, NULL, 0);
    return ecgen_check_equation(w);
}

int ecgen_verify_context(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub, size_t pub_len,
                         const uint8_t *message, size_t length, const uint8_t *context, size_t context_len)
{
    const int status =
        context_len > ECGEN_MAX_CONTEXT_BYTES ? ECGEN_ERROR_LENGTH : ecgen_read_signature(w, sig, pub, pub_len);
    if (status)
        return status;
    hash_challenge(w, sig, pub, message, length, ECGEN_FORM_CONTEXT, context, (uint8_t)context_len);
    return ecgen_check_equation(w);
}

int ecgen_verify_prehashed(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub, size_t pub_len,
                           const uint8_t *digest, const uint8_t *context, size_t context_len)
{
    const int status =
        context_len > ECGEN_MAX_CONTEXT_BYTES ? ECGEN_ERROR_LENGTH : ecgen_read_signature(w, sig, pub, pub_len);
    if (status)
        return status;
    hash_challenge(w, sig, pub, digest, ECGEN_PREHASH_BYTES, ECGEN_FORM_PREHASHED, context, (uint8_t)context_len);
    return ecgen_check_equation(w);
}

/* A message in pieces. The workspace is free for other calls between them. */

static void copy_point(ecgen_affine ECGEN_RAM *to, const ecgen_affine ECGEN_RAM *from) ECGEN_STACKED
{
    ecgen_fe_copy(&to->x, &from->x);
    ecgen_fe_copy(&to->y, &from->y);
}

/* Needs what ecgen_read_signature has left, and its status. Gives a verifier that is started, or after an error one
 * that is all zeros. */
static void start_verifier(ecgen_workspace ECGEN_RAM *w, ecgen_verifier ECGEN_RAM *v, int status, const uint8_t *sig,
                           const uint8_t *pub, uint8_t form, const uint8_t *context, uint8_t context_len) ECGEN_STACKED
{
    ecgen_wipe(v, sizeof *v);
    if (status)
        return;
    copy_point(&v->key, &w->base);
    copy_point(&v->commitment, &w->verifier.commitment);
    ecgen_sc_copy(&v->s, &w->verifier.u1);
    ecgen_start_challenge(&v->hash, sig, pub, form, context, context_len);
    v->is_started = 1;
}

int ecgen_verify_init(ecgen_workspace ECGEN_RAM *w, ecgen_verifier ECGEN_RAM *v, const uint8_t *sig, const uint8_t *pub,
                      size_t pub_len)
{
    const int status = ecgen_read_signature(w, sig, pub, pub_len);
    start_verifier(w, v, status, sig, pub, ECGEN_FORM_PLAIN, NULL, 0);
    return status;
}

int ecgen_verify_init_context(ecgen_workspace ECGEN_RAM *w, ecgen_verifier ECGEN_RAM *v, const uint8_t *sig,
                              const uint8_t *pub, size_t pub_len, const uint8_t *context, size_t context_len)
{
    const int status =
        context_len > ECGEN_MAX_CONTEXT_BYTES ? ECGEN_ERROR_LENGTH : ecgen_read_signature(w, sig, pub, pub_len);
    start_verifier(w, v, status, sig, pub, ECGEN_FORM_CONTEXT, context, (uint8_t)context_len);
    return status;
}

void ecgen_verify_update(ecgen_verifier ECGEN_RAM *v, const uint8_t *message, size_t length)
{
    if (v->is_started == 1)
        ecgen_eddsa_absorb(&v->hash, message, length);
}

int ecgen_verify_final(ecgen_workspace ECGEN_RAM *w, ecgen_verifier ECGEN_RAM *v)
{
    if (v->is_started != 1)
        return ECGEN_ERROR_SIGNATURE;
    ecgen_hash_to_scalar(w, &w->k, &v->hash);
    copy_point(&w->base, &v->key);
    copy_point(&w->verifier.commitment, &v->commitment);
    ecgen_sc_copy(&w->verifier.u1, &v->s);
    ecgen_wipe(v, sizeof *v);
    return ecgen_check_equation(w);
}
