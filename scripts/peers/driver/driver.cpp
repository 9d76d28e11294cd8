#include "scripts/peers/driver/driver.h"

#include <getopt.h>

#include <cstdio>

#include "core/base/error.h"
#include "core/rigid/keyframes.h"
#include "core/scene/accuracy.h"
#include "core/scene/find_body.h"
#include "core/text/text.h"
#include "core/world/stage_clock.h"
#include "io/export/formats.h"
#include "io/json/json_document.h"
#include "io/platform/interruption.h"
#include "io/scene/read_scene.h"
#include "io/scene/read_spec.h"
#include "io/state/state_file.h"

namespace kiln::peers {
namespace {

constexpr const char* kUsage =
    "usage: bake SCENE [-o FILE]... [--report FILE] [--state FILE] [--awake] [--threads N] [--duration SECONDS]\n"
    "       [--fps RATE] [--quality NAME] [--step-rate HZ] [--set PATH=VALUE]... [--tuned] [--quiet]";

struct Arguments {
  std::string scene, state, report;
  std::vector<std::string> outputs;
  SceneOptions scene_options;
  int threads = 1;
  bool all_awake = false, tuned = false, quiet = false;
};

Arguments parse_arguments(int argc, char** argv) {
  constexpr option kOptions[] = {{"output", 1, nullptr, 'o'},
                                 {"report", 1, nullptr, 'r'},
                                 {"state", 1, nullptr, 's'},
                                 {"awake", 0, nullptr, 'a'},
                                 {"threads", 1, nullptr, 't'},
                                 {"duration", 1, nullptr, 'd'},
                                 {"fps", 1, nullptr, 'f'},
                                 {"quality", 1, nullptr, 'Q'},
                                 {"step-rate", 1, nullptr, 'h'},
                                 {"set", 1, nullptr, 'S'},
                                 {"quiet", 0, nullptr, 'q'},
                                 {"tuned", 0, nullptr, 'T'},
                                 {}};
  Arguments arguments;
  for (int code = 0; (code = getopt_long(argc, argv, "o:q", kOptions, nullptr)) != -1;) {
    const std::string value = optarg != nullptr ? optarg : "";
    const auto set = [&](const std::string& path, const std::string& text) {
      arguments.scene_options.overrides.push_back({path, text, path + "=" + text});
    };
    switch (code) {
      case 'o': arguments.outputs.push_back(value); break;
      case 'r': arguments.report = value; break;
      case 's': arguments.state = value; break;
      case 'a': arguments.all_awake = true; break;
      case 'T': arguments.tuned = true; break;
      case 'q': arguments.quiet = true; break;
      case 't': arguments.threads = std::atoi(value.c_str()); break;
      case 'd': set("time.duration", value); break;
      case 'f': set("time.fps", value); break;
      case 'Q': set("solver.quality", value); break;
      case 'h': set("solver.step_rate", value); break;
      case 'S':
        if (value.find('=') == std::string::npos) throw InputError("--set " + value + ": expected PATH=VALUE");
        set(value.substr(0, value.find('=')), value.substr(value.find('=') + 1));
        break;
      default: throw InputError(kUsage);
    }
  }
  if (argc - optind != 2 || std::string_view(argv[optind]) != "bake") throw InputError(kUsage);
  if (arguments.threads < 1) throw InputError("--threads takes a whole number from 1 up");
  arguments.scene = argv[optind + 1];
  return arguments;
}

void warn_of_materials(const SceneDescription& scene, std::vector<std::string>& warnings) {
  std::vector<bool> used(scene.materials.size());
  for (const BodyDescription& body : scene.bodies) used[body.material] = true;
  for (std::size_t i = 0; i < used.size(); ++i) {
    const Material& material = scene.materials[i];
    const Surface& surface = material.surface;
    const bool plain = surface.static_friction == surface.friction && !surface.resists() &&
                       material.friction_rule == CombineRule::kDefault &&
                       material.restitution_rule == CombineRule::kDefault;
    if (plain || !used[i]) continue;
    warnings.push_back("of the material " + in_quotes(material.name) +
                       ", only density, friction, restitution and damping are mapped");
  }
}

// An engine on the physics clock, and the frames that it gives.
class PeerRun {
 public:
  PeerRun(const SceneDescription& description, const PeerScene& scene, std::unique_ptr<Engine> engine)
      : description_(description),
        scene_(scene),
        engine_(std::move(engine)),
        step_rate_(accuracy_of(description.solver, description.timing.fps).step_rate) {
    for (const BodyDescription& body : description.bodies) frame_.bodies.push_back({body.pose, {}, {}, false, false});
    for (std::uint32_t i = 0; i < scene.bodies.size(); ++i) {
      if (scene.bodies[i].type == BodyType::kKinematic) keyed_.push_back(i);
    }
  }

  Shot shot() const {
    const SceneDescription& from = description_;
    Shot shot{.unit = from.unit, .up = from.up, .timing = from.timing, .step_rate = step_rate_, .shapes = from.shapes};
    for (const Material& material : from.materials) shot.materials.push_back({material.name, material.colour});
    for (const BodyDescription& body : from.bodies) {
      const BodyInertia& inertia = scene_.inertias[shot.bodies.size()];
      shot.bodies.push_back(
          {body.name, body.type, body.shape, body.display, body.material, inertia.mass, inertia.frame.position});
    }
    return shot;
  }

  // Stops at the nearest step: a blend of two would show overlaps that the engine never had.
  void advance_to(double time) {
    while (steps_ < std::llround(time * step_rate_)) {
      const double end = static_cast<double>(++steps_) / step_rate_;
      for (const std::uint32_t i : keyed_) {
        const BodyId id = scene_.bodies[i].id;
        const Motion goal = keyed_motion(description_.bodies[id], scene_.inertias[id], end, Side::kBefore);
        engine_->aim(i, scaled(goal.pose, scene_.metres), 1 / step_rate_);
      }
      engine_->step(1 / step_rate_);
    }
  }

  // A body whose numbers are no longer finite is absent from the frame.
  const Frame& frame(const SampleTime& when) {
    frame_.when = when;
    frame_.metrics.awake_bodies = 0;
    for (std::uint32_t i = 0; i < scene_.bodies.size(); ++i) {
      const PeerBody& body = scene_.bodies[i];
      BodySample& sample = frame_.bodies[body.id];
      sample.present = true;
      if (body.type == BodyType::kStatic) continue;
      const auto [pose, velocity] = engine_->motion_of(i);
      sample.present = is_finite(pose.position + velocity.linear + velocity.angular) && is_finite(pose.rotation);
      if (!sample.present) continue;
      Pose pivot = pivot_pose(scene_.inertias[body.id], {pose.position / scene_.metres, normalized(pose.rotation)});
      if (dot(pivot.rotation, sample.pose.rotation) < 0) pivot.rotation = -pivot.rotation;
      const bool dynamic = body.type == BodyType::kDynamic;
      sample = {pivot, velocity.linear / scene_.metres, velocity.angular, dynamic && engine_->is_asleep(i)};
      if (dynamic && !sample.asleep) ++frame_.metrics.awake_bodies;
    }
    return frame_;
  }

  // The keys of kiln's report that a peer can fill.
  std::string report_text(const StageClock& clock) const {
    std::string stages;
    double total = 0;
    for (const StageTime& time : clock.times()) {
      stages += (stages.empty() ? "" : ", ") + in_quotes(time.stage) + ": " + number_text(time.seconds);
      total += time.seconds;
    }
    return R"({"kiln_report": 1, "bodies": )" + std::to_string(description_.bodies.size()) + R"(, "steps": )" +
           std::to_string(steps_) + R"(, "awake_at_end": )" + std::to_string(frame_.metrics.awake_bodies) +
           R"(, "wall_seconds": {"total": )" + number_text(total) + R"(, "stages": {)" + stages + "}}}\n";
  }

 private:
  const SceneDescription& description_;
  const PeerScene& scene_;
  std::unique_ptr<Engine> engine_;
  double step_rate_;
  std::vector<std::uint32_t> keyed_;
  std::int64_t steps_ = 0;
  Frame frame_;
};

// As a level's loader does.
void make_locked_and_stuck_static(const JsonValue& state, SceneDescription& scene) {
  for (const JsonValue& line : state.at("bodies").items()) {
    if (!line.boolean_or("locked", false) && !line.boolean_or("stuck", false)) continue;
    BodyDescription& body = scene.bodies[find_body(scene, line.at("name").text())];
    body.type = BodyType::kStatic;
    body.pose = read_pose(line, body.pose);
  }
}

void bake_with(const Arguments& arguments, EngineFactory make_engine) {
  StageClock clock;
  LoadedScene loaded = read_scene(arguments.scene, arguments.scene_options);
  const SceneDescription& description = loaded.scene;
  OutputFiles files;
  for (const std::filesystem::path& input : loaded.files) files.protect(input);
  StoredState start;
  double rest_offset = 0;
  if (!arguments.state.empty()) {
    const JsonDocument state(arguments.state);
    start = read_state(state.root(), description, loaded.warnings);
    rest_offset = state.root().number_or("rest_offset", 0, kNonNegative);
    make_locked_and_stuck_static(state.root(), loaded.scene);
    files.protect(arguments.state);
  }
  warn_of_materials(description, loaded.warnings);
  if (arguments.quiet) loaded.warnings.clear();
  for (const std::string& warning : loaded.warnings) std::fprintf(stderr, "warning: %s\n", warning.c_str());

  const ExportOptions export_options;
  std::vector<std::unique_ptr<FrameSink>> sinks;
  for (const std::string& path : arguments.outputs) {
    const Format& format = format_of(path);
    sinks.push_back(format.make_sink(files.open(path), export_options));
  }
  AtomicFile* const report = arguments.report.empty() ? nullptr : &files.open(arguments.report);
  PeerScene scene = peer_scene(description, start, arguments.all_awake);
  scene.tuned = arguments.tuned;
  scene.rest_offset = rest_offset * scene.metres;
  PeerRun run(description, scene, make_engine(scene, arguments.threads));
  clock.charge(Stage::kSetUp);

  const Shot shot = run.shot();
  for (const auto& sink : sinks) sink->begin(shot);
  for (std::int64_t sample = 0; sample < sample_count(description.timing); ++sample) {
    const SampleTime when = sample_time(description.timing, sample);
    clock.charge(Stage::kOutput);
    run.advance_to(when.simulation_time);
    clock.charge(Stage::kSolve);
    const Frame& frame = run.frame(when);
    for (const auto& sink : sinks) sink->add(frame);
  }
  for (const auto& sink : sinks) sink->finish();
  clock.charge(Stage::kOutput);
  if (report != nullptr) report->write(run.report_text(clock));
  if (files.files().empty()) std::fputs(run.report_text(clock).c_str(), stdout);
  files.commit();
}

}  // namespace

int run_driver(int argc, char** argv, EngineFactory make_engine) {
  const auto fail = [](const std::exception& error, int status) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return status;
  };
  try {
    clean_up_on_interruption();
    bake_with(parse_arguments(argc, argv), make_engine);
    return 0;
  } catch (const InputError& error) {
    return fail(error, 2);
  } catch (const std::exception& error) {
    return fail(error, 3);
  }
}

}  // namespace kiln::peers
