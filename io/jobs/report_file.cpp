#include "io/jobs/report_file.h"

#include <nlohmann/json.hpp>

#include "core/scene/deformables.h"
#include "core/scene/keywords.h"
#include "io/jobs/assessment.h"
#include "io/scene/kind_words.h"

namespace kiln {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

Json name_of(BodyId body, const SceneDescription& scene) {
  return body == kNone ? Json() : Json(scene.bodies[body].name);
}

Json frame_number(double frame) {
  return frame == std::floor(frame) ? Json(static_cast<std::int64_t>(frame)) : Json(frame);
}

Json to_json(const Extreme& extreme, const SceneDescription& scene) {
  return {{"value", extreme.value},
          {"frame", extreme.a == kNone && extreme.value == 0 ? Json() : frame_number(extreme.frame)},
          {"body", name_of(extreme.a, scene)},
          {"other", name_of(extreme.b, scene)}};
}

Json overlap_section(const Report& report, const SceneDescription& scene) {
  Json at_start = Json::array();
  for (const StartOverlap& overlap : report.start_overlaps) {
    at_start.push_back(
        {{"body", name_of(overlap.a, scene)}, {"other", name_of(overlap.b, scene)}, {"depth", overlap.depth}});
  }
  return {{"deepest", to_json(report.deepest_overlap, scene)}, {"at_start", std::move(at_start)}};
}

Json energy_section(const Report& report, const SceneDescription& scene) {
  return {{"first", report.first_energy},
          {"last", report.last_energy},
          {"largest_rise", to_json(report.largest_energy_rise, scene)}};
}

Json solver_section(const Report& report, const SceneDescription& scene) {
  Json over_tolerance = Json::array();
  for (const OverTolerance& entry : report.over_tolerance) {
    over_tolerance.push_back(to_json(entry.worst, scene));
    over_tolerance.back()["steps"] = entry.steps;
  }
  return {{"quality", word_for(scene.solver.quality)},
          {"integrator", word_for(scene.solver.integrator)},
          {"step_rate", report.step_rate},
          {"tolerance", report.tolerance},
          {"worst_residual", to_json(report.worst_residual, scene)},
          {"steps_over_tolerance", report.steps_over_tolerance},
          {"over_tolerance", std::move(over_tolerance)},
          {"solves", report.solves},
          {"sweeps", report.sweeps},
          {"newton_solves", report.newton_solves},
          {"newton_iterations", report.newton_iterations}};
}

Json settle_section(const SettleOutcome& outcome, const SceneDescription& scene) {
  Json restless = Json::array(), fell_out = restless, stuck = restless, moved_far = restless, unstable = restless,
       drift;
  for (const RestlessBody& body : outcome.restless) {
    restless.push_back({{"body", name_of(body.body, scene)}, {"speed", body.speed}});
    if (body.body == kNone) restless.back()["object"] = name_of(body, scene);
  }
  for (const BodyId body : outcome.fell_out) fell_out.push_back({{"body", name_of(body, scene)}});
  for (const StuckBody& body : outcome.stuck) {
    stuck.push_back(
        {{"body", name_of(body.body, scene)}, {"other", name_of(body.other, scene)}, {"depth", body.depth}});
  }
  for (const MovedBody& body : outcome.moved_far) {
    moved_far.push_back({{"body", name_of(body.body, scene)}, {"distance", body.distance}});
  }
  for (const BodyId body : outcome.unstable) unstable.push_back({{"body", name_of(body, scene)}});
  if (outcome.drift) {
    drift = {{"distance", outcome.drift->distance},
             {"body", name_of(outcome.drift->body, scene)},
             {"seconds", outcome.drift->seconds}};
    if (const std::uint32_t item = outcome.drift->deformable; item != kNone) {
      drift["object"] = scene.deformables->items[item].name;
      drift["object_distance"] = outcome.drift->deformable_distance;
    }
  }
  return {{"settled", outcome.restless.empty()},
          {"drift", std::move(drift)},
          {"woken", outcome.woken},
          {"kept", outcome.kept},
          {"restless", std::move(restless)},
          {"fell_out", std::move(fell_out)},
          {"stuck", std::move(stuck)},
          {"moved_far", std::move(moved_far)},
          {"unstable", std::move(unstable)}};
}

Json warnings_section(const RunRecord& record, const SceneDescription& scene) {
  Json warnings = Json::array();
  const auto add = [&](const Warning& warning, Json frame) {
    warnings.push_back({{"kind", warning.kind},
                        {"message", warning.message},
                        {"frame", std::move(frame)},
                        {"body", name_of(warning.a, scene)},
                        {"other", name_of(warning.b, scene)}});
    if (!warning.object.empty()) warnings.back()["object"] = warning.object;
  };
  for (const std::string& message : record.input_warnings) add({"input", message}, {});
  for (const Warning& warning : record.report.warnings) add(warning, frame_number(warning.frame));
  return warnings;
}

Json outcomes_section(const std::vector<OutcomeResult>& results) {
  Json outcomes = Json::array();
  for (const OutcomeResult& result : results) {
    outcomes.push_back({{"type", word_for(result.type)},
                        {"claim", result.claim},
                        {"met", result.met()},
                        {"miss", result.met() ? Json() : Json(result.miss)}});
  }
  return outcomes;
}

Json vector_json(const Vec3& v) { return {v.x, v.y, v.z}; }

void add_steering(const RunRecord& record, const SceneDescription& scene, Json& root) {
  const auto frame_at = [&](double time) {
    const Timing& timing = scene.timing;
    return static_cast<double>(timing.start_frame) +
           (time - timing.pre_roll) / timing.time_scale * timing.fps.per_second();
  };
  const auto miss_json = [](const TargetMiss& miss) {
    return miss.is_absent ? Json()
                          : Json{{"distance", length(miss.offset)}, {"degrees", length(miss.turn) * 180 / kPi}};
  };
  const Steering& steering = record.report.steering;
  for (std::size_t t = 0; t < record.targets.size(); ++t) {
    const Target& target = record.targets[t];
    const TargetResult& result = steering.results[t];
    root["targets"].push_back({{"body", name_of(target.body, scene)},
                               {"frame", frame_at(target.time)},
                               {"met", miss_ratio(target, result.baked) <= 1},
                               {"miss", miss_json(result.baked)},
                               {"miss_with_no_change", miss_json(result.undirected)}});
  }
  root["changes"] = Json::array();
  for (const Nudge& nudge : steering.nudges) {
    root["changes"].push_back({{"kind", nudge.is_start ? "start" : "impact"},
                               {"frame", frame_at(nudge.time)},
                               {"body", name_of(nudge.body, scene)},
                               {"other", name_of(nudge.other, scene)},
                               {"share", nudge.share},
                               {"velocity", vector_json(nudge.change.linear)},
                               {"angular_velocity", vector_json(nudge.change.angular)}});
  }
}

Json to_json(const DeformableTally& item) {
  const auto [x, y, z] = item.last_pin_force;
  return {{"name", item.name},
          {"kind", word_for(item.kind)},
          {"points", item.points},
          {"triangles", item.triangles},
          {"asleep_at_end", item.asleep_at_end},
          {"tears",
           {{"splits", item.splits},
            {"first_frame", item.first_torn_frame ? frame_number(*item.first_torn_frame) : Json()}}},
          {"pin_force",
           {{"largest", item.largest_pin_force},
            {"frame", item.largest_pin_force > 0 ? frame_number(item.largest_pin_force_frame) : Json()},
            {"last", {x, y, z}}}}};
}

Json to_json(const ParticleTally& item) {
  return {{"name", item.name},
          {"kind", word_for(item.kind)},
          {"most", item.most},
          {"most_frame", frame_number(item.most_frame)},
          {"at_end", item.at_end},
          {"most_surface_triangles", item.most_surface_triangles ? Json(*item.most_surface_triangles) : Json()}};
}

Json time_section(const RunRecord& record) {
  Json stages = Json::object();
  for (const StageTime& stage : record.report.stage_times) stages[stage.stage] = stage.seconds;
  return {{"total", record.wall_seconds}, {"stages", std::move(stages)}};
}

}  // namespace

std::string report_text(const RunRecord& record, const SceneDescription& scene) {
  const Report& report = record.report;
  const Assessment assessment = assess(record, scene);
  Json root = {{"kiln_report", kReportVersion},
               {"kiln_version", KILN_VERSION},
               {"command", record.settle ? "settle" : "bake"},
               {"verdict", assessment.text},
               {"trusted", assessment.is_trusted},
               {"units", word_for(scene.unit)},
               {"bodies", scene.bodies.size()},
               {"frames", report.frames},
               {"steps", report.steps},
               {"simulated_seconds", report.simulated_seconds},
               {"awake_at_end", report.awake_at_end}};
  if (record.settle) root["settle"] = settle_section(*record.settle, scene);
  root["overlap"] = overlap_section(report, scene);
  root["energy"] = energy_section(report, scene);
  root["solver"] = solver_section(report, scene);
  if (!record.settle) root["outcomes"] = outcomes_section(record.outcomes.claims);
  if (!record.targets.empty()) add_steering(record, scene, root);
  const auto& [deformables, particles] = record.outcomes.objects;
  for (const DeformableTally& item : deformables) root["deformables"].push_back(to_json(item));
  for (const ParticleTally& item : particles) root["particles"].push_back(to_json(item));
  if (const std::optional<LoopSeam>& seam = record.seam) {
    root["loop_seam"] = {{"distance", seam->distance},
                         {"name", seam->name.empty() ? Json() : Json(seam->name)},
                         {"frame", seam->name.empty() ? Json() : Json(frame_number(seam->frame))}};
  }
  root["warnings"] = warnings_section(record, scene);
  root["warnings_left_out"] = report.warnings_left_out;
  root["wall_seconds"] = time_section(record);
  // A warning may hold a file's name, which need not be UTF-8.
  return root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace kiln
