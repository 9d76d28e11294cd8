#include "core/solver/gauss_seidel/regions.h"

#include <bit>
#include <utility>

#include "core/math/aabb.h"

namespace kiln {
namespace {

// Chosen so that a region saves more than it costs to hand to a thread. The first cut is worth the most.
constexpr std::size_t kLeastRegionNodes = 600, kLeastDividedNodes = 256;

constexpr std::size_t kPlanChunk = 1024;  // nodes or groups

}  // namespace

void Regions::divide(const Problem& problem, std::size_t region, std::size_t first, std::size_t end) {
  const std::span places(places_.data() + first, end - first);
  regions_[region].first_slot = first;
  regions_[region].end_slot = is_leaf(region) ? end : first;
  if (is_leaf(region)) {
    for (std::size_t slot = first; slot < end; ++slot)
      homes_[places_[slot].node] = {static_cast<std::uint32_t>(slot), static_cast<std::uint32_t>(region)};
    return;
  }
  // A sample shows the longest side, and where the middle is. The first cut shares out the groups, not the nodes.
  constexpr std::size_t kSamples = 127;
  std::array<Place, kSamples> sample;
  Aabb spread;
  for (std::size_t i = 0; i < kSamples; ++i) {
    const auto among = [&](std::size_t count) { return (2 * i + 1) * count / (2 * kSamples); };
    const Group* group =
        region == 1 && !problem.groups.empty() ? &problem.groups[among(problem.groups.size())] : nullptr;
    sample[i] = places[group != nullptr ? std::min(group->a, group->b) : among(places.size())];
    spread = merged(spread, Vec3{sample[i].position[0], sample[i].position[1], sample[i].position[2]});
  }
  const auto is_before = [axis = largest_axis(spread.size())](const Place& a, const Place& b) {
    return std::pair(a.position[axis], a.node) < std::pair(b.position[axis], b.node);
  };
  std::nth_element(sample.begin(), sample.begin() + kSamples / 2, sample.end(), is_before);
  // The order is kept, so that the next sample is the same with any standard library.
  const auto middle = std::stable_partition(places.begin(), places.end(),
                                            [&](const Place& place) { return is_before(place, sample[kSamples / 2]); });
  const std::size_t cuts[] = {first, first + (middle - places.begin()), end};
  parallel_tasks(2, [&](std::size_t half) { divide(problem, 2 * region + half, cuts[half], cuts[half + 1]); });
}

// A group belongs to the smallest region that has both of its nodes.
void Regions::share_out_groups(const Problem& problem) {
  const std::size_t groups = problem.groups.size();
  listed_.resize(groups);
  region_of_.resize(groups);
  parallel_for(groups, kPlanChunk, [&](std::uint32_t index) {
    const Group& group = problem.groups[index];
    const Home a = homes_[group.a == kNone ? group.b : group.a], b = homes_[group.b == kNone ? group.a : group.b];
    region_of_[index] = a.leaf >> std::bit_width(a.leaf ^ b.leaf);
    listed_[index] = {index, group.a == kNone ? kNone : a.slot, group.b == kNone ? kNone : b.slot,
                      static_cast<std::uint16_t>(std::min<std::uint32_t>(group.contact_count(), UINT16_MAX)),
                      group.kind == GroupKind::kLink};
  });
  const std::span regions = std::span(regions_).first(2 * leaf_count_);
  for (Region& region : regions) region.first_member = region.end_member = 0;
  if (leaf_count_ == 1) {
    regions[1].end_member = groups;
    return members_.swap(listed_);
  }
  for (const std::uint32_t region : region_of_) ++regions[region].end_member;
  std::size_t next = 0;
  for (Region& region : regions) {
    region.first_member = next;
    next += std::exchange(region.end_member, next);
  }
  members_.resize(groups);
  for (std::size_t index = 0; index < groups; ++index)
    members_[regions[region_of_[index]].end_member++] = listed_[index];
}

void Regions::plan(const Problem& problem, std::size_t lanes) {
  const std::size_t nodes = problem.free_velocities.size();
  for (leaf_count_ = nodes < kLeastDividedNodes ? 1 : 2; nodes >= 2 * leaf_count_ * kLeastRegionNodes;)
    leaf_count_ *= 2;
  if (regions_.size() < 2 * leaf_count_) regions_.resize(2 * leaf_count_);
  places_.resize(nodes);
  homes_.resize(nodes);
  parallel_for(nodes, kPlanChunk, [&](std::uint32_t node) {
    places_[node].node = node;
    if (leaf_count_ == 1) return;
    const Vec3 offset = problem.nodes[node].position - problem.nodes[0].position;
    for (int axis = 0; axis < 3; ++axis) {
      // What is not a number would have no order.
      places_[node].position[axis] = std::abs(offset[axis]) < 1e30 ? static_cast<float>(offset[axis]) : 0;
    }
  });
  divide(problem, 1, 0, nodes);
  share_out_groups(problem);

  if (busy_.size() < slot_count()) busy_.resize(slot_count());
  for_each([&](std::size_t region) {
    Region& own = regions_[region];
    own.batcher.form_teams(problem, std::span(members_).subspan(own.first_member, own.end_member - own.first_member),
                           lanes, spare_slot(region), busy_);
  });
  batch_count_ = block_count_ = 0;
  for (Region& region : std::span(regions_).subspan(1, 2 * leaf_count_ - 1)) {
    region.first_batch = std::exchange(batch_count_, batch_count_ + region.batcher.teams().size());
    region.first_block = std::exchange(block_count_, block_count_ + region.batcher.block_count());
  }
}

}  // namespace kiln
