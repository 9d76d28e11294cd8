#include "core/run/direct/search.h"

#include <bit>

#include "core/base/random.h"
#include "core/rigid/step_failure.h"
#include "core/run/direct/aim.h"

namespace kiln {
namespace {

constexpr double kLeastWork = 3000;  // as Rehearsal counts it: a few seconds of one body
constexpr int kMostPasses = 40;
constexpr double kFirstShare = 1.0 / 3;  // of the leeway, in the first pass

// A later change seldom turns a body over, so a wrong turn counts for more than its tolerance says.
Vec3 weighted_turn(const Vec3& turn) { return turn * std::max(1.0, std::min(length(turn), 4.0)); }

// A chance as a pass met it, and what it did there.
struct Decision {
  Nudge blank;
  Twist velocity;
  std::optional<Nudge> nudge;
};

struct SearchPass {
  std::vector<Decision> decisions;
  std::vector<TargetMiss> misses;
};

class Search {
 public:
  Search(const Model& model, const State& start, std::span<const Target> targets,
         const std::function<void(const SearchProgress&)>& on_progress)
      : model_(model), start_(start), targets_(targets), on_progress_(on_progress) {
    for (const Target& target : targets) last_time_ = std::max(last_time_, target.time);
  }

  Steering run() {
    Rehearsal undirected(model_, start_, targets_);
    try {
      while (!undirected.is_over()) {
        undirected.step();
        tell(0, undirected.state().time);
      }
    } catch (const StepFailure&) {  // the bake will meet it too, and say where
      return {{}, std::vector<TargetResult>(targets_.size())};
    }
    shot_work_ = undirected.work();
    best_.misses = undirected_ = undirected.misses();
    for (int pass = 1; pass <= kMostPasses && worst_of(best_.misses) > 1 && !is_hopeless(pass); ++pass) {
      try {
        SearchPass next = walk(pass);
        if (pass == 1) first_decisions_ = next.decisions;
        const double total = total_of(next.misses), least = total_of(best_.misses);
        repeats_ = std::abs(total - least) < 0.02 * least ? repeats_ + 1 : 0;
        if (total < least) best_ = std::move(next);
      } catch (const StepFailure&) {  // a motion that cannot be simulated is no answer
      }
    }
    return steering();
  }

 private:
  void tell(int pass, double time) const {
    if (on_progress_) on_progress_({pass, std::min(1.0, time / last_time_), pass == 0 ? 0 : worst_of(best_.misses)});
  }

  double worst_of(std::span<const TargetMiss> misses, BodyId only = kNone) const {
    double worst = 0;
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      if (only == kNone || targets_[t].body == only) worst = std::max(worst, miss_ratio(targets_[t], misses[t]));
    }
    return worst;
  }

  double total_of(std::span<const TargetMiss> misses) const {
    constexpr double kAbsent = 1e30;
    double total = 0;
    for (std::size_t t = 0; t < targets_.size(); ++t)
      total += std::clamp(miss_ratio(targets_[t], misses[t]), 1.0, kAbsent);
    return total;
  }

  // Passes keep coming to the same end, or have not even halved the distance to a mark, or have nothing to change.
  bool is_hopeless(int pass) const {
    constexpr int kFairTrial = 5;
    constexpr double kNearMiss = 8;
    if (repeats_ >= kFairTrial || (pass > 1 && first_decisions_.empty())) return true;
    for (std::size_t t = 0; pass > kFairTrial && t < targets_.size(); ++t) {
      const double left = length(best_.misses[t].offset);
      if (left > kNearMiss * targets_[t].within && left > length(undirected_[t].offset) / 2) return true;
    }
    return false;
  }

  std::optional<Nudge> decide(const Chance& chance, int pass) const {
    const BodyId hero = chance.blank.body;
    // A body that met its targets keeps its plan, for as long as the others' changes leave it alone.
    if (worst_of(best_.misses, hero) <= 1) {
      for (const Decision& old : best_.decisions) {
        if (old.blank.body == hero && old.blank.time == chance.blank.time && old.velocity == chance.velocity)
          return old.nudge;
      }
    }
    std::vector<Target> ahead;
    std::ranges::copy_if(targets_, std::back_inserter(ahead),
                         [&](const Target& target) { return target.body == hero && target.time > chance.blank.time; });
    const double share = std::ranges::min(ahead, {}, &Target::leeway).leeway * (pass == 1 ? kFirstShare : 1);
    // The first passes make do with the trials that are cheap, in which the body soon gets clear of the crowd.
    const double most_work = pass * std::max(kLeastWork, shot_work_ / 32);
    const auto trial = [&](const Tweak& tweak) {
      State state = chance.before;
      if (tweak != Tweak{}) state.nudges.push_back(chance.nudge(tweak, share));
      return errors_after(std::move(state), ahead, most_work);
    };
    // The slope from no tweak is the same in each pass that gets here the same way, and so only worth following at
    // first.
    const bool follows_slope = pass <= 2 || !chance.before.nudges.empty();
    const std::uint64_t seed = scramble(pass) ^ std::bit_cast<std::uint64_t>(chance.blank.time);
    const std::optional<Tweak> tweak = aim(trial, follows_slope, seed);
    return tweak ? std::optional(chance.nudge(*tweak, share)) : std::nullopt;
  }

  std::vector<Vec3> errors_after(State state, std::span<const Target> ahead, double most_work) const {
    Rehearsal trial(model_, std::move(state), ahead);
    try {
      if (!trial.forecast(most_work)) return {};
    } catch (const StepFailure&) {
      return {};
    }
    std::vector<Vec3> errors;
    for (std::size_t t = 0; t < ahead.size(); ++t) {
      const TargetMiss& miss = trial.misses()[t];
      if (miss.is_absent) return {};
      errors.push_back(miss.offset / ahead[t].within);
      errors.push_back(weighted_turn(miss.turn / ahead[t].within_angle));
    }
    return errors;
  }

  // Goes through the true shot, and aims anew at each chance. So a later nudge makes up for what a forecast got wrong.
  SearchPass walk(int pass) const {
    SearchPass result{{}, std::vector<TargetMiss>(targets_.size())};
    State state = start_;
    for (std::vector<Nudge> past;;) {
      const double from = state.time - model_.instant();
      Rehearsal rehearsal(model_, std::move(state), targets_);
      std::optional<Chance> chance = next_chance(rehearsal, targets_, past);
      for (std::size_t t = 0; t < targets_.size(); ++t) {
        if (targets_[t].time >= from) result.misses[t] = rehearsal.misses()[t];
      }
      if (!chance) return result;
      past.push_back(chance->blank);
      tell(pass, chance->blank.time);
      const std::optional<Nudge> nudge = decide(*chance, pass);
      result.decisions.push_back({chance->blank, chance->velocity, nudge});
      state = std::move(chance->before);
      if (nudge) state.nudges.push_back(*nudge);
    }
  }

  Steering steering() const {
    Steering answer;
    for (const Decision& decision : best_.decisions) {
      if (decision.nudge) answer.nudges.push_back(*decision.nudge);
    }
    for (std::size_t t = 0; t < targets_.size(); ++t) {
      const auto serves = [&](const Decision& decision) {
        return decision.blank.body == targets_[t].body && decision.blank.time < targets_[t].time;
      };
      const auto chances = static_cast<int>(std::ranges::count_if(first_decisions_, serves));
      answer.results.push_back({undirected_[t], best_.misses[t], best_.misses[t], chances});
    }
    return answer;
  }

  const Model& model_;
  const State& start_;
  std::span<const Target> targets_;
  const std::function<void(const SearchProgress&)>& on_progress_;
  double last_time_ = 0, shot_work_ = 0;
  std::vector<TargetMiss> undirected_;
  std::vector<Decision> first_decisions_;
  SearchPass best_;
  int repeats_ = 0;  // passes in a row that did just as well as that
};

}  // namespace

Steering find_steering(const Model& model, const State& start, std::span<const Target> targets,
                       const std::function<void(const SearchProgress&)>& on_progress) {
  return Search(model, start, targets, on_progress).run();
}

}  // namespace kiln
