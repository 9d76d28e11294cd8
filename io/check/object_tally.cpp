#include "io/check/object_tally.h"

#include "core/text/text.h"
#include "io/scene/kind_words.h"

namespace kiln {
namespace {

std::string count_text(std::size_t count, std::string_view noun) {
  return counted(static_cast<std::int64_t>(count), noun);
}

std::string tally_text(const DeformableTally& item) {
  std::string text = in_quotes(item.name) + ": " + count_text(item.points, "point");
  if (item.first_torn_frame) {
    text +=
        "; torn from frame " + rounded_text(*item.first_torn_frame, 10) + ", at " + count_text(item.splits, "point");
  }
  if (item.largest_pin_force > 0) {
    text += "; pins bear up to " + rounded_text(item.largest_pin_force) + " N (frame " +
            rounded_text(item.largest_pin_force_frame, 10) + "), " + rounded_text(length(item.last_pin_force)) +
            " N at last";
  }
  return text + (!item.present_at_end ? "; left kill_bounds" : item.asleep_at_end ? "; asleep" : "; awake");
}

std::string tally_text(const ParticleTally& item) {
  std::string text = in_quotes(item.name) + ": up to " + count_text(item.most, "particle") + " (frame " +
                     rounded_text(item.most_frame, 10) + "), " + std::to_string(item.at_end) + " at last";
  if (item.most_surface_triangles)
    text += "; a surface of up to " + count_text(*item.most_surface_triangles, "triangle");
  return text;
}

}  // namespace

void ObjectTally::add(const Frame& frame, const Shot& shot) {
  const double number = frame.when.frame;
  for (std::size_t i = 0; i < shot.deformables.size(); ++i) {
    const ShotDeformable& item = shot.deformables[i];
    const DeformableSample& sample = frame.deformables[i];
    if (i == deformables.size()) deformables.push_back({item.name, item.kind, item.points, item.triangles.size()});
    DeformableTally& tally = deformables[i];
    tally.splits = sample.splits.size();
    if (tally.splits > 0 && !tally.first_torn_frame) tally.first_torn_frame = number;
    if (const double force = length(sample.pin_force); force > tally.largest_pin_force) {
      tally.largest_pin_force = force;
      tally.largest_pin_force_frame = number;
    }
    tally.last_pin_force = sample.pin_force;
    tally.asleep_at_end = sample.asleep;
    tally.present_at_end = sample.present;
  }
  for (std::size_t i = 0; i < shot.particles.size(); ++i) {
    const ShotParticles& item = shot.particles[i];
    const ParticleSample& sample = frame.particles[i];
    if (i == particles.size()) particles.push_back({.name = item.name, .kind = item.kind, .most_frame = number});
    ParticleTally& tally = particles[i];
    tally.at_end = sample.ids.size();
    if (tally.at_end > tally.most) {
      tally.most = tally.at_end;
      tally.most_frame = number;
    }
    if (item.has_surface) {
      tally.most_surface_triangles =
          std::max(tally.most_surface_triangles.value_or(0), sample.surface.triangles.size());
    }
  }
}

std::vector<std::pair<std::string, std::string>> tally_rows(const ObjectTally& tally) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const DeformableTally& item : tally.deformables) {
    std::ranges::replace(rows.emplace_back(word_for(item.kind), tally_text(item)).first, '_', ' ');
  }
  for (const ParticleTally& item : tally.particles) {
    rows.emplace_back(item.kind == ParticleKind::kPlain ? "particles" : word_for(item.kind), tally_text(item));
  }
  return rows;
}

}  // namespace kiln
