/* What Montgomery and Edwards curves add. Their keys are little-endian, and a private key is clamped.

   On an Edwards curve every pair of points can be added, and the identity is a point like any other: (0, 1). Where a
   comment on shared code says infinity it means that point, and where it needs a finite point, any will do. A
   multiplier may be 0. To give p is also to give the registers that belong to it: e, h and the coefficients. */
#ifndef ECGEN_CLAMPED_H
#define ECGEN_CLAMPED_H

/* Formulas. The ladder's points have only x and z, and its t[2] and t[3] are base.x and (A + 2) / 4. */

/* Gives p.x = p.x / p.z, which is 0 at infinity. */
ECGEN_NO_INLINE void ecgen_ladder_finish(ecgen_group ECGEN_RAM *s);

#if ECGEN_EDWARDS
/* Gives p = the identity. */
ECGEN_NO_INLINE void ecgen_start_at_identity(ecgen_group ECGEN_RAM *s);
/* Needs q with its own z. Gives p = q. */
ECGEN_NO_INLINE void ecgen_start_at_q(ecgen_group ECGEN_RAM *s);
/* In Niels form, q.z is d x y. For a = -1, q.x and q.y are (y - x) / 2 and (y + x) / 2; otherwise they are x and y.
   These need q in that form, and `flag`: if it is set, they take -q. They give p = q, and p = p + q. Overwrite q. */
ECGEN_NO_INLINE void ecgen_start_at_niels(ecgen_group ECGEN_RAM *s);
ECGEN_NO_INLINE void ecgen_add_niels(ecgen_group ECGEN_RAM *s);
/* Needs p. Gives t[0] = the `dt` that goes with its x, y and z. */
ECGEN_NO_INLINE void ecgen_entry_term(ecgen_group ECGEN_RAM *s);
/* Gives t[0] = -q.x. */
ECGEN_NO_INLINE void ecgen_minus_x(ecgen_group ECGEN_RAM *s);
/* Gives t[0] = -q.x and t[1] = -dt. */
ECGEN_NO_INLINE void ecgen_minus_x_and_dt(ecgen_group ECGEN_RAM *s);
/* Needs q.y. A point with that y has x^2 = u / v, for u = y^2 - 1 and v = d y^2 - a. Gives q.x = u and t[1] = u v. */
ECGEN_NO_INLINE void ecgen_ratio_from_y(ecgen_group ECGEN_RAM *s);

/* A comb in Niels form. */

ECGEN_NO_INLINE void ecgen_get_niels(ecgen_group ECGEN_RAM *s, const ecgen_point ECGEN_ROM *entry) ECGEN_STACKED;
#endif

/* Keys. */

ECGEN_NO_INLINE void ecgen_bytes_reverse(uint8_t *to, const uint8_t *from, unsigned length) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_set_little_endian(ecgen_workspace ECGEN_RAM *w, const uint8_t *bytes, unsigned length)
    ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_clamp(ecgen_workspace ECGEN_RAM *w, const uint8_t *bytes) ECGEN_STACKED;
ECGEN_NO_INLINE uint8_t ecgen_is_not_blank(const uint8_t *bytes, unsigned length) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_draw_key(ecgen_workspace ECGEN_RAM *w, uint8_t *priv, const uint8_t *pub,
                                   const uint8_t *random, unsigned length) ECGEN_STACKED;
uint8_t ecgen_clamped_answers_fail(ecgen_workspace ECGEN_RAM *w);

/* The last FIELD_BYTES of `number`: where it holds an element's bytes. */
#define ECGEN_ELEMENT_IN(number) ((number) + (ECGEN_NUMBER_BYTES - ECGEN_FIELD_BYTES))

/* The function of RFC 7748. */

ECGEN_NO_INLINE void ecgen_read_u_var(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_multiply_u(ecgen_workspace ECGEN_RAM *w, const uint8_t *priv) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_write_public_u(ecgen_workspace ECGEN_RAM *w, uint8_t *pub, const uint8_t *priv) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_agree_on_u(ecgen_workspace ECGEN_RAM *w, uint8_t *secret, const uint8_t *priv,
                                     const uint8_t *pub, size_t length) ECGEN_STACKED;

#if ECGEN_HAS_EDDSA

/* EdDSA. */

/* Its hash, whose digest has SIGNATURE_BYTES. absorb and close leave the stack to the caller's ecgen_finish. */
#if ECGEN_HAS_SHAKE256
extern const uint8_t ECGEN_ROM ecgen_keccak_path[24];
ECGEN_NO_INLINE void ecgen_keccak_permute(uint32_t ECGEN_RAM *lanes);
ECGEN_NO_INLINE void ecgen_shake256_absorb(ecgen_shake256_state ECGEN_RAM *state, const uint8_t *message,
                                           size_t length);
ECGEN_NO_INLINE void ecgen_shake256_close(ecgen_shake256_state ECGEN_RAM *state, uint8_t *out, size_t out_len);
#define ecgen_eddsa_init                 ecgen_shake256_init
#define ecgen_eddsa_absorb               ecgen_shake256_absorb
#define ecgen_eddsa_close(state, digest) ecgen_shake256_close(state, digest, ECGEN_SIGNATURE_BYTES)
#else
#define ecgen_eddsa_init   ecgen_sha512_init
#define ecgen_eddsa_absorb ecgen_sha512_absorb
#define ecgen_eddsa_close  ecgen_sha512_close
#endif

/* The forms of RFC 8032. With SHAKE256 the first is the second with an empty context. */
#define ECGEN_FORM_PLAIN     0
#define ECGEN_FORM_CONTEXT   1
#define ECGEN_FORM_PREHASHED 2

ECGEN_NO_INLINE void ecgen_start_hash(ecgen_eddsa_hash ECGEN_RAM *hash, uint8_t form, const uint8_t *context,
                                      uint8_t context_len) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_hash_to_scalar(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r,
                                          ecgen_eddsa_hash ECGEN_RAM *hash) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_encode_multiple(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
ECGEN_NO_INLINE void ecgen_expand_seed(ecgen_workspace ECGEN_RAM *w, const uint8_t *priv) ECGEN_STACKED;
ECGEN_NO_INLINE uint8_t ecgen_has_small_order_var(ecgen_group ECGEN_RAM *s) ECGEN_STACKED;
ECGEN_NO_INLINE int ecgen_read_edwards_key(ecgen_workspace ECGEN_RAM *w, const uint8_t *pub, size_t length)
    ECGEN_STACKED;

#if ECGEN_HAS_SIGN
ECGEN_NO_INLINE int ecgen_sign_in_form(ecgen_workspace ECGEN_RAM *w, uint8_t *sig,
                                       const ecgen_signing_key ECGEN_RAM *key, const uint8_t *message, size_t length,
                                       uint8_t form, const uint8_t *context, size_t context_len) ECGEN_STACKED;
#endif
#if ECGEN_HAS_VERIFY
int ecgen_read_signature(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub, size_t pub_len)
    ECGEN_STACKED;
void ecgen_start_challenge(ecgen_eddsa_hash ECGEN_RAM *hash, const uint8_t *sig, const uint8_t *pub, uint8_t form,
                           const uint8_t *context, uint8_t context_len) ECGEN_STACKED;
void ecgen_shorten_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
int ecgen_check_equation(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED;
#endif

#endif

#endif
