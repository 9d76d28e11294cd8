#include "core/collision/narrow_phase.h"

#include <utility>

#include "core/collision/sides.h"

namespace kiln {
namespace {

// Takes boxes from one body's frame to another's, and grows them by all that can happen in a step.
class BoxCarrier {
 public:
  BoxCarrier(const Placement& from, const Placement& to, const ContactQuery& query)
      : turn_(transposed(to.axes) * from.axes),
        offset_(transposed_times(to.axes, from.position - to.position)),
        move_(transposed_times(to.axes, from.velocity.linear - to.velocity.linear) * query.dt),
        margin_(query.margin + swing_of(from, query.dt) + swing_of(to, query.dt)) {}

  Aabb operator()(const Aabb& box) const { return grown(swept(transformed(box, turn_, offset_), move_), margin_); }

 private:
  Mat3 turn_;
  Vec3 offset_, move_;
  double margin_;
};

// Descends both trees at once, and calls visit(piece_a, piece_b).
template <class Visit>
void for_near_pieces(const Placement& a, const Placement& b, const ContactQuery& query, const Visit& visit) {
  const std::vector<Bvh::Node>&nodes_a = a.collider->tree.nodes(), &nodes_b = b.collider->tree.nodes();
  const BoxCarrier into_a(b, a, query), into_b(a, b, query);
  // A single piece that is the smaller of the two needs carrying only once.
  if (nodes_b.size() == 1 && b.collider->radius < a.collider->radius) {
    const Aabb box = into_a(nodes_b[0].box);
    return a.collider->tree.query([&](const Aabb& node) { return overlaps(node, box); },
                                  [&](std::uint32_t piece) { visit(piece, 0); });
  }
  if (nodes_a.size() == 1 && a.collider->radius < b.collider->radius) {
    const Aabb box = into_b(nodes_a[0].box);
    return b.collider->tree.query([&](const Aabb& node) { return overlaps(node, box); },
                                  [&](std::uint32_t piece) { visit(0, piece); });
  }
  InlineVector<std::pair<std::uint32_t, std::uint32_t>, 128> stack;
  stack.push_back({0, 0});
  while (!stack.empty()) {
    const auto [i, j] = stack.pop_back();
    const Bvh::Node &node_a = nodes_a[i], &node_b = nodes_b[j];
    if (!overlaps(node_a.box, into_a(node_b.box)) || !overlaps(node_b.box, into_b(node_a.box))) continue;
    if (node_a.is_leaf() && node_b.is_leaf()) {
      visit(node_a.item, node_b.item);
    } else if (node_b.is_leaf() || (!node_a.is_leaf() && half_area(node_a.box) > half_area(node_b.box))) {
      stack.push_back({node_a.second_child, j});
      stack.push_back({i + 1, j});
    } else {
      stack.push_back({i, node_b.second_child});
      stack.push_back({i, j + 1});
    }
  }
}

void add_travel(const Placement& a, const Placement& b, PieceList& list) {
  const bool a_is_smaller = a.collider->radius < b.collider->radius;
  const Placement &small = a_is_smaller ? a : b, &large = a_is_smaller ? b : a;
  const Mat3 turn = transposed(large.axes) * small.axes, change = turn - std::exchange(list.turn, turn);
  const Vec3 offset = transposed_times(large.axes, small.position - large.position);
  const double chord = std::sqrt((length_squared(change.x) + length_squared(change.y) + length_squared(change.z)) / 2);
  const double lever = small.collider->symmetry == Symmetry::kAnyTurn ? 0 : small.collider->radius;
  list.travel += length(offset - std::exchange(list.offset, offset)) + chord * lever;
}

// The list reaches some steps further than it must, but not so far that it would hold many times more pieces.
void list_pieces(const Placement& a, const Placement& b, const ContactQuery& query, double motion, PieceList& list) {
  constexpr double kListedSteps = 8;  // chosen, as a trade between listing often and keeping long lists
  const auto piece_size = [](const Collider& c) { return c.radius / std::sqrt(1.0 * c.bounded_pieces()); };
  const double widest = std::min(std::max(piece_size(*a.collider), piece_size(*b.collider)), 2 * query.limits.size) / 3;
  const bool lasts = motion < widest / 2 && !deforms(a) && !deforms(b);
  const double reach = query.margin + motion + std::min(kListedSteps * motion + query.margin, widest);
  list.others_apart_until = lasts ? list.travel + reach : -kInfinity;

  const std::size_t known = list.entries.size();
  for_near_pieces(a, b, lasts ? ContactQuery{.margin = reach} : query,
                  [&](std::uint32_t piece_a, std::uint32_t piece_b) {
                    list.entries.push_back({piece_a, piece_b});
                  });
  const auto pieces_of = [](const PieceList::Entry& entry) {
    return std::uint64_t{entry.piece_a} << 32 | entry.piece_b;
  };
  const auto first_new = list.entries.begin() + known;
  std::ranges::sort(first_new, list.entries.end(), {}, pieces_of);
  for (auto old = list.entries.begin(), entry = first_new; old != first_new && entry != list.entries.end();) {
    if (pieces_of(*old) == pieces_of(*entry)) *entry = *old;
    ++(pieces_of(*old) < pieces_of(*entry) ? old : entry);
  }
  list.entries.erase(list.entries.begin(), first_new);
}

Proximity collide_listed(const Placement& a, const Placement& b, const ContactQuery& query, PieceCollider& pieces,
                         PieceList& list) {
  const double motion =
      length(a.velocity.linear - b.velocity.linear) * query.dt + swing_of(a, query.dt) + swing_of(b, query.dt);
  const bool rigid = !deforms(a) && !deforms(b);
  add_travel(a, b, list);
  const double horizon = rigid ? list.travel + query.margin + motion : kInfinity;
  if (!(list.others_apart_until > horizon)) list_pieces(a, b, query, motion, list);
  bool near = false;
  double first_touch = list.others_apart_until;
  for (PieceList::Entry& entry : list.entries) {
    if (!(entry.apart_until > horizon)) {
      const Proximity proximity = pieces.collide(entry.piece_a, entry.piece_b, entry.last);
      entry.apart_until = rigid ? list.travel + proximity.least_gap : -kInfinity;
      near = near || proximity.near;
    }
    first_touch = std::min(first_touch, entry.apart_until);
  }
  return {near, first_touch - list.travel};
}

// Calls visit(plane, piece) for the pieces of `body` that are near the planes of `ground`.
template <class Visit>
void for_pieces_near_planes(const Placement& ground, const Placement& body, const ContactQuery& query,
                            const Visit& visit) {
  const std::vector<Convex>& planes = ground.collider->planes;
  for (std::uint32_t p = 0; p < planes.size(); ++p) {
    const Vec3 normal = ground.axes * planes[p].axes.y, up = transposed_times(body.axes, normal);
    const Vec3 offset = body.position - ground.position;
    const double fall = -dot(body.velocity.linear - ground.velocity.at(offset), normal) * query.dt;
    const double reach = query.margin + swing_of(body, query.dt) + std::max(0.0, fall) +
                         length(ground.velocity.angular) * query.dt * body.collider->radius;
    const double height = dot(offset - ground.axes * planes[p].origin, normal);
    body.collider->tree.query(
        [&](const Aabb& box) { return height + dot(box.centre(), up) - dot(box.size(), abs(up)) / 2 < reach; },
        [&](std::uint32_t piece) { visit(ground.collider->bounded_pieces() + p, piece); });
  }
}

}  // namespace

ContactsFound find_contacts(const Placement& a, const Placement& b, const ContactQuery& query,
                            const std::vector<Contact>& previous, PairMemory& memory, std::vector<Contact>& contacts) {
  contacts.clear();
  PieceCollider pieces(a, b, query, previous, contacts);
  Proximity proximity;
  double depth_through = -1;
  const bool simple = a.collider->is_one_piece() && b.collider->is_one_piece();
  if (simple) {
    proximity = pieces.collide(0, 0, memory.last);
  } else {
    const auto collide = [&](std::uint32_t piece_a, std::uint32_t piece_b) {
      proximity.near = pieces.collide(piece_a, piece_b, memory.last).near || proximity.near;
    };
    if (a.collider->bounded_pieces() > 0 && b.collider->bounded_pieces() > 0) {
      proximity = collide_listed(a, b, query, pieces, memory.list.ensure());
      if (!a.collider->surface.triangles.empty() || !b.collider->surface.triangles.empty())
        depth_through = keep_sides(a, b, query, proximity.least_gap, *memory.list, contacts);
      if (depth_through >= 0) proximity = {true, 0};
      if (!a.collider->planes.empty() || !b.collider->planes.empty()) proximity.least_gap = 0;
    }
    for_pieces_near_planes(a, b, query, collide);
    for_pieces_near_planes(b, a, query, [&](std::uint32_t plane, std::uint32_t piece) { collide(piece, plane); });
  }
  if (contacts.size() > (simple ? 8 : 1)) reduce_contacts(contacts, query.limits.graze_depth);
  if (!contacts.empty()) warm_start(previous, contacts);
  return {proximity, pieces.has_swept() || depth_through > query.limits.graze_depth};
}

}  // namespace kiln
