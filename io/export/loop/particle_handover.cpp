#include "io/export/loop/particle_handover.h"

#include <algorithm>

#include "io/export/loop/mixing.h"

namespace kiln {
namespace {

bool has_id(const std::vector<std::uint64_t>& ids, std::uint64_t id) { return std::ranges::binary_search(ids, id); }

// Adds a particle that is `share` of the way from the `i`th of `from` to the `j`th of `to`.
void add_mixed(ParticleSample& into, const ParticleSample& from, std::size_t i, const ParticleSample& to, std::size_t j,
               double share) {
  into.ids.push_back(from.ids[i]);
  const auto add = [&](auto list) {
    if (!(from.*list).empty()) (into.*list).push_back(mixed((from.*list)[i], (to.*list)[j], share));
  };
  for (const auto list : {&ParticleSample::positions, &ParticleSample::velocities}) add(list);
  for (const auto list :
       {&ParticleSample::widths, &ParticleSample::temperatures, &ParticleSample::ages, &ParticleSample::turns}) {
    add(list);
  }
}

void add_scaled(ParticleSample& into, const ParticleSample& from, std::size_t i, double scale) {
  if (scale <= 0) return;
  add_mixed(into, from, i, from, i, 0);
  into.widths.back() *= scale;
}

}  // namespace

void ParticleHandover::survey(const LoopSpan& span, std::int64_t sample, const std::vector<std::uint64_t>& ids) {
  if (sample == 0) head_start_ = ids;
  if (sample <= span.overlap) unborn_.push_back(std::max(unborn_.back(), ids.empty() ? 0 : ids.back() + 1));
  if (sample == span.last()) tail_start_ = ids;
  if (sample == span.last() + span.overlap) tail_end_ = ids;
  if (sample < span.last()) return;
  // The head's next sample counts too, or a reader would draw a line from where it died to where it is born.
  const std::uint64_t unborn = unborn_[std::min(sample - span.last() + 1, span.overlap) + 1];
  doubled_.insert(ids.begin(), std::ranges::lower_bound(ids, unborn));
}

ParticleSample ParticleHandover::between(const ParticleSample& tail, const ParticleSample& head, double share,
                                         double share_rate) const {
  ParticleSample sample;
  for (std::size_t i = 0, j = 0; i < tail.ids.size() || j < head.ids.size();) {
    const bool in_tail = i < tail.ids.size() && (j == head.ids.size() || tail.ids[i] <= head.ids[j]);
    const bool in_head = j < head.ids.size() && (i == tail.ids.size() || head.ids[j] <= tail.ids[i]);
    const std::uint64_t id = in_tail ? tail.ids[i] : head.ids[j];
    const bool is_early = has_id(head_start_, id), is_old = has_id(tail_start_, id), lasts = has_id(tail_end_, id);
    if (in_tail && in_head && is_early && lasts) {
      add_mixed(sample, tail, i, head, j, share);
      sample.velocities.back() += (head.positions[j] - tail.positions[i]) * share_rate;
    } else if (doubled_.contains(id)) {  // it cannot be in two places, so each has half of the overlap
      if (in_tail) add_scaled(sample, tail, i, 1 - 2 * share);
      if (in_head) add_scaled(sample, head, j, 2 * share - 1);
    } else if (in_head) {
      add_scaled(sample, head, j, is_early ? share : 1);
    } else if (is_old) {
      add_scaled(sample, tail, i, lasts ? 1 - share : 1);
    }
    i += in_tail ? 1 : 0;
    j += in_head ? 1 : 0;
  }
  return sample;
}

}  // namespace kiln
