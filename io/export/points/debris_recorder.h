// Gathers debris for the formats in which nothing is born or dies. A piece shows one grain after another, so there are
// only about as many as are ever alive at once.
#pragma once

#include <deque>
#include <map>

#include "io/export/points/array_spool.h"
#include "io/export/rigid_piece.h"

namespace kiln {

class DebrisRecorder {
 public:
  DebrisRecorder(const AtomicFile& output, const Shot& shot)
      : shot_(shot), spool_(output), sets_(shot.particles.size()) {}

  void add(const Frame& frame);

  std::size_t size() const { return slots_.size(); }
  RigidPiece piece(std::size_t index, std::optional<double> key_error);

 private:
  struct Grain {
    std::uint64_t sample = 0;
    Pose pose;
    double width = 0;
  };
  struct Slot {
    std::uint32_t set = 0, choice = 0, number = 0;
    std::uint64_t last_used = 0;
    std::vector<Grain> held;
    ArraySpool::Series spooled;
  };
  struct Set {
    std::map<std::uint64_t, std::size_t> living;            // slots, by id
    std::map<std::uint32_t, std::deque<std::size_t>> free;  // by choice of shape, the longest unused first
    std::uint32_t slots = 0;
  };

  void add_set(std::uint32_t index, const ParticleSample& sample);
  std::size_t slot_for(std::uint32_t set, std::uint64_t id);

  const Shot& shot_;
  ArraySpool spool_;
  std::vector<Set> sets_;  // by Shot::particles
  std::vector<Slot> slots_;
  std::size_t samples_ = 0, held_ = 0;
};

}  // namespace kiln
