// Carries the reactions of moving islands to the resting bodies that support them; see supports.h.
#pragma once

#include "core/world/islands.h"

namespace kiln {

class SupportLoads {
 public:
  explicit SupportLoads(std::size_t bodies) : kept_(bodies) {}

  // Keeps the reactions of an island that has been stepped, until it is stepped again. Threads may share this.
  void keep(const Island& island);

  // Sums what has been kept for each support of the islands. Until clear(), load() gives those sums.
  void gather(const Islands& islands);
  void clear();

  // Sets the loads of an island whose step lasts `dt`.
  void load(const Model& model, double dt, Island& island) const;

  std::span<const BodyId> supports() const { return supports_; }  // rising

  // Whether the support, which its step took to `after`, was not immovable after all.
  bool gave_way(const Model& model, const State& state, BodyId support, const Pose& after, double dt) const;

 private:
  const SupportReaction* sum_for(BodyId body) const;

  std::vector<Boxed<std::vector<SupportReaction>>> kept_;  // by body, for the first of each island
  std::vector<BodyId> supports_;
  std::vector<SupportReaction> sums_;  // one for each of those
};

}  // namespace kiln
