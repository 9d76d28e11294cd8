#include "io/export/usd/usd.h"

#include "io/export/usd/point_instancer.h"
#include "io/export/usd/point_prims.h"
#include "io/export/usd/prim_names.h"
#include "io/export/usd/stage_overrides.h"
#include "io/export/usd/usd_physics.h"
#include "io/export/usd/usd_skeleton.h"
#include "io/export/usd/volume_prim.h"

namespace kiln {
namespace {

// A whole scene: an Xform for each body, or for each static body with the rest in a PointInstancer. As a
// layer over an imported stage, it has only those that no prim of the stage can show.
class SceneSink : public FrameSink {
 public:
  SceneSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    if (options_.usd_layout == UsdLayout::kInstancer) {
      instancer_ = std::make_unique<PointInstancer>(file_, shot, options_.geometry, options_.key_error.has_value());
    }
    if (options_.usd_layout == UsdLayout::kOverrides) overrides_.emplace(file_, shot, options_);
    const auto has_xform = [&](BodyId id) {
      return (!instancer_ || shot.bodies[id].type == BodyType::kStatic) && has_mesh(id);
    };
    characters_ = motions_for(shot, options_.geometry);
    recorder_ = std::make_unique<AnimationRecorder>(file_, shot, bodies_where(shot, has_xform), options_.key_error);
    points_ = std::make_unique<PointPrims>(file_, shot, options_.key_error);
    volume_ = std::make_unique<VolumePrim>(file_, shot, options_);
  }

  void add(const Frame& frame) override {
    recorder_->add(frame);
    points_->add(frame);
    volume_->add(frame);
    for (CharacterMotion& motion : characters_) motion.add(frame);
    if (instancer_) instancer_->add(frame, recorder_->extent());
    if (overrides_) overrides_->add(frame);
  }

  void finish() override {
    UsdStage stage(file_, *shot_, options_);
    overrides_ ? overrides_->write(stage) : stage.write_header(kUsdRoot);
    if (!overrides_ || overrides_->has_copies()) write_root_prim(stage);
    stage.finish();
    recorder_.reset();
    points_.reset();
    instancer_.reset();
    overrides_.reset();
  }

 private:
  bool has_mesh(BodyId id) const {
    return !is_shown_as_skin(*shot_, id, options_.geometry) && (!overrides_ || overrides_->is_copied(id));
  }

  void write_root_prim(UsdStage& stage) {
    stage.open_prim("def Xform", kUsdRoot, std::array{"kind = " + usd_string("component")});
    if (overrides_) overrides_->place_root_prim(stage);
    stage.write_shapes(recorder_->extent().plane_half_size(), [&](BodyId id) { return has_mesh(id); });
    stage.write_bodies(*recorder_);
    if (instancer_) instancer_->write(stage);
    write_characters(stage, characters_);
    points_->write(stage);
    volume_->write(stage);
    stage.write_materials();
    stage.close();
  }

  AtomicFile& file_;
  ExportOptions options_;
  const Shot* shot_ = nullptr;
  std::unique_ptr<AnimationRecorder> recorder_;
  std::unique_ptr<PointPrims> points_;
  std::unique_ptr<VolumePrim> volume_;
  std::unique_ptr<PointInstancer> instancer_;
  std::vector<CharacterMotion> characters_;
  std::optional<StageOverrides> overrides_;
};

// Motion alone, to be layered over prims whose paths the user gives.
class OverridesSink : public FrameSink {
 public:
  OverridesSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    overrides_ = resolve_overrides(shot, options_.usd_prims);
    std::vector<BodyId> bodies;
    bodies.reserve(overrides_.size());
    for (const PrimOverride& prim : overrides_) {
      if (prim.body < shot.bodies.size()) bodies.push_back(prim.body);
    }
    recorder_ = std::make_unique<AnimationRecorder>(file_, shot, std::move(bodies), options_.key_error);
    points_ = std::make_unique<PointPrims>(file_, shot, options_.key_error);
  }

  void add(const Frame& frame) override {
    recorder_->add(frame);
    if (recorder_->bodies().size() < overrides_.size()) points_->add(frame);
  }

  void finish() override {
    UsdStage stage(file_, *shot_, options_);
    stage.write_header(overrides_.front().path.front());
    OpenOvers overs(stage);
    std::size_t recorded = 0;
    for (const auto& [path, body] : overrides_) {
      if (body < shot_->bodies.size()) {
        overs.move_to(path);
        stage.write_motion(stage, shot_->bodies[body], recorder_->animation(recorded++), true);
      } else {
        overs.move_to({path.begin(), path.end() - 1});
        points_->write_over(stage, body - shot_->bodies.size(), path.back());
        overs.note_opened(path.back());
      }
    }
    overs.move_to({});
    stage.finish();
    recorder_.reset();
    points_.reset();
  }

 private:
  AtomicFile& file_;
  ExportOptions options_;
  const Shot* shot_ = nullptr;
  std::vector<PrimOverride> overrides_;
  std::unique_ptr<AnimationRecorder> recorder_;
  std::unique_ptr<PointPrims> points_;
};

}  // namespace

std::unique_ptr<FrameSink> make_usd_sink(AtomicFile& file, const ExportOptions& options) {
  check_usd_can_be_written(file);
  if (options.usd_layout == UsdLayout::kOverrides && !options.usd_prims.empty())
    return std::make_unique<OverridesSink>(file, options);
  if (options.usd_layout == UsdLayout::kPhysics) return make_usd_physics_sink(file, options);
  return std::make_unique<SceneSink>(file, options);
}

}  // namespace kiln
