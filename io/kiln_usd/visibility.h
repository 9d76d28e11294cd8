#pragma once

#include <limits>

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

// When something is shown, in time codes. A body appears and vanishes only once, so this is one span.
struct Visibility {
  static constexpr double kEver = std::numeric_limits<double>::infinity();

  double from = -kEver, until = kEver;

  bool is_ever_shown(double start) const { return from < until && start < until; }
  Visibility within(const Visibility& other) const {
    return {std::max(from, other.from), std::min(until, other.until)};
  }
};

// From a flag for each time, which holds until the next. Gaps are bridged, with a note.
Visibility visibility_from(const std::vector<double>& time_codes, const std::vector<bool>& shown,
                           const pxr::UsdPrim& prim, Reading& reading);

Visibility own_visibility(const pxr::UsdPrim& prim, Reading& reading);

}  // namespace kiln::usd
