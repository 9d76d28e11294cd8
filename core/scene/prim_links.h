// Which prims of which USD stages a scene's imported bodies came from: all that a layer of overrides needs to know.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/geometry/affine.h"
#include "core/scene/units.h"

namespace kiln {

// A layer replaces a PointInstancer's arrays whole, so it must know the points that are no bodies too.
struct StageInstancer {
  struct Point {
    std::int64_t id = 0;
    bool is_shown = true;  // at any time
    Affine rest;           // to the instancer's frame
  };

  std::string path;
  std::vector<Point> points;
};

// One import of a stage.
struct StageImport {
  std::string file;  // its name, with no folder
  Affine to_scene;   // from the stage's world
  double metres = 1;
  UpAxis up = UpAxis::kY;
  std::optional<double> start;             // what its clock reads, in seconds, when the physics clock reads 0
  std::vector<std::string> variants;       // that the scene chose, as "/Set/chair{style=tall}"
  std::vector<std::string> instances;      // the paths of its native instances, sorted
  std::vector<StageInstancer> instancers;  // sorted by path

  const StageInstancer* instancer_at(const std::string& path) const {
    const auto found = std::ranges::lower_bound(instancers, path, {}, &StageInstancer::path);
    return found != instancers.end() && found->path == path ? &*found : nullptr;
  }
};

enum class PrimRole : std::uint8_t {
  kMoved,     // it moves with the body
  kPlayed,    // the body follows the stage's own animation of its points
  kReplaced,  // no transform of it can show the body, which may be one of its pieces or bones
};

// A body has one for its own prim, and one for each collider that is not below that prim.
struct PrimLink {
  BodyId body = kNone;
  std::uint32_t stage = 0;
  std::string path;
  std::uint32_t point = kNone;  // into the points of the instancer at that path, if it is one of them
  PrimRole role = PrimRole::kMoved;
  Affine to_body;  // from the prim's frame, in the stage's unit and axes, to the frame of the body's pivot
  std::optional<Affine> parent;  // from its parent's frame to the stage's world, if it has one that is not animated
};

}  // namespace kiln
