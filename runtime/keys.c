/* Reading and checking a public key, making one, and Diffie-Hellman. */
#include "ecgen_internal.h"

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
