#include "core/build/fracture/bonds.h"

#include <map>

#include "core/base/parallel.h"
#include "core/build/fracture/flat_faces.h"
#include "core/geometry/bvh.h"
#include "core/geometry/mass_properties.h"
#include "core/scene/place_order.h"

namespace kiln {
namespace {

// Shares of the smaller body's size.
constexpr double kLeastGap = 1e-9;    // so that a gap of 0 still allows for rounding
constexpr double kLeastWidth = 1e-4;  // bodies that share a narrower strip meet only at an edge

// The cosine within which facets count as one flat part. It allows for rounding alone.
constexpr double kOnePlane = 1 - 1e-12;

// Of points in a plane, by Andrew's monotone chain.
std::vector<Vec3> convex_outline_of(std::vector<Vec3> points, const Vec3& normal) {
  const Vec3 along = perpendicular(normal), across = cross(normal, along);
  const auto in_plane = [&](const Vec3& point) { return std::pair(dot(point, along), dot(point, across)); };
  std::ranges::stable_sort(points, {}, in_plane);
  std::vector<Vec3> outline;
  const auto turns_left = [&](const Vec3& point) {
    const auto [x0, y0] = in_plane(outline[outline.size() - 2]);
    const auto [x1, y1] = in_plane(outline.back());
    const auto [x2, y2] = in_plane(point);
    return (x1 - x0) * (y2 - y0) > (y1 - y0) * (x2 - x0);
  };
  for (int side = 0; side < 2; ++side) {
    const std::size_t start = outline.size();
    for (const Vec3& point : points) {
      while (outline.size() >= start + 2 && !turns_left(point)) outline.pop_back();
      outline.push_back(point);
    }
    outline.pop_back();
    std::ranges::reverse(points);
  }
  return outline;
}

// Sums over polygons, about the first corner that was added.
class Section {
 public:
  void add(std::span<const Vec3> polygon, const Vec3& normal) {
    if (area_ == 0) origin_ = polygon[0];
    double added = 0;
    for (std::size_t i = 2; i < polygon.size(); ++i) {
      const Vec3 p = polygon[0] - origin_, q = polygon[i - 1] - origin_, r = polygon[i] - origin_, sum = p + q + r;
      const double area = length(cross(q - p, r - p)) / 2;
      added += area;
      first_moment_ += sum * (area / 3);
      second_moment_ = second_moment_ + (outer(p, p) + outer(q, q) + outer(r, r) + outer(sum, sum)) * (area / 12);
    }
    area_ += added;
    if (added > 0) add_corners(polygon, normal);
    area_vector_ += normal * added;
    if (added > largest_area_) {
      largest_area_ = added;
      largest_normal_ = normal;
    }
  }

  double area() const { return area_; }

  Bond bond(BodyId a, BodyId b) const {
    const Vec3 centre = first_moment_ / area_;
    const Mat3 spread = second_moment_ - outer(centre, centre) * area_;
    const Mat3 moments = kIdentity * (spread.x.x + spread.y.y + spread.z.z) - spread;
    // Around a peg in a hole the normals cancel.
    const Vec3 normal = length(area_vector_) > 1e-3 * area_ ? normalized(area_vector_) : largest_normal_;
    const double least_moment = std::max(0.0, min_component(principal_axes(moments).moments));
    std::vector<BondSection::Corner> outline;
    for (const FlatFace& part : flat_parts_) {
      for (const Vec3& corner : convex_outline_of(part.corners, part.normal))
        outline.push_back({corner - centre, part.normal});
    }
    return {a, b, area_, origin_ + centre, normal, least_moment, moments, std::move(outline)};
  }

 private:
  // Parts that are parallel share a plane if they differ in height by less than the narrowest bond.
  void add_corners(std::span<const Vec3> polygon, const Vec3& normal) {
    const auto is_same_plane = [&](const FlatFace& part) {
      const double height = dot(polygon[0] - origin_ - part.corners[0], normal);
      return dot(part.normal, normal) > kOnePlane && square(height) <= square(kLeastWidth) * area_;
    };
    const auto found = std::ranges::find_if(flat_parts_, is_same_plane);
    FlatFace& part = found != flat_parts_.end() ? *found : flat_parts_.emplace_back(FlatFace{{}, normal});
    for (const Vec3& corner : polygon) part.corners.push_back(corner - origin_);
  }

  std::vector<FlatFace> flat_parts_;  // with all their polygons' corners
  Vec3 origin_, first_moment_, area_vector_, largest_normal_;
  Mat3 second_moment_;
  double area_ = 0, largest_area_ = 0;
};

// Of the rectangle with the bond's area and least second moment, which is area x width^2 / 12.
double width_of(const Bond& bond) { return std::sqrt(12 * bond.least_moment / bond.area); }

struct Member {
  BodyId id = kNone;
  bool is_support = false, can_move = false;
  std::vector<FlatFace> facets;
  double size = kInfinity;  // the diagonal of its bounds, if it has any
};

class BondFinder {
 public:
  BondFinder(const SceneDescription& scene, const BondSearch& search) : gap_(search.gap) {
    std::vector<BodyId> ids;
    std::ranges::set_union(search.bodies, search.supports, std::back_inserter(ids));
    sort_by_place(scene, ids);
    members_.resize(ids.size());
    parallel_for(ids.size(), 64, [&](std::size_t i) {
      const BodyDescription& body = scene.bodies[ids[i]];
      members_[i] = {ids[i], !std::ranges::binary_search(search.bodies, ids[i]), is_ever_dynamic(body),
                     facets_of(scene.shapes[body.shape], body.pose)};
    });
    index_facets();
  }

  std::vector<Bond> find() const {
    std::vector<std::vector<Bond>> by_member(members_.size());
    parallel_for(members_.size(), 16, [&](std::size_t i) { by_member[i] = bonds_of(members_[i]); });
    std::vector<Bond> bonds;
    for (const std::vector<Bond>& some : by_member) bonds.insert(bonds.end(), some.begin(), some.end());
    std::ranges::sort(bonds, {}, [](const Bond& bond) { return std::pair(bond.a, bond.b); });
    return bonds;
  }

 private:
  struct Entry {
    const Member* member;
    const FlatFace* facet;
  };

  void index_facets() {
    std::vector<Aabb> boxes;
    for (Member& member : members_) {
      Aabb bounds;
      for (const FlatFace& facet : member.facets) {
        (facet.is_endless() ? endless_ : bounded_).push_back({&member, &facet});
        if (!facet.is_endless()) bounds = merged(bounds, boxes.emplace_back(bounds_of(facet.corners)));
      }
      if (bounds != Aabb{}) member.size = length(bounds.size());
    }
    tree_.build(boxes);
  }

  double gap_for(double size) const { return std::max(gap_.value_or(kUsualGap * size), kLeastGap * size); }

  // Each pair is looked at once, from the side of a body that can move. Such a body has no endless facet.
  static bool looks_at(const Member& own, const Member& other) {
    return !(own.is_support && other.is_support) && (!other.can_move || &own < &other);
  }

  std::vector<Bond> bonds_of(const Member& own) const {
    if (!own.can_move) return {};
    std::map<const Member*, Section> sections;
    for (const FlatFace& facet : own.facets) {
      const auto meet = [&](const Entry& other) {
        if (!looks_at(own, *other.member)) return;
        const std::vector<Vec3> polygon =
            shared_polygon(facet, *other.facet, gap_for(std::min(own.size, other.member->size)));
        if (polygon.size() < 3) return;
        sections[other.member].add(polygon, &own < other.member ? facet.normal : -facet.normal);
      };
      const Aabb reach = grown(bounds_of(facet.corners), gap_for(own.size));
      tree_.query([&](const Aabb& box) { return overlaps(box, reach); }, [&](std::uint32_t i) { meet(bounded_[i]); });
      std::ranges::for_each(endless_, meet);
    }
    std::vector<Bond> bonds;
    for (const auto& [other, section] : sections) {
      if (section.area() == 0) continue;
      const Bond bond = section.bond(std::min(&own, other)->id, std::max(&own, other)->id);
      const double least_width = kLeastWidth * std::min(own.size, other->size);
      if (bond.area > square(least_width) && width_of(bond) > least_width) bonds.push_back(bond);
    }
    return bonds;
  }

  std::optional<double> gap_;
  std::vector<Member> members_;  // by place, so that no name bears on how a bond is rounded
  std::vector<Entry> bounded_, endless_;
  Bvh tree_;  // over the bounded facets
};

}  // namespace

std::vector<Bond> find_bonds(const SceneDescription& scene, const BondSearch& search) {
  return BondFinder(scene, search).find();
}

// The torque is strength x section modulus, for a rectangle that is bent about its weak axis: area x width / 6.
JointDescription glue_of(const Bond& bond, double strength) {
  JointDescription glue{.type = JointType::kGlue, .a = bond.a, .b = bond.b};
  glue.anchor = bond.centroid;
  glue.axis = bond.normal;
  glue.break_force = strength * bond.area;
  glue.break_torque = glue.break_force * width_of(bond) / 6;
  glue.section = std::make_shared<const BondSection>(BondSection{bond.area, bond.moments, bond.outline});
  return glue;
}

}  // namespace kiln
