// Bakes a scene file, and keeps its frames.
#pragma once

#include <algorithm>

#include "core/run/bake.h"
#include "core/scene/find_body.h"
#include "io/scene/read_scene.h"

namespace kiln {

struct BakedFile : FrameSink {
  explicit BakedFile(const std::filesystem::path& file, double duration)
      : loaded(read_scene(file, {{{"time.duration", std::to_string(duration), "--duration"}}})) {
    report = bake(loaded.scene, {.threads = 1}, *this);
  }

  void begin(const Shot& /*shot*/) override {}
  void add(const Frame& frame) override { frames.push_back(frame); }
  void finish() override {}

  BodyId id(const std::string& name) const { return find_body(loaded.scene, name); }
  const BodyDescription& body(const std::string& name) const { return loaded.scene.bodies.at(id(name)); }
  const BodySample& first(const std::string& name) const { return frames.front().bodies.at(id(name)); }
  const BodySample& last(const std::string& name) const { return frames.back().bodies.at(id(name)); }

  std::vector<Event> events(EventKind kind) const {
    std::vector<Event> found;
    for (const Frame& frame : frames)
      std::ranges::copy_if(frame.events, std::back_inserter(found),
                           [&](const Event& event) { return event.kind == kind; });
    return found;
  }

  LoadedScene loaded;
  Report report;
  std::vector<Frame> frames;
};

}  // namespace kiln
