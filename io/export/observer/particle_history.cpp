#include "io/export/observer/particle_history.h"

namespace kiln {

void ParticleHistory::add(ParticleSample sample) {
  const std::int64_t number = history_.end();
  sample.surface = {};
  Knot knot{.next = std::vector(sample.ids.size(), kNone), .bounds = bounds_of(sample.positions)};
  for (std::size_t i = 0; i < sample.ids.size(); ++i) {
    pace_.check(sample.velocities[i], name_, number);
    knot.ends.push_back(sample.positions[i] + sample.velocities[i] * pace_.step);
  }
  if (number > 0) {
    Knot& before = history_.knots.back();
    for (std::uint32_t i = 0, now = 0; i < before.ends.size(); ++i) {
      while (now < sample.ids.size() && sample.ids[now] < before.sample.ids[i]) ++now;
      if (now == sample.ids.size() || sample.ids[now] != before.sample.ids[i]) continue;
      before.next[i] = now;
      before.ends[i] = sample.positions[now];
      pace_.check((before.ends[i] - before.sample.positions[i]) / pace_.step, name_, number);
    }
    knot.bounds = merged(knot.bounds, bounds_of(before.ends));
  }
  knot.sample = std::move(sample);
  history_.knots.push_back(std::move(knot));
}

ParticleSample ParticleHistory::emitted(const Eye& eye) const {
  struct Sighting {
    std::uint64_t id = 0;
    std::uint32_t knot = 0, index = 0;
    double share = 0;  // of the way to the next knot
    Emission source;
  };
  std::vector<Sighting> sightings;
  for (std::uint32_t k = 0; k < history_.knots.size(); ++k) {
    const Knot& knot = history_.knots[k];
    const std::int64_t sample = history_.first + k;
    const double start = pace_.time_of(sample), end = pace_.time_of(sample + 1);
    if (sample > 0 && eye.has_seen_none(knot.bounds, start)) continue;
    for (std::uint32_t i = 0; i < knot.ends.size(); ++i) {
      const Vec3& place = knot.sample.positions[i];
      if (eye.lateness(place, start) > 0) {
        if (sample == 0) sightings.push_back({knot.sample.ids[i], k, i, 0, {place}});
      } else if (eye.lateness(knot.ends[i], end) > 0) {
        const Emission source = eye.emission_on_line({place, (knot.ends[i] - place) / pace_.step, start});
        sightings.push_back({knot.sample.ids[i], k, i, (source.time - start) / pace_.step, source});
      }
    }
  }
  std::ranges::stable_sort(sightings, {}, &Sighting::id);

  ParticleSample result;
  for (const Sighting& sighting : sightings) {
    if (!result.ids.empty() && result.ids.back() == sighting.id) continue;
    const Knot& knot = history_.knots[sighting.knot];
    const std::uint32_t next = knot.next[sighting.index];
    result.ids.push_back(sighting.id);
    result.positions.push_back(sighting.source.position);
    result.velocities.push_back(sighting.source.velocity);
    for (const auto list :
         {&ParticleSample::widths, &ParticleSample::temperatures, &ParticleSample::ages, &ParticleSample::turns}) {
      if ((knot.sample.*list).empty()) continue;
      const double from = (knot.sample.*list)[sighting.index];
      const double to = next == kNone ? from : (history_.knots[sighting.knot + 1].sample.*list)[next];
      (result.*list).push_back(from + (to - from) * sighting.share);
    }
  }
  return result;
}

}  // namespace kiln
