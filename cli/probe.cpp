#include <charconv>

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/console_listener.h"
#include "cli/shared_options.h"
#include "cli/summary.h"
#include "core/base/error.h"
#include "core/run/liquid_probe.h"

namespace kiln::cli {
namespace {

Vec3 parse_place(const std::string& text) {
  Vec3 place;
  const char *next = text.data(), *end = next + text.size();
  for (int axis = 0; axis < 3; ++axis) {
    const auto [stop, error] = std::from_chars(next, end, place[axis]);
    const bool ends_well = axis == 2 ? stop == end : stop != end && *stop == ',';
    if (error != std::errc() || !ends_well || !std::isfinite(place[axis]))
      throw InputError("--at " + text + ": expected X,Y,Z, as in 0,0.5,-2");
    next = stop + 1;
  }
  return place;
}

std::string probe_row(const SampleTime& when, const Vec3& place, const liquid::FieldSample& sample, double metres) {
  std::string line;
  for (const double value :
       {when.frame, when.time, place.x, place.y, place.z, sample.fill, sample.density / (metres * metres * metres),
        sample.pressure / metres, sample.velocity.x, sample.velocity.y, sample.velocity.z}) {
    append_number(line, value);
    line += ',';
  }
  line.back() = '\n';
  return line;
}

struct ProbeArguments {
  InputOptions input;
  std::vector<Vec3> points;
  int threads = 0;
};

void declare_probe(Command& command, ProbeArguments& arguments) {
  Option& at = command.add({"--at"}, "X,Y,Z", "A point, in scene units; may be repeated",
                           [&](const std::string& text) { arguments.points.push_back(parse_place(text)); });
  at.required = at.repeats = true;
  add_scene_options(command, arguments.input);
  add_state_option(command, arguments.input.state);
  add_threads_option(command, arguments.threads);
  add_frame_options(command, arguments.input);
}

ExitStatus run_probe(const ProbeArguments& arguments) {
  const Inputs inputs = load_and_log(arguments.input);
  const SceneDescription& scene = inputs.scene;
  if (!scene.liquids) {
    throw InputError(arguments.input.scene.string() + R"(: there is nothing to probe; add "liquids" to the scene)");
  }
  print_result("frame,time,x,y,z,fill,density,pressure,vx,vy,vz\n");
  ConsoleListener console;
  const RunOptions run = begin_simulation(inputs, arguments.threads, {"probing"}, console);
  const Report report = probe_liquids(scene, run, [&](const SampleTime& when, const auto& fields) {
    std::string rows;
    for (const Vec3& point : arguments.points) rows += probe_row(when, point, fields.at(point), metres_in(scene.unit));
    print_result(rows);
  });
  log_warnings(report.warnings, report.warnings_left_out, scene);
  return ExitStatus::kDone;
}

}  // namespace

Command probe_command() {
  return make_command("probe", "Simulate a scene, and print its liquid's density, pressure and velocity at points",
                      declare_probe, run_probe);
}

}  // namespace kiln::cli
