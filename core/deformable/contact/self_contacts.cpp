#include "core/deformable/contact/self_contacts.h"

#include <utility>

#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/deformable/pins.h"

namespace kiln {
namespace {

[[gnu::always_inline]] inline Corners corners_at(std::span<const Vec3> points, const Tetrahedron& nodes) {
  return {points[nodes[0]], points[nodes[1]], points[nodes[2]], points[nodes[3]]};
}

bool may_collide(const Deformable& a, const Deformable& b) {
  return &a == &b ? a.description.self_collision : groups_meet(a.description, b.description);
}

// Along a rope, between two segments of one strand. Infinite if it is more than `enough`.
double length_between(const Deformable& rope, std::uint32_t from, std::uint32_t to, double enough) {
  const std::vector<std::uint32_t>& starts = std::get<Rope>(rope.description.form).strand_starts;
  if (*std::ranges::upper_bound(starts, from) <= to) return kInfinity;
  double sum = 0;
  for (; from < to && sum <= enough; ++from) sum += length(rope.rest[from + 1] - rope.rest[from]);
  return sum <= enough ? sum : kInfinity;
}

}  // namespace

// Parts of one thing that are close at rest, as in a mesh that is finer than it is thick, keep less apart.
double SelfContacts::skin_between(const Tetrahedron& nodes, Features features) const {
  const Deformable &first = layout_.deformable_at(nodes[0]), &second = layout_.deformable_at(nodes[3]);
  const double whole = first.skin + second.skin;
  if (&first != &second) return whole;
  Tetrahedron own = nodes;
  for (std::uint32_t& node : own) node = layout_.own(node);
  const double at_rest = nearest_of(corners_at(first.rest, own), features).distance;
  if (first.kind != DeformableKind::kRope) return std::clamp(0.7 * at_rest, 0.1 * whole, whole);
  const double along = length_between(first, own[1], own[2], 2 * whole);
  return std::min(along / 2, std::clamp(at_rest, 0.1 * whole, whole));
}

void SelfContacts::test_features(const Tetrahedron& nodes, Features features, std::vector<Pair>& found) const {
  if (std::ranges::none_of(nodes, [&](std::uint32_t node) { return tree_.left_margin(node); })) return;
  const Deformable &first = layout_.deformable_at(nodes[0]), &second = layout_.deformable_at(nodes[3]);
  if (&first != &second && lie_on_a_seam(layout_, nodes)) return;
  const double level = 1.001 * (1 + kSkinMargin) * (first.skin + second.skin) + FacetTree::margin_of(first) +
                       FacetTree::margin_of(second);
  Corners from, to;
  for (int i = 0; i < 4; ++i) {
    from[i] = tree_.kept_start(nodes[i]);
    to[i] = tree_.kept_end(nodes[i]);
  }
  // Most are neighbours in a smooth sheet, which the line between their middles parts.
  const Vec3 apart = features == Features::kTwoEdges ? from[0] + from[1] - from[2] - from[3]
                                                     : from[0] * 3 - from[1] - from[2] - from[3];
  const double gap = std::min(gap_between(from, features, apart), gap_between(to, features, apart));
  if (gap > 0 && square(gap) > square(level) * length_squared(apart)) return;
  if (first_approach(from, to, features, level, 1.05 * level))
    found.push_back({nodes, features, skin_between(nodes, features)});
}

void SelfContacts::test_facets(const Facet& a, const Facet& b, std::vector<Pair>& found) const {
  const auto test_points = [&](const Facet& owner, const Facet& face) {
    if (owner.own_points == 0 || !face.is_triangle) return;
    const PathBox box = tree_.box_of(face);
    for (int corner = 0; corner < 3; ++corner) {
      const std::uint32_t node = owner.nodes[corner];
      if ((owner.own_points >> corner & 1) != 0 && !face.has(node) && may_meet(tree_.box_of(node), box))
        test_features({node, face.nodes[0], face.nodes[1], face.nodes[2]}, Features::kPointAndTriangle, found);
    }
  };
  test_points(a, b);
  test_points(b, a);
  for (int i = 0; i < 3; ++i) {
    if ((a.own_edges >> i & 1) == 0) continue;
    const std::uint32_t p = a.nodes[i], q = a.nodes[(i + 1) % 3];
    const PathBox box = merged(tree_.box_of(p), tree_.box_of(q));
    for (int j = 0; j < 3; ++j) {
      const std::uint32_t r = b.nodes[j], s = b.nodes[(j + 1) % 3];
      if ((b.own_edges >> j & 1) == 0 || p == r || p == s || q == r || q == s) continue;
      // The order must not depend on the tree's.
      if (may_meet(box, merged(tree_.box_of(r), tree_.box_of(s))))
        test_features(p < r ? Tetrahedron{p, q, r, s} : Tetrahedron{r, s, p, q}, Features::kTwoEdges, found);
    }
  }
}

// Passes on the branches below these that are worth a search. False for two leaves.
template <class Next>
bool SelfContacts::descend(Branches branches, const Next& next) const {
  const auto [i, j] = branches;
  const std::vector<FacetTree::Node>& nodes = tree_.nodes();
  const FacetTree::Node &a = nodes[i], &b = nodes[j];
  const auto offer = [&](std::uint32_t first, std::uint32_t second) {
    if ((nodes[first].left_margin || nodes[second].left_margin) && may_meet(nodes[first].box, nodes[second].box))
      next(Branches{first, second});
  };
  if (a.slot != kNone && b.slot != kNone && !may_collide(*layout_.deformables[a.slot], *layout_.deformables[b.slot]))
    return true;
  if (a.facet != kNone && b.facet != kNone) return i == j;
  if (i == j) {
    offer(i + 1, i + 1);
    offer(a.second_child, a.second_child);
    offer(i + 1, a.second_child);
  } else if (a.facet != kNone) {
    offer(i, j + 1);
    offer(i, b.second_child);
  } else if (b.facet != kNone) {
    offer(i + 1, j);
    offer(a.second_child, j);
  } else {
    offer(i + 1, j + 1);
    offer(i + 1, b.second_child);
    offer(a.second_child, j + 1);
    offer(a.second_child, b.second_child);
  }
  return true;
}

void SelfContacts::search_below(Branches top, std::vector<Pair>& found) const {
  InlineVector<Branches, 128> stack;
  for (stack.push_back(top); !stack.empty();) {
    const Branches at = stack.pop_back();
    if (descend(at, [&](Branches below) { stack.push_back(below); })) continue;
    test_facets(tree_.facets()[tree_.nodes()[at.first].facet], tree_.facets()[tree_.nodes()[at.second].facet], found);
  }
}

void SelfContacts::search() {
  constexpr std::size_t kFacetsInATask = 512;  // chosen as a trade between overhead and balance
  std::vector<Branches> tasks{{0, 0}};
  for (std::size_t size = tree_.facets().size(); size > kFacetsInATask; size /= 2) {
    for (const Branches& above : std::exchange(tasks, {})) {
      if (!descend(above, [&](Branches below) { tasks.push_back(below); })) tasks.push_back(above);
    }
  }
  std::vector<std::vector<Pair>> found(tasks.size());
  // The first task drops the pairs that are out of date.
  parallel_for(tasks.size() + 1, 2, [&](std::size_t task) {
    if (task > 0) return search_below(tasks[task - 1], found[task - 1]);
    std::erase_if(pairs_, [&](const Pair& pair) {
      return std::ranges::any_of(pair.nodes, [&](std::uint32_t node) { return tree_.left_margin(node); });
    });
  });
  for (const std::vector<Pair>& some : found) pairs_.insert(pairs_.end(), some.begin(), some.end());
}

std::optional<PointContact> SelfContacts::contact_of(const Pair& pair, const Paths& paths, const Nearest& end) const {
  const std::optional<FeatureProximity> proximity =
      proximity_of(corners_at(paths.from, pair.nodes), corners_at(paths.to, pair.nodes), pair.features, end, 0,
                   pair.skin, 1e-6 * pair.skin);
  if (!proximity) return std::nullopt;
  const Deformable &first = layout_.deformable_at(pair.nodes[0]), &second = layout_.deformable_at(pair.nodes[3]);
  PointContact contact{.normal = proximity->normal, .start_depth = proximity->start_depth, .skin = pair.skin};
  bool can_move = false;
  for (int i = 0; i < 4; ++i) {
    const std::uint32_t node = pair.nodes[i];
    // A solid that has been turned inside out must pass through itself to recover.
    if (&first == &second && first.is_crushed(layout_.own(node))) return std::nullopt;
    can_move = can_move || (proximity->weights[i] != 0 && !layout_.deformable_at(node).is_pinned(layout_.own(node)));
    contact.add_node(node, proximity->weights[i]);
    contact.pair = scramble(contact.pair ^ node);
  }
  if (!can_move) return std::nullopt;
  contact.tested = pair.nodes;
  contact.pair += static_cast<std::uint64_t>(pair.features);
  contact.padding = std::max(0.0, pair.skin - first.radius - second.radius);
  contact.crosses = proximity->crosses;
  contact.complete(layout_, paths.moves, proximity->depth, 0);
  return contact;
}

void SelfContacts::add_contacts(const Paths& paths, std::span<const std::uint8_t> pressed, FoundContacts& contacts) {
  constexpr std::size_t kPairsInATask = 2048;  // chosen as a trade between overhead and balance
  const std::span<std::vector<PointContact>> found = contacts.add_lists(chunk_count(pairs_.size(), kPairsInATask));
  parallel_chunks(pairs_.size(), kPairsInATask, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    for (std::size_t p = begin; p < end; ++p) {
      Pair& pair = pairs_[p];
      const Corners from = corners_at(paths.from, pair.nodes), to = corners_at(paths.to, pair.nodes);
      if (stay_clear(from, to, pair.features, pair.separating_axis, pair.skin)) continue;
      const Nearest nearest = nearest_of(to, pair.features);
      pair.separating_axis = nearest.distance > 0 ? nearest.offset * (1 / nearest.distance) : Vec3{};
      bool was_pressed = true;
      for (int i = 0; i < 4; ++i) was_pressed = was_pressed && (nearest.weights[i] == 0 || pressed[pair.nodes[i]] != 0);
      if (!was_pressed && nearest.distance > pair.skin &&
          gap_between(from, pair.features, pair.separating_axis) > pair.skin / 2)
        continue;
      if (const std::optional<PointContact> contact = contact_of(pair, paths, nearest))
        found[chunk].push_back(*contact);
    }
  });
}

}  // namespace kiln
