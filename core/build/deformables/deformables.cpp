#include <algorithm>
#include <set>

#include "core/build/deformables/draft.h"

namespace kiln {
namespace {

struct DeformableEntry {
  std::string name;
  const spec::Deformable* given;
  const SceneFiles::File* file;
};

// By name. One without a name is called after its kind and its place in the list.
std::vector<DeformableEntry> deformable_entries(const SceneFiles& files, const SceneDescription& scene) {
  std::vector<DeformableEntry> entries;
  std::set<std::string> taken;
  for (const SceneFiles::File& file : files.all()) {
    for (const spec::Deformable& given : *file.scene->deformables) {
      const std::string name = name_of(common_keys(given).name);
      entries.push_back({name.empty() ? name : file.prefix + name, &given, &file});
      taken.insert(entries.back().name);
    }
  }
  for (std::size_t i = 0; i < entries.size(); ++i) {
    auto& [name, given, file] = entries[i];
    if (!name.empty()) continue;
    const std::string_view kind = std::visit([](const auto& own) { return own.about.type; }, *given);
    name = file->prefix + std::string(kind) + "_" + std::to_string(i);
    while (taken.contains(name) || find_body(scene, name) != kNone) name += '_';
  }
  std::ranges::stable_sort(entries, {}, &DeformableEntry::name);
  return entries;
}

void place_in_world(Draft& draft) {
  DeformableDescription& item = draft.item;
  for (std::vector<Vec3>* points : {&item.points, &item.start_points}) {
    for (Vec3& point : *points) point = to_parent(draft.pose, point);
  }
  if (auto* cloth = std::get_if<Cloth>(&item.form)) cloth->warp = rotate(draft.pose.rotation, cloth->warp);
  const Aabb bounds = bounds_of(item.points);
  if (max_component(max(abs(bounds.low), abs(bounds.high))) > 1e9 * draft.spacing) {
    draft.origin.fail(draft.quoted_name() + " is too far from the origin for points that are " +
                      rounded_text(draft.spacing) + " apart; move it nearer, or make it coarser");
  }
}

DeformableDescription deformable_of(const DeformableEntry& entry, SceneTables& tables, BuildContext& context) {
  const spec::AnyDeformable& common = common_keys(*entry.given);
  const Pose& frame = entry.file->pose;
  Draft draft{common, origin_of(*entry.given), *entry.file, tables, context};
  draft.pose = frame * pose_of(common.placement);
  draft.item = {.name = entry.name,
                .material = tables.materials.find(common.material),
                .velocity = rotate(frame.rotation, *common.velocity),
                .angular_velocity = rotate(frame.rotation, *common.angular_velocity),
                .damping_time = *common.damping_time,
                .aerodynamics = {*common.drag_coefficient, *common.lift_coefficient},
                .self_collision = common.self_collision.value_or(!std::holds_alternative<spec::Hair>(*entry.given))};
  tables.groups.apply(common.filter, draft.item);
  std::visit([&](const auto& given) { make_form(given, draft); }, *entry.given);
  place_in_world(draft);
  add_pins(draft);
  return std::move(draft.item);
}

}  // namespace

Shape Draft::shape(const spec::Field<spec::ShapeRef>& given) const {
  Shape found = tables.shapes.made_for(*given, {ShapeUse::kDisplay})->shape;
  if (has_plane(found)) given.fail("a plane has no end; use a box or a mesh");
  for (const Part& part : found.parts) {
    if (const auto* mesh = std::get_if<Mesh>(&part.primitive); mesh != nullptr && mesh->animation)
      given.fail("a deformable is moved by the simulation alone; remove deform from its shape");
  }
  return found;
}

const spec::Mesh* Draft::as_mesh(const spec::Field<spec::ShapeRef>& given) const {
  return std::get_if<spec::Mesh>(&tables.shapes.definition_of(*given));
}

void Draft::check_point_count(double count, std::string_view fix) const {
  if (count <= kMostDeformablePoints) return;
  origin.fail(quoted_name() + " would have about " + rounded_text(count) + " points, over the limit of " +
              std::to_string(kMostDeformablePoints) + "; " + std::string(fix));
}

void build_deformables(const SceneFiles& files, SceneTables& tables, BuildContext& context) {
  const std::vector<DeformableEntry> entries = deformable_entries(files, context.scene);
  for (const DeformableEntry& entry : entries) context.add_object(entry.name, origin_of(*entry.given));
  DeformableScene scene;
  std::size_t points = 0;
  for (const DeformableEntry& entry : entries) {
    const DeformableDescription& item = scene.items.emplace_back(deformable_of(entry, tables, context));
    const auto* solid = std::get_if<SoftSolid>(&item.form);
    points += std::max(item.points.size(), solid != nullptr ? solid->display_points.size() : 0);
    if (points > kMostDeformablePoints) {
      origin_of(*entry.given)
          .fail("with this the scene's deformables have more points than the limit of " +
                std::to_string(kMostDeformablePoints) + "; make them coarser");
    }
  }
  sew_stitches(scene);
  if (!scene.items.empty()) context.scene.deformables = std::make_shared<DeformableScene>(std::move(scene));
}

}  // namespace kiln
