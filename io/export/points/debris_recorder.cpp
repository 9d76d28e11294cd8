#include "io/export/points/debris_recorder.h"

#include "core/frame/debris.h"
#include "core/geometry/shape_extent.h"
#include "core/text/text.h"
#include "io/export/key_reduction.h"

namespace kiln {
namespace {

constexpr std::size_t kMostGrainsHeld = 500'000;

// An absent piece waits where its last grain died, and moves to where the next is born just before that.
void fill_absences(Track& track) {
  Pose held = std::ranges::find_if(track, &BodySample::present)->pose;
  for (std::size_t i = 0; i < track.size(); ++i) {
    const BodySample& shown = track[i].present || i + 1 == track.size() ? track[i] : track[i + 1];
    if (shown.present) {
      const Quat& rotation = shown.pose.rotation;
      held = {shown.pose.position, dot(rotation, held.rotation) < 0 ? -rotation : rotation};
    }
    track[i].pose = held;
  }
}

}  // namespace

void DebrisRecorder::add(const Frame& frame) {
  for (std::uint32_t i = 0; i < sets_.size(); ++i) {
    if (shot_.particles[i].is_debris()) add_set(i, frame.particles[i]);
  }
  ++samples_;
  if (held_ < kMostGrainsHeld) return;
  for (Slot& slot : slots_) {
    if (!slot.held.empty()) spool_.add(slot.spooled, std::exchange(slot.held, {}));
  }
  held_ = 0;
}

void DebrisRecorder::add_set(std::uint32_t index, const ParticleSample& sample) {
  Set& set = sets_[index];
  for (std::size_t i = 0; i < sample.ids.size(); ++i) {
    const auto [entry, is_new] = set.living.try_emplace(sample.ids[i]);
    if (is_new) entry->second = slot_for(index, sample.ids[i]);
    Slot& slot = slots_[entry->second];
    const Quat rotation = debris_rotation(shot_.particles[index], sample.ids[i], sample.turns[i]);
    slot.held.push_back({samples_, {sample.positions[i], rotation}, sample.widths[i]});
    slot.last_used = samples_;
  }
  held_ += sample.ids.size();
  for (auto entry = set.living.begin(); entry != set.living.end();) {
    const Slot& slot = slots_[entry->second];
    if (slot.last_used < samples_) set.free[slot.choice].push_back(entry->second);
    entry = slot.last_used < samples_ ? set.living.erase(entry) : std::next(entry);
  }
}

std::size_t DebrisRecorder::slot_for(std::uint32_t set, std::uint64_t id) {
  constexpr std::size_t kRest = 2;  // samples, between which it moves unseen
  const std::uint32_t choice = debris_choice(shot_.particles[set], id);
  std::deque<std::size_t>& free = sets_[set].free[choice];
  if (free.empty() || slots_[free.front()].last_used + kRest >= samples_) {
    slots_.push_back({set, choice, sets_[set].slots++});
    return slots_.size() - 1;
  }
  const std::size_t slot = free.front();
  free.pop_front();
  return slot;
}

RigidPiece DebrisRecorder::piece(std::size_t index, std::optional<double> key_error) {
  const Slot& slot = slots_[index];
  const ShotParticles& item = shot_.particles[slot.set];
  RigidPiece piece{item.name + "_" + padded_index(slot.number, sets_[slot.set].slots), item.debris_shapes[slot.choice],
                   item.material};
  Track& track = piece.animation.samples;
  track.assign(samples_, {.present = false});
  piece.scales.resize(samples_);
  const auto show = [&](const std::vector<Grain>& grains) {
    for (const Grain& grain : grains) {
      track[grain.sample] = {grain.pose};
      piece.scales[grain.sample] = grain.width;
    }
  };
  for (const ArraySpool::Place& place : spool_.places(slot.spooled)) show(spool_.read<Grain>(place));
  show(slot.held);
  fill_absences(track);

  const double radius = reach_from({}, shot_.shapes[piece.shape]) * std::ranges::max(piece.scales);
  piece.animation.keys = choose_keys(track, radius, key_error);
  std::erase_if(piece.animation.keys, [&](std::size_t key) {
    return key > 0 && key + 1 < samples_ && !track[key - 1].present && !track[key].present && !track[key + 1].present;
  });
  return piece;
}

}  // namespace kiln
