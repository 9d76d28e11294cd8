// Transforms go to kiln as USD holds them, as operations with samples. kiln then interpolates each one as USD does, so
// that two keys can make a whole turn.
#pragma once

#include <pxr/base/gf/matrix4d.h>
#include <pxr/base/gf/quatd.h>
#include <pxr/usd/usdGeom/xformOp.h>

#include "io/kiln_usd/reading.h"

namespace kiln::usd {

class Operation {
 public:
  explicit Operation(std::string type) : type_(std::move(type)) {}  // as USD spells it: "rotateXYZ"

  // The value at the next of its times.
  void add(double number) { values_.push_back(number); }
  void add(const pxr::GfVec3d& vector) { values_.insert(values_.end(), vector.data(), vector.data() + 3); }
  void add(const pxr::GfMatrix4d& matrix) { values_.insert(values_.end(), matrix.data(), matrix.data() + 16); }
  void add(const pxr::GfQuatd& rotation);

  // It has no times if all of its values are the same.
  Json json(const std::vector<double>& time_codes, const Reading& reading) const;

 private:
  std::string type_;
  std::vector<double> values_;
};

// Outermost first. One that has no value is passed over, as in USD.
Json operations_of(const std::vector<pxr::UsdGeomXformOp>& operations, Reading& reading);

}  // namespace kiln::usd
