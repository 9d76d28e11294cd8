// Usage: serial_time SCENE SECONDS
// Steps a scene at draft quality, and prints as JSON how much of the time lies outside loops that threads could share.
#include <cstdio>
#include <string>

#include "core/base/error.h"
#include "core/run/ordered_scene.h"
#include "core/run/run.h"
#include "io/scene/read_scene.h"

int main(int argc, char** argv) {
  try {
    if (argc != 3) throw kiln::InputError("usage: serial_time SCENE SECONDS");
    kiln::SceneDescription scene = kiln::read_scene(argv[1]).scene;
    scene.solver.quality = kiln::Quality::kDraft;
    const double seconds = std::stod(argv[2]);
    const kiln::OrderedScene ordered(scene);
    const kiln::RunOptions options;
    kiln::Run run(ordered.scene(), options, seconds);
    const kiln::SerialTime time = kiln::measure_serial_time([&] {
      while (run.state().time < seconds) run.step();
    });
    std::printf("{\"whole\": %g, \"serial\": %g}\n", time.whole, time.serial);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}
