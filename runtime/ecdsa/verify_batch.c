/* Verifying several signatures with one inversion mod n for each ECGEN_BATCH of them. Each gets its own result. */
#include "ecgen_internal.h"

/* Leaves what sc_inv gives for s in verifier.batch for each item whose result is still ECGEN_OK. */
static void invert_together(ecgen_workspace ECGEN_RAM *w, int *results, const ecgen_batch_item *items, uint8_t count)
    ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *product = &w->verifier.u1;
    uint8_t i, one = 1;
    ecgen_words_from_bytes(product->word, ECGEN_SC_WORDS, &one, 1); /* any first factor cancels */
    for (i = 0; i < count; i++) {
        results[i] = ecgen_verify_begin(w, items[i].sig, items[i].digest_len);
        if (!results[i]) {
            ecgen_sc_copy(&w->verifier.batch[i], product);
            ecgen_sc_mul(product, product, &w->k);
        }
    }
    ecgen_sc_inv(product, product);
    while (i--) {
        if (!results[i]) {
            ecgen_sc_mul(&w->verifier.batch[i], &w->verifier.batch[i], product);
            ecgen_sc_from_bytes(&w->k, items[i].sig + ECGEN_SCALAR_BYTES);
            ecgen_sc_mul(product, product, &w->k);
        }
    }
}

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
