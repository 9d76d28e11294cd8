// All the liquids of a scene, which are simulated as one.
#pragma once

#include "core/liquid/inflow.h"
#include "core/liquid/pace.h"
#include "core/liquid/sleeping_pools.h"

namespace kiln::liquid {

// Kicks keep their own time, so one may fall anywhere in a step, and a step may have many or none.
struct KickClock {
  double interval = 0;  // s from the last kick to the next, as it was planned; 0 before the first
  double elapsed = 0;
  double coupled_limit = kInfinity;  // from coupled_interval
  bool is_cold = true;               // some particles have no pressures yet
};

// All that changes.
struct LiquidState {
  Particles particles;  // those that are awake
  SleepingPools sleeping;
  std::uint64_t next_id = 0;
  double poured_until = -kInfinity;
  KickClock clock;
  double compression = 0;  // a running mean over the kicks
  BodyMemories last_seen;
  WetPoints wet;
  Current current;  // only if the scene has particles
};

class Liquids {
 public:
  // The scene must outlive them. `asleep` is by liquid.
  Liquids(const SceneDescription& scene, Particles particles, const std::vector<bool>& asleep);

  void step(const SubsystemStep& step, SubsystemLog& log);
  SubsystemSample sample() const;

  void make_room() { kicker_ = {}; }

  // By liquid: whether it has no particle that is awake.
  std::vector<bool> asleep() const;

  // All that can be seen, with the velocities that they have now.
  Particles particles() const;

  const LiquidState& state() const { return state_; }
  bool fits(const LiquidState& state) const;
  void restore(LiquidState state);

 private:
  double find_limit(const SubsystemStep& step, Solids& solids);
  void kick(const SubsystemStep& step, Solids& solids, double limit, SubsystemLog& log);
  void pour(double time);
  void remove_the_lost(const Solids& solids, bool pours);
  void warn(SubsystemLog& log, const char* kind, std::uint32_t liquid, const std::string& rest,
            BodyId body = kNone) const;
  void report(const KickOutcome& outcome, SubsystemLog& log);

  const SceneDescription& scene_;
  const LiquidScene& own_;
  std::vector<Inflow> inflows_;
  Kicker kicker_;
  LiquidState state_;
  Extremes extremes_;  // which follow from the state
};

}  // namespace kiln::liquid
