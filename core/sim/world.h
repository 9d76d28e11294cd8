// A simulation as data: a constant model, a state that can be copied, and scratch that can be thrown away.
#pragma once

#include "core/collision/broad_phase.h"
#include "core/rigid/island.h"
#include "core/scene/stored_state.h"

namespace kiln {

struct Cue {
  double time = 0;
  EventKind kind = EventKind::kWake;
  BodyId body = kNone;
};

struct Model : RigidModel {
  explicit Model(const SceneDescription& description);

  std::vector<Cue> cues;       // by time
  std::vector<BodyId> movers;  // the bodies that keys, deformation or a belt may move
};

struct State {
  double time = 0;
  std::vector<BodyState> bodies;
  std::vector<Placement> placements;
  std::vector<BodyId> awake;  // rising
  BroadPhase broad_phase;
  std::vector<PairState> pairs;  // by PairId
  std::size_t next_cue = 0;
};

// The role that a body has when it enters the scene.
Role first_role(const Model& model, BodyId id);

State initial_state(const Model& model, const StoredState& start);

// Every dynamic body and loaded contact. `motions` are by body, and free of lag.
StoredState stored_state(const Model& model, const State& state, std::span<const Motion> motions);

// Gives the bodies bounds that hold them for the next `dt`, and makes the pairs that this brings.
void update_bounds(const Model& model, State& state, std::span<const BodyId> bodies, double dt);

// Adds a sleeper to the end of `state.awake`, which the caller must sort again.
void wake(State& state, BodyId body, StepLog& log);

}  // namespace kiln
