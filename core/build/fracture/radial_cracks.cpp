#include "core/build/fracture/radial_cracks.h"

#include <queue>

#include "core/base/error.h"
#include "core/geometry/ray.h"

namespace kiln {
namespace {

// These were chosen by eye.
constexpr double kRaysPerRoot = 1.7;  // times the square root of the number of shards
constexpr double kCrowding = 1.7;     // a shard's distance from the impact is this power of a uniform number
constexpr double kCore = 0.02;        // of the reach: no ring is smaller
constexpr double kRingStep = 0.42;    // the logarithm of the ratio of one ring's radius to the last
constexpr double kRingTilt = 0.2;     // rad: the most that a crack of a ring is turned
constexpr double kDagger = 11;        // how much more slender shards are at the reach than at the impact

constexpr double kOffCentre = 1e-4;                         // of the body's size
constexpr std::uint64_t kPatternDraws = ~std::uint64_t{0};  // no sample has this number

// All that follows is in the pane's plane, with the impact at the origin.
Vec3 heading(double angle) { return {math::cos(angle), math::sin(angle), 0}; }
Vec3 left_of(const Vec3& way) { return {-way.y, way.x, 0}; }
double angle_from(const Vec3& way, const Vec3& to) { return math::atan2(dot(left_of(way), to), dot(way, to)); }

struct PanePatch {
  std::vector<CuttingPlane> walls;
  std::vector<Vec3> samples;
};

template <class Measure>
std::vector<double> sorted_measures(const PanePatch& patch, const Measure& measure) {
  std::vector<double> values;
  values.reserve(patch.samples.size());
  for (const Vec3& sample : patch.samples) values.push_back(measure(sample));
  std::ranges::sort(values);
  return values;
}

// Halfway between two of the values, with about that share of them below.
double quantile(const std::vector<double>& sorted, double share) {
  const auto below = static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1));
  return (sorted[below] + sorted[below + 1]) / 2;
}

class PaneCracker {
 public:
  PaneCracker(double reach, std::uint64_t seed) : reach_(reach), random_(seed, kPatternDraws) {
    for (double& phase : ring_phases_) phase = random_.between(0, 2 * kPi);
  }

  // Each crack divides the patch that has the most samples, so it ends on older cracks, as real ones do.
  std::vector<PanePatch> crack(std::span<const Vec3> samples, std::uint32_t count) {
    std::vector<PanePatch> patches = wedges(samples, count);
    std::priority_queue<std::pair<double, std::size_t>> largest;
    const auto offer = [&](std::size_t i) {
      const auto held = static_cast<double>(patches[i].samples.size());
      if (held > 1) largest.emplace(held * random_.between(0.6, 1), i);
    };
    std::uint32_t made = 0;
    for (std::size_t i = 0; i < patches.size(); ++i) {
      made += patches[i].samples.empty() ? 0 : 1;
      offer(i);
    }
    for (; made < count && !largest.empty(); ++made) {
      const std::size_t i = largest.top().second;
      largest.pop();
      const CuttingPlane plane = next_crack(patches[i]);
      PanePatch below{patches[i].walls}, above{patches[i].walls};
      below.walls.push_back(plane);
      above.walls.push_back(plane.reversed());
      for (const Vec3& sample : patches[i].samples)
        (plane.height_of(sample) > 0 ? above : below).samples.push_back(sample);
      patches[i] = std::move(below);
      patches.push_back(std::move(above));
      offer(i);
      offer(patches.size() - 1);
    }
    return patches;
  }

 private:
  std::vector<PanePatch> wedges(std::span<const Vec3> samples, std::uint32_t count) {
    const double rays = std::max<double>(kFewestRays, std::floor(kRaysPerRoot * std::sqrt(count)));
    const double jitter = std::min(0.38, 0.4 * (rays / 2 - 1)), first = random_.between(0.5, 1.5) - jitter;
    std::vector<double> angles(static_cast<std::size_t>(rays));
    for (std::size_t i = 0; i < angles.size(); ++i)
      angles[i] = (first + static_cast<double>(i) + random_.between(-jitter, jitter)) * 2 * kPi / rays;
    std::vector<PanePatch> patches(angles.size());
    for (std::size_t i = 0; i < angles.size(); ++i)
      patches[i].walls = {{-left_of(heading(angles[i]))}, {left_of(heading(angles[(i + 1) % angles.size()]))}};
    const Vec3 start = heading(angles[0]);
    for (const Vec3& sample : samples) {
      const double turn = angle_from(start, sample), angle = angles[0] + (turn < 0 ? turn + 2 * kPi : turn);
      patches[std::ranges::upper_bound(angles, angle) - angles.begin() - 1].samples.push_back(sample);
    }
    return patches;
  }

  CuttingPlane next_crack(const PanePatch& patch) {
    Vec3 sum;
    for (const Vec3& sample : patch.samples) sum += normalized_or(sample, {});
    const Vec3 outward = normalized_or(sum, kUnitX);
    const auto radii = sorted_measures(patch, [](const Vec3& sample) { return length(sample); });
    const auto angles = sorted_measures(patch, [&](const Vec3& sample) { return angle_from(outward, sample); });
    const double middle = quantile(radii, 0.5), width = middle * (angles.back() - angles.front());
    if (radii.back() - radii.front() < width * (0.8 + kDagger * middle / reach_)) {
      // A fork leaves the patch's side at a sharp angle, near its inner end, and so gives a shard a point.
      const double side = random_.between(0, 1) < 0.5 ? angles.front() : angles.back();
      const Vec3 root =
          (outward * math::cos(side) + left_of(outward) * math::sin(side)) * radii.front() * random_.between(0.4, 1);
      const auto seen = sorted_measures(patch, [&](const Vec3& sample) { return angle_from(outward, sample - root); });
      const double turn = quantile(seen, random_.between(0.35, 0.65));
      const Vec3 normal = left_of(outward) * math::cos(turn) - outward * math::sin(turn);
      const CuttingPlane fork{normal, dot(normal, root)};
      const auto heights = sorted_measures(patch, [&](const Vec3& sample) { return fork.height_of(sample); });
      if (heights.front() < 0 && heights.back() > 0) return fork;
    }
    return ring_crack(patch, angle_from(kUnitX, outward));
  }

  // It keeps near one of the pane's uneven rings, if one runs through the middle of the patch.
  CuttingPlane ring_crack(const PanePatch& patch, double angle) {
    const Vec3 normal = heading(angle + random_.between(-kRingTilt, kRingTilt));
    const auto distances = sorted_measures(patch, [&](const Vec3& sample) { return dot(normal, sample); });
    const double wobble = 0.25 * math::sin(2 * angle + ring_phases_[0]) + 0.15 * math::sin(5 * angle + ring_phases_[1]);
    const double middle = std::max(quantile(distances, 0.5), kCore * reach_);
    const double ring = std::round(math::log(middle / reach_) / kRingStep - wobble) + wobble;
    const double radius = reach_ * math::exp(kRingStep * (ring + random_.between(-0.12, 0.12)));
    const bool fits = quantile(distances, 0.15) < radius && radius < quantile(distances, 0.85);
    return {normal, fits ? radius : quantile(distances, random_.between(0.35, 0.65))};
  }

  double reach_;
  RandomStream random_;
  std::array<double, 2> ring_phases_{};
};

}  // namespace

RadialCracks::RadialCracks(std::span<const Vec3> vertices, const PaneImpact& impact, double margin)
    : origin_(impact.point) {
  // The middle of a face is often on an edge or a vertex, where the cracks would leave faces that have no width.
  origin_ += kAskew * (kOffCentre * length(bounds_of(vertices).size()));
  const Vec3 across = perpendicular(impact.normal);
  axes_ = {across, cross(impact.normal, across), impact.normal};
  for (const Vec3& vertex : vertices) {
    const Vec3 point = transposed_times(axes_, vertex - origin_);
    extent_ = merged(extent_, point);
    reach_ = std::max(reach_, length(reject(point, kUnitZ)));
  }
  if (distance_squared(extent_, {0, 0, extent_.low.z}) > square(margin + kCore * reach_))
    throw InputError("the impact misses the body; its point is in the world, so move it onto the body");
}

Vec3 RadialCracks::draw(RandomStream& random) const {
  const double radius = reach_ * (kCore + math::pow(random.between(0, 1), kCrowding));
  Vec3 point = heading(random.between(0, 2 * kPi)) * radius;
  point.z = random.between(extent_.low.z, extent_.high.z);
  return origin_ + axes_ * point;
}

// Enough that those of a patch show its outline.
std::uint32_t RadialCracks::samples_for(std::uint32_t cells) { return 1000 + 16 * cells; }

std::vector<ConvexCell> RadialCracks::cells(std::span<const Vec3> samples, std::uint32_t count, const Aabb& bounds,
                                            std::uint64_t seed) const {
  std::vector<Vec3> flat;
  for (const Vec3& sample : samples) flat.push_back(reject(transposed_times(axes_, sample - origin_), kUnitZ));
  std::vector<PanePatch> patches = PaneCracker(reach_, seed).crack(flat, count);
  std::ranges::stable_sort(patches, {}, [](const PanePatch& patch) { return patch.samples.empty(); });
  std::vector<ConvexCell> all;
  for (const PanePatch& patch : patches) {
    Piece block = block_of(bounds);
    for (const CuttingPlane& wall : patch.walls) {
      const Vec3 normal = axes_ * wall.normal;
      trim(block, {normal, wall.offset + dot(normal, origin_)});
    }
    if (!block.faces.empty()) all.push_back(cell_of(block));
  }
  return all;
}

}  // namespace kiln
