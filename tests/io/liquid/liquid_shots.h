// Bakes scenes of liquids, sand, cloth and particles from their text.
#pragma once

#include <gtest/gtest.h>

#include "core/run/bake.h"
#include "io/json/json_document.h"
#include "io/scene/read_scene.h"

namespace kiln {

inline const std::string kFloor =
    R"({"name": "floor", "type": "static", "shape": {"type": "plane"}, "material": {"friction": 1}})";

// That floor, and four walls round a square with a corner at the origin.
inline std::string tank_of(double side) {
  const std::string far = std::to_string(side), wall = R"(, {"type": "static", "shape": {"type": "plane", "normal": )";
  return kFloor + wall + "[1, 0, 0]}}" + wall + "[0, 0, 1]}}" + wall + R"([-1, 0, 0]}, "position": [)" + far +
         ", 0, 0]}" + wall + R"([0, 0, -1]}, "position": [0, 0, )" + far + "]}";
}

inline SceneDescription shot_of(double seconds, const std::string& bodies, const std::string& more) {
  JsonDocument document(R"({"kiln": 1, "time": {"fps": 10, "duration": )" + std::to_string(seconds) +
                            R"(}, "bodies": [)" + bodies + "], " + more + "}",
                        "scene.json");
  return read_scene(document).scene;
}

struct LiquidFrames : FrameSink {
  Shot shot;
  std::vector<Frame> frames;
  Report report;

  explicit LiquidFrames(const SceneDescription& scene, const RunOptions& options = {.threads = 1}) {
    report = bake(scene, options, *this);
  }
  void begin(const Shot& begun) override { shot = begun; }
  void add(const Frame& frame) override { frames.push_back(frame); }
  void finish() override {}

  const ParticleSample& last(std::size_t item = 0) const { return frames.back().particles.at(item); }
  const BodySample& body(const std::string& name, std::size_t frame) const {
    return frames.at(frame).bodies.at(std::ranges::find(shot.bodies, name, &ShotBody::name) - shot.bodies.begin());
  }
};

inline Vec3 mean_of(const std::vector<Vec3>& vectors) {
  Vec3 sum;
  for (const Vec3& vector : vectors) sum += vector;
  return sum / static_cast<double>(vectors.size());
}

}  // namespace kiln
