#include "core/sim/settle.h"

#include "core/geometry/mesh_animation.h"
#include "core/sim/run.h"

namespace kiln {
namespace {

constexpr double kProofSeconds = 1;

// The scene as it is at time 0, for ever.
SceneDescription held_at_start(SceneDescription scene, bool sleep_enabled) {
  scene.sleep_enabled = sleep_enabled;
  scene.timing.pre_roll = 0, scene.timing.time_scale = 1, scene.timing.samples_per_frame = 1;
  scene.forces = steady_forces(scene.forces);
  for (BodyDescription& body : scene.bodies) {
    if (!body.keys.empty()) body.pose = keyed_motion(body, {}, 0, Side::kAfter).pose;
    body.keys.clear();
    body.asleep = body.asleep && body.wake_time < kInfinity;  // only what waits for a cue is taken on trust
    body.release_time = body.vanish_time = body.wake_time = kInfinity;
    if (body.appear_time > 0) body.appear_time = kInfinity;
  }
  for (Shape& shape : scene.shapes) {
    for (Part& part : shape.parts) {
      Mesh* mesh = std::get_if<Mesh>(&part.primitive);
      if (mesh == nullptr || !mesh->animation) continue;
      TriangleMesh still{vertices_at(*mesh->animation, 0), mesh->mesh->triangles};
      *mesh = {std::make_shared<const TriangleMesh>(std::move(still)), mesh->solid};
    }
  }
  return scene;
}

SampleTime now_of(Run& run) { return {run.monitor().frame_at(run.state().time), run.state().time, run.state().time}; }

}  // namespace

Settled settle(const SceneDescription& scene, const RunOptions& options) {
  const SceneDescription held = held_at_start(scene, true);
  Settled settled;
  run_with_threads(options.threads, [&] {
    Run run(held, options, scene.timing.duration);
    run.frame_at(now_of(run));
    while (!run.state().awake.empty() && run.state().time < scene.timing.duration) run.step();
    run.frame_at(now_of(run));
    settled.state = stored_state(run.model(), run.state(), run.snapshot().motions);
    std::erase_if(settled.state.bodies,
                  [&](const StoredBody& body) { return scene.bodies[body.body].appear_time > 0; });
    for (const BodyId body : run.state().awake) {
      settled.restless.push_back({body, surface_speed(run.model(), body, run.snapshot().motions[body].velocity)});
    }
    std::stable_sort(settled.restless.begin(), settled.restless.end(),
                     [](const RestlessBody& a, const RestlessBody& b) { return a.speed > b.speed; });
    settled.report = run.finish();
  });
  return settled;
}

Drift measure_drift(const SceneDescription& scene, const RunOptions& options) {
  const SceneDescription held = held_at_start(scene, false);
  Drift drift{kProofSeconds};
  run_with_threads(options.threads, [&] {
    Run run(held, options, kProofSeconds);
    const std::vector<BodyState> start = run.state().bodies;
    while (run.state().time < kProofSeconds) {
      run.step();
      for (const BodyId body : run.state().awake) {
        const Pose &from = start[body].motion.pose, &to = run.state().bodies[body].motion.pose;
        const double turn = 2 * length((to.rotation * conjugate(from.rotation)).vector());  // the chord of the angle
        const double distance = length(to.position - from.position) + turn * run.model().bodies[body].collider->radius;
        if (distance > drift.distance) drift.distance = distance, drift.body = body;
      }
    }
  });
  return drift;
}

}  // namespace kiln
