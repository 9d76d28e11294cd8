#include "io/api/boundary.h"

#include "core/base/parallel.h"
#include "core/text/text.h"
#include "io/export/events.h"
#include "io/platform/cores.h"

namespace kiln::api {

std::string version() { return KILN_VERSION; }

int thread_count(int threads) {
  constexpr int kMostThreads = 1024;
  if (threads < 0 || threads > kMostThreads)
    throw InputError("threads: expected a number from 0 to " + std::to_string(kMostThreads));
  return threads > 0 ? threads : usable_cores();
}

void run_guarded(int threads, const std::function<void()>& work) {
  guarded([&] { run_with_threads(thread_count(threads), work); });
}

void JobListener::progress(double fraction, const std::function<std::string()>& /*detail*/) {
  if (options_.progress) options_.progress(std::isfinite(fraction) ? fraction : 1);
}

OutputOptions output_options(const Paths& outputs, const JobOptions& options) {
  if (outputs.empty()) throw InputError("there is nothing to write; name an output, such as shot.kiln");
  OutputOptions result{.files = outputs};
  for (const auto& [name, value] : options.format) result.settings.emplace_back("--" + name, value);
  return result;
}

Bodies bodies_of(std::span<const BodySample> samples) {
  Bodies bodies;
  for (const BodySample& sample : samples) {
    const kiln::Quat& rotation = sample.pose.rotation;
    bodies.positions.push_back(array_of(sample.pose.position));
    bodies.rotations.push_back({rotation.x, rotation.y, rotation.z, rotation.w});
    bodies.velocities.push_back(array_of(sample.velocity));
    bodies.angular_velocities.push_back(array_of(sample.angular_velocity));
    bodies.asleep.push_back(sample.asleep ? 1 : 0);
    bodies.present.push_back(sample.present ? 1 : 0);
  }
  return bodies;
}

Points points_of(const Shot& shot, const kiln::Frame& frame) {
  Points points;
  const auto add = [&](const std::string& name, const std::vector<kiln::Vec3>& own) {
    std::ranges::transform(own, std::back_inserter(points[name]), array_of);
  };
  for (std::size_t i = 0; i < shot.deformables.size(); ++i) add(shot.deformables[i].name, frame.deformables[i].points);
  for (std::size_t i = 0; i < shot.particles.size(); ++i) add(shot.particles[i].name, frame.particles[i].positions);
  return points;
}

std::string warning_text(const Warning& warning) {
  return "frame " + rounded_text(warning.frame, 10) + ": " + warning.message;
}

Event event_of(const kiln::Event& event, const std::vector<std::string>& bodies, const Shot& shot) {
  const auto name_of = [&](BodyId body, std::uint32_t deformable) {
    return body != kNone ? bodies[body] : deformable != kNone ? shot.deformables[deformable].name : std::string();
  };
  return {std::string(event_word(event.kind)),
          event.time,
          name_of(event.a, event.deformable_a),
          name_of(event.b, event.deformable_b),
          event.joint == kNone ? std::string() : shot.joints[event.joint].name,
          array_of(event.point),
          array_of(event.normal),
          event.impulse,
          event.speed};
}

}  // namespace kiln::api
