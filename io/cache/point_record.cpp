#include "io/cache/point_record.h"

#include "io/cache/bit_difference.h"
#include "io/cache/fields.h"
#include "io/cache/particle_links.h"

namespace kiln {
namespace {

constexpr std::uint8_t kDeformableAsleep = 1, kDeformableUnchanged = 2, kDeformableAbsent = 4;

void require_of_points(bool holds, const char* problem) {
  if (!holds) throw CacheDamage(problem);
}

bool is_finite_value(double value) { return std::isfinite(value); }
bool is_finite_value(const Vec3& value) { return is_finite(value); }

// Each value is exclusive-ored with before[link(i)], if there is such a one. Doing it twice gives the values back.
template <class T, class Link>
std::vector<T> against(std::vector<T> values, const std::vector<T>& before, const Link& link) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (const std::size_t old = link(i); old < before.size()) values[i] = bit_difference(values[i], before[old]);
  }
  return values;
}

template <class T, class Link>
void take_against(FieldReader& io, const std::string& name, std::vector<T>& values, const Link& link) {
  std::vector<T> stored;
  io.values(name, stored);
  values = against(std::move(stored), values, link);
  require_of_points(std::ranges::all_of(values, [](const T& value) { return is_finite_value(value); }),
                    "a point's motion is not finite");
}

std::size_t same_place(std::size_t index) { return index; }

// Stricter than ==, which takes -0 for 0.
bool have_same_bits(const std::vector<Vec3>& a, const std::vector<Vec3>& b) {
  return std::ranges::equal(a, b, [](const Vec3& p, const Vec3& q) { return bytes_of(p) == bytes_of(q); });
}

void split_fields(auto& io, auto& split) {
  io.value("split.from", split.from);
  io.values("split.triangles", split.triangles);
}

void put_deformable(FieldWriter& io, const DeformableSample& now, DeformableSample& before) {
  const bool unchanged = have_same_bits(now.points, before.points) && have_same_bits(now.velocities, before.velocities);
  io.value("deformable.flags",
           static_cast<std::uint8_t>((now.asleep ? kDeformableAsleep : 0) | (unchanged ? kDeformableUnchanged : 0) |
                                     (now.present ? 0 : kDeformableAbsent)));
  io.value("deformable.pin_force", now.pin_force);
  const auto known = static_cast<std::ptrdiff_t>(std::min(before.splits.size(), now.splits.size()));
  const std::vector<Split> new_splits(now.splits.begin() + known, now.splits.end());
  io.list("deformable.splits", new_splits, [&](const Split& split) { split_fields(io, split); });
  if (!unchanged) {
    io.values("deformable.position", against(now.points, before.points, same_place));
    io.values("deformable.velocity", against(now.velocities, before.velocities, same_place));
  }
  before = now;
}

void take_deformable(FieldReader& io, const ShotDeformable& item, DeformableSample& sample) {
  std::uint8_t flags = 0;
  io.value("deformable.flags", flags);
  sample.asleep = (flags & kDeformableAsleep) != 0;
  sample.present = (flags & kDeformableAbsent) == 0;
  io.value("deformable.pin_force", sample.pin_force);
  require_of_points(is_finite(sample.pin_force), "the force on a deformable's pins is not finite");
  const auto is_triangle = [&](std::uint32_t index) { return index < item.triangles.size(); };
  io.list("deformable.splits", sample.splits, [&](Split& split) {
    split_fields(io, split);
    require_of_points(item.kind != DeformableKind::kRope && split.from < item.points + sample.splits.size() - 1 &&
                          std::ranges::all_of(split.triangles, is_triangle),
                      "a tear names a point or a triangle that is not there");
  });
  if ((flags & kDeformableUnchanged) == 0) {
    take_against(io, "deformable.position", sample.points, same_place);
    take_against(io, "deformable.velocity", sample.velocities, same_place);
  }
  require_of_points(
      sample.points.size() == item.points + sample.splits.size() && sample.velocities.size() == sample.points.size(),
      "a deformable has the wrong number of points");
}

auto following(const std::vector<std::size_t>& links) {
  return [&links](std::size_t index) { return index < links.size() ? links[index] : kNewParticle; };
}

void surface_fields(auto& io, auto& surface) {
  io.values("surface.vertices", surface.vertices);
  io.values("surface.triangles", surface.triangles);
}

void put_particles(FieldWriter& io, const ParticleSample& now, ParticleSample& before) {
  std::vector<std::int64_t> steps(now.ids.size());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    steps[i] = static_cast<std::int64_t>(now.ids[i] - (i == 0 ? 0 : now.ids[i - 1]));
  }
  io.values("particle.id_step", steps);
  const std::vector<std::size_t> links = link_particles(now.ids, before.ids);
  io.values("particle.position", against(now.positions, before.positions, following(links)));
  io.values("particle.velocity", against(now.velocities, before.velocities, following(links)));
  io.values("particle.width", against(now.widths, before.widths, following(links)));
  io.values("particle.temperature", against(now.temperatures, before.temperatures, following(links)));
  io.values("particle.age", against(now.ages, before.ages, following(links)));
  if (!now.turns.empty()) io.values("particle.turn", against(now.turns, before.turns, following(links)));
  surface_fields(io, now.surface);
  before = now;
  before.surface = {};  // which the next frame does not refer to
}

std::vector<std::uint64_t> take_ids(FieldReader& io) {
  std::vector<std::int64_t> steps;
  io.values("particle.id_step", steps);
  std::vector<std::uint64_t> ids(steps.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    ids[i] = static_cast<std::uint64_t>(steps[i]) + (i == 0 ? 0 : ids[i - 1]);
    require_of_points(i == 0 || ids[i] > ids[i - 1], "the ids of particles do not rise");
  }
  return ids;
}

void take_particles(FieldReader& io, const ShotParticles& item, ParticleSample& sample) {
  std::vector<std::uint64_t> ids = take_ids(io);
  const std::vector<std::size_t> links = link_particles(ids, sample.ids);
  sample.ids = std::move(ids);
  take_against(io, "particle.position", sample.positions, following(links));
  take_against(io, "particle.velocity", sample.velocities, following(links));
  take_against(io, "particle.width", sample.widths, following(links));
  take_against(io, "particle.temperature", sample.temperatures, following(links));
  take_against(io, "particle.age", sample.ages, following(links));
  const std::size_t count = sample.ids.size();
  const std::size_t turns = item.is_debris() ? count : 0;
  if (turns > 0) take_against(io, "particle.turn", sample.turns, following(links));
  if (turns == 0) sample.turns.clear();
  require_of_points(sample.turns.size() == turns && sample.positions.size() == count &&
                        sample.velocities.size() == count && sample.widths.size() == count &&
                        sample.ages.size() == count &&
                        (sample.temperatures.empty() || sample.temperatures.size() == count),
                    "the lists of some particles differ in length");
  require_of_points(std::ranges::all_of(sample.widths, [](double width) { return width >= 0; }),
                    "a particle's width is negative");

  surface_fields(io, sample.surface);
  const std::vector<Vec3>& vertices = sample.surface.vertices;
  const auto has_its_corners = [&](const Triangle& corners) { return std::ranges::max(corners) < vertices.size(); };
  require_of_points(std::ranges::all_of(vertices, [](const Vec3& vertex) { return is_finite(vertex); }) &&
                        std::ranges::all_of(sample.surface.triangles, has_its_corners),
                    "a liquid's surface makes no sense");
}

}  // namespace

void put_points(Record& record, const Frame& frame, PointHistory& history) {
  FieldWriter io(record);
  history.deformables.resize(frame.deformables.size());
  history.particles.resize(frame.particles.size());
  for (std::size_t i = 0; i < frame.deformables.size(); ++i) {
    put_deformable(io, frame.deformables[i], history.deformables[i]);
  }
  for (std::size_t i = 0; i < frame.particles.size(); ++i) put_particles(io, frame.particles[i], history.particles[i]);
}

void take_points(Record& record, const Shot& shot, PointHistory& history) {
  FieldReader io(record);
  history.deformables.resize(shot.deformables.size());
  history.particles.resize(shot.particles.size());
  for (std::size_t i = 0; i < shot.deformables.size(); ++i) {
    take_deformable(io, shot.deformables[i], history.deformables[i]);
  }
  for (std::size_t i = 0; i < shot.particles.size(); ++i) take_particles(io, shot.particles[i], history.particles[i]);
}

}  // namespace kiln
