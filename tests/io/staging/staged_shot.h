// Loads a scene of boxes and glue from JSON, and bakes it in memory.
#pragma once

#include "core/run/bake.h"
#include "core/scene/find_body.h"
#include "core/text/text.h"
#include "io/json/json_document.h"
#include "io/scene/read_scene.h"
#include "tests/support/input_errors.h"

namespace kiln::staging {

inline std::string block(const std::string& name, const Vec3& size, const Vec3& position,
                         const std::string& more = "") {
  const auto list = [](const Vec3& v) {
    return "[" + number_text(v.x) + ", " + number_text(v.y) + ", " + number_text(v.z) + "]";
  };
  return R"({"name": ")" + name + R"(", "shape": {"type": "box", "size": )" + list(size) + R"(}, "position": )" +
         list(position) + (more.empty() ? "" : ", " + more) + "}";
}

// Cubes of 0.2 m from the origin along x, named c_00 and so on.
inline std::string row_of_cubes(int count, const std::string& more = "") {
  return block("c", splat(0.2), {0.1, 0, 0},
               R"("grid": {"spacing": 0.2, "count": [)" + std::to_string(count) + ", 1, 1]}" +
                   (more.empty() ? "" : ", " + more));
}

struct StagedShot : LoadedScene, FrameSink {
  // It lasts a second, at 25 frames.
  StagedShot(const std::string& bodies, const std::string& members) {
    JsonDocument document(R"({"kiln": 1, "time": {"duration": 1}, "bodies": [)" + bodies + "], " + members + "}",
                          "shot.json");
    static_cast<LoadedScene&>(*this) = read_scene(document);
  }

  StagedShot& baked(const RunOptions& options = {.threads = 1}) {
    bake(scene, options, *this);
    return *this;
  }
  const BodySample& last(const std::string& name) const { return frames.back().bodies.at(find_body(scene, name)); }

  void begin(const Shot& /*shot*/) override {
    frames.clear();
    breaks.clear();
  }
  void add(const Frame& frame) override {
    frames.push_back(frame);
    for (const Event& event : frame.events) {
      if (event.kind == EventKind::kBreak) breaks.push_back(event);
    }
  }
  void finish() override {}

  std::vector<Frame> frames;
  std::vector<Event> breaks;
};

// That a bake which goes on from a save at any frame ends with the very breaks and poses of an unbroken one.
inline void expect_resumes(StagedShot shot) {
  std::map<std::int64_t, std::string> saves;
  const StagedShot whole =
      shot.baked({.threads = 1, .on_pause = [&](const Pause& pause) { saves[pause.samples] = pause.save(); }});
  ASSERT_GT(saves.size(), 20);
  ASSERT_FALSE(whole.breaks.empty());
  for (const auto& [samples, run] : saves) {
    const SavedBake saved{run, [&](std::int64_t sample) { return whole.frames.at(sample); }};
    shot.baked({.threads = 1, .resume = &saved});
    EXPECT_TRUE(std::ranges::equal(shot.breaks, whole.breaks, {}, &Event::time, &Event::time)) << samples;
    EXPECT_TRUE(std::ranges::equal(shot.frames.back().bodies, whole.frames.back().bodies, {}, &BodySample::pose,
                                   &BodySample::pose))
        << samples;
  }
}

}  // namespace kiln::staging
