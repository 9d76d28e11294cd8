#include "core/run/live/log_player.h"

#include "core/run/live/editing.h"
#include "core/run/run.h"

namespace kiln {
namespace {

struct LogPlayer {
  EditLog log;
  SceneDescription* scene = nullptr;
  Run* run = nullptr;
  std::int64_t rekeyed_until = 0;

  void operator()(std::int64_t step, State& state, StepLog& done) {
    Model& model = run->model();
    // A resumed run starts anywhere, and a frame may take an earlier step again. Keys change only once, and in order.
    for (auto due = log.edits.lower_bound(rekeyed_until); due != log.edits.end() && due->first <= step; ++due)
      rekey(due->second, due->first, model, *scene);
    rekeyed_until = std::max(rekeyed_until, step + 1);

    // Beyond the log, pairs that were passing through each other go on, as the world showed them at its end.
    const auto passes = log.passes.find(std::min(step, log.steps - 1));
    run->set_contact_filter(passes == log.passes.end() ? ContactFilter() : filter_out(passes->second));

    const auto after = log.edits.upper_bound(step);
    if (after == log.edits.begin() || step >= log.steps) return apply_loads({}, false, state, model);
    const auto& [since, edits] = *std::prev(after);
    if (since == step) place_and_remove(edits, model, state, done);
    apply_loads(edits, since == step, state, model);
  }
};

}  // namespace

EditLog renumbered(EditLog log, const SceneOrder& order) {
  for (auto& [step, edits] : log.edits) {
    for (Edit& edit : edits) {
      edit.subject = (edit.kind == EditKind::kMotor ? order.joints : order.bodies)(edit.subject);
      if (edit.kind == EditKind::kCrack) edit.freedom = order.bodies(edit.freedom);
    }
  }
  for (auto& [step, pairs] : log.passes) {
    for (BodyPair& pair : pairs) {
      const BodyId a = order.bodies(pair.a), b = order.bodies(pair.b);
      pair = {std::min(a, b), std::max(a, b)};
    }
  }
  return log;
}

void play_log(const EditLog& log, OrderedScene& ordered, Run& run) {
  run.edit = LogPlayer{renumbered(log, ordered.by_place()), &ordered.scene(), &run};
}

}  // namespace kiln
