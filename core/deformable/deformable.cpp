#include "core/deformable/deformable.h"

#include <numeric>

#include "core/base/error.h"
#include "core/deformable/elastic/balloon.h"
#include "core/deformable/elastic/corotated_solid.h"
#include "core/deformable/elastic/membrane.h"
#include "core/deformable/elastic/sheet_bending.h"
#include "core/subsystem/point_forces.h"

namespace kiln {
namespace {

constexpr double kSolidSkin = 0.02;  // of the mean edge; chosen as a trade between a visible gap and room for contacts
constexpr double kTearGap = 0.3;     // of the radius, on each side; chosen to stay within the thickness

Vec3 middle_of_fan(std::span<const Triangle> triangles, std::span<const Vec3> points, std::uint32_t hub) {
  Vec3 sum;
  double count = 0;
  for (const auto& [a, b, c] : triangles) {
    if (a == hub || b == hub || c == hub) {
      sum += points[a] + points[b] + points[c];
      count += 3;
    }
  }
  return count > 0 ? sum / count : points[hub];
}

std::vector<Vec3> facings_of(const Deformable& deformable) {
  const std::vector<Vec3>& x = deformable.state.points;
  std::vector<Vec3> facings(x.size());
  for (const auto& [a, b, c] : deformable.triangles) {
    const Vec3 normal = cross(x[b] - x[a], x[c] - x[a]);
    facings[a] += normal;
    facings[b] += normal;
    facings[c] += normal;
  }
  for (const RodSegment& segment : deformable.segments) {
    const Vec3 along = x[segment.from + 1] - x[segment.from];
    facings[segment.from] += along;
    facings[segment.from + 1] += along;
  }
  for (Vec3& facing : facings) facing = normalized_or(facing, {});
  return facings;
}

std::vector<Vec3> carried_by(std::span<const Embedded> embedded, const std::vector<Vec3>& values) {
  if (embedded.empty()) return values;
  std::vector<Vec3> carried(embedded.size());
  for (std::size_t i = 0; i < embedded.size(); ++i) {
    for (int k = 0; k < 4; ++k) carried[i] += values[embedded[i].points[k]] * embedded[i].weights[k];
  }
  return carried;
}

}  // namespace

Deformable::Deformable(const SceneDescription& whole_scene, std::uint32_t own_index)
    : scene(whole_scene),
      index(own_index),
      description(scene.deformables->items[index]),
      kind(static_cast<DeformableKind>(description.form.index())),
      gravity(std::max(length(scene.gravity), 9.81 / metres_in(scene.unit))) {
  take_rest_form();
  state.points = description.start_points.empty() ? description.points : description.start_points;
  if (const auto* rope = std::get_if<Rope>(&description.form)) {
    segments = segments_of(*rope, rest);
    state.frames = first_frames = frames_along(segments, rest, state.points);
    radius = rope->radius;
  }
  if (const auto* cloth = std::get_if<Cloth>(&description.form)) radius = cloth->thickness / 2;
  if (const auto* shell = std::get_if<Shell>(&description.form)) radius = shell->thickness / 2;

  std::vector<double> spans;
  for (const RodSegment& segment : segments) spans.push_back(segment.length);
  for (const SheetEdge& edge : sheet_edges(triangles)) spans.push_back(length(rest[edge.to] - rest[edge.from]));
  mean_edge = std::accumulate(spans.begin(), spans.end(), 0.0) / static_cast<double>(spans.size());
  longest_edge = std::ranges::max(spans);
  skin = radius > 0 ? radius : kSolidSkin * mean_edge;

  const Vec3 middle = std::accumulate(state.points.begin(), state.points.end(), Vec3{}) / points();
  for (const Vec3& point : state.points)
    state.velocities.push_back(description.velocity + cross(description.angular_velocity, point - middle));
  state.velocities.resize(points() + segments.size(), description.angular_velocity);
  state.mean_velocities = state.velocities;
  state.accelerations.resize(state.velocities.size());
  state.stiffness_scales.resize(state.velocities.size(), 1);
  state.loads.resize(state.velocities.size());
  rebuild();
}

void Deformable::take_rest_form() {
  rest = description.points;
  const std::span<const Triangle> surface = surface_of(description);
  triangles.assign(surface.begin(), surface.end());
  origins.resize(rest.size());
  std::iota(origins.begin(), origins.end(), 0);
  pin_of.assign(rest.size(), kNone);
  holding.assign(description.pins.size(), true);
  for (std::uint32_t pin = 0; pin < description.pins.size(); ++pin) {
    if (!description.pins[pin].is_firm()) continue;
    for (const std::uint32_t point : description.pins[pin].points) pin_of[point] = pin;
  }
}

void Deformable::start_from(const StoredDeformable& stored) {
  DeformableState start = state;
  const std::size_t count = stored.points.size() + segments.size();
  start.points = stored.points;
  start.splits = stored.splits;
  start.plastic_forms = stored.plastic_forms;
  start.sleep.asleep = stored.asleep && scene.sleep_enabled;
  start.velocities = stored.velocities;
  start.velocities.resize(count);
  start.accelerations.resize(count);
  start.stiffness_scales.resize(count, 1);
  start.loads.resize(count);
  start.mean_velocities = start.velocities;
  if (stored.points.size() == rest.size())
    start.frames = stored.frames.empty() ? frames_along(segments, rest, stored.points) : stored.frames;
  resume(std::move(start));
}

void Deformable::resume(DeformableState saved) {
  const auto require = [&](bool fits) {
    if (!fits) throw InputError("the stored state of \"" + description.name + "\" does not fit it; store it again");
  };
  state = std::move(saved);
  take_rest_form();
  for (const Split& split : state.splits) {
    require(kind == DeformableKind::kCloth && split.from < rest.size() &&
            std::ranges::all_of(split.triangles, [&](std::uint32_t t) { return t < triangles.size(); }));
    part(split, nullptr);
  }
  const auto* solid = std::get_if<SoftSolid>(&description.form);
  require(points() == rest.size() && state.frames.size() == segments.size());
  require(state.plastic_forms.empty() || (solid != nullptr && state.plastic_forms.size() >= solid->tetrahedra.size()));
  for (const std::size_t count : {state.velocities.size(), state.mean_velocities.size(), state.accelerations.size(),
                                  state.stiffness_scales.size(), state.loads.size()})
    require(count == points() + segments.size());
  rebuild();
}

void Deformable::part(const Split& split, std::vector<Vec3>* moved) {
  const auto twin = static_cast<std::uint32_t>(rest.size());
  apply_split(split, twin, triangles);
  rest.push_back(Vec3(rest[split.from]));
  pin_of.push_back(+pin_of[split.from]);
  origins.push_back(+origins[split.from]);
  for (const std::uint32_t point : {split.from, twin}) {
    const Vec3 inward = middle_of_fan(triangles, rest, point) - rest[point];
    const double share = std::min(kTearGap * radius / length(inward), 0.1);
    rest[point] += inward * share;
    if (moved != nullptr) (*moved)[point] += (middle_of_fan(triangles, *moved, point) - (*moved)[point]) * share;
  }
}

void Deformable::tear(const Split& split) {
  const auto copy = [&](auto&... lists) { (lists.push_back(lists[split.from]), ...); };
  copy(state.points, state.velocities, state.mean_velocities, state.accelerations, state.stiffness_scales, state.loads);
  state.splits.push_back(split);
  part(split, &state.points);
}

void Deformable::lump_masses() {
  masses.assign(points() + segments.size(), 0);
  exposed.assign(points(), 0);
  const std::span<const Triangle> whole = surface_of(description);
  for (std::size_t t = 0; t < triangles.size(); ++t) {
    const double third = area_of(description.points, whole[t][0], whole[t][1], whole[t][2]) / 3;
    for (const std::uint32_t point : triangles[t]) exposed[point] += third;
  }
  const auto spread = [&](double mass_per_area) {
    for (std::uint32_t point = 0; point < points(); ++point) masses[point] = exposed[point] * mass_per_area;
  };
  if (const auto* cloth = std::get_if<Cloth>(&description.form)) spread(cloth->mass_per_area);
  if (const auto* shell = std::get_if<Shell>(&description.form)) spread(shell->mass_per_area);
  if (const auto* solid = std::get_if<SoftSolid>(&description.form)) {
    for (const Tetrahedron& at : solid->tetrahedra) {
      const Mat3 sides{rest[at[1]] - rest[at[0]], rest[at[2]] - rest[at[0]], rest[at[3]] - rest[at[0]]};
      for (const std::uint32_t point : at) masses[point] += material().density * std::abs(determinant(sides)) / 24;
    }
  }
  for (std::size_t s = 0; s < segments.size(); ++s) {
    const double half = std::get<Rope>(description.form).mass_per_length * segments[s].length / 2;
    for (const std::uint32_t point : {segments[s].from, segments[s].from + 1}) {
      masses[point] += half;
      exposed[point] += radius * segments[s].length;
    }
    masses[points() + s] = half * square(radius);
  }
  mass = std::accumulate(masses.begin(), masses.begin() + points(), 0.0);
}

void Deformable::make_elastics() {
  const double damping = description.damping_time;
  const auto add_bending = [&](double stiffness, double mass_per_area, bool rests_flat) {
    std::vector<bool> clamped(points());
    for (std::uint32_t point = 0; point < points(); ++point)
      clamped[point] = pin_of[point] != kNone && description.pins[pin_of[point]].release_time == kInfinity;
    if (stiffness > 0)
      elastics.push_back(std::make_unique<SheetBending>(rest, triangles, edges, clamped, stiffness, mass_per_area,
                                                        rests_flat, damping, kind == DeformableKind::kCloth));
  };
  elastics.clear();
  density = material().density;
  if (const auto* rope = std::get_if<Rope>(&description.form)) {
    elastics.push_back(std::make_unique<Rod>(*rope, rest, gravity, damping));
  } else if (const auto* cloth = std::get_if<Cloth>(&description.form)) {
    elastics.push_back(std::make_unique<Membrane>(*cloth, rest, triangles, damping));
    add_bending(cloth->bend_stiffness, cloth->mass_per_area, cloth->rests_flat);
  } else if (const auto* shell = std::get_if<Shell>(&description.form)) {
    auto balloon = std::make_unique<Balloon>(*shell, rest, edges, air_pressure(scene.unit), damping);
    density = mass / balloon->rest_volume();
    elastics.push_back(std::move(balloon));
    add_bending(shell->bend_stiffness, shell->mass_per_area, false);
  } else {
    auto solid = std::make_unique<CorotatedSolid>(std::get<SoftSolid>(description.form), rest, damping);
    crushed_ = &solid->crushed();
    elastics.push_back(std::move(solid));
  }
}

void Deformable::rebuild() {
  edges = sheet_edges(triangles);
  lump_masses();
  make_elastics();
  begin_step();
}

double Deformable::kinetic_energy() const {
  double sum = 0;
  for (std::uint32_t node = 0; node < nodes(); ++node) sum += masses[node] * length_squared(state.velocities[node]) / 2;
  return sum;
}

void Deformable::begin_step() {
  bounds = bounds_of(state.points);
  facings = facings_of(*this);
  stored_energy = 0;
  for (const std::unique_ptr<Elastic>& elastic : elastics) stored_energy += elastic->begin(state);
}

void Deformable::keep() {
  if (!kept_) kept_ = state;
}

void Deformable::rewind() {
  if (!kept_) return;
  state = std::move(*kept_);
  kept_.reset();
  begin_step();
}

Vec3 Deformable::centre() const {
  Vec3 sum;
  for (std::uint32_t point = 0; point < points(); ++point) sum += state.points[point] * masses[point];
  return sum / mass;
}

ShotDeformable Deformable::shown() const {
  const std::span<const Triangle> whole = surface_of(description);
  ShotDeformable shown{description.name,
                       kind,
                       description.material,
                       static_cast<std::uint32_t>(description.points.size()),
                       {whole.begin(), whole.end()}};
  shown.width = 2 * radius;
  shown.render = description.render;
  if (const auto* rope = std::get_if<Rope>(&description.form)) shown.strand_starts = rope->strand_starts;
  if (const auto* solid = std::get_if<SoftSolid>(&description.form);
      solid != nullptr && !solid->display_points.empty()) {
    shown.points = solid->display_points.size();
    shown.triangles = solid->display_triangles;
  }
  return shown;
}

DeformableSample Deformable::sample() const {
  std::span<const Embedded> display;
  if (const auto* solid = std::get_if<SoftSolid>(&description.form)) display = solid->display_points;
  return {carried_by(display, state.points),
          carried_by(display, {state.velocities.begin(), state.velocities.begin() + points()}),
          state.splits,
          state.pin_force * metres_in(scene.unit),
          state.sleep.asleep,
          state.present};
}

StoredDeformable Deformable::stored() const {
  StoredDeformable kept{index, state.points, {}, state.splits, state.frames, state.plastic_forms, state.sleep.asleep};
  if (!kept.asleep) kept.velocities.assign(state.velocities.begin(), state.velocities.begin() + points());
  return kept;
}

}  // namespace kiln
