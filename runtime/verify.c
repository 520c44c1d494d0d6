/* ECDSA: (r, s) signs the digest e if x(e/s * G + r/s * Q) mod n is r. Everything here is public. */
#include "ecgen_internal.h"

/* The steps that every kind of verification shares. */

/* Checks the digest's length, and that 0 < r, s < n. Gives k = s. */
int ecgen_verify_begin(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, size_t digest_length) ECGEN_STACKED
{
    if (digest_length < ECGEN_MIN_DIGEST_BYTES)
        return ECGEN_ERROR_DIGEST;
    if (!ecgen_scalar_is_valid(sig) || !ecgen_scalar_is_valid(sig + ECGEN_SCALAR_BYTES))
        return ECGEN_ERROR_SIGNATURE;
    ecgen_sc_from_bytes(&w->k, sig + ECGEN_SCALAR_BYTES);
    ECGEN_TICK();
    return ECGEN_OK;
}

/* Needs k = R^2 / s. Gives verifier.u1 = e / s and k = r / s. Overwrites the phase and `number`. */
void ecgen_verify_scalars(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *digest, size_t length)
    ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_lower_scalar(w, &w->k); /* R / s */
    ecgen_sc_from_bytes(&w->verifier.u1, ecgen_shorten_digest(w, digest, length));
    ecgen_sc_mul(&w->verifier.u1, &w->k, &w->verifier.u1);
    ecgen_sc_from_bytes(&w->phase.scalars.a, sig);
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a);
}

#if ECGEN_MATCH_BY_CANDIDATES

/* How many bytes of `number` lie above those of an element. */
#define BYTES_ABOVE_FIELD (ECGEN_NUMBER_BYTES - ECGEN_FIELD_BYTES)

/* Needs p. Returns ECGEN_OK just if it is finite, and its x mod n is r. Overwrites q and `number`.
   Trying each x = r + jn that the field holds costs less than the inversion that would give x. */
int ecgen_verify_match(ecgen_workspace ECGEN_RAM *w, const uint8_t *r) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    if (ecgen_is_zero(s, &s->p.z))
        return ECGEN_ERROR_SIGNATURE;
    ecgen_set_number(w, r, ECGEN_SCALAR_BYTES);
    /* Invariant: `number` = r + jn, and no smaller j matches. It has a spare bit, so it leaves the field before it
     * wraps. */
    while (!ecgen_bytes_any(w->number, BYTES_ABOVE_FIELD) &&
           !ecgen_fe_from_bytes(&s->q.x, w->number + BYTES_ABOVE_FIELD)) {
        ecgen_compare_x(s);
        if (ecgen_is_zero(s, &s->t[0]))
            return ECGEN_OK;
        ecgen_number_adjust(w->number, 0, 1);
    }
    return ECGEN_ERROR_SIGNATURE;
}

#else

/* Needs p. Returns ECGEN_OK just if it is finite, and its x mod n is r. Overwrites the phase, k and `number`. */
int ecgen_verify_match(ecgen_workspace ECGEN_RAM *w, const uint8_t *r) ECGEN_STACKED
{
    if (ecgen_is_zero(&w->phase.group, &w->phase.group.p.z))
        return ECGEN_ERROR_SIGNATURE;
    ecgen_normalize(&w->phase.group);
    ecgen_fe_to_bytes(w->number, &w->phase.group.p.x);
    ecgen_sc_from_long(w, &w->k, w->number, ECGEN_FIELD_BYTES);
    ecgen_sc_to_bytes(w->number, ECGEN_SCALAR_BYTES, &w->k);
    if (ecgen_bytes_less(w->number, r, ECGEN_SCALAR_BYTES) || ecgen_bytes_less(r, w->number, ECGEN_SCALAR_BYTES))
        return ECGEN_ERROR_SIGNATURE;
    return ECGEN_OK;
}

#endif

/* One signature. */

int ecgen_verify(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *pub, size_t pub_len,
                 const uint8_t *digest, size_t digest_len)
{
    int status = ecgen_verify_begin(w, sig, digest_len);
    if (!status)
        status = ecgen_read_public_key(w, pub, pub_len);
    if (status)
        return status;
    ECGEN_TICK();
    ecgen_invert_scalar(w, &w->k, &w->k);
    ecgen_verify_scalars(w, sig, digest, digest_len);
    ecgen_combine_var(w);
    return ecgen_verify_match(w, sig);
}

/* With a key that is checked once, and kept in the form that verifies fastest. */

int ecgen_prepare_key(ecgen_workspace ECGEN_RAM *w, ecgen_prepared_key ECGEN_RAM *key, const uint8_t *pub,
                      size_t pub_len)
{
    int status = ecgen_read_public_key(w, pub, pub_len);
    if (status) {
        ecgen_wipe(key, sizeof *key);
        return status;
    }
#if ECGEN_KEY_TEETH
    ecgen_build_key_comb_var(w, key);
#else
    ecgen_fe_copy(&key->table[0].x, &w->base.x);
    ecgen_fe_copy(&key->table[0].y, &w->base.y);
#endif
    return ECGEN_OK;
}

int ecgen_verify_prepared(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const ecgen_prepared_key ECGEN_RAM *key,
                          const uint8_t *digest, size_t digest_len)
{
    int status = ecgen_verify_begin(w, sig, digest_len);
    if (status)
        return status;
    /* No point of odd order is all zeros; a key that was refused is. */
    if (!ecgen_bytes_any((const uint8_t ECGEN_RAM *)key->table, sizeof key->table[0]))
        return ECGEN_ERROR_PUBLIC_KEY;
    ecgen_invert_scalar(w, &w->k, &w->k);
    ecgen_verify_scalars(w, sig, digest, digest_len);
#if ECGEN_KEY_TEETH
    ecgen_interleave_var(w, key);
#else
    ecgen_fe_copy(&w->base.x, &key->table[0].x);
    ecgen_fe_copy(&w->base.y, &key->table[0].y);
    ecgen_combine_var(w);
#endif
    return ecgen_verify_match(w, sig);
}

/* Verifying several signatures with one inversion mod n for each ECGEN_BATCH of them. Each gets its own result. */

/* Gives each item's result so far, and where that is ECGEN_OK, R^2 / s in verifier.batch: Montgomery's trick.
   Overwrites the phase, k and verifier.u1. */
static void invert_together(ecgen_workspace ECGEN_RAM *w, int *results, const ecgen_batch_item *items, uint8_t count)
    ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *product = &w->verifier.u1;
    uint8_t i, one = 1;
    ecgen_words_from_bytes(product->word, ECGEN_SC_WORDS, &one, 1); /* any first factor cancels */
    /* Invariant: `product` is that of s / R over the good items before i, and each of those has its own in `batch`. */
    for (i = 0; i < count; i++) {
        results[i] = ecgen_verify_begin(w, items[i].sig, items[i].digest_len);
        if (!results[i]) {
            ecgen_sc_copy(&w->verifier.batch[i], product);
            ecgen_sc_mul(product, product, &w->k);
        }
    }
    ecgen_invert_scalar(w, product, product);
    /* Invariant: `product` is R^2 over that product, and the good items from i on have their R^2 / s. */
    while (i--) {
        if (!results[i]) {
            ecgen_sc_mul(&w->verifier.batch[i], &w->verifier.batch[i], product);
            ecgen_sc_from_bytes(&w->k, items[i].sig + ECGEN_SCALAR_BYTES);
            ecgen_sc_mul(product, product, &w->k);
        }
    }
}

/* Needs the item's R^2 / s in verifier.batch[i]. Returns its result. Overwrites all of the workspace but that batch. */
static int verify_item(ecgen_workspace ECGEN_RAM *w, const ecgen_batch_item *item, uint8_t i) ECGEN_STACKED
{
    int status = ecgen_read_public_key(w, item->pub, item->pub_len);
    if (status)
        return status;
    ecgen_sc_copy(&w->k, &w->verifier.batch[i]);
    ecgen_verify_scalars(w, item->sig, item->digest, item->digest_len);
    ecgen_combine_var(w);
    return ecgen_verify_match(w, item->sig);
}

int ecgen_verify_batch(ecgen_workspace ECGEN_RAM *w, int *results, const ecgen_batch_item *items, size_t count)
{
    int status = ECGEN_OK;
    /* Invariant: the items before `items` have their results, and `status` is ECGEN_OK just if all of those are. */
    while (count) {
        uint8_t i, group = count < ECGEN_BATCH ? (uint8_t)count : ECGEN_BATCH;
        invert_together(w, results, items, group);
        for (i = 0; i < group; i++, items++, results++, count--) {
            if (!*results)
                *results = verify_item(w, items, i);
            if (*results)
                status = ECGEN_ERROR_SIGNATURE;
        }
    }
    return status;
}
