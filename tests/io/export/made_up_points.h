// A shot with one of each thing that is made of points, and frames for it that need no simulation.
#pragma once

#include "core/base/random.h"
#include "core/frame/shot.h"
#include "core/geometry/tessellate.h"
#include "core/math/elementary.h"
#include "io/export/formats.h"

namespace kiln::made_up {

inline constexpr std::uint32_t kSide = 9;    // points along the flag
inline constexpr std::uint32_t kSeam = 5;    // the column along which it tears, a point in each sample
inline constexpr std::int64_t kTearsAt = 4;  // the sample
enum : std::uint8_t { kBlob, kFlag, kRope };
enum : std::uint8_t { kFire, kGrit, kWater };

inline TriangleMesh ball(int segments) { return tessellate({{{Sphere{0.3}}}}, {segments}).mesh; }
inline TriangleMesh cube() { return tessellate({{{Box{{0.2, 0.2, 0.2}}}}}).mesh; }

inline Shot shot(int frames) {
  Shot made{.timing = {.fps = {25, 1}, .duration = (frames - 1) / 25.0},
            .materials = {{"plain", {}}, {"red", Vec3{0.8, 0.2, 0.2}}}};
  std::vector<Triangle> grid;
  for (std::uint32_t i = 0; i < kSide * (kSide - 1); ++i) {
    if (i % kSide + 1 < kSide) grid.insert(grid.end(), {{i, i + 1, i + kSide + 1}, {i, i + kSide + 1, i + kSide}});
  }
  made.deformables = {
      {"blob", DeformableKind::kSoftBody, 0, static_cast<std::uint32_t>(cube().vertices.size()), cube().triangles},
      {"flag </script>", DeformableKind::kCloth, 1, kSide * kSide, grid, {}, 0.001},
      {"rope", DeformableKind::kRope, 0, 20, {}, {0, 12, 20}, 0.04}};
  made.particles = {
      {"fire", ParticleKind::kFire}, {"grit", ParticleKind::kPlain}, {"water", ParticleKind::kLiquid, 0, true}};
  return made;
}

inline DeformableSample moving(std::vector<Vec3> points) {
  DeformableSample sample{.points = std::move(points)};
  for (const Vec3& point : sample.points) sample.velocities.push_back(cross(point, kUnitY));
  return sample;
}

inline DeformableSample flag(const ShotDeformable& item, std::int64_t sample) {
  const double time = static_cast<double>(sample) / 25;
  std::vector<Vec3> points;
  for (std::uint32_t row = 0; row < kSide; ++row) {
    for (std::uint32_t column = 0; column < kSide; ++column) {
      points.push_back({-1.5 + 0.12 * column, 0.5 + 0.1 * row, 0.02 * column * math::sin(0.8 * column - 9 * time)});
    }
  }
  std::vector<Split> splits;
  for (std::uint32_t row = 0; row < kSide && row + kTearsAt <= sample; ++row) {
    Split& split = splits.emplace_back(Split{row * kSide + kSeam});
    for (std::uint32_t t = 0; t < item.triangles.size(); ++t) {
      const bool is_beyond = item.triangles[t][0] % kSide >= kSeam;
      if (is_beyond && std::ranges::count(item.triangles[t], split.from) > 0) split.triangles.push_back(t);
    }
    points.push_back(points[split.from] + Vec3{0.06, 0, 0});
  }
  DeformableSample made = moving(points);
  made.splits = splits;
  made.pin_force = {time, -2, 0};
  return made;
}

// `rate` are born in each sample. The ids have gaps, and each lives for its own time.
inline ParticleSample spray(std::int64_t sample, int rate, const Vec3& source, bool burns) {
  ParticleSample made;
  for (std::int64_t i = 0; i < sample * rate; ++i) {
    RandomStream random(7, i);
    const double age = (static_cast<double>(sample) - static_cast<double>(i) / rate) / random.between(20, 30);
    if (age >= 1) continue;
    const Vec3 velocity{random.between(-0.3, 0.3), random.between(1, 1.6), random.between(-0.3, 0.3)};
    made.ids.push_back(3 * i + 1);
    made.positions.push_back(source + Vec3{0.4 * velocity.z, 0, 0.4 * velocity.x} + velocity * age);
    made.velocities.push_back(velocity);
    made.widths.push_back(burns ? 0.1 + 0.2 * age : 0.03);
    made.ages.push_back(burns ? age : 0);
    if (burns) made.temperatures.push_back(300 + 1400 * math::exp(-3 * age));
  }
  return made;
}

inline Frame frame(const Shot& shot, std::int64_t sample, int rate = 3) {
  Frame made{.when = sample_time(shot.timing, sample), .bodies = std::vector<BodySample>(shot.bodies.size())};
  const double time = made.when.time, fall = 0.1 * static_cast<double>(std::max<std::int64_t>(6 - sample, 0));
  std::vector<Vec3> blob = cube().vertices, rope;
  for (Vec3& point : blob) point += Vec3{-0.4, 0.2 + fall, 0.8};
  for (int i = 0; i < 12; ++i) rope.push_back({1.4 + 0.1 * math::sin(0.6 * i + 5 * time), 1.5 - 0.1 * i, 0});
  for (int i = 0; i < 8; ++i) rope.push_back({1.7, 1.5 - 0.1 * i, 0.01 * i * i * time});
  made.deformables = {moving(blob), flag(shot.deformables[kFlag], sample), moving(rope)};
  made.deformables[kBlob].asleep = fall == 0;

  made.particles = {spray(sample, rate, {}, true), spray(sample, 3, {0.7, 0, -0.5}, false)};
  ParticleSample& water = made.particles.emplace_back(ParticleSample{{5}, {{0.7, 0.15, 0.9}}, {{}}, {0.5}, {}, {0}});
  if (sample > 0) water.surface = ball(12 + 4 * static_cast<int>(sample % 3));
  for (Vec3& vertex : water.surface.vertices) vertex += water.positions[0];
  if (sample == kTearsAt) {
    made.warnings = {{"slow", "of nothing", made.when.frame},
                     {"tear", "it tore", made.when.frame, kNone, kNone, shot.deformables[kFlag].name}};
  }
  return made;
}

inline void play(const Shot& shot, FrameSink& sink, int rate = 3) {
  sink.begin(shot);
  for (std::int64_t sample = 0; sample < sample_count(shot.timing); ++sample) sink.add(frame(shot, sample, rate));
  sink.finish();
}

// In the format that the path's extension names.
inline void write(const Shot& shot, const std::filesystem::path& path, const ExportOptions& options = {},
                  int rate = 3) {
  AtomicFile file(path);
  play(shot, *format_of(path).make_sink(file, options), rate);
  file.commit();
}

}  // namespace kiln::made_up
