#include "io/export/body_animation.h"

#include "io/export/key_reduction.h"

namespace kiln {

bool BodyAnimation::always_present() const { return std::ranges::all_of(samples, &BodySample::present); }

std::vector<std::size_t> BodyAnimation::changes_of(bool BodySample::*flag) const {
  std::vector<std::size_t> changes{0};
  for (std::size_t i = 1; i < samples.size(); ++i) {
    if (samples[i].*flag != samples[i - 1].*flag) changes.push_back(i);
  }
  return changes;
}

AnimationRecorder::AnimationRecorder(const AtomicFile& output, const Shot& shot, std::vector<BodyId> bodies,
                                     std::optional<double> key_error)
    : shot_(shot), bodies_(std::move(bodies)), key_error_(key_error), extent_(shot), spool_(output, bodies_.size()) {}

void AnimationRecorder::add(const Frame& frame) {
  extent_.add(frame);
  std::vector<BodySample> samples;
  samples.reserve(bodies_.size());
  for (const BodyId id : bodies_) samples.push_back(frame.bodies[id]);
  spool_.add(samples);
}

BodyAnimation AnimationRecorder::animation(std::size_t index) {
  const ShotBody& body = shot_.bodies[bodies_[index]];
  BodyAnimation result{animation_centre(body), spool_.track(index), {0}};
  for (BodySample& sample : result.samples) sample.pose.position = to_parent(sample.pose, result.centre);
  if (body.type != BodyType::kStatic) {
    result.keys = choose_keys(result.samples, extent_.radius(bodies_[index]), key_error_);
  }
  return result;
}

}  // namespace kiln
