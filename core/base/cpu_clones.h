#pragma once

#include <cstddef>

// Marks the definition of a hot function. It is compiled twice, with all that it calls inlined: for any x86-64, and for
// CPUs with AVX2. The loader picks one. Neither fuses nor reorders arithmetic, so both give the same bits.
#if defined(__x86_64__) && defined(__GLIBC__) && defined(__OPTIMIZE__) && !defined(__clang__)
#define KILN_HOT [[gnu::target_clones("avx2", "default"), gnu::flatten]]
#else
#define KILN_HOT
#endif
