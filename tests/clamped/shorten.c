/* No public function lets its caller choose k, which is a hash. */
#include "e_internal.h"

void e_test_multiplier(e_workspace *w, uint8_t *multiplier, const uint8_t *k)
{
    e_words_from_bytes(w->k.word, E_SC_WORDS, k, E_SCALAR_BYTES);
    w->verifier.u1 = w->k;
    e_shorten_var(w);
    e_sc_to_bytes(multiplier, E_SCALAR_BYTES, &w->verifier.multiplier);
}
