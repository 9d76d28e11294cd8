#include "core/run/saved_run.h"

#include "core/run/run.h"
#include "core/world/clusters.h"
#include "core/world/field_lists.h"
#include "core/world/initial_state.h"

namespace kiln {

// A class with private fields names this as its friend.
struct SavedFields : CommonFields {
  using CommonFields::fields;

  KILN_SAVE_ALL(Motion, pose, velocity)

  KILN_SAVE_ALL(State, time, bodies, changed_at, block_changed_at, placements, odometers, awake, broad_phase, pairs,
                apart_until, joints, joint_forces, next_cue, nudges, wet_vertices)
  KILN_SAVE_ALL(Nudge, time, body, change, is_start, other, share)
  KILN_SAVE_ALL(Steering, nudges, results)
  KILN_SAVE_ALL(TargetResult, undirected, planned, baked, chances)
  KILN_SAVE_ALL(TargetMiss, offset, turn, is_absent)
  KILN_SAVE_ALL(Odometer, travel, horizon)
  KILN_SAVE_ALL(BodyState, motion, expected, support, lag, speculative_margin, stillness, wedged_for, solver, activity,
                role, just_placed, cluster)
  // Its pieces share a cluster, so it is saved once, after the run.
  template <class T>
  requires std::is_same_v<const T, const std::shared_ptr<const ClusterState>>
  static void fields(auto& /*archive*/, T& /*cluster*/) {}
  KILN_SAVE_ALL(Stillness, still_for)
  KILN_SAVE_ALL(SolverMemory, newton_debt, newton_failures)
  KILN_SAVE_ALL(Activity, struck_at, struck_hard_at, disturbed_at)
  KILN_SAVE_ALL_BUT_FIRST(Placement, collider, position, axes, rotation, velocity, surface_velocity, since_deformed,
                          turn_rate, falls)
  KILN_SAVE_ALL(JointState, memory, force, torque, smoothed_force, smoothed_torque, keyed_end, articulation_wait,
                broken)
  KILN_SAVE_ALL(JointMemory, angles, friction_torque, motors)
  KILN_SAVE_ALL(Stall, force, torque, speed, free_for)
  KILN_SAVE_ALL(SavedCluster, pieces, seams, bearings, loads, solved_loads, utilisation, paid_at, is_solved)
  KILN_SAVE_ALL(BearingPoint, piece, support, point, normal, area)
  KILN_SAVE_ALL(Seam, joint, a, b, kind, whole_until)

  KILN_SAVE_ALL(BroadPhasePair, memory, near, jointed)

  // The backup is scratch between steps.
  template <class T>
  requires std::is_same_v<const T, const PairState>
  static void fields(auto& archive, T& pair) {
    auto& [surface, scale, set, backup] = pair;
    archive(surface, scale, set);
  }
  KILN_SAVE_ALL(PairMemory, last, list)
  KILN_SAVE_ALL(LastSeparation, axis, simplex)
  KILN_SAVE_ALL(Simplex, of_a, of_b, count)
  KILN_SAVE_ALL(PieceList, entries, others_apart_until, travel, turn, offset, sides)
  KILN_SAVE_ALL(SideMemory, anchors, before_jump, way_out, due)
  KILN_SAVE_ALL(SideMemory::Anchors, points, pose)
  KILN_SAVE_ALL(PieceList::Entry, piece_a, piece_b, apart_until, last)
  KILN_SAVE_ALL(ContactSet, contacts, resisting_torque, allowance, crushed, pending_impact, lowest_gap, loaded,
                loaded_points, cache)
  KILN_SAVE_ALL(ContactCache, rotation_a, rotation_b, offset, drift, margin, uses_left)
  KILN_SAVE_ALL(Contact, normal, arm_a, arm_b, gap, drive, bend, force, piece_a, piece_b, sliding, awaited, owner)
  KILN_SAVE_ALL(PendingImpact, time, speed, impulse)
  KILN_SAVE_ALL(Surface, friction, static_friction, restitution, rolling_resistance, spinning_resistance, patch)
  KILN_SAVE_ALL(Patch, rolling_coefficient, compliance, sets_rolling, sets_spinning, grips_wedges)

  // It has a base with fields, and so cannot be bound.
  template <class T>
  requires std::is_same_v<const T, const PairScale>
  static void fields(auto& archive, T& scale) {
    static_assert(sizeof scale == 5 * sizeof(double));
    archive(scale.size, scale.dead_band, scale.graze_depth, scale.search_distance, scale.overlap_limit);
  }

  KILN_SAVE_ALL(BroadPhase, proxies, unbounded, tree, moves_since_build, links, pairs, free_pairs)
  KILN_SAVE_ALL(BroadPhase::Proxy, box, fixed, unbounded)
  KILN_SAVE_ALL(BroadPhase::HalfSpace, body, normal, height)
  KILN_SAVE_ALL(BroadPhase::Link, other, pair)
  KILN_SAVE_ALL(BodyPair, a, b)
  KILN_SAVE_ALL(Bvh, nodes, leaves)
  KILN_SAVE_ALL(Bvh::Node, box, second_child, item)

  KILN_SAVE_ALL(StepLog, solves, iterations, newton_solves, newton_iterations, residual, overlap, shown_overlap, excess,
                crushed, stalled, began_inside, inaccurate, too_fast, events)
  KILN_SAVE_ALL(Snapshot, motions, roles, touched, versions)
  KILN_SAVE_ALL(Versions, of_bodies, of_blocks)
  KILN_SAVE_ALL(PairPeak, value, a, b)
  KILN_SAVE_ALL(StalledJoint, joint, is_motor, obstacle)
  KILN_SAVE_ALL_BUT_FIRST(Monitor, model, report, events, warnings_given, warned, warnings_of_kind,
                          residual_since_frame, energies, counted)
  KILN_SAVE_ALL(Report, frames, steps, simulated_seconds, step_rate, tolerance, deepest_overlap, start_overlaps,
                first_energy, last_energy, largest_energy_rise, worst_residual, steps_over_tolerance, over_tolerance,
                solves, sweeps, newton_solves, newton_iterations, awake_at_end, steering, warnings, warnings_left_out,
                stage_times)
  KILN_SAVE_ALL(Extreme, value, frame, a, b)
  KILN_SAVE_ALL(OverTolerance, steps, worst)
  KILN_SAVE_ALL(StartOverlap, a, b, depth)
  KILN_SAVE_ALL(StageTime, stage, seconds)

  KILN_SAVE_ALL(Coupler::CouplingForce, assumed, last)
  KILN_SAVE_ALL(NearWall, particle, normal, distance)
  KILN_SAVE_ALL(SubsystemSample, deformables, particles, walls, kinetic_energy, potential_energy, deepest_overlap,
                awake, time, air)
  KILN_SAVE_ALL(AirSample, cell_size, tiles, density, heat, velocity)
  KILN_SAVE_ALL(DeformableSample, points, velocities, splits, pin_force, asleep, present)
  KILN_SAVE_ALL(ParticleSample, ids, positions, velocities, widths, temperatures, ages, surface, turns)

  // The next frame makes its deformables, particles, forces and air anew.
  template <class T>
  requires std::is_same_v<const T, const Frame>
  static void fields(auto& archive, T& frame) {
    auto& [when, bodies, joints, metrics, events, warnings, deformables, particles, forces, air] = frame;
    archive(when, bodies, joints, metrics, events, warnings);
  }
  KILN_SAVE_ALL(SampleTime, frame, time, simulation_time)
  KILN_SAVE_ALL(BodySample, pose, velocity, angular_velocity, asleep, present)
  KILN_SAVE_ALL(JointLoad, force, torque, broken)
  KILN_SAVE_ALL(FrameMetrics, kinetic_energy, potential_energy, deepest_overlap, worst_residual, awake_bodies)
  KILN_SAVE_ALL(Warning, kind, message, frame, a, b, object)

  KILN_SAVE_ALL(Run::KeptStep, start, pushed, cued)

  // The rest of a run follows from the scene, or is scratch.
  template <class T>
  requires std::is_same_v<const T, const Run>
  static void fields(auto& archive, T& run) {
    archive(run.state_, run.monitor_, run.steps_, run.frames_, run.unlogged_, run.kept_, run.ends_, run.frame_);
    archive(run.triggers_.inside_, run.script_.steering);
    for (auto& [subsystem, coupling_forces, kept] : run.subsystems_.members_) {
      std::string bytes = std::is_const_v<T> ? subsystem->save() : std::string();
      archive(coupling_forces, kept, bytes);
      if (!std::is_const_v<T>) subsystem->restore(bytes);
    }
  }

  // A deforming collider is saved as the step for which it took its form.
  using Forms = std::map<BodyId, std::pair<double, double>>;

  static Forms forms_of(const Run& run) {
    Forms forms;
    for (const auto& [body, deformed] : run.stepper_.deformed_) forms[body] = {deformed.time, deformed.dt};
    return forms;
  }

  // The run's own state, and those that it keeps of earlier steps.
  static auto states_of(auto& run) {
    std::vector states{&run.state_};
    for (auto& kept : run.kept_) {
      if (kept.start) states.push_back(&*kept.start);
    }
    return states;
  }

  using Clusters = std::vector<std::vector<SavedCluster>>;  // by state

  static Clusters clusters_of(const Run& run) {
    Clusters clusters;
    for (const State* state : states_of(run)) clusters.push_back(saved_clusters(*state));
    return clusters;
  }

  static void restore_glue(const Clusters& clusters, Run& run);
  static void restore_colliders(const Forms& forms, Run& run);
  static void check_fit(const Run& run);
};

namespace {

void require_fit(bool fits) {
  if (!fits) throw UnfitSavedRun("its bodies, joints or contacts are not those of this scene");
}

void check_state_fits(const Model& model, const State& state) {
  const std::size_t bodies = model.scene.bodies.size();
  require_fit(state.bodies.size() == bodies && state.placements.size() == bodies && state.changed_at.size() == bodies);
  require_fit(state.block_changed_at.size() == chunk_count(bodies, kBodiesInBlock));
  require_fit(state.joints.size() == model.scene.joints.size());
  require_fit(state.joint_forces.size() == model.joint_block_starts.back());
  require_fit(state.pairs.size() == state.broad_phase.pair_capacity() && state.next_cue <= model.cues.size());
  require_fit(state.odometers.size() == bodies && state.apart_until.size() == state.pairs.size());
  for (const BodyId body : state.awake) require_fit(body < bodies && model.inertias[body].mass > 0);
}

void write_run(const Run& run, const ByteSink& sink) {
  ArchiveWriter<SavedFields>::stream(sink, run, SavedFields::forms_of(run), SavedFields::clusters_of(run));
}

}  // namespace

void SavedFields::check_fit(const Run& run) {
  check_state_fits(run.model_, run.state_);
  for (const auto& [start, pushed, cued] : run.kept_) {
    if (start) check_state_fits(run.model_, *start);
    const auto is_body = [&](BodyId body) { return body < run.state_.bodies.size(); };
    require_fit(std::ranges::all_of(pushed, is_body) && std::ranges::all_of(cued, is_body));
  }
  require_fit(run.frame_.bodies.size() == (run.frames_ == 0 ? 0 : run.state_.bodies.size()));
  require_fit(run.unlogged_.size() <= 2 && run.ends_.size() <= 2);
  for (std::int64_t step = run.steps_ - std::ssize(run.unlogged_); run.steps_past_frames() && step < run.steps_;
       ++step) {
    require_fit(step >= 0 && run.ends_.size() == 2);
    const Snapshot& end = run.ends_[step % 2];
    for (const std::size_t size : {end.motions.size(), end.roles.size(), end.touched.size()})
      require_fit(size == run.state_.bodies.size() && end.versions.has_size(size));
  }
  for (const auto& [trigger, body] : run.triggers_.inside_)
    require_fit(std::max(trigger, body) < run.state_.bodies.size() && !run.model_.scene.triggers.empty());
  require_fit(run.script_.steering.results.size() == run.script_.targets.size());
  for (const Nudge& nudge : run.script_.steering.nudges)
    require_fit(nudge.body < run.state_.bodies.size() &&
                (nudge.other < run.state_.bodies.size() || nudge.other == kNone));
  require_fit(run.steps_ >= 0 && run.frames_ >= 0);
  require_fit(run.monitor_.warnings_given_ <= run.monitor_.report_.warnings.size());
}

void SavedFields::restore_glue(const Clusters& clusters, Run& run) {
  const std::vector<State*> states = states_of(run);
  require_fit(states.size() == clusters.size());
  for (std::size_t i = 0; i < states.size(); ++i) require_fit(restore_clusters(run.model_, clusters[i], *states[i]));
}

void SavedFields::restore_colliders(const Forms& forms, Run& run) {
  DeformedColliders& deformed = run.stepper_.deformed_;
  for (const auto& [body, step] : forms) {
    require_fit(body < run.model_.bodies.size() && std::isfinite(step.first) && step.second > 0);
    deform_body(run.model_, body, step.first, step.second, deformed);
  }
  for (BodyId body = 0; body < run.model_.bodies.size(); ++body) {
    const Collider* collider = forms.contains(body) ? &deformed.at(body).collider : run.model_.bodies[body].collider;
    run.state_.placements[body].collider = collider;
    for (Run::KeptStep& kept : run.kept_) {
      if (kept.start) kept.start->placements[body].collider = collider;
    }
  }
}

void save_run(const Run& run, const ByteSink& sink) {
  std::string part;
  write_run(run, [&](std::string_view bytes) {
    if (part.size() + bytes.size() > kLargestPart) {
      sink(part);
      part.clear();
    }
    part += bytes;
  });
  sink(part);
}

std::string save_run(const Run& run, std::string start) {
  write_run(run, [&](std::string_view bytes) { start += bytes; });
  return start;
}

void restore_run(std::string_view bytes, Run& run) {
  ArchiveReader<SavedFields> archive(bytes);
  SavedFields::Forms forms;
  SavedFields::Clusters clusters;
  archive(run, forms, clusters);
  if (!archive.is_used_up()) throw UnfitSavedRun("there are stray bytes after its end");
  admit_latent_bodies(run.model(), run.state());
  SavedFields::check_fit(run);
  SavedFields::restore_colliders(forms, run);
  SavedFields::restore_glue(clusters, run);
}

}  // namespace kiln
