#include "io/export/usd/instancer_override.h"

#include "core/build/meshes/rig.h"

namespace kiln {

InstancerOverride::InstancerOverride(const Shot& shot, const PrimPlan& plan, const StageInstancer& instancer,
                                     ArraySpool& spool)
    : instancer_(instancer), spool_(spool) {
  for (std::uint32_t point = 0; point < instancer.points.size(); ++point) {
    const auto [pose, stretch] = split(instancer.points[point].rest);
    poses_.push_back(pose);
    scales_.push_back({stretch.x.x, stretch.y.y, stretch.z.z});
    is_shown_.push_back(instancer.points[point].is_shown && !plan.hidden.contains({instancer.path, point}));
    const auto found = plan.carried.find({instancer.path, point});
    if (found == plan.carried.end()) continue;
    links_.push_back(found->second);
    moves_ |= shot.bodies[found->second->body].type != BodyType::kStatic;
  }
  if (links_.empty()) return;
  const Affine to_world = links_.front()->parent.value_or(Affine{});
  from_scene_ = inverse(plan.stage->to_scene * to_world);
  if (plan.is_under_moved_prim(instancer.path)) pinned_ = to_world;
}

void InstancerOverride::add(const Frame& frame) {
  for (const PrimLink* link : links_) {
    const BodySample& body = frame.bodies[link->body];
    is_shown_[link->point] = body.present;
    if (!moves_) continue;
    const Affine local = from_scene_ * to_affine(body.pose) * link->to_body;
    const Pose pose = split(local * Affine{inverse(diagonal(scales_[link->point]))}).pose;
    const bool is_flipped = dot(pose.rotation, poses_[link->point].rotation) < 0;
    poses_[link->point] = {pose.position, is_flipped ? -pose.rotation : pose.rotation};
  }
  if (moves_) spool_.add(series_, poses_);
  std::vector<std::int64_t> invisible;
  for (std::size_t point = 0; point < is_shown_.size(); ++point) {
    if (!is_shown_[point]) invisible.push_back(instancer_.points[point].id);
  }
  if (samples_ == 0 || invisible != invisible_ids_.back().second) invisible_ids_.emplace_back(samples_, invisible);
  ++samples_;
}

bool InstancerOverride::changes_visibility() const {
  const auto own = std::ranges::count(instancer_.points, false, &StageInstancer::Point::is_shown);
  return invisible_ids_.size() > 1 || std::ssize(invisible_ids_.front().second) != own;
}

void InstancerOverride::write(UsdStage& stage) {
  if (moves_) write_poses(stage);
  if (changes_visibility()) write_invisible_ids(stage);
  if (!pinned_) return;
  stage.set("matrix4d xformOp:transform:kilnWorld", usd_matrix(*pinned_));
  stage.set("uniform token[] xformOpOrder", R"(["!resetXformStack!", "xformOp:transform:kilnWorld"])");
}

void InstancerOverride::write_poses(UsdStage& stage) {
  const std::vector<ArraySpool::Place> places = spool_.places(series_);
  const auto write_column = [&](const char* attribute, const auto& to_text) {
    const auto text_at = [&](std::size_t sample) { return usd_array(spool_.read<Pose>(places[sample]), to_text); };
    stage.set(attribute, text_at(0));
    stage.open_time_samples(attribute);
    for (std::size_t sample = 0; sample < places.size(); ++sample)
      stage.time_sample(stage.time_code(sample), text_at(sample));
    stage.close();
  };
  // Those of the user's would carry the points on from their new places, or bound them at their old ones.
  for (const char* stale :
       {"vector3f[] accelerations", "vector3f[] angularVelocities", "float3[] extent", "vector3f[] velocities"})
    stage.set(stale, "None");
  for (const char* attribute : {"quath[] orientations", "quatf[] orientationsf"})
    write_column(attribute, [](const Pose& pose) { return usd_quatf(pose.rotation); });
  write_column("point3f[] positions", [](const Pose& pose) { return usd_float3(pose.position); });
  stage.set("float3[] scales", usd_array(scales_, usd_float3));
}

void InstancerOverride::write_invisible_ids(UsdStage& stage) const {
  const auto text_of = [](const std::vector<std::int64_t>& ids) {
    return usd_array(ids, [](std::int64_t id) { return std::to_string(id); });
  };
  stage.set("int64[] invisibleIds", text_of(invisible_ids_.front().second));
  if (invisible_ids_.size() == 1) return;
  stage.open_time_samples("int64[] invisibleIds");
  for (const auto& [sample, ids] : invisible_ids_) stage.time_sample(stage.time_code(sample), text_of(ids));
  stage.close();
}

}  // namespace kiln
