// The bodies and joints that stand for a skinned character.
#pragma once

#include "core/build/characters/limbs.h"
#include "core/scene/characters.h"
#include "core/scene/spec/bodies.h"

namespace kiln {

// Until the scene's bodies are sorted, each BodyId in it is an index into `bodies`.
struct Ragdoll {
  std::vector<BodyDescription> bodies;  // one for each limb
  std::vector<std::uint32_t> nodes;     // of their bones, in the file
  std::vector<JointDescription> joints;
  std::vector<std::array<BodyId, 2>> passing_pairs;
  Character character;
};

// What the parts of a ragdoll are made from.
struct RagdollSource {
  const spec::Ragdoll& given;
  const Figure& figure;
  const BoundSkeleton& skeleton;
  const Limbs& limbs;
  std::span<const double> times;  // the figure's, with the release among them

  double release_time() const { return *given.release_time; }
  const std::string& name_of(const Limb& limb) const { return skeleton.names[limb.bone]; }
  Pose pose_of(const Limb& limb, double time) const { return figure.pose_of(skeleton.nodes[limb.bone], time); }
};

// Each body is a copy of `model`, whose name goes before its bone's, and whose mass and velocity are those of the
// whole. Shapes are added to the scene, and the figure is told what carries it. `materials` are those of its nodes.
Ragdoll make_ragdoll(const spec::Ragdoll& given, const BodyDescription& model, std::span<const std::uint32_t> materials,
                     const std::string& label, Figure& figure, BuildContext& context);

// The parts of that, once the bodies are made.
void add_ragdoll_joints(const RagdollSource& source, BuildContext& context, Ragdoll& ragdoll);
Character character_of(const RagdollSource& source, std::span<const std::uint32_t> materials, SceneDescription& scene);

// Adds their joints and characters to the scene, whose bodies must be sorted.
void finish_ragdolls(std::vector<Ragdoll> ragdolls, SceneDescription& scene);

}  // namespace kiln
