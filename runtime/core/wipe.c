/* Zeroes memory in a way that compilers keep. */
#include "ecgen_internal.h"

#if defined(ECGEN_TARGET_X86_64)
typedef uint64_t __attribute__((may_alias, aligned(4))) unit;
#elif ECGEN_WORD_BITS >= 32
typedef uint32_t ECGEN_MAY_ALIAS unit;
#else
typedef ecgen_word ECGEN_MAY_ALIAS unit;
#endif

void ecgen_wipe(void ECGEN_RAM *object, size_t size) ECGEN_STACKED
{
    volatile unit ECGEN_RAM *next = object;
#if ECGEN_WORD_BITS == 8
    /* Counting in one byte is twice as fast. */
    while (size) {
        uint8_t count = size > 255 ? 255 : (uint8_t)size;
        size -= count;
        do
            *next++ = 0;
        while (--count);
    }
#else
    for (; size >= sizeof(unit); size -= sizeof(unit))
        *next++ = 0;
    while (size--)
        ((volatile uint8_t ECGEN_RAM *)next)[size] = 0;
#endif
}
