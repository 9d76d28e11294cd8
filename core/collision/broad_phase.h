// Keeps the pairs of bodies whose bounds overlap. The bounds are fat (enlarged) boxes in a tree, so that most steps
// change nothing, and a body that does not move costs nothing.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/geometry/bvh.h"

namespace kiln {

using PairId = std::uint32_t;

struct BodyPair {
  BodyId a = kNone, b = kNone;  // a < b
};

class BroadPhase {
 public:
  struct Proxy {
    Aabb box;
    bool fixed = false;      // never moves: it keeps no list of its pairs, as it may have one with every body
    bool unbounded = false;  // pairs with everything, or with all in its half-space
  };
  struct HalfSpace {
    BodyId body = kNone;
    Vec3 normal;  // outward; zero for all of space
    double height = 0;

    bool meets(const Aabb& box) const { return dot(box.centre(), normal) - dot(box.size(), abs(normal)) / 2 <= height; }
  };
  struct Link {
    BodyId other = kNone;
    PairId pair = kNone;
  };
  using Move = Bvh::Move;
  using Filter = std::function<bool(BodyId, BodyId)>;

  // Gives the next bodies their proxies. They have no pairs until they, or their neighbours, are given to `move`.
  void append(std::span<const Proxy> proxies);

  // For a body that is fixed and unbounded, before it has any pairs.
  void confine(const HalfSpace& half_space);

  // Gives bodies new boxes, and adds the pairs that pass `filter`. Returns those, whose ids may have been used before.
  std::vector<PairId> move(std::span<const Move> moves, const Filter& filter);

  bool still_overlaps(PairId pair) const;
  void remove(std::span<const PairId> pairs);

  const Aabb& box_of(BodyId body) const { return proxies_[body].box; }
  std::span<const Link> links_of(BodyId body) const { return links_[body]; }  // by rising `other`
  const BodyPair& bodies_of(PairId pair) const { return pairs_[pair]; }
  std::size_t pair_capacity() const { return pairs_.size(); }
  PairId find(BodyId body, BodyId other) const;  // kNone if there is none; `body` is not fixed

  // Calls visit(other) for each body whose box meets that of `body`.
  template <class Visit>
  void for_neighbours(BodyId body, const Visit& visit) const {
    const Proxy& proxy = proxies_[body];
    tree_.query([&](const Aabb& box) { return proxy.unbounded || meet(box, proxy.box); },
                [&](BodyId other) {
                  if (other != body && !proxies_[other].unbounded) visit(other);
                });
    for (const HalfSpace& other : unbounded_) {
      if (other.body != body && (proxy.unbounded || other.meets(proxy.box))) visit(other.body);
    }
  }

 private:
  friend struct SavedFields;

  // As `overlaps`, but with no branches, of which a search could predict none.
  static bool meet(const Aabb& a, const Aabb& b) { return max_component(max(a.low - b.high, b.low - a.high)) <= 0; }

  PairId add(const BodyPair& bodies);
  template <class Edit>
  void edit_links(std::span<const PairId> pairs, const Edit& edit);
  std::vector<Aabb> boxes() const;
  void rebuild_tree();
  std::size_t half_space_of(BodyId body) const;

  std::vector<Proxy> proxies_;
  std::vector<HalfSpace> unbounded_;  // by rising body
  Bvh tree_;
  std::size_t moves_since_build_ = 0;
  std::vector<std::vector<Link>> links_;
  std::vector<BodyPair> pairs_;
  std::vector<PairId> free_pairs_;
};

}  // namespace kiln
