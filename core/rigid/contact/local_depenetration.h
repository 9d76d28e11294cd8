// Separates the few overlapping bodies of a large island, at a cost that follows their number and not the island's.
//
// It solves the same frictionless problem as a full solve would, by Gauss-Seidel on a queue of pairs: a pair that moves
// a body puts that body's other pairs in the queue. For threads, the island is halved again and again, and the pairs
// between two halves wait until both are done.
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
    double inverse_mass_a = 0, inverse_mass_b = 0;
    double room = 0, mobility = 0, push = 0;
  };
  struct Visit {
    std::uint32_t part = 0, first_row = kNone;     // where its rows are
    std::uint32_t body_a = kNone, body_b = kNone;  // the first pieces of the two rigid bodies
    bool queued = false;
  };

  // A slab of the island. Part p has the halves 2p and 2p + 1.
  struct alignas(64) Part {
    std::vector<Row> rows;
    std::vector<std::uint32_t> due, queue;
    std::vector<std::uint32_t> outward;  // pairs that are due, but have an end outside it
    bool is_done = true;
  };
  struct Task {
    const Island& island;
    double left_depth;
    std::span<Twist> moves;
  };

  void assign_parts(const Island& island);
  bool lies_within(std::uint32_t body, std::size_t part) const;
  void relax_part(const Task& task, std::size_t index);
  void relax_queue(const Task& task, std::size_t index);
  void make_rows(const Island& island, const IslandPair& pair, double left, Visit& visit);
  double relax(const IslandPair& pair, const Visit& visit, std::span<Twist> moves);

  std::vector<Part> parts_;
  std::uint32_t first_leaf_ = 1;
  std::vector<std::uint32_t> leaf_of_;  // by node
  std::vector<Visit> visits_;           // by pair
  NodeLinks links_;
};

}  // namespace kiln
