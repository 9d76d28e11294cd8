#include "io/jobs/brittle_job.h"

#include "core/run/brittle/find_breaks.h"
#include "core/text/text.h"

namespace kiln {

void find_pieces(Inputs& inputs, int threads, const Steering* steering, Listener& listener) {
  if (inputs.brittle.empty()) return;
  RunOptions options = begin_simulation(inputs, threads, {"finding cracks", true}, listener);
  options.steering = steering;
  const BodyId first = inputs.scene.bodies.size();
  std::vector<BodyId> parents;
  inputs.direction.log = std::make_shared<const EditLog>(find_breaks(inputs.scene, inputs.brittle, options, parents));
  for (WantedOutcome& outcome : inputs.outcomes) {
    for (std::size_t i = 0; i < parents.size(); ++i) {
      if (std::ranges::binary_search(outcome.bodies, parents[i])) outcome.bodies.push_back(first + i);
    }
    std::erase_if(outcome.bodies, [&](BodyId body) { return std::ranges::count(parents, body) > 0; });
  }
  const auto pieces = std::ssize(parents);
  const auto breaks = std::unique(parents.begin(), parents.end()) - parents.begin();
  listener.info(pieces == 0 ? "no brittle body breaks"
                            : counted(breaks, "break") + " made " + counted(pieces, "piece"));
}

}  // namespace kiln
