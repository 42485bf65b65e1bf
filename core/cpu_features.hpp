// Choosing instructions at run time, for the few functions in which a shard spends its time.
#pragma once

#include <tactus/core/compiler.hpp>

/// Compiles a function, with all that it calls from its own layer, twice: for any x86-64, and for
/// one with AVX2 and BMI2. The loader picks one. Both give the same bits.
#if TACTUS_GNU_EXTENSIONS && defined(__x86_64__) && defined(__linux__) && !defined(__clang__) && \
    defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) &&  \
    __GNUC__ >= 12
#define TACTUS_HOT [[gnu::flatten, gnu::target_clones("default", "arch=x86-64-v3")]]
#else
#define TACTUS_HOT
#endif
