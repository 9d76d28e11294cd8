#include "io/export/observer/observer_sink.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/math/elementary.h"
#include "core/text/text.h"
#include "io/export/character_motion.h"

namespace kiln {
namespace {

BodyId observer_in(const Shot& shot, const std::string& name) {
  std::vector<std::string_view> names;
  names.reserve(shot.bodies.size());
  for (const ShotBody& body : shot.bodies) names.push_back(body.name);
  if (const auto found = std::ranges::find(names, name); found != names.end()) return found - names.begin();
  const std::string_view nearest = nearest_word(name, names);
  throw InputError("--observer: no body is named " + in_quotes(name) +
                   (nearest.empty() ? "; name one of the bake's" : "; did you mean " + in_quotes(nearest) + "?"));
}

}  // namespace

void ObserverSink::begin(const Shot& shot) {
  constexpr double kUsualEdgeAngle = 6;  // degrees
  const Timing& timing = shot.timing;
  const double step = timing.time_scale / (timing.fps.per_second() * static_cast<double>(timing.samples_per_frame));
  pace_ = {&shot, options_.light_speed.value_or(kInfinity), step};
  survey_ = std::make_unique<ViewSurvey>(pace_, observer_in(shot, options_.observer.value_or("")),
                                         options_.edge_angle.value_or(kUsualEdgeAngle) * kPi / 180);
  spool_ = std::make_unique<FrameSpool>(output_, shot);
  deformables_ = std::make_unique<DeformableRecorder>(output_, shot);
}

void ObserverSink::add(const Frame& frame) {
  survey_->add(frame);
  spool_->add(frame);
  deformables_->add(frame);
}

// The two clocks agree at the bake's first sample.
Timing ObserverSink::observer_timing() const {
  constexpr double kRounding = 1e-9;  // frames: an observer at rest keeps the last one
  Timing timing = pace_.shot->timing;
  const double frames = survey_->path().duration() / pace_.time_of(timing.samples_per_frame);
  const std::int64_t first = written_frames(timing).first, last = first + static_cast<std::int64_t>(frames + kRounding);
  timing.duration = static_cast<double>(last - timing.start_frame) / timing.fps.per_second();
  timing.range = FrameRange{first, last};
  return timing;
}

void ObserverSink::make_sights() {
  const Shot& shot = *pace_.shot;
  setting_ = std::make_unique<SightSetting>(pace_, *survey_, options_.geometry, seen_.meshes);
  for (BodyId id = 0; id < shot.bodies.size(); ++id) sights_.push_back(body_sight(*setting_, id));
  for (const Character& character : shown_characters(shot, options_.geometry))
    sights_.push_back(character_sight(*setting_, character));
  for (std::size_t i = 0; i < shot.deformables.size(); ++i)
    sights_.push_back(deformable_sight(*setting_, i, deformables_->animation(i)));
  for (std::uint32_t i = 0; i < shot.particles.size(); ++i) sights_.push_back(particle_sight(*setting_, i));
}

void ObserverSink::take_frame() {
  Frame frame = spool_->take();
  frame.when = sample_time(pace_.shot->timing, taken_++);
  for (const auto& sight : sights_) sight->add(frame);
}

View ObserverSink::view_from(const Eye& eye, const SampleTime& when) const {
  const Shot& shot = *pace_.shot;
  View view{.frame = {.when = when},
            .world_time = sample_time(shot.timing, 0).time + eye.time() / shot.timing.time_scale,
            .beta = length(eye.seen_velocity({})) / pace_.speed};
  view.frame.bodies.resize(shot.bodies.size());
  view.frame.joints.resize(shot.joints.size());
  view.frame.deformables.resize(shot.deformables.size());
  view.frame.particles.resize(shot.particles.size());
  view.dopplers.resize(shot.bodies.size());
  view.meshes.resize(seen_.meshes.size());
  parallel_tasks(sights_.size(), [&](std::size_t i) { sights_[i]->show(eye, view); });
  return view;
}

void ObserverSink::finish() {
  survey_->finish();
  const ObserverPath& path = survey_->path();
  const Timing whole = observer_timing();
  seen_ = {*pace_.shot, survey_->observer(), pace_.speed, path.heading()};
  const Timing& timing = seen_.shot.timing = frames_ ? narrowed(whole, *frames_) : whole;
  for (ShotBody& body : seen_.shot.bodies) {
    if (body.type == BodyType::kStatic) body.type = BodyType::kKinematic;
  }
  make_sights();
  for (const auto& sink : sinks_) sink->begin(seen_);

  const std::int64_t skipped = (written_frames(timing).first - written_frames(whole).first) * whole.samples_per_frame;
  const std::int64_t count = skipped + sample_count(timing);
  for (std::int64_t sample = 0; sample < count; ++sample) {
    const Eye eye = path.eye_at(pace_.time_of(sample));
    while (taken_ < path.samples() && pace_.time_of(taken_ - 1) <= eye.time()) take_frame();
    for (const auto& sight : sights_) sight->forget(eye);
    const SampleTime when = sample_time(whole, sample);
    if (sample >= skipped) {
      const View view = view_from(eye, when);
      for (const auto& sink : sinks_) sink->add(view);
    }
    progress_(static_cast<double>(sample + 1) / static_cast<double>(count), when.frame);
  }
  while (!frames_ && taken_ < path.samples()) take_frame();  // these too must be slower than light
  sights_.clear();
  spool_.reset();
  deformables_.reset();
  for (const auto& sink : sinks_) sink->finish();
}

}  // namespace kiln
