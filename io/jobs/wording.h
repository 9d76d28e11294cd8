// Phrases that jobs and commands share.
#pragma once

#include "core/scene/keywords.h"
#include "core/scene/scene.h"
#include "core/text/text.h"
#include "io/check/object_facts.h"
#include "io/export/loop/loop_seam.h"

namespace kiln {

// "12 bodies (10 dynamic, 1 static, 1 kinematic)", for the bodies of a scene or a shot.
template <class Body>
std::string bodies_text(const std::vector<Body>& bodies) {
  std::vector<std::string> parts;
  for (const BodyType type : {BodyType::kDynamic, BodyType::kStatic, BodyType::kKinematic}) {
    const std::int64_t count = std::ranges::count(bodies, type, &Body::type);
    if (count > 0) parts.push_back(std::to_string(count) + " " + word_for(type));
  }
  return counted(std::ssize(bodies), "body", "bodies") + (parts.empty() ? "" : " (" + joined(parts, ", ") + ")");
}

// The same, with a count of its other objects.
inline std::string contents_text(const SceneDescription& scene) {
  const std::int64_t objects = std::ssize(object_facts(scene));
  return bodies_text(scene.bodies) + (objects == 0 ? "" : " and " + counted(objects, "other object"));
}

// "25" or "24000/1001".
inline std::string fps_text(const FrameRate& fps) {
  return number_text(fps.frames) + (fps.seconds == 1 ? "" : "/" + number_text(fps.seconds));
}

// "0.0012 m".
inline std::string length_text(double length, LengthUnit unit) { return rounded_text(length) + " " + symbol_of(unit); }

// "0.12 m ("flag", frame 9)".
inline std::string seam_text(const LoopSeam& seam, LengthUnit unit) {
  return length_text(seam.distance, unit) +
         (seam.name.empty() ? "" : " (" + in_quotes(seam.name) + ", frame " + rounded_text(seam.frame, 10) + ")");
}

}  // namespace kiln
