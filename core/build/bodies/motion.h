#pragma once

#include <functional>

#include "core/build/meshes/mesh_table.h"
#include "core/scene/spec/bodies.h"

namespace kiln {

// What a keyframe leaves out is as in the one before, or for the first as in `start`.
std::vector<Key> keys_of(const std::vector<spec::Keyframe>& given, const Pose& start, BuildContext& context);

// What a body of this type needs of its shape.
ShapeRequest request_for(const BodyDescription& body, const spec::BodySettings& given);

// A file's jump has a key just before it. Crossing in that time would fling whatever is in the way, so the two keys get
// one time. The body then has no speed, and what it lands in is eased out. `pose_at` takes the time since `start`.
void make_jumps_instant(const std::function<Pose(double)>& pose_at, double start, std::vector<Key>& keys);

// How a body starts and is directed: its velocities, sleep, interpolation and cues. Its type is already set.
void set_motion(const spec::BodySettings& given, const Timing& timing, BodyDescription& body);

// Turns a kinematic body's velocities, if it has any, into keys that outlast the shot.
void key_steady_motion(BodyDescription& body, const Timing& timing, const spec::Origin& place);

// Takes a body's pose and keys from a frame to that frame's parent.
void move_by(const Pose& frame, BodyDescription& body);

// The body's interpolation must be set. A kinematic body starts where its keys have it at time 0.
void set_keys(const spec::Field<std::vector<spec::Keyframe>>& given, BodyDescription& body, BuildContext& context);

}  // namespace kiln
