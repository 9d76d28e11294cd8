// A live world as bytes: to restore, to compare, and to keep its log true when it is rolled back.
#include <utility>

#include "core/base/random.h"
#include "core/run/live/live_world.h"
#include "core/run/live/log_player.h"
#include "core/run/saved_run.h"
#include "core/world/field_lists.h"

namespace kiln {

struct LiveFields : CommonFields {
  using CommonFields::fields;
  KILN_SAVE_ALL(Edit, kind, subject, freedom, steps, pose, amount, point)
  KILN_SAVE_ALL(BodyPair, a, b)
  KILN_SAVE_ALL(Key, time, pose)
  KILN_SAVE_ALL(MotorKey, time, value)
  KILN_SAVE_ALL(LiveWorld::OwnState, steps, queued, keys, motor_keys, passes, events, history)
};

namespace {

std::uint64_t extended_history(std::uint64_t history, const auto&... values) {
  for (const unsigned char byte : ArchiveWriter<LiveFields>::bytes_of(values...)) history = scramble(history ^ byte);
  return history;
}

bool has_forces(std::span<const Edit> edits) {
  return std::ranges::any_of(edits, [](const Edit& edit) { return edit.kind == EditKind::kForce; });
}

}  // namespace

void LiveWorld::note_step(std::span<const Edit> edits, bool is_first) {
  const std::int64_t step = own_.steps;
  // A force ends with its call of `step`, so how steps are grouped counts only while there is one.
  const bool is_changed = !edits.empty() && (is_first || has_forces(edits));
  if (is_changed || !own_.passes.empty())
    own_.history = extended_history(own_.history, step, is_first ? edits : edits.first(0), own_.passes);
  if (!log_) return;
  EditLog& log = log_->entries;
  if (is_first && (!edits.empty() || (!log.edits.empty() && has_forces(log.edits.rbegin()->second))))
    log.edits[step].assign(edits.begin(), edits.end());
  if (!own_.passes.empty()) log.passes[step] = own_.passes;
  if (is_changed || !own_.passes.empty()) log_->history_after[step] = own_.history;
  log.steps = step + 1;
}

// After a restore, the log holds if what it has before this step is what the restored world went through.
void LiveWorld::cut_log() {
  if (!log_) return;
  const auto cut = [this](auto& by_step) { by_step.erase(by_step.lower_bound(own_.steps), by_step.end()); };
  EditLog& log = log_->entries;
  if (own_.steps > log.steps) log.edits.try_emplace(log.steps);  // which ends any force
  cut(log.edits);
  cut(log.passes);
  cut(log_->history_after);
  log.steps = own_.steps;
  if (own_.history != (log_->history_after.empty() ? 0 : log_->history_after.rbegin()->second)) log_.reset();
}

std::optional<EditLog> LiveWorld::log() const {
  return log_ ? std::optional(renumbered(log_->entries, ordered_->by_name())) : std::nullopt;
}

std::string LiveWorld::save(std::string start) {
  start += ArchiveWriter<LiveFields>::bytes_of(own_);
  return save_run(run(), std::move(start));
}

void LiveWorld::restore(std::string_view bytes) {
  if (is_stale_) rebuild(true);
  OwnState earlier;
  ArchiveReader<LiveFields> archive(bytes);
  archive(earlier);
  std::swap(own_, earlier);
  view_.clear();
  show_keys(earlier);
  restore_run(archive.rest(), *run_);
  cut_log();
}

std::vector<std::string> LiveWorld::other_parts() const {
  std::vector<std::string> names{"the joints, motors and edits"};
  if (named_.deformables) names.emplace_back("the deformables");
  if (named_.particles) names.emplace_back("the particles");
  if (named_.liquids) names.emplace_back("the liquids");
  return names;
}

// What the solver remembers between steps is left out. A difference there shows in the bodies a step later.
void LiveWorld::for_each_part(const std::function<void(std::string_view)>& visit) {
  const Run& now = run();
  const State& state = now.state();
  struct BodyBytes {
    Motion motion;
    std::uint64_t role;
  };
  static_assert(sizeof(BodyBytes) == 14 * sizeof(double), "it must have no padding");
  for (BodyId id = 0; id < state.bodies.size(); ++id) {
    const BodyState& body = state.bodies[ordered_->by_place().bodies(id)];
    const BodyBytes bytes{body.motion, static_cast<std::uint64_t>(body.role)};
    visit({reinterpret_cast<const char*>(&bytes), sizeof bytes});
  }
  std::string broken;
  for (const JointState& joint : state.joints) broken += joint.broken ? '1' : '0';
  visit(ArchiveWriter<LiveFields>::bytes_of(own_.steps, broken, own_.queued, own_.keys, own_.motor_keys));
  for (const Subsystem* subsystem : now.subsystems().members()) visit(subsystem->save());
}

}  // namespace kiln
