#include "core/coupling/meetings.h"

#include "core/coupling/deformable_subsystem.h"
#include "core/coupling/liquid_subsystem.h"
#include "core/geometry/mass_properties.h"

namespace kiln {

void Meetings::add(const Subsystem& subsystem) {
  if (const auto* one = dynamic_cast<const DeformableSubsystem*>(&subsystem)) deformables_ = one;
  if (const auto* one = dynamic_cast<const LiquidSubsystem*>(&subsystem)) liquids_ = one;
  if (deformables_ != nullptr && (scene_.particles || scene_.liquids))
    sheets_.resize(deformables_->deformables().size());
}

void Meetings::gather_loads() {
  loads_.assign(sheets_.size(), {});
  for (const auto& [obstacle, surface] : liquids_->liquids().state().wet.surfaces) {
    SurfaceLoad& own = loads_.at(obstacle - kFirstSurface);
    own.is_steady = surface.is_steady;
    for (const liquid::WetPoint& point : surface.points) own.points.push_back(point.load);
  }
}

// A tree is built on the form at rest, so that it is the same after resuming. Cloth tears at the end of its step.
void Meetings::follow_sheets(double dt) {
  for (const Deformable& deformable : deformables_->deformables()) {
    Sheet& sheet = sheets_[deformable.index];
    const DeformableState& state = deformable.state;
    if (deformable.triangles.empty()) continue;
    ColliderSurface& surface = sheet.collider.surface;
    const bool is_new = surface.vertices.size() != state.points.size();
    if (is_new) sheet.collider = sheet_collider(deformable.rest, deformable.triangles);
    for (const Split& split : std::span(state.splits).last(state.points.size() - sheet.first_points.size()))
      sheet.first_points.push_back(Vec3(sheet.first_points[split.from]));
    const bool moved = std::exchange(sheet.moves, sheet.first_points != state.points);
    if (!is_new && !moved && !sheet.moves && surface.vertices == state.points) continue;
    surface.vertices = sheet.first_points;
    surface.vertex_velocities.resize(state.points.size());
    for (std::size_t i = 0; i < state.points.size(); ++i)
      surface.vertex_velocities[i] = (state.points[i] - surface.vertices[i]) / dt;
    refit(sheet.collider, dt);
    if (deformable.kind != DeformableKind::kCloth)
      sheet.volume = enclosed_mass_properties({surface.vertices, surface.triangles}).volume;
  }
  for (const Deformable& deformable : deformables_->deformables()) {
    std::vector<double>& masses = sheets_[deformable.index].masses;
    masses.resize(deformable.points());
    for (std::uint32_t i = 0; i < masses.size(); ++i)
      masses[i] = deformable.is_pinned(i) ? kInfinity : deformable.masses[i];
  }
}

std::optional<Obstacle> Meetings::obstacle_of(std::size_t item) const {
  const Sheet& sheet = sheets_[item];
  if (!sheet.collider.has_triangles || !deformables_->deformables()[item].state.present) return std::nullopt;
  return Obstacle{.body = static_cast<BodyId>(kFirstSurface + item),
                  .collider = &sheet.collider,
                  .moves = sheet.moves,
                  .volume = sheet.volume,
                  .point_masses = sheet.masses};
}

void Meetings::add_sheets(SubsystemStep& step) const {
  step.obstacle = [this, of_body = std::move(step.obstacle)](BodyId id) {
    return id < kFirstSurface ? of_body(id) : obstacle_of(id - kFirstSurface);
  };
  step.obstacles_in = [this, bodies_in = std::move(step.obstacles_in)](const Aabb& box) {
    std::vector<Obstacle> found = bodies_in(box);
    for (std::size_t item = 0; item < sheets_.size(); ++item) {
      const std::optional<Obstacle> sheet = obstacle_of(item);
      if (sheet && overlaps(sheet->collider->tree.nodes()[0].box, box)) found.push_back(*sheet);
    }
    return found;
  };
}

void Meetings::prepare(const Subsystem& subsystem, SubsystemStep& step) {
  if (liquids_ != nullptr) step.current = &liquids_->liquids().state().current;
  if (sheets_.empty()) return;
  if (&subsystem == deformables_) {
    if (liquids_ != nullptr) gather_loads();
    step.surface_loads = loads_;
    for (const Deformable& deformable : deformables_->deformables()) {
      if (!deformable.triangles.empty()) sheets_[deformable.index].first_points = deformable.state.points;
    }
    sheets_are_behind_ = true;
    return;
  }
  if (std::exchange(sheets_are_behind_, false)) follow_sheets(step.dt);
  add_sheets(step);
}

}  // namespace kiln
