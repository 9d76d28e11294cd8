#pragma once

#include <string>

namespace kiln {

// Raise this with any change that moves a bit of any bake, and with no other: it makes every user's caches stale.
// tests/io/solver_version_test.cpp fails if the goldens' frames change and this does not.
inline constexpr int kSolverRevision = 7;

// As in "r1". The release is no part of it, since most leave every result as it was.
inline std::string solver_version() { return std::string("r").append(std::to_string(kSolverRevision)); }

}  // namespace kiln
