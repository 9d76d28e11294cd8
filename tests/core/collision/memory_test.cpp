// What the narrow phase remembers and carries may save work, but must not change what is found.
#include <gtest/gtest.h>

#include "core/collision/broad_phase.h"
#include "core/collision/contact_cache.h"
#include "core/collision/narrow_phase.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

constexpr double kSize = 0.5, kAllowedOverlap = 1e-2 * kSize;
constexpr ContactQuery kQuery{0, 2 * kAllowedOverlap, {kSize, 1e-7, kAllowedOverlap / 2}, 0, kAllowedOverlap / 2};

double least_gap(const std::vector<Contact>& contacts) {
  double least = kQuery.margin;
  for (const Contact& contact : contacts) least = std::min(least, contact.gap);
  return least;
}

// A rock that tumbles over another body, and is kept about touching it.
class Tumble {
 public:
  Tumble(const Primitive& below, std::uint64_t seed)
      : shapes_{shape_of(below), shape_of(rock_of(0.3, seed))},
        below_(build_collider(shapes_[0], {})),
        rock_(build_collider(shapes_[1], {})),
        random_(seed),
        pose_{{0, 3, 0}, any_rotation(random_)} {
    while (fresh_gap() >= kQuery.margin) pose_.position.y -= kQuery.margin / 2;
  }

  Placement below() const { return place(below_, {}, {}); }
  Placement rock() const { return place(rock_, pose_, {}); }

  double fresh_gap() const {
    PairMemory none;
    std::vector<Contact> contacts;
    find_contacts(below(), rock(), kQuery, {}, none, contacts);
    return least_gap(contacts);
  }

  void move(double by) {
    pose_.position += reject(any_point(random_), kUnitY) * by - kUnitY * std::clamp(fresh_gap() - 1e-3, -by, by);
    pose_.rotation = normalized(from_rotation_vector((kUnitX + any_point(random_)) * by) * pose_.rotation);
  }

 private:
  std::array<Shape, 2> shapes_;
  Collider below_, rock_;
  RandomStream random_;
  Pose pose_;
};

std::vector<Primitive> things_below() { return {terrain_of(24, 0.15, 0.04, 3), rock_of(1, 9), cube_of(1), Plane{}}; }

TEST(PairMemory, FindsTheGapsOfAFreshSearch) {
  for (const Primitive& below : things_below()) {
    Tumble tumble(below, 1);
    PairMemory memory;
    std::vector<Contact> contacts;
    for (int step = 0; step < 600; ++step) {
      tumble.move(step % 200 < 100 ? 2e-3 : 2e-4);
      const ContactsFound found = find_contacts(tumble.below(), tumble.rock(), kQuery, {}, memory, contacts);
      ASSERT_NEAR(least_gap(contacts), tumble.fresh_gap(), 1e-6) << "shape " << below.index() << ", step " << step;
      ASSERT_TRUE(found.proximity.near);
    }
  }
}

TEST(CarriedContacts, AreWrongByLessThanTheirDrift) {
  for (const Primitive& below : things_below()) {
    Tumble tumble(below, 2);
    std::vector<Contact> contacts;
    ContactCache basis;
    int carried = 0;
    for (int step = 0; step < 600; ++step) {
      tumble.move(step < 20 ? 1e-3 : 1e-4);
      if (update_cached_contacts(tumble.below(), tumble.rock(), kQuery, contacts, basis)) {
        ++carried;
        ASSERT_NEAR(least_gap(contacts), tumble.fresh_gap(), basis.drift) << below.index() << ", step " << step;
        ASSERT_LT(basis.drift, 0.4 * kAllowedOverlap);
      } else {
        PairMemory none;
        find_contacts(tumble.below(), tumble.rock(), kQuery, {}, none, contacts);
        basis = start_cache(tumble.below(), tumble.rock(), kQuery);
      }
    }
    EXPECT_GT(carried, 400);
  }
}

TEST(BroadPhase, PairsAPlaneOnlyWithBoxesThatReachIt) {
  const auto box_at = [](double height) { return grown(Aabb{kUnitY * height, kUnitY * height}, 1); };
  const auto any = [](BodyId /*a*/, BodyId /*b*/) { return true; };
  BroadPhase phase;
  phase.append(std::vector<BroadPhase::Proxy>{{box_at(0), true, true}, {box_at(3)}});
  phase.confine({0, normalized(Vec3{1, 1, 0}), 0});
  EXPECT_TRUE(phase.move({{{1, box_at(2.1)}}}, any).empty());
  EXPECT_EQ(phase.move({{{1, box_at(1.9)}}}, any).size(), 1);
  phase.move({{{1, box_at(2.1)}}}, any);
  EXPECT_FALSE(phase.still_overlaps(phase.find(1, 0)));
}

}  // namespace
}  // namespace kiln::testing
