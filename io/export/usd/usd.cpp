#include "io/export/usd/usd.h"

#include "io/export/usd/point_instancer.h"
#include "io/export/usd/point_prims.h"
#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd_skeleton.h"

namespace kiln {
namespace {

// A whole scene: an Xform for each body, or for each static body with the rest in a PointInstancer.
class SceneSink : public FrameSink {
 public:
  SceneSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    if (options_.usd_layout == UsdLayout::kInstancer) {
      instancer_ = std::make_unique<PointInstancer>(file_, shot, options_.geometry, options_.key_error.has_value());
    }
    const auto has_xform = [&](BodyId id) {
      return (!instancer_ || shot.bodies[id].type == BodyType::kStatic) &&
             !is_shown_as_skin(shot, id, options_.geometry);
    };
    characters_ = motions_for(shot, options_.geometry);
    recorder_ = std::make_unique<AnimationRecorder>(file_, shot, bodies_where(shot, has_xform), options_.key_error);
    points_ = std::make_unique<PointPrims>(file_, shot, options_.key_error);
  }

  void add(const Frame& frame) override {
    recorder_->add(frame);
    points_->add(frame);
    for (CharacterMotion& motion : characters_) motion.add(frame);
    if (instancer_) instancer_->add(frame, recorder_->extent());
  }

  void finish() override {
    UsdStage stage(file_, *shot_, options_);
    stage.write_header(kUsdRoot);
    stage.open_prim("def Xform", kUsdRoot, std::array{"kind = " + usd_string("component")});
    stage.write_shapes(recorder_->extent().plane_half_size());
    stage.write_bodies(*recorder_);
    if (instancer_) instancer_->write(stage);
    write_characters(stage, characters_);
    points_->write(stage);
    stage.write_materials();
    stage.close();
    recorder_.reset();
    points_.reset();
    instancer_.reset();
  }

 private:
  AtomicFile& file_;
  ExportOptions options_;
  const Shot* shot_ = nullptr;
  std::unique_ptr<AnimationRecorder> recorder_;
  std::unique_ptr<PointPrims> points_;
  std::unique_ptr<PointInstancer> instancer_;
  std::vector<CharacterMotion> characters_;
};

// Motion alone, to be layered over prims that the user already has.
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
    std::size_t recorded = 0;
    for (const auto& [path, body] : overrides_) {
      if (body < shot_->bodies.size()) {
        move_to(stage, path);
        stage.write_motion(stage, shot_->bodies[body], recorder_->animation(recorded++), true);
      } else {
        move_to(stage, {path.begin(), path.end() - 1});
        points_->write_over(stage, body - shot_->bodies.size(), path.back());
        open_path_ = path;
      }
    }
    move_to(stage, {});
    recorder_.reset();
    points_.reset();
  }

 private:
  // Closes and opens prims until those of `path` are the open ones.
  void move_to(UsdStage& stage, const std::vector<std::string>& path) {
    const std::size_t shared = std::ranges::mismatch(open_path_, path).in2 - path.begin();
    for (std::size_t depth = open_path_.size(); depth > shared; --depth) stage.close();
    for (std::size_t depth = shared; depth < path.size(); ++depth) stage.open_prim("over", path[depth]);
    open_path_ = path;
  }

  AtomicFile& file_;
  ExportOptions options_;
  const Shot* shot_ = nullptr;
  std::vector<PrimOverride> overrides_;
  std::vector<std::string> open_path_;
  std::unique_ptr<AnimationRecorder> recorder_;
  std::unique_ptr<PointPrims> points_;
};

}  // namespace

std::unique_ptr<FrameSink> make_usd_sink(AtomicFile& file, const ExportOptions& options) {
  if (options.usd_layout == UsdLayout::kOverrides) return std::make_unique<OverridesSink>(file, options);
  return std::make_unique<SceneSink>(file, options);
}

}  // namespace kiln
