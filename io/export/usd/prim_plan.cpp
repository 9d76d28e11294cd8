#include "io/export/usd/prim_plan.h"

#include <set>

#include "core/base/error.h"
#include "core/text/text.h"

namespace kiln {
namespace {

// A scene may import a stage many times, with other rules.
bool is_same_stage(const StageImport& a, const StageImport& b) {
  return a.file == b.file && a.variants == b.variants && a.to_scene.linear == b.to_scene.linear &&
         a.to_scene.offset == b.to_scene.offset;
}

void warn_of_other_start(const StageImport& stage, const Timing& timing, const Warn& warn) {
  const SampleTime first = sample_time(timing, 0);
  const double fps = timing.fps.per_second(), own = (stage.start.value_or(0) + first.simulation_time) * fps;
  if (!stage.start || std::abs(own - first.frame) < 1e-3) return;
  warn("the layer's frame " + rounded_text(first.frame, 10) + " shows frame " + rounded_text(own, 10) + " of " +
       stage.file + ", so the two are out of step; give the scene the stage's start_frame, or the layer an offset");
}

}  // namespace

PrimPlan::PrimPlan(const Shot& shot, const std::filesystem::path& layer, const Warn& warn) : shot_(shot) {
  if (!shot.provenance || shot.provenance->prims.empty()) {
    throw InputError(
        "--usd-prim: no body has a prim to override; give NAME=/path, or a path with {name} in it, or import the "
        "bodies from USD");
  }
  for (const StageImport& each : shot.provenance->stages) {
    if (layer.filename() != each.file) continue;
    throw InputError("cannot write " + layer.string() + ": the scene imports a stage of that name, which a layer of " +
                     "overrides must not replace; choose another name");
  }
  choose_stage(warn);
  warn_of_other_start(*stage, shot.timing, warn);
  std::vector<const PrimLink*> links;
  for (const PrimLink& link : shot.provenance->prims) {
    if (is_same_stage(shot.provenance->stages[link.stage], *stage)) links.push_back(&link);
  }
  share_out(links);
  if (hidden.empty()) return;
  const std::string others = hidden.size() > 1 ? " (and " + std::to_string(hidden.size() - 1) + " more)" : "";
  const auto& [path, point] = hidden.begin()->first;
  warn((point == kNone ? "" : "a point of ") + path + others + " cannot be moved as one, so " + layer.string() +
       " hides it, and shows kiln's own copy under /kiln");
}

// It is the one with the most bodies that move.
void PrimPlan::choose_stage(const Warn& warn) {
  const std::vector<StageImport>& stages = shot_.provenance->stages;
  std::vector<std::size_t> moving(stages.size());
  for (const PrimLink& link : shot_.provenance->prims) moving[link.stage] += moves(link.body) ? 1 : 0;
  stage = &stages[std::ranges::max_element(moving) - moving.begin()];
  std::set<std::string> others;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    if (moving[i] > 0 && !is_same_stage(stages[i], *stage)) others.insert(stages[i].file);
  }
  if (others.empty()) return;
  warn("the layer goes over one import of " + stage->file + ", and holds kiln's own copies of what else moves from " +
       joined(std::vector(others.begin(), others.end()), ", ") +
       "; to keep their prims, import one stage that has all");
}

void PrimPlan::share_out(const std::vector<const PrimLink*>& links) {
  for (const PrimLink* link : links) {
    if (link->role == PrimRole::kReplaced && moves(link->body)) hidden.emplace(Target{link->path, link->point}, link);
  }
  const auto is_hidden = [&](const PrimLink& link) {
    for (std::string path = link.path; !path.empty(); path = parent_prim(path)) {
      if (hidden.contains({path, kNone})) return true;
    }
    return hidden.contains({link.path, link.point});
  };
  // What stands still and is no part of the stage, such as a ground plane, stands in for something that is.
  for (BodyId body = 0; body < shot_.bodies.size(); ++body) {
    const std::uint32_t display = shot_.bodies[body].display;
    is_copied.push_back(moves(body) && (display == kNone || !shot_.shapes[display].parts.empty()));
  }
  for (const PrimLink* link : links) is_copied[link->body] = false;
  for (const bool moving : {true, false}) {
    for (const PrimLink* link : links) {
      if (moves(link->body) != moving) continue;
      if (is_hidden(*link)) {
        is_copied[link->body] = true;
      } else if (link->role == PrimRole::kMoved && !carried.emplace(Target{link->path, link->point}, link).second) {
        is_copied[link->body] = moving;  // another import has the prim
      }
    }
  }
}

bool PrimPlan::is_under_moved_prim(const std::string& path) const {
  for (std::string above = parent_prim(path); !above.empty(); above = parent_prim(above)) {
    const auto found = carried.find({above, kNone});
    if (found != carried.end() && moves(found->second->body)) return true;
  }
  return false;
}

}  // namespace kiln
