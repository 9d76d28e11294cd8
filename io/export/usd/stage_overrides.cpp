#include "io/export/usd/stage_overrides.h"

#include "core/base/error.h"
#include "core/build/meshes/rig.h"

namespace kiln {
namespace {

PrimPath names_in_path(const std::string& path) {
  PrimPath names;
  for (std::size_t at = 1; at <= path.size(); at += names.back().size() + 1)
    names.push_back(path.substr(at, path.find('/', at) - at));
  return names;
}

}  // namespace

StageOverrides::StageOverrides(const AtomicFile& output, const Shot& shot, const ExportOptions& options)
    : shot_(shot),
      plan_(shot, output.path(), options.warn),
      from_scene_(inverse(plan_.stage->to_scene)),
      is_ever_absent_(shot.bodies.size()),
      spool_(output) {
  std::vector<BodyId> bodies;
  for (const auto* targets : {&plan_.carried, &plan_.hidden}) {
    for (const auto& [target, link] : *targets) {
      if (has_copies() && names_in_path(link->path).front() == kUsdRoot) {
        throw InputError("cannot write " + output.path().string() + ": " + plan_.stage->file + " has a prim /kiln, " +
                         "where the layer must put its own geometry; refer to that prim under another name");
      }
      if (link->point != kNone) {
        const StageInstancer& instancer = *shot.provenance->stages[link->stage].instancer_at(link->path);
        instancers_.try_emplace(link->path, shot, plan_, instancer, spool_);
      } else if (targets == &plan_.carried) {
        links_.push_back(link);
        bodies.push_back(link->body);
      }
    }
  }
  recorder_.emplace(output, shot, std::move(bodies), options.key_error);
}

bool StageOverrides::has_copies() const {
  return !shot_.deformables.empty() || !shot_.particles.empty() ||
         std::ranges::find(plan_.is_copied, true) != plan_.is_copied.end();
}

void StageOverrides::add(const Frame& frame) {
  recorder_->add(frame);
  for (const PrimLink* link : links_) {
    if (!frame.bodies[link->body].present) is_ever_absent_[link->body] = true;
  }
  for (auto& [path, instancer] : instancers_) instancer.add(frame);
}

// No layer can change what is inside an instance, so those above the prim stop being instances.
StageOverrides::Edit& StageOverrides::edit_of(const std::string& path) {
  for (std::string above = parent_prim(path); !above.empty(); above = parent_prim(above)) {
    if (std::ranges::binary_search(plan_.stage->instances, above)) edits_[names_in_path(above)].is_unshared = true;
  }
  return edits_[names_in_path(path)];
}

void StageOverrides::choose_edits() {
  for (const std::string& variant : plan_.stage->variants) {
    const std::size_t brace = variant.find('{'), equals = variant.find('=');
    edit_of(variant.substr(0, brace))
        .variants.push_back("    string " + usd_string(variant.substr(brace + 1, equals - brace - 1)) + " = " +
                            usd_string(variant.substr(equals + 1, variant.size() - equals - 2)));
  }
  for (const auto& [target, link] : plan_.hidden) {
    if (link->point == kNone) edit_of(link->path).is_hidden = true;
  }
  for (auto& [path, instancer] : instancers_) {
    if (instancer.changes_anything()) edit_of(path).instancer = &instancer;
  }
  for (std::size_t i = 0; i < links_.size(); ++i) {
    const PrimLink& link = *links_[i];
    const bool is_still = shot_.bodies[link.body].type == BodyType::kStatic && !is_ever_absent_[link.body];
    if (is_still && !plan_.is_under_moved_prim(link.path)) continue;
    Edit& edit = edit_of(link.path);
    edit.link = &link;
    edit.recorded = i;
  }
}

void StageOverrides::write(UsdStage& stage) {
  choose_edits();
  const auto& targets = plan_.carried.empty() ? plan_.hidden : plan_.carried;
  const std::string top = targets.empty() ? kUsdRoot : names_in_path(targets.begin()->first.first).front();
  stage.write_header(top, plan_.stage->metres, plan_.stage->up);
  if (top != kUsdRoot || !has_copies()) edits_.try_emplace({top});  // a default prim must be there
  OpenOvers overs(stage);
  for (const auto& [path, edit] : edits_) {
    std::vector<std::string> metadata;
    if (edit.is_unshared) metadata.emplace_back("instanceable = false");
    if (!edit.variants.empty()) {
      metadata.emplace_back("variants = {");
      metadata.insert(metadata.end(), edit.variants.begin(), edit.variants.end());
      metadata.emplace_back("}");
    }
    overs.move_to(path, metadata);
    if (edit.is_hidden) stage.set("token visibility", usd_string("invisible"));
    if (edit.instancer != nullptr) edit.instancer->write(stage);
    if (edit.link != nullptr) write_motion(stage, edit);
  }
  overs.move_to({});
}

// A prim keeps its parent where it can, so that the set may still be placed as a whole.
void StageOverrides::write_motion(UsdStage& stage, const Edit& edit) {
  const PrimLink& link = *edit.link;
  const bool keeps_parent = link.parent && !plan_.is_under_moved_prim(link.path);
  const OverrideFrames frames{.resets = !keeps_parent && !parent_prim(link.path).empty(),
                              .from_scene = keeps_parent ? inverse(*link.parent) * from_scene_ : from_scene_,
                              .to_body = link.to_body};
  BodyAnimation animation = recorder_->animation(edit.recorded);
  const Quat turn = split(from_scene_).pose.rotation;
  for (BodySample& sample : animation.samples) {
    sample.velocity = from_scene_.linear * sample.velocity;
    sample.angular_velocity = rotate(turn, sample.angular_velocity);
  }
  stage.write_motion(stage, shot_.bodies[link.body], animation, true, &frames);
}

void StageOverrides::place_root_prim(UsdStage& stage) const {
  stage.set("matrix4d xformOp:transform", usd_matrix(from_scene_));
  stage.set("uniform token[] xformOpOrder", R"(["xformOp:transform"])");
}

}  // namespace kiln
