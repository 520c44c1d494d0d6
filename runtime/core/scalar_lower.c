/* Dividing by Montgomery's factor. */
#include "ecgen_internal.h"

void ecgen_lower_scalar(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r) ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *one = &w->phase.scalars.spare;
    ecgen_wipe(one, sizeof *one);
    one->word[0] = 1;
    ecgen_sc_mul(r, one, r);
}
