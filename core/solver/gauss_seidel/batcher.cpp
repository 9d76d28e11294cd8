#include "core/solver/gauss_seidel/batcher.h"

#include <bit>
#include <numeric>

namespace kiln {
namespace {

// So few groups cannot fill their lanes, and lose less by sharing a batch with longer ones than by waiting. The number
// is chosen.
constexpr std::size_t kFewGroups = 24;

constexpr std::size_t kOpenTeams = 64;
constexpr std::uint32_t kMostSortedContacts = 30;

std::uint64_t bit_of(std::size_t team) { return std::uint64_t{1} << (team % kOpenTeams); }

}  // namespace

// The longest groups come first, so that few lanes of a team are short. Links come last, as they do in the problem.
void Batcher::sort_members(std::span<const Member> members) {
  const auto rank = [](const Member& member) {
    return kMostSortedContacts - std::min<std::uint32_t>(member.contacts, kMostSortedContacts);
  };
  std::array<std::uint32_t, kMostSortedContacts + 2> starts{};
  for (const Member& member : members) ++starts[rank(member) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  sorted_.resize(members.size());
  for (const Member& member : members) sorted_[starts[rank(member)]++] = member;
}

void Batcher::close_oldest(std::span<std::uint64_t> busy) {
  Team& team = teams_[oldest_open_];
  const std::uint64_t others = ~bit_of(oldest_open_++);
  full_ &= others;
  for (std::size_t lane = 0; lane < team.size; ++lane) {
    busy[team.slots_a[lane]] &= others;
    busy[team.slots_b[lane]] &= others;
  }
  block_count_ += team.blocks();
}

// Joins the oldest open team that it shares no node with.
void Batcher::add(const Problem& problem, const Member& member, std::span<std::uint64_t> busy) {
  const std::uint32_t a = std::min(member.slot_a, spare_), b = std::min(member.slot_b, spare_);
  busy[spare_] = 0;
  while ((full_ | busy[a] | busy[b]) == ~std::uint64_t{0}) close_oldest(busy);
  const std::size_t index =
      oldest_open_ + std::countr_one(std::rotr(full_ | busy[a] | busy[b], static_cast<int>(oldest_open_ % kOpenTeams)));
  if (index == teams_.size()) {
    Team& team = teams_.emplace_back();
    team.slots_a.fill(spare_);
    team.slots_b.fill(spare_);
  }
  Team& team = teams_[index];
  const Group& group = problem.groups[member.group];
  team.groups[team.size] = member.group;
  team.slots_a[team.size] = a;
  team.slots_b[team.size] = b;
  team.contacts = std::max(team.contacts, group.contact_count());
  team.kind = std::max(team.kind, group.kind);
  busy[a] |= bit_of(index);
  busy[b] |= bit_of(index);
  if (++team.size == lanes_) full_ |= bit_of(index);
  while ((full_ & bit_of(oldest_open_)) != 0) close_oldest(busy);
}

void Batcher::form_teams(const Problem& problem, std::span<const Member> members, std::size_t lanes,
                         std::uint32_t spare, std::span<std::uint64_t> busy) {
  teams_.clear();
  lanes_ = lanes;
  spare_ = spare;
  block_count_ = oldest_open_ = 0;
  if (members.size() > kFewGroups) {
    sort_members(members);
    members = sorted_;
  }
  bool has_links = false;
  for (const Member& member : members) {
    // Links have laws of their own, and so teams of their own.
    while (member.is_link != has_links && oldest_open_ < teams_.size()) close_oldest(busy);
    has_links = member.is_link;
    add(problem, member, busy);
  }
  while (oldest_open_ < teams_.size()) close_oldest(busy);
  busy[spare_] = 0;
}

}  // namespace kiln
