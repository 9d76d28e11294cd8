#pragma once

#include "io/export/body_animation.h"

namespace kiln {

// A shape that moves as a whole: a body, or one grain of debris after another.
struct RigidPiece {
  std::string name;
  std::uint32_t shape = 0, material = 0;  // of the shot
  BodyAnimation animation;
  std::vector<double> scales;  // of the shape, by sample; 0 while it is absent
};

inline RigidPiece piece_of(const ShotBody& body, BodyAnimation animation, ShownGeometry geometry) {
  std::vector<double> scales;
  scales.reserve(animation.samples.size());
  for (const BodySample& sample : animation.samples) scales.push_back(sample.present ? 1 : 0);
  return {body.name, shown_shape(body, geometry), body.material, std::move(animation), std::move(scales)};
}

}  // namespace kiln
