#include "io/export/track_spool.h"

#include "io/export/binary.h"

namespace kiln {

TrackSpool::TrackSpool(const AtomicFile& output, std::size_t bodies, std::size_t capacity)
    : scratch_(output), bodies_(bodies), capacity_(capacity) {}

void TrackSpool::add(const std::vector<BodySample>& bodies) {
  for (std::size_t i = 0; i < bodies_.size(); ++i) {
    Body& body = bodies_[i];
    if (samples_ > 0 && bodies[i] == body.latest) continue;
    body.latest = bodies[i];
    body.held.push_back({samples_, bodies[i]});
    ++held_;
  }
  ++samples_;
  if (held_ >= capacity_) flush();
}

void TrackSpool::flush() {
  for (Body& body : bodies_) {
    if (body.held.empty()) continue;
    const Run run{scratch_.size(), body.held.size()};
    scratch_.append(bytes_of(body.held));
    scratch_.append(bytes_of(std::vector{body.last_run}));
    body.last_run = run;
    body.held = std::vector<Change>();  // unlike clear(), gives the memory back
  }
  held_ = 0;
}

Track TrackSpool::track(std::size_t body) {
  Track track(samples_);
  std::size_t unfilled = samples_;  // the track fills from its end
  std::vector<Change> changes = bodies_[body].held;
  for (Run run = bodies_[body].last_run;;) {
    for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
      while (unfilled > change->sample) track[--unfilled] = change->state;
    }
    if (run.count == 0) return track;
    changes.resize(run.count);
    scratch_.read(run.offset, changes.data(), run.count * sizeof(Change));
    scratch_.read(run.offset + run.count * sizeof(Change), &run, sizeof run);
  }
}

}  // namespace kiln
