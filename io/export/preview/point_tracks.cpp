#include "io/export/preview/point_tracks.h"

#include <numeric>

#include "core/frame/debris.h"
#include "io/export/binary.h"
#include "io/export/preview/thinning.h"
#include "io/platform/encoding.h"
#include "io/scene/kind_words.h"

namespace kiln {
namespace {

constexpr std::size_t kMostInASample = 150'000;  // particles or vertices: what a browser can play
constexpr std::size_t kLeastInASample = 100;     // however long the shot, and however many share it
constexpr double kStrays = 0.02;                 // the share of particles that framing leaves out on each side

// Judged from about a thousand of the vectors, of which there is at least one.
template <class Measure>
double quantile_of(const std::vector<Vec3>& vectors, double share, const Measure& measure) {
  std::vector<double> values;
  for (std::size_t i = 0; i < vectors.size(); i += vectors.size() / 1000 + 1) values.push_back(measure(vectors[i]));
  std::ranges::sort(values);
  return values[std::lround(share * static_cast<double>(values.size() - 1))] + 0.0;  // -0 and 0 sort in any order
}

double speed_of_most(const std::vector<Vec3>& velocities) {
  return quantile_of(velocities, 0.8, [](const Vec3& velocity) { return length(velocity); });
}

Aabb bounds_of_most(const std::vector<Vec3>& points) {
  const auto corner = [&](double share) {
    const auto along = [&](int axis) { return quantile_of(points, share, [&](const Vec3& p) { return p[axis]; }); };
    return Vec3{along(0), along(1), along(2)};
  };
  return {corner(kStrays), corner(1 - kStrays)};
}

// For each split: the point that it comes from, a count, and that many triangles.
std::vector<std::uint32_t> flattened(const std::vector<Split>& splits) {
  std::vector<std::uint32_t> numbers;
  for (const Split& split : splits) {
    numbers.insert(numbers.end(), {split.from, static_cast<std::uint32_t>(split.triangles.size())});
    numbers.insert(numbers.end(), split.triangles.begin(), split.triangles.end());
  }
  return numbers;
}

void add_shapes_and_rotations(ShownPoints& shown, const ShotParticles& item, const ParticleSample& sample) {
  for (const std::uint64_t id : shown.ids) {
    shown.shapes.push_back(debris_choice(item, id));
    shown.rotations.push_back(
        debris_rotation(item, id, sample.turns[std::ranges::lower_bound(sample.ids, id) - sample.ids.begin()]));
  }
}

}  // namespace

PointTracks::PointTracks(const Shot& shot, const PageBudget& budget, ChunkWriter write_chunk)
    : shot_(shot),
      budget_(budget),
      write_chunk_(std::move(write_chunk)),
      samples_(sample_count(shot.timing)),
      tracks_(shot.deformables.size() + shot.particles.size()) {
  std::size_t points = 1;
  for (const ShotDeformable& item : shot.deformables) points += item.points;
  const std::size_t affordable = std::max<std::size_t>(budget.deformable_points / points, 1);
  stride_ = (samples_ + affordable - 1) / affordable;
}

void PointTracks::add(const Frame& frame) {
  for (std::size_t i = 0; i < frame.deformables.size(); ++i) {
    if (!frame.deformables[i].present && !tracks_[i].lost_at) tracks_[i].lost_at = added_;
  }
  if (added_++ % stride_ == 0 || added_ == samples_) {
    for (std::size_t i = 0; i < frame.deformables.size(); ++i) add_deformable(i, frame.deformables[i]);
  }
  std::vector<std::size_t> particles, vertices;
  for (std::size_t i = 0; i < frame.particles.size(); ++i) {
    if (shot_.particles[i].has_surface) {
      vertices.push_back(frame.particles[i].surface.vertices.size());
    } else {
      particles.push_back(frame.particles[i].ids.size());
    }
  }
  const auto most = [&](const std::vector<std::size_t>& counts, std::size_t budget) {
    return std::max(fair_share(counts, std::min(budget / samples_, kMostInASample)), kLeastInASample);
  };
  const std::size_t most_particles = most(particles, budget_.particles);
  const std::size_t most_vertices = most(vertices, budget_.surface_vertices);
  for (std::size_t i = 0; i < frame.particles.size(); ++i) {
    add_particles(i, frame.particles[i], most_particles, most_vertices);
  }
}

void PointTracks::add_deformable(std::size_t index, const DeformableSample& sample) {
  Track& track = tracks_[index];
  const double width = shot_.deformables[index].width;
  const Aabb bounds = grown(bounds_of(sample.points), width / 2);
  track.action = merged(track.action, bounds);
  track.top_speed = std::max(track.top_speed, speed_of_most(sample.velocities));
  if (added_ == samples_) track.splits = sample.splits;

  // Fine enough to keep layers of cloth apart.
  const double size = length(bounds.size()), coarse = size / 0x1p14;
  ShownPoints shown{.ids = std::vector<std::uint64_t>(sample.points.size()),
                    .positions = sample.points,
                    .quantum = width > 0 ? std::clamp(width / 8, coarse / 8, coarse) : coarse,
                    .whole_count = sample.points.size(),
                    .asleep = sample.asleep,
                    .pin_force = sample.pin_force};
  std::iota(shown.ids.begin(), shown.ids.end(), 0);
  pack(index, shown);
}

void PointTracks::add_particles(std::size_t index, const ParticleSample& sample, std::size_t most_particles,
                                std::size_t most_vertices) {
  const ShotParticles& item = shot_.particles[index];
  ShownPoints shown = item.has_surface ? coarsened(sample.surface, most_vertices) : thinned(sample, most_particles);
  if (item.is_debris()) add_shapes_and_rotations(shown, item, sample);
  index += shot_.deformables.size();
  Track& track = tracks_[index];
  pack(index, shown);
  if (sample.ids.empty()) return;
  double covered = 0;
  for (const double width : shown.widths) covered += square(width);
  const double width = std::sqrt(covered / static_cast<double>(std::max<std::size_t>(shown.widths.size(), 1)));
  const Aabb bounds = grown(bounds_of_most(sample.positions), width / 2);
  if (covered > 0) track.layers = std::max(track.layers, 3 * covered / half_area(bounds));
  track.action = merged(track.action, bounds);
  track.top_speed = std::max(track.top_speed, speed_of_most(sample.velocities));
  track.mortal = track.mortal || std::ranges::max(sample.ages) > 0;
}

void PointTracks::pack(std::size_t index, const ShownPoints& points) {
  Track& track = tracks_[index];
  if (points.positions.size() < points.whole_count) {
    const double share = static_cast<double>(points.positions.size()) / static_cast<double>(points.whole_count);
    track.least_share = std::min(track.least_share, share);
  }
  track.packer.add(points);
  if (track.packer.samples_held() == PointPacker::kSamplesPerChunk || added_ == samples_) {
    write_chunk_(index, track.packer.take_chunk());
  }
}

JsonLine PointTracks::describe_track(std::size_t index, const std::string& name, const std::string& kind,
                                     std::uint32_t material) const {
  const Track& track = tracks_[index];
  JsonLine line;
  line.text("name", name)
      .text("kind", kind)
      .number("material", material)
      .boolean("coloured", shot_.materials[material].colour.has_value())
      .number("samples_per_chunk", PointPacker::kSamplesPerChunk)
      .number("stride", index < shot_.deformables.size() ? static_cast<double>(stride_) : 1)
      .number("least_share", track.least_share)
      .number("top_speed", track.top_speed);
  if (track.lost_at) line.number("lost_at", *track.lost_at);
  if (track.action != Aabb{})
    line.object("action", JsonLine().vec3("low", track.action.low).vec3("high", track.action.high));
  return line;
}

JsonList PointTracks::describe() const {
  JsonList list;
  for (const ShotDeformable& item : shot_.deformables) {
    const std::size_t index = list.size();
    list.add(describe_track(index, item.name, word_for(item.kind), item.material)
                 .text("form", item.kind == DeformableKind::kRope ? "strands" : "skin")
                 .number("points", item.points)
                 .number("width", item.width)
                 .text("triangles", base64(bytes_of(item.triangles)))
                 .text("strand_starts", base64(bytes_of(item.strand_starts)))
                 .text("splits", base64(bytes_of(flattened(tracks_[index].splits)))));
  }
  for (const ShotParticles& item : shot_.particles) {
    const Track& track = tracks_[list.size()];
    const bool is_soft = item.kind == ParticleKind::kFire || (item.kind == ParticleKind::kPlain && track.mortal);
    JsonLine line = describe_track(list.size(), item.name, word_for(item.kind), item.material);
    line.text("form", item.has_surface ? "surface" : item.is_debris() ? "debris" : is_soft ? "puffs" : "beads");
    JsonList quanta;
    for (const double quantum : {PointPacker::kTemperatureQuantum, PointPacker::kAgeQuantum}) quanta.add(quantum);
    if (item.is_debris()) {
      quanta.add(1.0);
      for (int part = 0; part < 4; ++part) quanta.add(PointPacker::kRotationQuantum);
    }
    list.add(line.number("layers", track.layers).list("quanta", quanta));
  }
  return list;
}

}  // namespace kiln
