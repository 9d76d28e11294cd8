// Usage: core_hashes THREADS [SIMD_TARGET]
//        core_hashes --targets
// Bakes scenes that between them use every shape, joint, force, integrator and subsystem, and prints a hash of each
// bake.
#include <bit>
#include <cinttypes>
#include <cstdio>

#include "core/build/fracture/bonds.h"
#include "core/build/fracture/fracture.h"
#include "core/mesh/decomposition.h"
#include "core/scene/liquids.h"
#include "core/scene/particles.h"
#include "core/solver/simd.h"
#include "tests/core/deformable/soft_scene.h"
#include "tests/core/support/specimens.h"

namespace kiln::testing {
namespace {

class BitHash {
 public:
  void add(double value) { hash_ = scramble(hash_ ^ std::bit_cast<std::uint64_t>(value)); }
  void add(const Vec3& v) {
    add(v.x);
    add(v.y);
    add(v.z);
  }
  void add(const std::vector<Vec3>& list) {
    for (const Vec3& v : list) add(v);
  }

  void add(const Frame& frame) {
    for (const DeformableSample& item : frame.deformables) {
      add(item.points);
      add(item.velocities);
      add(item.pin_force);
    }
    for (const std::vector<float>* field : {&frame.air.density, &frame.air.heat, &frame.air.velocity}) {
      for (const float value : *field) add(value);
    }
    for (const ParticleSample& set : frame.particles) {
      add(set.positions);
      add(set.velocities);
      add(set.surface.vertices);
      for (const double temperature : set.temperatures) add(temperature);
    }
    for (const BodySample& body : frame.bodies) {
      add(body.pose.position);
      add(body.pose.rotation.vector());
      add(body.pose.rotation.w);
      add(body.velocity);
      add(body.angular_velocity);
      add(body.asleep ? 1 : 0);
    }
    for (const JointLoad& joint : frame.joints) {
      add(joint.force);
      add(joint.torque);
    }
    for (const Event& event : frame.events) {
      add(event.time);
      add(event.point);
      add(event.impulse);
    }
    const FrameMetrics& metrics = frame.metrics;
    add(metrics.kinetic_energy);
    add(metrics.potential_energy);
    add(metrics.deepest_overlap);
    add(metrics.worst_residual);
  }

  std::uint64_t value() const { return hash_; }

 private:
  std::uint64_t hash_ = 0;
};

BodyId last_body(const TestScene& scene) { return static_cast<BodyId>(scene.bodies.size() - 1); }

// Two rows are thrown at each other, so that shapes meet the ground and other shapes.
TestScene every_shape(bool on_terrain) {
  TestScene scene(0.2, 0.5, 0.3);
  scene.surface().static_friction = 0.6;
  scene.surface().rolling_resistance = 0.002;
  on_terrain ? scene.add_fixed("terrain", terrain_of(8, 1, 0.03, 1), {0, -0.2, 0}) : scene.add_ground();
  std::vector<Specimen> all = specimens(0.2);
  all.push_back({"split", decompose(*ring_of(0.16, 0.05).mesh, {.tolerance = 0.1, .max_hulls = 4}).shape});
  RandomStream random(7);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double row = i % 2 == 0 ? -1 : 1;
    const std::size_t column = i / 2;
    const Vec3 place{0.8 * static_cast<double>(column) - 1.6, 0.4, 0.37 * row};
    BodyDescription& body = scene.add(all[i].name, all[i].shape, place, any_rotation(random));
    body.velocity = {0, -3, -2 * row};
    body.angular_velocity = any_point(random) * 4;
  }
  return scene;
}

TestScene every_joint() {
  TestScene scene(0.2);
  const Freedom limited{.low = -0.2, .high = 0.2, .friction = 0.1}, locked{.low = 0, .high = 0};
  const Freedom driven{.motor = MotorDescription{.keys = {{0, 3}}, .force_limit = 20}};
  const Freedom sprung{.stiffness = 200, .damping = 2};
  const std::pair<JointType, std::vector<Freedom>> kinds[] = {
      {JointType::kHinge, {driven}},
      {JointType::kHinge, {limited}},
      {JointType::kBall, {}},
      {JointType::kSlider, {sprung}},
      {JointType::kUniversal, {limited, {}}},
      {JointType::kFixed, {}},
      {JointType::kConeTwist, {{}, limited}},
      {JointType::kSixAxis, {sprung, locked, locked, limited, {}, locked}},
      {JointType::kDistance, {{.low = 0.5, .high = 0.5}}},
      {JointType::kRope, {{.high = 0.52}}}};
  for (const auto& [type, freedoms] : kinds) {
    const bool has_two_anchors = type == JointType::kDistance || type == JointType::kRope;
    const Vec3 anchor{0, 2, static_cast<double>(scene.joints.size())};
    const std::string name = "link" + std::to_string(scene.joints.size());
    scene.add(name, box_of(0.4, 0.1, 0.05), anchor + Vec3{0.3, 0, 0}).angular_velocity = {3, 2, 1};
    scene.joints.push_back({.name = name,
                            .type = type,
                            .a = last_body(scene),
                            .anchor = anchor,
                            .axis = kUnitZ,
                            .anchor_b = has_two_anchors ? anchor + Vec3{0, 0.5, 0} : Vec3{},
                            .second_axis = kUnitY,
                            .cone_y = 0.2,
                            .cone_z = 0.3,
                            .freedoms = freedoms});
  }
  scene.joints.push_back({.name = "gear",
                          .type = JointType::kGear,
                          .a = 0,
                          .b = 1,
                          .anchor = {0, 2, 0},
                          .axis = kUnitZ,
                          .anchor_b = {0, 2, 1},
                          .second_axis = kUnitZ,
                          .ratio = -2});
  return scene;
}

TestScene every_force(Integrator integrator) {
  TestScene scene(0.12);
  scene.solver.integrator = integrator;
  scene.add("crate", box_of(0.5, 0.3, 0.2), {0, 0.1, 0}, along_x()).angular_velocity = {5, 1, 9};
  scene.add("log", Cylinder{0.1, 0.4}, {2, 0, 0}, along_z());
  scene.add("buoy", Sphere{0.2}, {0, 0, 2});
  scene.springs.push_back({0, 1, {0.1, 0.1, 0}, {2, 0, 0.3}, 1.5, 300, 2});
  const Effect steady[] = {
      Push{.force = {3, 0, 1}, .torque = {0, 1, 0}, .point = Vec3{0, 0.2, 0}, .turns_with_body = true},
      Drag{0.1, 0.5, {3, 0, 0}, {.speed = 2, .period = 0.1, .size = 1, .seed = 3}},
      Attractor{.position = {1, 2, 1}, .strength = 40},
      Vortex{.position = {1, 0, 1}, .swirl = 30, .pull = 5, .lift = 2},
      Water{.damping = 1, .drag_coefficient = 1, .waves = {{0.05, 2}}}};
  for (const Effect& effect : steady) scene.forces.push_back({.effect = effect});
  scene.forces.push_back({.effect = Impulse{{5, 9, 0}, {0, 0, 1}}, .start = 0.031});
  scene.forces.push_back({.effect = Explosion{{1, -1, 0}, 5, 2, true}, .start = 0.07});
  return scene;
}

// Bodies are added in the order of their names, which glue relies on.
TestScene glued_pieces(std::uint32_t cells, Quality quality, double duration) {
  TestScene scene(duration);
  scene.solver.quality = quality;
  scene.timing.fps = {120, 1};
  BodyDescription& hammer = scene.add("a_hammer", Sphere{0.2}, {0.1, 0.6, 0.35});
  hammer.type = BodyType::kKinematic;
  hammer.keys = {{0, hammer.pose}, {0.1, {{0.1, 0.6, -0.1}, along_x()}}};
  scene.add_ground();
  BondSearch search{.supports = {last_body(scene)}};
  for (const Fragment& piece : fracture(shape_of(box_of(1, 1, 0.2)), {.cells = cells, .seed = 2})) {
    scene.add("piece" + std::to_string(1000 + piece.cell), piece.shape, piece.pivot + Vec3{0, 0.5, 0});
    search.bodies.push_back(last_body(scene));
  }
  for (const Bond& bond : find_bonds(scene, search)) scene.joints.push_back(glue_of(bond, 2e4));
  return scene;
}

// Large enough for the solver to divide it between threads.
TestScene large_island() {
  TestScene scene(0.02, 0.5, 0.2);
  scene.timing.fps = {100, 1};
  scene.add_ground();
  for (int i = 0; i < 450; ++i) {
    const int row = i / 90;
    scene.add(std::to_string(i), box_of(0.4, 0.2, 0.2), {0.41 * (i % 90) + 0.2 * (row % 2), 0.1 + 0.2 * row, 0});
  }
  scene.add("ball", Sphere{0.3}, {14, 0.6, 0.45}).velocity = {0, 0, -9};
  return scene;
}

TestScene sleeping_stack() {
  TestScene scene(1);
  scene.sleep_enabled = true;
  scene.add_ground();
  for (int i = 0; i < 3; ++i) scene.add("box" + std::to_string(i), cube_of(0.5), {0.05 * i, 0.25 + 0.51 * i, 0});
  return scene;
}

TestScene sparks_and_liquid() {
  TestScene scene(0.08, 0.5, 0.3);
  scene.solver.step_rate = 100;
  scene.add("float", cube_of(0.08), {0, 0.13, 0}).velocity = {0.2, -1, 0};
  scene.add_ground();
  const EmitterDescription source{.pose = {{0, 0.2, 0}}, .spread = splat(0.02), .rate = 2000, .speed = {1, 5}};
  const ParticleSystemDescription sparks{.name = "sparks",
                                         .emitter = source,
                                         .drag = 2,
                                         .turbulence = {.speed = 1},
                                         .heat = ParticleHeat{1200, 0.3, 0.1},
                                         .thermal_speed = 0.1};
  scene.particles = std::make_shared<ParticleScene>(ParticleScene{{sparks}});
  const LiquidFill pool{shape_of(box_of(0.16, 0.08, 0.16)), {{0, 0.04, 0}}};
  const LiquidDescription syrup{.name = "syrup", .viscosity = 0.5, .surface_tension = 0.07, .fills = {pool}};
  const LiquidFill heap{shape_of(cube_of(0.06)), {{0.12, 0.03, 0}}};
  const LiquidDescription sand{.name = "sand", .density = 1600, .fills = {heap}, .friction = 0.6};
  scene.liquids = std::make_shared<LiquidScene>(LiquidScene{0.02, {syrup, sand}});
  return scene;
}

TestScene stirred_fire() {
  TestScene scene(0.1);
  scene.add("crate", cube_of(0.4), {0.2, 0.26, 0}).velocity = {-1, -2, 0};
  scene.add_ground();
  scene.forces.push_back({.effect = Explosion{{0, 0, 0}, 1, 5, true}, .start = 0.03});
  const ParticleSystemDescription fire{.name = "fire",
                                       .emitter = {.pose = {{-0.1, 0.2, 0}}, .spread = splat(0.05), .rate = 500},
                                       .width = {0.2, 0.2},
                                       .is_gas = true,
                                       .gravity_scale = 0,
                                       .drag = 10,
                                       .wind = {0, 0, 1},
                                       .turbulence = {.speed = 0.5},
                                       .heat = ParticleHeat{1200, 0.3, 1}};
  const AirDescription air{.cell_size = 0.07,
                           .usual_cells = 3e4,
                           .pushes_bodies = true,
                           .fires = {"fire"},
                           .burn_rate = 4,
                           .flame = {1200, 0.3, 1}};
  scene.particles = std::make_shared<ParticleScene>(ParticleScene{{fire}, air});
  return scene;
}

void print_hashes(int threads) {
  const std::pair<const char*, TestScene> scenes[] = {{"shapes_on_a_plane", every_shape(false)},
                                                      {"shapes_on_terrain", every_shape(true)},
                                                      {"joints", every_joint()},
                                                      {"rk45", every_force(Integrator::kRk45)},
                                                      {"backward_euler", every_force(Integrator::kBackwardEuler)},
                                                      {"midpoint", every_force(Integrator::kMidpoint)},
                                                      {"symplectic_euler", every_force(Integrator::kSymplecticEuler)},
                                                      {"euler", every_force(Integrator::kEuler)},
                                                      {"glued_pieces", glued_pieces(8, Quality::kFilm, 0.05)},
                                                      {"glued_clusters", glued_pieces(130, Quality::kDraft, 0.017)},
                                                      {"large_island", large_island()},
                                                      {"sleeping_stack", sleeping_stack()},
                                                      {"deformables", mixed_scene(0.08)},
                                                      {"sparks_and_liquid", sparks_and_liquid()},
                                                      {"stirred_fire", stirred_fire()}};
  for (const auto& [name, scene] : scenes) {
    const Baked baked = scene.bake({.threads = threads});
    BitHash hash;
    std::size_t events = 0;
    for (const Frame& frame : baked.frames) {
      hash.add(frame);
      events += frame.events.size();
    }
    std::printf("%016" PRIx64 "  %s: %zu events\n", hash.value(), name, events);
    std::fflush(stdout);
  }
}

}  // namespace
}  // namespace kiln::testing

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments == std::vector<std::string>{"--targets"}) {
    for (const std::string& name : kiln::simd_targets()) std::puts(name.c_str());
    return 0;
  }
  const auto force = [](const std::string& name) {
    return kiln::use_simd_target(name) && kiln::simd_target_in_use() == name;
  };
  if (arguments.empty() || arguments.size() > 2 || (arguments.size() == 2 && !force(arguments[1]))) {
    std::fputs("usage: core_hashes THREADS [SIMD_TARGET], or core_hashes --targets\n", stderr);
    return 2;
  }
  kiln::testing::print_hashes(std::stoi(arguments[0]));
}
