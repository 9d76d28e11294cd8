#include "io/export/loop/frame_mixer.h"

#include "core/text/text.h"

namespace kiln {
namespace {

std::string first_and_count(const std::set<std::string>& names) {
  return in_quotes(*names.begin()) + (names.size() > 1 ? " and " + std::to_string(names.size() - 1) + " more" : "");
}

}  // namespace

FrameMixer::FrameMixer(const Shot& shot, const LoopSpan& span)
    : shot_(shot),
      span_(span),
      extent_(shot),
      handovers_(shot.particles.size()),
      splits_(shot.deformables.size()),
      rotations_(shot.bodies.size()) {}

void FrameMixer::survey(std::int64_t sample, const Frame& frame) {
  for (std::size_t i = 0; i < handovers_.size(); ++i) handovers_[i].survey(span_, sample, frame.particles[i].ids);
  for (std::size_t i = 0; i < splits_.size(); ++i) {
    const std::vector<Split>& splits = frame.deformables[i].splits;
    if (splits.size() <= splits_[i].size()) continue;
    splits_[i] = splits;
    if (sample > 0) healing_.insert(shot_.deformables[i].name);
  }
}

Frame FrameMixer::mix(std::int64_t sample, Frame head, std::optional<Frame> tail) {
  add_all_tears(head);
  if (tail) {
    add_all_tears(*tail);
    frame_ = head.when.frame;
    share_ = span_.head_share(sample);
    share_rate_ = span_.share_rate(sample);
    for (BodyId id = 0; id < head.bodies.size(); ++id) mix_body(id, tail->bodies[id], head.bodies[id]);
    for (std::size_t i = 0; i < splits_.size(); ++i) mix_deformable(i, tail->deformables[i], head.deformables[i]);
    for (std::size_t i = 0; i < handovers_.size(); ++i) {
      if (shot_.particles[i].kind != ParticleKind::kLiquid) {
        head.particles[i] = handovers_[i].between(tail->particles[i], head.particles[i], share_, share_rate_);
      } else if (share_ < 0.5) {
        head.particles[i] = std::move(tail->particles[i]);
      }
    }
    mix_records(*tail, head);
  }
  latest_.resize(head.bodies.size());
  for (BodyId id = 0; id < head.bodies.size(); ++id) {
    Quat& rotation = head.bodies[id].pose.rotation;
    if (sample > 0 && dot(rotation, latest_[id]) < 0) rotation = -rotation;
    latest_[id] = rotation;
  }
  return head;
}

void FrameMixer::mix_body(BodyId id, const BodySample& tail, BodySample& head) {
  const ShotBody& body = shot_.bodies[id];
  const Vec3 centre = animation_centre(body), from = to_parent(tail.pose, centre), to = to_parent(head.pose, centre);
  const Quat rotation = rotations_[id](tail.pose.rotation, head.pose.rotation, share_);
  const Vec3& turn = rotations_[id].turn();
  const bool stays = share_ == 0 || (tail.pose == head.pose && turn == Vec3{});
  head.present = mixed_presence(body.name, tail.present, head.present);
  if (head.present && tail.pose != head.pose) {
    const double chord = 2 * length((head.pose.rotation * conjugate(tail.pose.rotation)).vector());
    note_gap(body.name, length(to - from) + chord * extent_.radius(id));
  }
  head.asleep = tail.asleep && stays && (head.asleep || share_ == 0);
  head.velocity = mixed(tail.velocity, head.velocity, share_) + (to - from) * share_rate_;
  head.angular_velocity = mixed(tail.angular_velocity, head.angular_velocity, share_) + turn * share_rate_;
  head.pose = stays ? tail.pose : Pose{mixed(from, to, share_) - rotate(rotation, centre), rotation};
}

void FrameMixer::mix_deformable(std::size_t index, const DeformableSample& tail, DeformableSample& head) {
  const std::string& name = shot_.deformables[index].name;
  double gap = 0;
  for (std::size_t i = 0; i < head.points.size(); ++i) {
    const Vec3 apart = head.points[i] - tail.points[i];
    gap = std::max(gap, length(apart));
    head.velocities[i] = mixed(tail.velocities[i], head.velocities[i], share_) + apart * share_rate_;
    head.points[i] = mixed(tail.points[i], head.points[i], share_);
  }
  head.pin_force = mixed(tail.pin_force, head.pin_force, share_);
  head.asleep = tail.asleep && (share_ == 0 || (head.asleep && gap == 0));
  head.present = mixed_presence(name, tail.present, head.present);
  if (head.present) note_gap(name, gap);
}

// Events are those of the side that shows more. The warnings of both sides bear on what is shown.
void FrameMixer::mix_records(const Frame& tail, Frame& head) const {
  const bool is_mostly_tail = share_ < 0.5;
  if (is_mostly_tail) {
    head.metrics = tail.metrics;
    head.joints = tail.joints;
    head.forces = tail.forces;
    head.events.clear();
  }
  if (share_ == 0) return;  // this tail is also the loop's last frame, which has its events and warnings
  if (is_mostly_tail) {
    head.events = tail.events;
    for (Event& event : head.events) event.time -= tail.when.simulation_time - head.when.simulation_time;
  }
  for (Warning warning : tail.warnings) {
    warning.frame -= tail.when.frame - head.when.frame;
    head.warnings.push_back(std::move(warning));
  }
}

// A frame cannot have fewer tears than the one before it. Until one opens, its new point lies on the old.
void FrameMixer::add_all_tears(Frame& frame) const {
  for (std::size_t i = 0; i < splits_.size(); ++i) {
    DeformableSample& sample = frame.deformables[i];
    for (std::size_t split = sample.splits.size(); split < splits_[i].size(); ++split) {
      sample.points.push_back(Vec3(sample.points[splits_[i][split].from]));
      sample.velocities.push_back(Vec3(sample.velocities[splits_[i][split].from]));
    }
    sample.splits = splits_[i];
  }
}

void FrameMixer::note_gap(const std::string& name, double distance) {
  if (distance > seam_.distance) seam_ = {distance, name, frame_};
}

bool FrameMixer::mixed_presence(const std::string& name, bool in_tail, bool in_head) {
  if (in_tail != in_head) popping_.insert(name);
  return share_ < 0.5 ? in_tail : in_head;
}

std::vector<std::string> FrameMixer::warnings() const {
  std::set<std::string> liquids;
  for (const ShotParticles& item : shot_.particles) {
    if (item.kind == ParticleKind::kLiquid) liquids.insert(item.name);
  }
  std::vector<std::string> texts;
  const auto add = [&](const std::set<std::string>& names, const char* what) {
    if (!names.empty()) texts.push_back("--loop: " + first_and_count(names) + ": " + what);
  };
  add(liquids, "a liquid cannot be blended, so it cuts in the middle of the blend");
  add(popping_, "what is there at only one end of the shot appears or vanishes in the middle of the blend");
  add(healing_, "tears close during the blend and open again; to keep them open, start after them with --frames");
  return texts;
}

}  // namespace kiln
