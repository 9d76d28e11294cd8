// A prim's transform, as its xformOps give it at any time.
#pragma once

#include "core/geometry/affine.h"
#include "io/usd/reply.h"

namespace kiln::usd {

using Matrix4 = std::array<double, 16>;  // USD's vectors are rows, so its rows are kiln's columns
Affine affine_of(const Matrix4& matrix);

// Where a time lies among rising times: `share` of the way from one to the next. The first and the last hold.
struct Between {
  Between(const std::vector<double>& times, double time);

  std::size_t before = 0, after = 0;
  double share = 0;
};

class TransformStack {
 public:
  explicit TransformStack(const Reply& operations);

  Affine at(double seconds) const;
  std::vector<double> times() const;  // of all its keys

 private:
  struct Step {
    std::string type;
    std::vector<double> values, times;
    bool is_inverse = false;

    Affine at(double seconds) const;
  };

  std::vector<Step> steps_;  // outermost first
};

}  // namespace kiln::usd
