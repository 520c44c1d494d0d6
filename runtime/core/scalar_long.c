/* Numbers of any length, mod n. */
#include "ecgen_internal.h"

#define CHUNK (ECGEN_SC_WORDS * (ECGEN_WORD_BITS / 8u))

#ifdef __SDCC
#define IN_RAM(constant) (ecgen_sc_load(&w->phase.scalars.constant_copy, &(constant)), &w->phase.scalars.constant_copy)
#else
#define IN_RAM(constant) (&(constant))
#endif

void ecgen_sc_from_long(ecgen_workspace ECGEN_RAM *w, ecgen_sc ECGEN_RAM *r, const uint8_t *bytes, unsigned length)
    ECGEN_STACKED
{
    ecgen_sc ECGEN_RAM *chunk = &w->phase.scalars.spare;
    unsigned done = length;
    while (done > CHUNK)
        done -= CHUNK;
    ecgen_words_from_bytes(r->word, ECGEN_SC_WORDS, bytes, done);
    if (done == length)
        ecgen_sc_mul(r, IN_RAM(ecgen_scalar_one), r);
    for (; done < length; done += CHUNK) {
        ecgen_words_from_bytes(chunk->word, ECGEN_SC_WORDS, bytes + done, CHUNK);
        ecgen_sc_mul(chunk, IN_RAM(ecgen_scalar_one), chunk);
        ecgen_sc_mul(r, IN_RAM(ecgen_chunk_radix), r);
        ecgen_sc_add(r, r, chunk);
    }
}
