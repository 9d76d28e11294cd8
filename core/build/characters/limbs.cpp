#include "core/build/characters/limbs.h"

#include "core/base/error.h"
#include "core/geometry/mass_properties.h"

namespace kiln {
namespace {

// Of the whole volume: a person's hand has about twice this, and a finger a tenth.
constexpr double kTinyShare = 0.0025;

// Chosen as a trade between the time that contact takes and how far the skin sinks into what it lies on.
constexpr double kHullError = 0.005;  // of the limb's size
constexpr std::size_t kMostHullVertices = 64;

double weight_in(const SkinWeights& weights, std::uint32_t bone) {
  const auto found = std::ranges::find(weights, bone, &SkinWeights::value_type::first);
  return found != weights.end() ? found->second : 0;
}

// A bone has the vertices that follow it most. Where an edge passes from one bone to another, both get the place at
// which their weights are equal, so that their hulls leave no gap.
std::vector<std::vector<Vec3>> points_by_bone(const BoundSkeleton& skeleton) {
  std::vector<std::vector<Vec3>> points(skeleton.nodes.size());
  for (const auto& [mesh, weights] : skeleton.skins) {
    std::vector<bool> taken(mesh.vertices.size());
    for (const Triangle& triangle : mesh.triangles) {
      for (int side = 0; side < 3; ++side) {
        const std::uint32_t from = mesh.corners[triangle[side]], to = mesh.corners[triangle[(side + 1) % 3]];
        const auto [first, first_weight] = weights[from][0];
        const auto [second, second_weight] = weights[to][0];
        if (!taken[from]) points[first].push_back(mesh.vertices[from]);
        taken[from] = true;
        if (first == second) continue;
        const double lead = first_weight - weight_in(weights[from], second);
        const double both = lead + second_weight - weight_in(weights[to], first);
        const Vec3 between =
            mesh.vertices[from] + (mesh.vertices[to] - mesh.vertices[from]) * (both > 0 ? lead / both : 0.5);
        points[first].push_back(between);
        points[second].push_back(between);
      }
    }
  }
  return points;
}

std::optional<ConvexHull> hull_around(std::span<const Vec3> points) {
  if (points.size() < 4) return {};
  try {
    return build_convex_hull(points);
  } catch (const InputError&) {
    return {};  // they are flat
  }
}

double volume_within(const std::optional<ConvexHull>& hull) {
  return hull ? enclosed_mass_properties(triangulate(*hull)).volume : 0;
}

// Grows a hull from the farthest corners of the whole, by the one that stands out most.
ConvexHull with_fewer_vertices(const ConvexHull& whole) {
  if (whole.vertices.size() <= kMostHullVertices / 2) return whole;
  std::vector<Vec3> kept;
  for (const Vec3& way : {kUnitX, kUnitY, kUnitZ, Vec3{1, 1, 1}, Vec3{1, -1, -1}, Vec3{-1, 1, -1}, Vec3{-1, -1, 1}}) {
    const auto [low, high] = std::ranges::minmax(whole.vertices, {}, [&](const Vec3& p) { return dot(p, way); });
    kept.insert(kept.end(), {low, high});
  }
  const double tolerance = kHullError * length(bounds_of(whole.vertices).size());
  for (std::optional<ConvexHull> hull = hull_around(kept); hull; hull = hull_around(kept)) {
    const auto height = [&](const Vec3& point) {
      double most = 0;
      for (std::size_t face = 0; face < hull->face_normals.size(); ++face)
        most = std::max(most, dot(hull->face_normals[face], point - hull->vertices[hull->face_vertices[face][0]]));
      return most;
    };
    kept.push_back(std::ranges::max(whole.vertices, {}, height));
    if (kept.size() > kMostHullVertices || height(kept.back()) <= tolerance) return *hull;
  }
  return whole;
}

class LimbSorter {
 public:
  LimbSorter(const BoundSkeleton& skeleton, const spec::Ragdoll& given, const std::string& label)
      : skeleton_(skeleton), given_(given), label_(label), kinds_(kinds_of(skeleton)) {}

  Limbs sort() {
    for (const spec::Name& pattern : *given_.bones) check_matches_a_bone(pattern);
    for (const spec::BoneOverride& each : *given_.overrides) {
      for (const spec::Name& pattern : *each.bones) check_matches_a_bone(pattern);
    }
    choose_released();
    merge_tiny_bones();
    add_limbs();
    if (std::ranges::none_of(limbs_.items, &Limb::is_released)) {
      if (given_.bones.given())
        given_.bones.fail("no skin follows these bones, so nothing is released; name ones above them");
      given_.origin.fail(label_ + " has a flat skin, of which no body can be made; give it thickness");
    }
    return std::move(limbs_);
  }

 private:
  void check_matches_a_bone(const spec::Name& pattern) const {
    const auto holds = [&](const std::string& name) { return matches(pattern.text, name); };
    if (std::ranges::any_of(skeleton_.names, holds)) return;
    const std::vector<std::string_view> names(skeleton_.names.begin(), skeleton_.names.end());
    pattern.origin.fail(label_ + " " + no_such_bone(pattern.text, names));
  }

  void choose_released() {
    released_.resize(skeleton_.nodes.size());
    for (const std::uint32_t bone : skeleton_.order) {
      const auto holds = [&](const spec::Name& pattern) { return matches(pattern.text, skeleton_.names[bone]); };
      const std::uint32_t parent = skeleton_.parents[bone];
      released_[bone] =
          !given_.bones.given() || (parent != kNone && released_[parent]) || std::ranges::any_of(*given_.bones, holds);
    }
  }

  // From the tips inward, so that many small bones in a row can add up to a body.
  void merge_tiny_bones() {
    std::vector<std::vector<Vec3>> points = points_by_bone(skeleton_);
    double whole = 0;
    for (std::vector<Vec3>& own : points) {
      const std::optional<ConvexHull> hull = hull_around(own);
      whole += volume_within(hull);
      if (hull) own = hull->vertices;
    }
    hulls_.resize(points.size());
    for (auto each = skeleton_.order.rbegin(); each != skeleton_.order.rend(); ++each) {
      const std::uint32_t bone = *each, parent = skeleton_.parents[bone];
      for (Vec3& point : points[bone]) point -= skeleton_.head(bone);
      std::optional<ConvexHull> hull = hull_around(points[bone]);
      const bool is_top = parent == kNone || released_[bone] != released_[parent];
      const auto* asked = override_of(given_, skeleton_.names[bone], &spec::BoneOverride::merge);
      const bool is_slight = kinds_[bone] == BoneKind::kTwist || volume_within(hull) < kTinyShare * whole;
      if (hull && (is_top || !(asked != nullptr ? **asked : is_slight))) {
        hulls_[bone] = with_fewer_vertices(*hull);
      } else if (parent != kNone) {
        for (const Vec3& point : points[bone]) points[parent].push_back(point + skeleton_.head(bone));
      }
    }
  }

  // A bone's limb and all that hang from it.
  void add_tree(std::uint32_t top, std::uint32_t parent) {
    for (const std::uint32_t bone : skeleton_.order) {
      const std::uint32_t above = skeleton_.parents[bone];
      if (bone != top && (limbs_.of_bone[bone] != kNone || above == kNone || limbs_.of_bone[above] == kNone)) continue;
      limbs_.of_bone[bone] = bone == top ? parent : limbs_.of_bone[above];
      if (!hulls_[bone]) continue;
      const MassProperties solid = enclosed_mass_properties(triangulate(*hulls_[bone]));
      limbs_.items.push_back(
          {bone, limbs_.of_bone[bone], kinds_[bone], released_[bone], *hulls_[bone], solid.volume, solid.centre});
      limbs_.of_bone[bone] = limbs_.items.size() - 1;
    }
  }

  // Of a bone's head from the limbs so far, and the nearest of those.
  std::pair<double, std::uint32_t> distance_to_limbs(std::uint32_t bone) const {
    std::pair nearest(kInfinity, kNone);
    for (std::uint32_t limb = 0; limb < limbs_.items.size(); ++limb) {
      const Limb& other = limbs_.items[limb];
      const Vec3 point = skeleton_.head(bone) - skeleton_.head(other.bone);
      double height = -kInfinity;
      for (std::size_t face = 0; face < other.hull.face_normals.size(); ++face) {
        const Vec3& corner = other.hull.vertices[other.hull.face_vertices[face][0]];
        height = std::max(height, dot(other.hull.face_normals[face], point - corner));
      }
      nearest = std::min(nearest, std::pair(height, limb));
    }
    return nearest;
  }

  // Where no skin follows the hips, or the feet hang from a control, several bodies have none above them. The largest
  // is the root, and each of the others hangs from the nearest body.
  void add_limbs() {
    std::vector<std::uint32_t> tops;
    std::vector<bool> is_carried(hulls_.size());
    for (const std::uint32_t bone : skeleton_.order) {
      const bool is_below = skeleton_.parents[bone] != kNone && is_carried[skeleton_.parents[bone]];
      is_carried[bone] = is_below || hulls_[bone].has_value();
      if (hulls_[bone] && !is_below) tops.push_back(bone);
    }
    limbs_.of_bone.assign(hulls_.size(), kNone);
    while (!tops.empty()) {
      const auto next = std::ranges::min_element(tops, {}, [&](std::uint32_t bone) {
        return limbs_.items.empty() ? -volume_within(hulls_[bone]) : distance_to_limbs(bone).first;
      });
      add_tree(*next, distance_to_limbs(*next).second);
      tops.erase(next);
    }
  }

  const BoundSkeleton& skeleton_;
  const spec::Ragdoll& given_;
  const std::string& label_;

  // By bone.
  std::vector<BoneKind> kinds_;
  std::vector<bool> released_;
  std::vector<std::optional<ConvexHull>> hulls_;  // of those that get a body

  Limbs limbs_;
};

}  // namespace

Limbs limbs_of(const BoundSkeleton& skeleton, const spec::Ragdoll& given, const std::string& label) {
  return LimbSorter(skeleton, given, label).sort();
}

}  // namespace kiln
