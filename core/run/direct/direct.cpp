#include "core/run/direct/direct.h"

#include "core/run/direct/search.h"

namespace kiln {

void direct(const OrderedScene& ordered, const RunOptions& options, Run& run) {
  if (options.direction == nullptr) return;
  const Direction& direction = *options.direction;
  const SceneOrder& order = ordered.by_place();
  Script& script = run.script();
  script.targets = direction.targets;
  for (Target& target : script.targets) target.body = order.bodies(target.body);
  for (const Take& take : direction.takes) {
    for (Event event : take.events) {
      event.a = order.bodies(event.a);
      event.b = order.bodies(event.b);
      script.replayed_events.push_back(event);
    }
  }
  std::ranges::stable_sort(script.replayed_events, {}, &Event::time);
  if (script.targets.empty() || options.resume != nullptr) return;
  script.steering = options.steering != nullptr
                        ? order(*options.steering)
                        : find_steering(run.model(), run.state(), script.targets, options.on_search);
  run.state().nudges = script.steering.nudges;
}

}  // namespace kiln
