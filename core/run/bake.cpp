#include "core/run/bake.h"

#include "core/run/direct/direct.h"
#include "core/run/direct/replay.h"
#include "core/run/live/log_player.h"
#include "core/run/ordered_scene.h"
#include "core/run/run.h"
#include "core/run/saved_run.h"

namespace kiln {
namespace {

Shot shot_of(const SceneDescription& scene, const OrderedScene& ordered, const Run& run) {
  const Model& model = run.model();
  Shot shot{
      scene.unit, scene.up, scene.timing, scene.solver.quality, scene.solver.integrator, model.accuracy.step_rate};
  shot.shapes = scene.shapes;
  for (const Material& material : scene.materials)
    shot.materials.push_back({material.name, material.colour, material.paint});
  shot.provenance = scene.provenance;
  shot.characters = scene.characters;
  for (BodyId id = 0; id < scene.bodies.size(); ++id) {
    const BodyDescription& body = scene.bodies[id];
    const BodyInertia& inertia = model.inertias[ordered.by_place().bodies(id)];
    shot.bodies.push_back(
        {body.name, body.type, body.shape, body.display, body.material, inertia.mass, inertia.frame.position});
  }
  for (const JointDescription& joint : std::span(scene.joints).first(model.plain_joints)) {
    shot.joints.push_back({joint.name, joint.a, joint.b});
  }
  run.subsystems().describe(shot);
  shot.deformables = ordered.by_name().deformables.arranged(shot.deformables);
  return shot;
}

Frame resumed_frame(const RunOptions& options, std::int64_t sample) {
  Frame frame = options.resume->frame(sample);
  if (!options.records_forces) frame.forces.reset();
  if (options.records_forces && !frame.forces) throw UnfitSavedRun("its bake recorded no forces, and this one does");
  return frame;
}

}  // namespace

RunOptions with_start(const RunOptions& options, StoredState start) {
  return {options.threads,   std::move(start), options.on_progress,   options.fingerprint,
          options.on_pause,  options.resume,   options.writes_beside, options.records_forces,
          options.direction, options.steering, options.on_search};
}

Report bake(const SceneDescription& scene, const RunOptions& options, FrameSink& sink) {
  Report report;
  run_with_threads(options.threads, [&] {
    const std::int64_t samples = sample_count(scene.timing);
    OrderedScene ordered(scene);
    const RunOptions ordered_options = with_start(options, ordered.by_place()(options.start));
    Run run(ordered.scene(), ordered_options, sample_time(scene.timing, samples - 1).simulation_time);
    direct(ordered, options, run);
    if (options.direction != nullptr && options.direction->log) play_log(*options.direction->log, ordered, run);
    if (options.resume != nullptr) restore_run(options.resume->run, run);
    // Frames before the range are taken and dropped, so that those within it are exactly the whole shot's.
    const std::int64_t frames_before = written_frames(scene.timing).first - scene.timing.start_frame;
    std::int64_t next = run.frames_taken() - frames_before * scene.timing.samples_per_frame;
    if (next > samples) throw UnfitSavedRun("it is past the end of this shot");
    Shot shot = shot_of(scene, ordered, run);
    shot.fingerprint = options.fingerprint;
    const std::span<const Take> takes =
        options.direction != nullptr ? options.direction->takes : std::span<const Take>();
    for (const Take& take : takes) show_take(take, shot);
    Frame named;
    SideTask writing;
    const std::function<void()> pause = [&] {
      if (!options.on_pause) return;
      options.on_pause({std::max<std::int64_t>(next, 0), run.state().time, next == samples, [&] { writing.wait(); },
                        [&] { return save_run(run); }, [&](const ByteSink& parts) { save_run(run, parts); }});
    };

    sink.begin(shot);
    for (std::int64_t sample = 0; sample < next; ++sample) sink.add(resumed_frame(options, sample));
    pause();
    run.wrote_output();
    while (next < samples) {
      const Frame& frame = run.frame_at(sample_time(scene.timing, next), pause);
      writing.wait();
      ordered.show(frame, run.changed_in_frame(), named);
      named.particles = run.take_particles();
      named.air = run.take_air();
      for (const Take& take : takes) show_take(take, named);
      const auto write = [&] {
        sink.add(named);
        named.particles.clear();
        named.air = {};
      };
      if (next++ >= 0) options.writes_beside&& has_spare_threads() ? writing.start(write) : write();
      pause();
      run.wrote_output();
    }
    writing.wait();
    sink.finish();
    run.wrote_output();
    report = ordered.by_name()(run.finish());
    report.frames = samples;
  });
  return report;
}

}  // namespace kiln
