// Tries three aims from one saved state, plays the best, and bakes that throw for a renderer.
#include <kiln/kiln.h>

#include <iostream>

namespace {

constexpr const char* kLane = R"({"kiln": 1, "bodies": [
  {"name": "lane", "type": "static", "shape": {"type": "plane"}},
  {"name": "ball", "shape": {"type": "sphere", "radius": 0.11}, "mass": 7, "position": [0, 0.11, 3]},
  {"name": "pin_1", "shape": {"type": "box", "size": [0.08, 0.38, 0.08]}, "mass": 1.5, "position": [0.3, 0.19, 0]},
  {"name": "pin_2", "shape": {"type": "box", "size": [0.08, 0.38, 0.08]}, "mass": 1.5, "position": [0.2, 0.19, -0.26]},
  {"name": "pin_3", "shape": {"type": "box", "size": [0.08, 0.38, 0.08]}, "mass": 1.5, "position": [0.4, 0.19, -0.26]}]})";

// Returns the number of pins that fell.
int bowl(kiln::World& world, double aim) {
  world.apply_impulse("ball", {aim, 0, -42});
  world.step(2 * static_cast<int>(world.step_rate()));
  int fallen = 0;
  for (std::size_t i = 0; i < world.names().size(); ++i) {
    if (world.names()[i].starts_with("pin") && world.bodies().positions[i][1] < 0.15) ++fallen;
  }
  return fallen;
}

}  // namespace

int main() try {
  const kiln::Scene scene = kiln::Scene::from_json(kLane);
  kiln::World world(scene, {.record = true});
  const std::string start = world.save();

  double best_aim = 0;
  int most = -1;
  for (const double aim : {-4.0, 0.0, 4.0}) {
    const int fallen = bowl(world, aim);
    if (fallen > most) {
      most = fallen;
      best_aim = aim;
    }
    world.restore(start);
  }
  std::cout << "an aim of " << best_aim << " fells " << bowl(world, best_aim) << " pins\n";

  world.write_inputs("throw.json");
  kiln::BakeOptions options;
  options.inputs = "throw.json";
  kiln::bake(scene, {"throw.kiln", "throw.html"}, options);
  kiln::Cache cache("throw.kiln");
  const bool is_same = cache.frame(static_cast<double>(cache.last_frame())).positions == world.bodies().positions;
  std::cout << "the bake ends " << (is_same ? "on the same bits" : "elsewhere") << '\n';
  return is_same ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 2;
}
