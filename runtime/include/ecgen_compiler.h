/* All that depends on the compiler, and the macros that a product may define. Part of ecgen.h. */
#ifndef ECGEN_COMPILER_H
#define ECGEN_COMPILER_H

#include "ecgen_settings.h"

/* Marks where a value that depends on a secret becomes public by design. For tools that track secrets. */
#ifndef ECGEN_DECLASSIFY
#define ECGEN_DECLASSIFY(pointer, bytes) ((void)0)
#endif

/* ECGEN_WATCHDOG names the product's function. */
#ifdef ECGEN_WATCHDOG
#define ECGEN_DECLARE_WATCHDOG void ECGEN_WATCHDOG(void);
#define ECGEN_TICK()           ECGEN_WATCHDOG()
#else
#define ECGEN_DECLARE_WATCHDOG
#define ECGEN_TICK() ((void)0)
#endif

#if ECGEN_EXTERNAL_SHANNN
/* Room for the state of the product's own SHA-NNN. */
#ifndef ECGEN_SHANNN_STATE_BYTES
#define ECGEN_SHANNN_STATE_BYTES (2 * ECGEN_SHANNN_BLOCK_BYTES)
#endif
#endif

/* The 8051's address spaces. They are empty elsewhere, so that one program can serve every target. */
#if defined(__SDCC_mcs51)
#define ECGEN_RAM __xdata
#define ECGEN_ROM __code
#elif defined(ECGEN_TARGET_AVR)
#define ECGEN_RAM
/* Constants lie in flash. Beyond 64 KB of it, an address needs a third byte. */
#ifdef __AVR_HAVE_ELPM__
#define ECGEN_ROM __memx
#else
#define ECGEN_ROM __flash
#endif
#else
#define ECGEN_RAM
#define ECGEN_ROM
#endif

/* Where a generated routine's arguments after the first are passed, and those of the busiest formula. */
#if defined(__SDCC_mcs51) && defined(ECGEN_TARGET_MCS51)
#define ECGEN_ARG __data
#else
#define ECGEN_ARG
#endif

/* Hides what the compiler knows of a variable. If it sees that a secret has only two values, as a mask or a carry has,
   or that a sum is only wanted for its carry, it may compare and branch. */
#if defined(__GNUC__)
#define ECGEN_HIDE(type, variable) __asm__("" : "+r"(variable))
#elif defined(__SDCC)
#define ECGEN_HIDE(type, variable) ((void)0) /* SDCC tracks no value ranges */
#else
#define ECGEN_HIDE(type, variable) ((variable) = *(volatile type *)&(variable))
#endif

/* Keeps a function's frame its own, with link-time optimisation too. */
#if defined(__clang__)
#define ECGEN_NO_INLINE __attribute__((noinline))
#elif defined(__GNUC__)
#define ECGEN_NO_INLINE __attribute__((noinline, noclone))
#else
#define ECGEN_NO_INLINE
#endif

/* A shared library does not export what is declared between these. */
#if defined(__GNUC__) && defined(__ELF__)
#define ECGEN_PRIVATE_BEGIN _Pragma("GCC visibility push(hidden)")
#define ECGEN_PRIVATE_END   _Pragma("GCC visibility pop")
#else
#define ECGEN_PRIVATE_BEGIN
#define ECGEN_PRIVATE_END
#endif

/* The caller must look at the result. */
#if defined(__GNUC__)
#define ECGEN_CHECKED __attribute__((warn_unused_result))
#else
#define ECGEN_CHECKED
#endif

/* A type through which an object of any other may be written. */
#if defined(__GNUC__)
#define ECGEN_MAY_ALIAS __attribute__((may_alias))
#else
#define ECGEN_MAY_ALIAS
#endif

/* Makes the compiler produce a variable's value at this very point. */
#if defined(__GNUC__)
#define ECGEN_PIN(variable) __asm__ volatile("" : "+r"(variable))
#else
#define ECGEN_PIN(variable) ((void)0)
#endif

/* For the code that uses x86-64's vectors; empty elsewhere. */
#if ECGEN_HAS_CURVE && ECGEN_X86_VECTORS
#define ECGEN_TABLE_ALIGNED __attribute__((aligned(64)))
#define ECGEN_UNROLL        _Pragma("GCC unroll 16")
#if defined(__clang__) /* which warns where an external function says `inline` and calls a static one */
#define ECGEN_INLINE __attribute__((always_inline))
#else
#define ECGEN_INLINE inline __attribute__((always_inline))
#endif
#define ECGEN_ELSE_NO_INLINE /* declares a function whose definition is ECGEN_INLINE */
#else
#define ECGEN_INLINE
#define ECGEN_ELSE_NO_INLINE ECGEN_NO_INLINE
#define ECGEN_UNROLL
#define ECGEN_TABLE_ALIGNED
#endif

#if ECGEN_HAS_CURVE && ECGEN_X86_VECTORS
/* Four of the eight ints in two of SHA-256's vectors. */
#ifdef __clang__
#define ECGEN_SHUFFLE(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#else
#define ECGEN_SHUFFLE(a, b, i, j, k, l) __builtin_shuffle(a, b, (sha_vector){i, j, k, l})
#endif
#endif

#if ECGEN_HAS_HANDSHAKE
/* Whether a product of 32 by 32 bits into 64 takes constant time. In portable C, only a 64-bit machine's is trusted. */
#if ECGEN_FIXED_WIDE_PRODUCT || (defined(ECGEN_TARGET_C) && defined(__SIZEOF_INT128__))
#define ECGEN_WIDE_PRODUCT_IS_SAFE 1
#else
#define ECGEN_WIDE_PRODUCT_IS_SAFE 0
#endif
#endif

#if ECGEN_NAF_SHORTENS
/* Whether the machine multiplies and shifts whole words without the compiler's library. */
#if defined(ECGEN_TARGET_C) && (ECGEN_HALF_PRODUCTS || (ECGEN_WORD_BITS == 64 && !ECGEN_HAVE_INT128))
#define ECGEN_WORDS_ARE_NATIVE 0
#else
#define ECGEN_WORDS_ARE_NATIVE 1
#endif
#endif

/* Keeps a function's frame on SDCC's stack. A static one would hold RAM for good, and its spills internal RAM. */
#ifdef __SDCC
#define ECGEN_STACKED __reentrant
#else
#define ECGEN_STACKED
#endif

#endif
