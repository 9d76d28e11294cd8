// What a scene may ask for. Each limit is far beyond real use, and keeps a slip of the keyboard from becoming an
// overflow or a bake without end.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/base/range.h"

namespace kiln {

inline constexpr std::size_t kMostIncludes = 100'000;
inline constexpr std::size_t kDeepestInclude = 32;
inline constexpr std::size_t kLongestName = 1024;  // bytes
inline constexpr double kMostSamples = 1e7;
inline constexpr double kMostSteps = 1e10;

inline constexpr std::size_t kMostBodies = 2'000'000;
inline constexpr std::size_t kMostParts = 1'000'000;  // of one shape
inline constexpr std::size_t kMostPartsInAll = 10'000'000;
inline constexpr int kDeepestCompound = 32;
inline constexpr std::int64_t kMostCells = 200'000;     // of one fracture
inline constexpr std::size_t kMostKeys = 100'000'000;   // of all bodies
inline constexpr double kMostAnimatedVertices = 2e8;    // in all the samples of one mesh: 4.8 GB
inline constexpr std::size_t kMostJoints = 10'000'000;  // and as many springs
inline constexpr std::size_t kMostForces = 100'000;     // and as many entries of glue

inline constexpr double kMostRoughTriangles = 5e6;  // of all the fractures that have a roughness

inline constexpr std::size_t kMostDeformables = 10'000;
inline constexpr std::size_t kMostDeformablePoints = 2'000'000;  // in a scene; the same for those that are only shown
inline constexpr std::size_t kMostRopeSegments = 20'000;         // of one strand
inline constexpr std::size_t kMostParticleSystems = 10'000;
inline constexpr std::size_t kMostLiquids = 1000;
inline constexpr std::size_t kMostLiquidSources = 10'000;  // fills and inflows, of all liquids

inline constexpr Range kSizeRange{1e-9, 1e9};  // scene units
inline constexpr Range kGapRange{0, kSizeRange.high};
inline constexpr Range kCoordinateRange{-kSizeRange.high, kSizeRange.high};
inline constexpr Range kMassRange{1e-24, 1e30};
inline constexpr Range kDensityRange{1e-9, 1e18};
inline constexpr Range kTimeRange{0, 1e7};  // s
inline constexpr Range kKeyTimeRange{-kTimeRange.high, kTimeRange.high};
inline constexpr Range kFpsRange{1e-3, 1e6};

}  // namespace kiln
