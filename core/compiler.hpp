// Hints to g++ and clang, each of which is nothing to another compiler. The portable layers use an
// extension only under `#if TACTUS_GNU_EXTENSIONS`, beside standard C++ that gives the same bits.
#pragma once

/// Defining TACTUS_STANDARD_CPP has g++ and clang compile what other compilers do.
#if defined(__GNUC__) && !defined(TACTUS_STANDARD_CPP)
#define TACTUS_GNU_EXTENSIONS 1
#else
#define TACTUS_GNU_EXTENSIONS 0
#endif

#if TACTUS_GNU_EXTENSIONS
#define TACTUS_NOINLINE [[gnu::noinline]]
#define TACTUS_ALWAYS_INLINE [[gnu::always_inline]]
#define TACTUS_FLATTEN [[gnu::flatten]]
#define TACTUS_COLD [[gnu::cold]]
#define TACTUS_PRAGMA(words) _Pragma(#words)
#define TACTUS_UNROLL(times) TACTUS_PRAGMA(GCC unroll times)
#else
#define TACTUS_NOINLINE
#define TACTUS_ALWAYS_INLINE
#define TACTUS_FLATTEN
#define TACTUS_COLD
#define TACTUS_UNROLL(times)
#endif
