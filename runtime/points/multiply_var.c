/* k * base by double-and-add. Its time depends on k. */
#include "ecgen_internal.h"

void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_sc_to_bytes(w->number, ECGEN_NUMBER_BYTES, &w->k);
    ecgen_get(&w->phase.group, &w->base);
    ecgen_to_table_form(&w->phase.group);
    ecgen_double_and_add_var(w);
    ecgen_normalize(&w->phase.group);
    ecgen_from_table_form(&w->phase.group);
}
