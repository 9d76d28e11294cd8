#include "core/collision/piece_pairs.h"

#include <utility>

namespace kiln {
namespace {

// Unlike `overlaps` it has no branches, of which a descent could predict none.
double distance_along_axes(const Aabb& a, const Aabb& b) { return max_component(max(a.low - b.high, b.low - a.high)); }

// Descends the tree of the smaller body, the visitor. Each of its boxes is taken to the host's frame once, and is met
// there with those of the host's nodes that its parent met. Pairs come out in the order of the two trees' leaves.
class TreeDescent {
 public:
  // With `follows_spin`, boxes are swept along their own paths, and not grown by all that any turn could do.
  TreeDescent(const Placement& host, const Placement& visitor, const ContactQuery& query, bool follows_spin)
      : hosts_(host.collider->tree.nodes()),
        visitor_(*visitor.collider),
        turn_(transposed(host.axes) * visitor.axes),
        offset_(transposed_times(host.axes, visitor.position - host.position)) {
    const double swing = swing_of(host, query.dt) + swing_of(visitor, query.dt);
    const Vec3 linear = visitor.velocity.linear - host.velocity.linear;
    move_.linear = transposed_times(host.axes, linear) * query.dt;
    margin_ = query.margin + swing;
    if (!follows_spin) return;
    const Vec3 host_spin = transposed_times(host.axes, host.velocity.angular) * query.dt;
    move_ = {move_.linear - cross(host_spin, offset_),
             transposed_times(host.axes, visitor.velocity.angular) * query.dt - host_spin};
    margin_ = query.margin + swing * std::min(1.0, (host.turn_rate + visitor.turn_rate) * query.dt);
  }

  // Calls visit(host's piece, visitor's piece).
  template <class Visit>
  void run(const Visit& visit) {
    open_.assign(1, 0);
    descend(0, 0, visit);
  }

 private:
  Aabb box_of(const Bvh::Node& node) const {
    const ColliderSurface& surface = visitor_.surface;
    if (!node.is_leaf() || node.item < visitor_.convexes.size() || !surface.vertex_velocities.empty()) {
      const Aabb box = transformed(node.box, turn_, offset_);
      const Vec3 spin = abs(move_.angular), half = box.size() * 0.5;
      const Vec3 swing{spin.y * half.z + spin.z * half.y, spin.z * half.x + spin.x * half.z,
                       spin.x * half.y + spin.y * half.x};
      return grown(swept({box.low - swing, box.high + swing}, move_.at(box.centre() - offset_)), margin_);
    }
    Aabb box;
    for (const std::uint32_t corner : surface.triangles[node.item - visitor_.convexes.size()]) {
      const Vec3 arm = turn_ * surface.vertices[corner];
      box = merged(merged(box, offset_ + arm), offset_ + arm + move_.at(arm));
    }
    return grown(box, margin_);
  }

  // Adds the host's node if it meets the box, or those below it that do while it is the larger.
  void open(std::uint32_t index, const Aabb& box, double area) {
    for (; distance_along_axes(hosts_[index].box, box) <= 0; index = hosts_[index].second_child) {
      if (hosts_[index].is_leaf() || half_area(hosts_[index].box) < area) return open_.push_back(index);
      open(index + 1, box, area);
    }
  }

  // The parent's nodes are in `open_` from `first` on.
  template <class Visit>
  void descend(std::uint32_t index, std::size_t first, const Visit& visit) {
    const Bvh::Node& node = visitor_.tree.nodes()[index];
    const Aabb box = box_of(node);
    const std::size_t own = open_.size();
    const double area = node.is_leaf() ? -1 : half_area(box);
    for (std::size_t i = first; i < own; ++i) open(open_[i], box, area);
    if (node.is_leaf()) {
      for (std::size_t i = own; i < open_.size(); ++i) visit(hosts_[open_[i]].item, node.item);
    } else if (open_.size() > own) {
      descend(index + 1, own, visit);
      descend(node.second_child, own, visit);
    }
    open_.resize(own);
  }

  const std::vector<Bvh::Node>& hosts_;
  const Collider& visitor_;
  Mat3 turn_;
  Vec3 offset_;
  Twist move_;  // in a step, at the visitor's centre of mass
  double margin_ = 0;
  inline static thread_local std::vector<std::uint32_t> open_;
};

bool is_smaller(const Placement& a, const Placement& b) { return a.collider->radius < b.collider->radius; }

}  // namespace

void add_travel(const Placement& a, const Placement& b, PieceList& list) {
  const Placement &small = is_smaller(a, b) ? a : b, &large = is_smaller(a, b) ? b : a;
  const Mat3 turn = transposed(large.axes) * small.axes, change = turn - std::exchange(list.turn, turn);
  const Vec3 offset = transposed_times(large.axes, small.position - large.position);
  const double chord = std::sqrt((length_squared(change.x) + length_squared(change.y) + length_squared(change.z)) / 2);
  const double lever = small.collider->symmetry == Symmetry::kAnyTurn ? 0 : small.collider->radius;
  list.travel += length(offset - std::exchange(list.offset, offset)) + chord * lever;
}

// The list reaches some steps further than it must, but not so far that it would hold many times more pieces.
bool list_pieces(const Placement& a, const Placement& b, const ContactQuery& query, double motion, PieceList& list) {
  constexpr double kListedSteps = 8;  // chosen, as a trade between listing often and keeping long lists
  const auto piece_size = [](const Collider& c) { return c.radius / std::sqrt(1.0 * c.bounded_pieces()); };
  const double widest = std::min(std::max(piece_size(*a.collider), piece_size(*b.collider)), 2 * query.limits.size) / 3;
  const bool is_rigid = !deforms(a) && !deforms(b), lasts = motion < widest / 2 && is_rigid;
  const double reach = query.margin + motion + std::min(kListedSteps * motion + query.margin, widest);
  list.others_apart_until = lasts ? list.travel + reach : -kInfinity;
  const bool follows_spin = !lasts && is_rigid && a.collider->convexes.empty() && b.collider->convexes.empty();

  const bool a_visits = is_smaller(a, b);
  const Placement &host = a_visits ? b : a, &visitor = a_visits ? a : b;
  const auto order_of = [&](const PieceList::Entry& entry) {
    return std::pair(visitor.collider->tree.leaf_of(a_visits ? entry.piece_a : entry.piece_b),
                     host.collider->tree.leaf_of(a_visits ? entry.piece_b : entry.piece_a));
  };
  thread_local std::vector<PieceList::Entry> found;
  found.clear();
  auto old = list.entries.begin();
  TreeDescent(host, visitor, lasts ? ContactQuery{.margin = reach} : query, follows_spin)
      .run([&](std::uint32_t of_host, std::uint32_t of_visitor) {
        const PieceList::Entry entry{a_visits ? of_visitor : of_host, a_visits ? of_host : of_visitor};
        const auto order = order_of(entry);
        while (old != list.entries.end() && order_of(*old) < order) ++old;
        const bool is_known =
            old != list.entries.end() && old->piece_a == entry.piece_a && old->piece_b == entry.piece_b;
        found.push_back(is_known ? *old : entry);
      });
  list.entries = found;
  return follows_spin && !found.empty();
}

}  // namespace kiln
