/* A field element from its bytes. */
#include "ecgen_internal.h"

int ecgen_fe_from_bytes(ecgen_fe ECGEN_RAM *r, const uint8_t *in)
{
    uint8_t too_large = ecgen_bytes_less(ecgen_largest_element, in, ECGEN_FIELD_BYTES);
#if ECGEN_FIELD_EXTENSION
    ecgen_word integer[ECGEN_FE_INTEGER_WORDS];
#else
    ecgen_word ECGEN_RAM *integer = r->word;
#endif
    ECGEN_DECLASSIFY(&too_large, sizeof too_large);
    if (too_large)
        return ECGEN_ERROR_RANGE;
    ecgen_words_from_bytes(integer, ECGEN_FE_INTEGER_WORDS, in, ECGEN_FIELD_BYTES);
#if ECGEN_CONVERTS_BY_PRODUCT
    {
        ecgen_fe factor;
        ecgen_fe_load(&factor, &ecgen_factor);
        ecgen_fe_mul(r, r, &factor);
    }
#else
    ecgen_fe_encode(r, integer);
#endif
#if ECGEN_FIELD_EXTENSION
    ecgen_wipe(integer, sizeof integer);
#endif
    return ECGEN_OK;
}
