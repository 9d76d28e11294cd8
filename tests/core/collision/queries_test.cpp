// Collision queries on seeded random input, against brute force.
#include <gtest/gtest.h>

#include <set>

#include "core/collision/broad_phase.h"
#include "core/collision/closest.h"
#include "core/collision/narrow_phase.h"
#include "core/collision/separating_axes.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

constexpr int kKinds = 6;
constexpr double kSameGap = 3e-5;    // of the smaller size, and so a small part of the overlap that a frame may show
constexpr double kSamePoint = 2e-3;  // on a curved surface a point is only as sure as the root of the gap

Primitive any_primitive(int kind, const Vec3& half, RandomStream& random) {
  std::vector<Vec3> points(kind == 4 ? 14 : 3);
  for (Vec3& point : points) point = times(normalized(any_point(random)), half);
  switch (kind) {
    case 0: return Sphere{half.x};
    case 1: return Capsule{half.x, half.y};
    case 2: return Cylinder{half.x, half.y};
    case 3: return Box{half};
    case 4: return hull_of(points);
    default: return Mesh{std::make_shared<const TriangleMesh>(TriangleMesh{points, {{0, 1, 2}}})};
  }
}

struct Body {
  Shape shape;
  Collider collider;
  Pose pose;

  Convex piece() const {
    const std::vector<Vec3>& v = collider.surface.vertices;
    Convex own = v.empty() ? collider.convexes[0] : Convex{ConvexKind::kTriangle, {}, {v[0], v[1], v[2]}};
    own.origin = pose.position;
    own.axes = to_matrix(pose.rotation) * own.axes;
    return own;
  }
};

// A hull's is the least over all of its triangles.
double distance_to(const Convex& piece, const Vec3& point) {
  if (piece.hull == nullptr) return length(closest_on_core(piece, point) - point) - piece.rounding;
  const Vec3 local = transposed_times(piece.axes, point - piece.origin);
  const TriangleMesh mesh = triangulate(*piece.hull);
  double least = kInfinity;
  bool inside = true;
  for (const Triangle& t : mesh.triangles) {
    const Convex face{ConvexKind::kTriangle, {}, {mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]}};
    least = std::min(least, length(closest_on_core(face, local) - local));
    inside = inside && dot(local - face.axes.x, area_vector(mesh, t)) <= 0;
  }
  return inside ? 0 : least;
}

// Two bodies whose distance is known by construction: b is set down with its lowest point along some direction
// straight over a's highest, so no two points can be nearer.
struct Pair {
  Body a, b;
  Vec3 normal;
  double size = 0, extent = 0;

  Pair(int index, double gap_share) {
    RandomStream random(7, index);
    const int style = index / (kKinds * kKinds) % 5;
    const bool thin = style == 1, unequal = style == 2, aligned = style >= 3;
    for (Body* body : {&a, &b}) {
      Vec3 half = splat(0.6) + any_point(random) * 0.4;
      if (thin) half[random.between(0, 1) < 0.5 ? 0 : 1] *= 0.01;
      if (unequal && body == &a) half *= 300;
      body->shape = shape_of(any_primitive((body == &a ? index : index / kKinds) % kKinds, half, random));
      body->collider = build_collider(body->shape, {});
      body->pose.rotation = !aligned ? any_rotation(random) : random.between(0, 1) < 0.5 ? Quat{} : along_x();
    }
    if (style == 4) b.pose.rotation = from_rotation_vector(any_point(random) * 1e-5) * b.pose.rotation;
    size = std::min(a.collider.size, b.collider.size);
    extent = std::max(a.collider.radius, b.collider.radius);
    normal = aligned ? kUnitY : normalized(any_point(random));
    const Convex p = a.piece(), q = b.piece();
    b.pose.position =
        core_support(p, normal) - core_support(q, -normal) + normal * (p.rounding + q.rounding + gap_share * size);
    // Flat sides are shifted to share some area, as they would otherwise meet at a corner.
    if (style == 3 && p.kind == ConvexKind::kBox && q.kind == ConvexKind::kBox) b.pose.position -= Vec3{0.1, 0, 0.1};
  }
};

constexpr int kPairs = kKinds * kKinds * 5 * 8;

TEST(Separation, FindsTheDistanceAndTheNearestPoints) {
  for (int index = 0; index < kPairs; ++index) {
    for (const double gap : {1.5, 1e-3, 0.0}) {
      const Pair pair(index, gap);
      const Convex a = pair.a.piece(), b = pair.b.piece();
      const Separation found = exact_separation(a, b, {}, pair.size);
      const Vec3 on_a = found.on_a.value_or(splat(kInfinity));
      SCOPED_TRACE("pair " + std::to_string(index) + ", gap " + std::to_string(gap));
      EXPECT_NEAR(found.gap, gap * pair.size, kSameGap * pair.size);
      EXPECT_LT(distance_to(a, on_a), kSamePoint * pair.size);
      EXPECT_LT(distance_to(b, on_a + found.normal * found.gap), kSamePoint * pair.size);
    }
  }
}

TEST(Separation, FindsTheShortestWayOutOfAShallowOverlap) {
  for (int index = 0; index < kPairs; ++index) {
    const Pair pair(index, -1e-3);
    const Convex a = pair.a.piece(), b = pair.b.piece();
    const Separation found = separation(a, b, {}, pair.size);
    EXPECT_GE(found.gap, -1.1e-3 * pair.size) << "pair " << index;
    EXPECT_NEAR(gap_along(a, b, found.normal), found.gap, kSameGap * pair.size) << "pair " << index;
  }
}

TEST(Contacts, LieOnBothSurfacesAndIncludeTheNearest) {
  for (int index = 0; index < kPairs; ++index) {
    for (const double gap : {1e-3, 0.0, -1e-4}) {
      const Pair pair(index, gap);
      const ContactQuery query{0, 2e-3 * pair.size, {pair.size, 1e-7 * pair.size, 2e-4 * pair.size}};
      std::vector<Contact> contacts;
      PairMemory memory;
      SCOPED_TRACE("pair " + std::to_string(index) + ", gap " + std::to_string(gap));
      EXPECT_TRUE(find_contacts(place(pair.a.collider, pair.a.pose, {}), place(pair.b.collider, pair.b.pose, {}), query,
                                {}, memory, contacts)
                      .proximity.near);
      double lowest = kInfinity;
      for (const Contact& contact : contacts) {
        lowest = std::min(lowest, contact.gap);
        const Vec3 on_a = contact.arm_a, on_b = pair.b.pose.position + contact.arm_b;
        EXPECT_LT(distance_to(pair.a.piece(), on_a), kSamePoint * pair.size);
        EXPECT_LT(distance_to(pair.b.piece(), on_b), kSamePoint * pair.size);
        EXPECT_LT(length(on_a + contact.normal * contact.gap - on_b), 1e-12 * pair.extent);
      }
      // Pieces that can slide past each other hold nothing up, and need no contacts.
      if (contacts.empty() && are_flush(pair.a.piece(), pair.b.piece(), memory.last.axis, 2e-3 * pair.size)) continue;
      const bool triangles = index % (kKinds * kKinds) == kKinds * kKinds - 1;
      if (contacts.empty() && triangles &&
          !flush_sides(pair.a.piece(), pair.b.piece(), memory.last.axis, {}, query.margin).empty())
        continue;
      // Nor do faces that share only a point of their borders.
      const auto shares_only_a_point = [&] {
        Manifold manifold;
        clip_features(pair.a.piece(), pair.b.piece(), memory.last.axis, query.margin, 1e-4 * pair.size, manifold);
        return manifold.is_sliver;
      };
      if (contacts.empty() && shares_only_a_point()) continue;
      // Corners that are pushed together may slip past each other.
      EXPECT_NEAR(lowest, gap * pair.size, std::max(kSameGap, -2 * gap) * pair.size);
    }
  }
}

Aabb any_box(RandomStream& random) {
  const Vec3 corner = any_point(random) * 6;
  return {corner, corner + abs(any_point(random)) * 3};
}

TEST(Bvh, FindsExactlyTheBoxesThatOverlapAfterBuildingMovingAndRefitting) {
  RandomStream random(3);
  for (const std::uint32_t count : {0, 1, 2, 257}) {
    std::vector<Aabb> boxes(count, any_box(random));
    for (std::uint32_t i = 0; i < count / 2; ++i) boxes[i] = any_box(random);
    Bvh tree;
    tree.build(boxes);
    for (int round = 0; round < 30; ++round) {
      const Aabb probe = any_box(random);
      std::multiset<std::uint32_t> found, expected;
      std::vector<Bvh::Move> moves;
      tree.query([&](const Aabb& box) { return overlaps(box, probe); }, [&](std::uint32_t i) { found.insert(i); });
      for (std::uint32_t i = 0; i < count; ++i) {
        if (overlaps(boxes[i], probe)) expected.insert(i);
        if ((i + round) % 5 != 0) continue;
        boxes[i] = any_box(random);
        moves.push_back({i, boxes[i]});
      }
      ASSERT_EQ(found, expected);
      round % 2 == 0 ? tree.move(moves) : tree.refit(boxes);
    }
  }
}

TEST(BroadPhase, HoldsEveryOverlappingPairAsBodiesMove) {
  constexpr BodyId kCount = 120, kFixed = 20;
  RandomStream random(4);
  std::vector<BroadPhase::Proxy> proxies;
  for (BodyId id = 0; id < kCount; ++id) proxies.push_back({any_box(random), id < kFixed, id == 0});
  BroadPhase phase;
  phase.append(proxies);
  const auto allowed = [](BodyId a, BodyId b) { return (a + b) % 7 != 0; };
  for (BodyId round = 0; round < 12; ++round) {
    std::vector<BroadPhase::Move> moves;
    for (BodyId id = kFixed + round; id < kCount; id += 1 + round)
      moves.push_back({id, proxies[id].box = any_box(random)});
    phase.move(moves, allowed);
    for (BodyId b = kFixed; b < kCount; ++b) {
      for (BodyId a = 0; a < b; ++a) {
        const PairId pair = phase.find(b, a);
        if (pair != kNone && !phase.still_overlaps(pair)) phase.remove({&pair, 1});
        ASSERT_EQ(phase.find(b, a) != kNone, allowed(a, b) && (a == 0 || overlaps(proxies[a].box, proxies[b].box)));
      }
    }
  }
}

}  // namespace
}  // namespace kiln::testing
