#include "io/scene/fingerprint.h"

#include <utility>

#include "core/rigid/flight/free_motion.h"
#include "core/scene/accuracy.h"
#include "core/scene/characters.h"
#include "core/scene/deformables.h"
#include "core/scene/liquids.h"
#include "core/scene/particles.h"
#include "io/scene/scene_hasher.h"

namespace kiln {
namespace {

// A setting that is spelt out counts the same as the default that it equals.
SolverSettings spelt_out(SolverSettings solver, const FrameRate& fps) {
  const Accuracy accuracy = accuracy_of(solver, fps);
  solver.substeps.reset();
  solver.step_rate = accuracy.step_rate;
  solver.tolerance = accuracy.tolerance;
  solver.integration_tolerance = accuracy.integration_tolerance;
  solver.max_sweeps = accuracy.max_sweeps;
  return solver;
}

// Settling leaves the times of glue out, so a state outlasts a change of them.
std::vector<JointDescription> with_cues_frozen(std::vector<JointDescription> joints) {
  for (JointDescription& joint : joints) joint.cues = joint.cues.frozen();
  return joints;
}

}  // namespace

Fingerprint fingerprint_of(const SceneDescription& scene, const StoredState& start) {
  Timing endless = scene.timing;
  endless.duration = 0;
  endless.range.reset();
  // Every part of the scene that is not a setting is an input.
  std::vector<const void*> left_out{&scene.timing, &scene.solver, &scene.sleep_enabled};
  // Caches and goldens of release 0.1.0 have fingerprints without these.
  if (!scene.characters) left_out.push_back(&scene.characters);
  if (scene.passing_pairs.empty()) left_out.push_back(&scene.passing_pairs);
  if (scene.triggers.empty()) left_out.push_back(&scene.triggers);
  std::string inputs = SceneHasher::hash(start);
  for_each_member(scene, [&](const auto& part) {
    if (std::ranges::count(left_out, static_cast<const void*>(&part)) == 0)
      inputs = SceneHasher::hash_with_looks(inputs, part);
  });
  return {.inputs = inputs,
          .settings = SceneHasher::hash(endless, spelt_out(scene.solver, scene.timing.fps), scene.sleep_enabled),
          .solver = solver_version()};
}

std::vector<std::string> body_digests(const SceneDescription& scene) {
  std::vector<std::string> shapes, digests;
  for (const Shape& shape : scene.shapes) shapes.push_back(SceneHasher::hash(shape));
  for (BodyDescription body : scene.bodies) {
    const std::string& shape = shapes[body.shape];
    Material material = scene.materials[body.material];
    material.name.clear();
    material.colour.reset();
    body.shape = body.display = body.material = 0;
    body.pose = {};
    digests.push_back(SceneHasher::hash(body, shape, material));
  }
  return digests;
}

std::string surroundings_digest(const SceneDescription& scene) {
  std::string named;  // stands for the indices, which change when any body is added
  const auto name = [&](BodyId& body) {
    if (body != kNone) named += SceneHasher::hash(scene.bodies[std::exchange(body, 0)].name);
  };
  auto joints = with_cues_frozen(scene.joints);
  auto springs = scene.springs;
  auto forces = scene.forces;
  auto pairs = scene.material_pairs;
  const auto name_ends = [&](auto& connection) {
    name(connection.a);
    name(connection.b);
  };
  std::ranges::for_each(joints, name_ends);
  std::ranges::for_each(springs, name_ends);
  for (ForceDescription& force : forces) {
    if (force.bodies) std::ranges::for_each(*force.bodies, name);
    if (auto* const attractor = std::get_if<Attractor>(&force.effect)) name(attractor->carrier);
  }
  for (MaterialPair& pair : pairs) {
    named += SceneHasher::hash(scene.materials[pair.a].name, scene.materials[pair.b].name);
    pair.a = pair.b = 0;
  }
  return SceneHasher::hash(scene.gravity, spelt_out(scene.solver, scene.timing.fps), joints, springs, forces, pairs,
                           named);
}

std::vector<std::string> tie_digests(const SceneDescription& scene) {
  std::vector<std::vector<std::string>> parts(scene.bodies.size());
  // A tie is given where the scene puts its bodies.
  const auto stand_in = [&](BodyId body) {
    return body == kNone ? std::string() : SceneHasher::hash(scene.bodies[body].name, scene.bodies[body].pose);
  };
  const auto add_tie = [&](auto tie, bool is_joint) {
    const BodyId a = std::exchange(tie.a, 0), b = std::exchange(tie.b, 0);
    const std::string digest = SceneHasher::hash(tie, stand_in(a), stand_in(b));
    for (const BodyId end : {a, b}) {
      if (end != kNone && (is_joint || !parts[end].empty())) parts[end].push_back(digest);
    }
  };
  for (const JointDescription& joint : with_cues_frozen(scene.joints)) add_tie(joint, true);
  for (const SpringDescription& spring : scene.springs) add_tie(spring, false);
  for (ForceDescription& force : steady_forces(scene.forces)) {
    const std::optional<std::vector<BodyId>> chosen = std::exchange(force.bodies, std::nullopt);
    if (auto* const attractor = std::get_if<Attractor>(&force.effect)) attractor->carrier = kNone;
    const std::string digest = SceneHasher::hash(force);
    for (BodyId id = 0; id < parts.size(); ++id) {
      if (!parts[id].empty() && (!chosen || std::ranges::binary_search(*chosen, id))) parts[id].push_back(digest);
    }
  }
  std::vector<std::string> digests(parts.size());
  for (BodyId id = 0; id < parts.size(); ++id) {
    std::ranges::sort(parts[id]);
    if (!parts[id].empty()) digests[id] = SceneHasher::hash(scene.gravity, parts[id]);
  }
  return digests;
}

std::string changes_text(const Fingerprint& before, const Fingerprint& after) {
  std::vector<std::string> parts;
  if (before.inputs != after.inputs) parts.emplace_back("the inputs");
  if (before.settings != after.settings) parts.emplace_back("the settings");
  if (before.solver != after.solver) parts.emplace_back("the solver's version");
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    text += (i == 0 ? "" : i + 1 == parts.size() ? " and " : ", ") + parts[i];
  }
  return parts.empty() ? text : text + " changed";
}

}  // namespace kiln
