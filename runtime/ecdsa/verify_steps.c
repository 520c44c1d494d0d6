/* The steps that every kind of verification shares. */
#include "ecgen_internal.h"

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

void ecgen_verify_scalars(ecgen_workspace ECGEN_RAM *w, const uint8_t *sig, const uint8_t *digest, size_t length)
    ECGEN_STACKED
{
    ECGEN_TICK();
    ecgen_lower_scalar(w, &w->k);
    ecgen_sc_from_bytes(&w->verifier.u1, ecgen_shorten_digest(w, digest, length));
    ecgen_sc_mul(&w->verifier.u1, &w->k, &w->verifier.u1);
    ecgen_sc_from_bytes(&w->phase.scalars.a, sig);
    ecgen_sc_mul(&w->k, &w->k, &w->phase.scalars.a);
}

#if ECGEN_MATCH_BY_CANDIDATES

/* Trying each x = r + jn that the field holds costs less than the inversion that would give x. */
int ecgen_verify_match(ecgen_workspace ECGEN_RAM *w, const uint8_t *r) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    if (ecgen_is_zero(s, &s->p.z))
        return ECGEN_ERROR_SIGNATURE;
    ecgen_set_number(w, r, ECGEN_SCALAR_BYTES);
    while (!ecgen_bytes_any(w->number, ECGEN_NUMBER_BYTES - ECGEN_FIELD_BYTES) &&
           !ecgen_fe_from_bytes(&s->q.x, w->number + (ECGEN_NUMBER_BYTES - ECGEN_FIELD_BYTES))) {
        ecgen_compare_x(s);
        if (ecgen_is_zero(s, &s->t[0]))
            return ECGEN_OK;
        ecgen_number_adjust(w->number, 0, 1);
    }
    return ECGEN_ERROR_SIGNATURE;
}

#else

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
