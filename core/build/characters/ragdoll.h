// The bodies and joints that stand for a skinned character.
#pragma once

#include "core/build/body_ties.h"
#include "core/build/characters/limbs.h"
#include "core/scene/spec/bodies.h"

namespace kiln {

struct Ragdoll {
  std::vector<BodyDescription> bodies;  // one for each limb
  std::vector<std::uint32_t> nodes;     // of their bones, in the file
  BodyTies ties;
};

// What the parts of a ragdoll are made from.
struct RagdollSource {
  const spec::Ragdoll& given;
  const Figure& figure;
  const BoundSkeleton& skeleton;
  const Limbs& limbs;
  std::span<const double> times;  // the figure's, with the release among them
  double release_time;

  const std::string& name_of(const Limb& limb) const { return skeleton.names[limb.bone]; }
  Pose pose_of(const Limb& limb, double time) const { return figure.pose_of(skeleton.nodes[limb.bone], time); }
};

// Each body is a copy of `model`, whose name goes before its bone's, and whose mass and velocity are those of the
// whole. Shapes are added to the scene, and the figure is told what carries it. `materials` are those of its nodes.
Ragdoll make_ragdoll(const spec::Ragdoll& given, const BodyDescription& model, std::span<const std::uint32_t> materials,
                     const std::string& label, Figure& figure, BuildContext& context);

// A part of that, once the bodies are made.
void add_ragdoll_joints(const RagdollSource& source, BuildContext& context, Ragdoll& ragdoll);

}  // namespace kiln
