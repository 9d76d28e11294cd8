#include "core/solver/problem.h"

#include "core/base/cpu_clones.h"

namespace kiln {

KILN_HOT void Problem::expand_contacts() {
  resize_blocks(block_count());
  for (const Group& group : groups) {
    if (group.kind == GroupKind::kResistedContacts) blocks[group.first + group.count - 1] = last_block(group);
    for (std::uint32_t i = group.first; i < group.first + group.contact_count(); ++i) {
      const ContactPoint& point = points[i];
      const Mat3 frame = frame_about(point.normal);
      const auto turns = [&](std::uint32_t node, const Vec3& arm) {
        return scaled_turns(*this, node, {cross(arm, frame.x), cross(arm, frame.y), cross(arm, frame.z)});
      };
      const auto along_rows = [&](const Vec3& v) {
        return point.friction > 0 ? transposed_times(frame, v) : Vec3{dot(point.normal, v), 0, 0};
      };
      blocks[i] = {frame,
                   turns(group.a, point.arm_a),
                   turns(group.b, point.arm_b),
                   along_rows(point.bias),
                   along_rows(point.impulse),
                   point.friction};
    }
  }
}

void Problem::condense_contacts() {
  for (const Group& group : groups) {
    if (group.kind == GroupKind::kResistedContacts)
      last_block(group).impulse = blocks[group.first + group.count - 1].impulse;
    for (std::uint32_t i = group.first; i < group.first + group.contact_count(); ++i) {
      points[i].impulse = blocks[i].impulse.x > 0 ? blocks[i].direction * blocks[i].impulse : Vec3{};
    }
  }
}

}  // namespace kiln
