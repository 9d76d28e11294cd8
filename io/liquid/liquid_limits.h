// What the reader and the schema of liquids share.
#pragma once

#include "io/scene/limits.h"

namespace kiln {

inline constexpr std::size_t kMostLiquids = 1000;
inline constexpr std::size_t kMostLiquidSources = 10'000;  // fills and inflows, of all liquids

inline constexpr Range kLiquidDensityRange{1, 1e6};   // kg/m^3
inline constexpr Range kViscosityRange{0, 1e6};       // Pa s
inline constexpr Range kSurfaceTensionRange{0, 1e6};  // N/m

}  // namespace kiln
