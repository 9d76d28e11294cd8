// The instruction sets that lanes are compiled for. Include it before Highway, and with it all other headers that the
// lanes need: those are then compiled for the oldest CPU, and so are safe to share between the sets.
#pragma once

// Vectors of unknown size cannot be members of a struct. The last two add nothing that is used here.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_AVX3_DL | HWY_SSSE3)
