// Shares groups out among teams, so that no two in a team have a node in common: a greedy colouring.
#pragma once

#include "core/solver/gauss_seidel/batch.h"

namespace kiln {

// What the choice of a team needs to know of a group.
struct Member {
  std::uint32_t group = 0;
  std::uint32_t slot_a = kNone, slot_b = kNone;
  std::uint16_t contacts = 0;  // no more are told apart, as it only serves to put like groups together
  bool is_link = false;
};

class Batcher {
 public:
  // Forms teams of up to `lanes`. Immovable sides and unused lanes get the slot `spare`, which stays at rest. `busy` is
  // scratch by slot, which is zero before and after.
  void form_teams(const Problem& problem, std::span<const Member> members, std::size_t lanes, std::uint32_t spare,
                  std::span<std::uint64_t> busy);

  std::span<const Team> teams() const { return teams_; }
  std::size_t block_count() const { return block_count_; }

 private:
  void sort_members(std::span<const Member> members);
  void add(const Problem& problem, const Member& member, std::span<std::uint64_t> busy);
  void close_oldest(std::span<std::uint64_t> busy);

  std::vector<Member> sorted_;
  std::vector<Team> teams_;
  std::size_t lanes_ = 0, block_count_ = 0;
  std::uint32_t spare_ = 0;
  // The 64 teams from this one on may take members. Bit t % 64 stands for team t, here and in `busy`.
  std::size_t oldest_open_ = 0;
  std::uint64_t full_ = 0;
};

}  // namespace kiln
