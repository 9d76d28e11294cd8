#include "core/build/deformables/pin_target.h"

#include "core/build/deformables/facts.h"
#include "core/mesh/surface_index.h"

namespace kiln {
namespace {

const Figure* figure_named(const std::string& name, const Draft& draft) {
  const auto found = std::ranges::find_if(
      draft.tables.figures, [&](const Figure& figure) { return std::ranges::count(figure.names, name) > 0; });
  return found != draft.tables.figures.end() ? &*found : nullptr;
}

PinTarget body_target(BodyId id, const Draft& draft) {
  const Figure* figure = figure_named(draft.context.scene.bodies[id].name, draft);
  return {id, figure != nullptr && !figure->is_ragdoll ? figure : nullptr};
}

PinTarget figure_target(const Figure& figure, const Draft& draft) {
  return {figure.is_ragdoll ? kNone : find_body(draft.context.scene, figure.names[0]), &figure};
}

[[noreturn]] void fail_at_unknown(const spec::Name& name, const Draft& draft) {
  const std::string whole = draft.file.prefix + name.text;
  std::vector<std::string_view> others(draft.context.objects.begin(), draft.context.objects.end());
  for (const Figure& figure : draft.tables.figures)
    others.insert(others.end(), figure.names.begin(), figure.names.end());
  const std::string_view nearest = nearest_word(whole, others);
  if (nearest.empty()) name.origin.fail(no_such_body(draft.context.scene, whole));
  name.origin.fail("no body is named " + in_quotes(whole) + "; did you mean " + in_quotes(nearest) + "?");
}

std::vector<PinTarget> targets_named(const spec::Name& name, const Draft& draft) {
  const SceneDescription& scene = draft.context.scene;
  const std::string whole = draft.file.prefix + name.text;
  if (const BodyId id = find_body(scene, whole); id != kNone) return {body_target(id, draft)};
  if (const Figure* figure = figure_named(whole, draft)) return {figure_target(*figure, draft)};
  const std::vector<std::string>& objects = draft.context.objects;  // only the deformables so far, in their order
  if (const auto item = std::ranges::find(objects, whole); item != objects.end())
    return {{.item = static_cast<std::uint32_t>(item - objects.begin())}};
  std::vector<PinTarget> targets;
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    if (scene.bodies[id].name.starts_with(whole + "/")) targets.push_back(body_target(id, draft));
  }
  if (targets.empty()) fail_at_unknown(name, draft);
  return targets;
}

// Keeps those that have the bone.
void choose_by_bone(const spec::Field<spec::Name>& body, const spec::Name& bone, std::vector<PinTarget>& targets) {
  std::erase_if(targets, [](const PinTarget& target) { return target.figure == nullptr; });
  if (targets.empty()) {
    bone.origin.fail((body.given() ? in_quotes(body->text) + " has no skin" : "nothing in the scene has a skin") +
                     ", and so no bones; export the mesh with its armature, or remove bone");
  }
  std::vector<std::string_view> names;
  for (PinTarget& target : targets) {
    target.bone = target.figure->find_bone(bone.text);
    for (const std::string_view name : target.figure->bone_names()) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  std::erase_if(targets, [](const PinTarget& target) { return target.bone == kNone; });
  if (targets.empty())
    bone.origin.fail((body.given() ? in_quotes(body->text) : "the scene") + " " + no_such_bone(bone.text, names));
}

double summed_distance(const PinTarget& target, std::span<const Vec3> points, const SceneDescription& scene) {
  if (target.figure == nullptr && has_plane(scene.shapes[scene.bodies[target.body].shape])) return kInfinity;
  const TriangleMesh mesh =
      target.figure != nullptr ? target.figure->surface(0).mesh : surface_at_start(scene.bodies[target.body], scene);
  const SurfaceIndex index(mesh);
  double sum = 0;
  for (const Vec3& point : points) sum += index.distance(point, kInfinity);
  return sum;
}

}  // namespace

PinTarget target_named(const spec::Field<spec::Name>& body, const spec::Field<spec::Name>& bone,
                       std::span<const Vec3> points, const Draft& draft) {
  if (!body.given() && !bone.given()) return {};
  std::vector<PinTarget> targets;
  if (body.given()) {
    targets = targets_named(*body, draft);
  } else {
    for (const Figure& figure : draft.tables.figures) targets.push_back(figure_target(figure, draft));
  }
  if (bone.given()) choose_by_bone(body, *bone, targets);
  if (targets.size() == 1) return targets[0];
  if (points.empty() && body.given()) {
    body.fail(in_quotes(body->text) + " stands for " + counted(targets.size(), "body", "bodies") +
              "; name one, such as " + in_quotes(draft.context.scene.bodies[targets[0].body].name));
  }
  std::vector<double> distances;
  distances.reserve(targets.size());
  for (const PinTarget& target : targets) distances.push_back(summed_distance(target, points, draft.context.scene));
  return targets[std::ranges::min_element(distances) - distances.begin()];
}

}  // namespace kiln
