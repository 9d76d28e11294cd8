// Which edits a scene can take. A program's own and those of a stored log pass the same rules.
#pragma once

#include "core/run/live/edit.h"
#include "core/scene/scene.h"

namespace kiln {

// Whether the values of that freedom of a joint are angles.
bool is_turn(const JointDescription& joint, std::uint32_t freedom);

class EditRules {
 public:
  explicit EditRules(const SceneDescription& scene);  // which must outlive it, and may gain bodies

  // What is wrong with the edit at this time on the physics clock, and the fix; or nothing.
  std::string fault(const Edit& edit, double time) const;

 private:
  std::string placing_fault(const Edit& edit) const;

  const SceneDescription& scene_;
  std::vector<bool> is_glued_;  // by body, of those that it began with
};

}  // namespace kiln
