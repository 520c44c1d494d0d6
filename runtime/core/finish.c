/* The last step of every call that handles a secret. */
#include "ecgen_internal.h"

#if ECGEN_STACK_WIPE_BYTES && !defined(__SDCC)
#if ECGEN_X86_VECTORS
typedef size_t stack_unit __attribute__((vector_size(16)));
#else
typedef size_t stack_unit;
#endif

/* Its frame lies where those of the calls before it lay. */
static ECGEN_NO_INLINE void wipe_stack(void)
{
    volatile stack_unit frame[ECGEN_STACK_WIPE_BYTES / sizeof(stack_unit)];
    const stack_unit zero = {0};
    size_t i;
    for (i = 0; i + 1 < sizeof frame / sizeof frame[0]; i += 2) {
        frame[i] = zero;
        frame[i + 1] = zero;
    }
}
#else
#define wipe_stack() ((void)0)
#endif

int ecgen_finish(ecgen_workspace ECGEN_RAM *w, int status) ECGEN_STACKED
{
    ecgen_wipe(w, offsetof(ecgen_workspace, base));
    wipe_stack();
    return status;
}
