// The "grid", "stack" and "scatter" of a body, which make many of it.
#pragma once

#include "io/scene/scene_context.h"

namespace kiln {

// How many copies an entry's generator would make, or 1.
double copies_asked_by(const JsonValue& entry);

class Generators {
 public:
  Generators(UpAxis up, std::uint64_t scene_seed) : up_(up), scene_seed_(scene_seed) {}

  // The poses of the copies of a body with this shape and pose. Nothing if the entry has no generator.
  std::optional<std::vector<Pose>> read(const JsonValue& entry, const Shape& shape, const Pose& pose);

  struct Ball {
    Vec3 centre;
    double radius = 0;
  };

 private:
  std::vector<Pose> scatter(const JsonValue& value, const Shape& shape, const Pose& pose);

  UpAxis up_;
  std::uint64_t scene_seed_;
  // What has been scattered, which later scatters keep clear of.
  std::vector<Ball> scattered_;
  std::uint64_t scatters_ = 0;
};

}  // namespace kiln
