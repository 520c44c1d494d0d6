/* k * base by signed windows of a fixed width. Every window is odd, so every step does the same work. */
#include "ecgen_internal.h"

void ecgen_multiply(ecgen_workspace ECGEN_RAM *w) ECGEN_STACKED
{
    ecgen_group ECGEN_RAM *s = &w->phase.group;
    unsigned top = ECGEN_WINDOW_DIGITS - 1;
    ecgen_recode_signs(w->number, &w->k, ECGEN_WINDOW_DIGITS);
    ecgen_get(s, &w->base);
    ecgen_to_seed_form(s);
    ecgen_odd_multiples(s, w->multiples, 1u << (ECGEN_WINDOW_TEETH - 1));
    ecgen_window_get(w, top);
    ecgen_take(s, ECGEN_FROM_MULTIPLES);
    while (top >= ECGEN_WINDOW_TEETH) {
        top -= ECGEN_WINDOW_TEETH;
        ecgen_double_times(s, ECGEN_WINDOW_TEETH);
        ecgen_window_get(w, top);
        if (top + 1 > ECGEN_WINDOW_GUARDED * ECGEN_WINDOW_TEETH)
            ecgen_add(s, ECGEN_FROM_MULTIPLES);
        else
            ecgen_add_guarded(s, ECGEN_FROM_MULTIPLES);
    }
    ecgen_normalize(s);
    ecgen_from_table_form(s);
}
