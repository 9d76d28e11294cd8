// Separates the few overlapping bodies of a large island, at a cost that follows their number and not the island's.
//
// It solves the same frictionless problem as a full solve would, by Gauss-Seidel on a queue of pairs: a pair that moves
// a body puts that body's other pairs in the queue.
#pragma once

#include "core/rigid/island/node_links.h"

namespace kiln {

class LocalDepenetrator {
 public:
  // Finds moves, by node, that leave no overlap much deeper than `left_depth` of its limit. Returns false if it gave up
  // half-way, which it does where a light body has to shift heavy ones.
  bool solve(const Island& island, double left_depth, std::span<Twist> moves);

 private:
  struct Row {
    Vec3 normal, lever_a, lever_b;  // gap = room + normal . (b - a) + lever_b . turn of b - lever_a . turn of a
    Vec3 turn_a, turn_b;            // for a unit of push
    double room = 0, mobility = 0, push = 0;
  };
  struct Visit {
    std::uint32_t first_row = kNone;
    double inverse_mass_a = 0, inverse_mass_b = 0;
    std::uint32_t body_a = kNone, body_b = kNone;  // the first pieces of the two rigid bodies
    bool queued = false;
  };

  bool relax_all(const Island& island, double left_depth, std::span<Twist> moves);
  void make_rows(const Island& island, const IslandPair& pair, double left, Visit& visit);
  double relax(const IslandPair& pair, const Visit& visit, std::span<Twist> moves);

  std::vector<Row> rows_;
  std::vector<Visit> visits_;  // by pair
  std::vector<std::uint32_t> queue_;
  NodeLinks links_;
};

}  // namespace kiln
