#include "core/collision/broad_phase.h"

#include <bit>

#include "core/base/parallel.h"

namespace kiln {
namespace {

template <class Links>
auto place_of(Links& links, BodyId other) {
  return std::ranges::lower_bound(links, other, {}, &BroadPhase::Link::other);
}

}  // namespace

void BroadPhase::append(std::span<const Proxy> proxies) {
  const BodyId first = proxies_.size();
  proxies_.insert(proxies_.end(), proxies.begin(), proxies.end());
  links_.resize(proxies_.size());
  for (BodyId body = first; body < proxies_.size(); ++body) {
    if (proxies_[body].unbounded) unbounded_.push_back({body});
  }
  rebuild_tree();
}

std::size_t BroadPhase::half_space_of(BodyId body) const {
  return std::ranges::lower_bound(unbounded_, body, {}, &HalfSpace::body) - unbounded_.begin();
}

void BroadPhase::confine(const HalfSpace& half_space) { unbounded_[half_space_of(half_space.body)] = half_space; }

std::vector<Aabb> BroadPhase::boxes() const {
  std::vector<Aabb> all;
  all.reserve(proxies_.size());
  for (const Proxy& proxy : proxies_) all.push_back(proxy.box);
  return all;
}

void BroadPhase::rebuild_tree() {
  tree_.build(boxes());
  moves_since_build_ = 0;
}

// Calls edit(list, link) for each end of the pairs that keeps a list. Each task has its own bodies.
template <class Edit>
void BroadPhase::edit_links(std::span<const PairId> pairs, const Edit& edit) {
  constexpr std::size_t kPairsForATask = 128, kMostTasks = 8, kBodiesInARow = 64;
  const std::size_t tasks = std::bit_floor(std::clamp<std::size_t>(pairs.size() / kPairsForATask, 1, kMostTasks));
  parallel_for(tasks, 1, [&](std::size_t task) {
    for (const PairId pair : pairs) {
      const auto [a, b] = pairs_[pair];
      for (const auto& [body, other] : {BodyPair{a, b}, BodyPair{b, a}}) {
        if ((body / kBodiesInARow & (tasks - 1)) == task && !proxies_[body].fixed)
          edit(links_[body], Link{other, pair});
      }
    }
  });
}

std::vector<PairId> BroadPhase::move(std::span<const Move> moves, const Filter& filter) {
  for (const auto& [body, box] : moves) proxies_[body].box = box;
  moves_since_build_ += moves.size();
  moves_since_build_ > 4 * proxies_.size() ? rebuild_tree() : tree_.move(moves);

  // Of two bodies that have both moved, the lower finds their pair.
  std::vector<BodyId> moved(moves.size());
  std::ranges::transform(moves, moved.begin(), &Move::item);
  if (!std::ranges::is_sorted(moved)) std::ranges::sort(moved);
  const auto has_moved = [&](BodyId body) { return std::ranges::binary_search(moved, body); };
  constexpr std::size_t kChunk = 16;
  std::vector<std::vector<BodyPair>> found(chunk_count(moves.size(), kChunk));
  parallel_chunks(moves.size(), kChunk, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    for (const Move& move : moves.subspan(begin, end - begin)) {
      const BodyId body = move.item;
      for_neighbours(body, [&](BodyId other) {
        const PairId known = proxies_[body].fixed ? find(other, body) : find(body, other);
        if (known != kNone || (other < body && has_moved(other)) || !filter(body, other)) return;
        found[chunk].push_back({std::min(body, other), std::max(body, other)});
      });
    }
  });
  std::vector<PairId> added;
  for (const std::vector<BodyPair>& chunk : found) {
    for (const BodyPair& bodies : chunk) added.push_back(add(bodies));
  }
  edit_links(added,
             [](std::vector<Link>& links, const Link& link) { links.insert(place_of(links, link.other), link); });
  return added;
}

PairId BroadPhase::find(BodyId body, BodyId other) const {
  const auto at = place_of(links_[body], other);
  return at != links_[body].end() && at->other == other ? at->pair : kNone;
}

PairId BroadPhase::add(const BodyPair& bodies) {
  if (free_pairs_.empty()) {
    free_pairs_.push_back(pairs_.size());
    pairs_.emplace_back();
  }
  const PairId pair = free_pairs_.back();
  free_pairs_.pop_back();
  pairs_[pair] = bodies;
  return pair;
}

bool BroadPhase::still_overlaps(PairId pair) const {
  const Proxy &a = proxies_[pairs_[pair].a], &b = proxies_[pairs_[pair].b];
  if (a.unbounded == b.unbounded) return a.unbounded || meet(a.box, b.box);
  return unbounded_[half_space_of(a.unbounded ? pairs_[pair].a : pairs_[pair].b)].meets((a.unbounded ? b : a).box);
}

void BroadPhase::remove(std::span<const PairId> pairs) {
  edit_links(pairs, [](std::vector<Link>& links, const Link& link) { links.erase(place_of(links, link.other)); });
  for (const PairId pair : pairs) pairs_[pair] = {};
  free_pairs_.insert(free_pairs_.end(), pairs.begin(), pairs.end());
}

}  // namespace kiln
