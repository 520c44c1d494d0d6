/* u1 * G + k * Q as two products, by the methods that secrets use. On a Koblitz curve neither needs a long chain of
   doublings, so there is nothing to share. */
#include "ecgen_internal.h"

#if !ECGEN_TAU_LIMBS || !ECGEN_COMB_TEETH
/* Takes an affine result back into the coordinates. */
static void resume(ecgen_group ECGEN_RAM *s) ECGEN_STACKED
{
    ecgen_fe_copy(&s->q.x, &s->p.x);
    ecgen_fe_copy(&s->q.y, &s->p.y);
    ecgen_to_seed_form(s);
    ecgen_take(s, ECGEN_FROM_SEED);
}
#endif

/* p = k * base */
static void multiply_key(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
#if ECGEN_TAU_LIMBS
    ecgen_tau_sum(w);
#else
    ecgen_multiply(w);
    resume(&w->phase.group);
#endif
}

void ecgen_combine_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    ecgen_sc_to_bytes(w->verifier.number, ECGEN_NUMBER_BYTES, &w->verifier.u1);
    multiply_key(w);
    if (!ecgen_bytes_any(w->verifier.number, ECGEN_NUMBER_BYTES))
        return;
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&w->verifier.saved_z, &s->p.z);
#else
    ecgen_normalize(s);
#endif
    ecgen_put(s, &w->verifier.saved);
#if ECGEN_COMB_TEETH
    {
        unsigned column = ECGEN_COMB_LAST_COLUMN;
        ecgen_recode_signs(w->verifier.number, &w->verifier.u1, ECGEN_COMB_DIGITS);
        ecgen_set_infinity(s);
        ecgen_comb_column_var(w, column);
        while (column) {
            column -= ECGEN_COMB_COLUMN_STRIDE;
            ecgen_double_times(s, ECGEN_COMB_COLUMN_STRIDE);
            ecgen_comb_column_var(w, column);
        }
    }
#else
    ecgen_sc_copy(&w->k, &w->verifier.u1);
    ecgen_multiply_generator(w);
    resume(s);
#endif
    ecgen_get(s, &w->verifier.saved);
#if ECGEN_SEED_HAS_Z
    ecgen_fe_copy(&s->q.z, &w->verifier.saved_z);
#endif
    ecgen_add_var(s, ECGEN_FROM_SEED);
}
