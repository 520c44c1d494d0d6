/* u1 * G + k * Q on one chain of doublings, bit by bit: the least code and memory. */
#include "ecgen_internal.h"

void ecgen_combine_var(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned i = ECGEN_ORDER_BITS;
    ecgen_sc_to_bytes(w->verifier.number, ECGEN_NUMBER_BYTES, &w->verifier.u1);
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, &w->k);
#if ECGEN_LAMBDA
    ecgen_get(s, &w->base);
    ecgen_to_table_form(s);
    ecgen_fe_copy(&w->base.y, &s->q.y);
#endif
    ecgen_set_infinity(s);
    while (i--) {
        ecgen_double_times(s, 1);
        if (ECGEN_BIT(w->verifier.number, i)) {
            ecgen_get_constant(s, &ecgen_generator_entry);
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
        }
        if (ECGEN_BIT(w->number, i)) {
            ecgen_get(s, &w->base);
            ecgen_add_var(s, ECGEN_FROM_AFFINE);
        }
    }
}
