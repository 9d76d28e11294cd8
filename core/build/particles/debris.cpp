#include "core/build/particles/debris.h"

#include "core/build/meshes/mesh_source.h"
#include "core/build/particles/emitter.h"
#include "core/geometry/shape_extent.h"

namespace kiln {
namespace {

constexpr ParticleRange kUsualSpin{4, 14};  // rad/s: chosen by eye, at about one or two turns in a second

// A particle rests half its width above the ground. With that as the mean of its three sides, a shape that lies in any
// rotation comes nearest to touching.
Shape at_unit_width(Shape shape) {
  const Aabb bounds = bounds_of(shape);
  for (Part& part : shape.parts) part.pose.position -= bounds.centre();
  const auto [x, y, z] = bounds.size();
  return scaled(std::move(shape), 3 / (x + y + z));
}

std::vector<Shape> shapes_of_nodes(const spec::Mesh& given, MeshTable& meshes, const SceneDescription& scene) {
  const MeshFile& file = meshes.load(*given.file, given.conventions, {ShapeUse::kDisplay});
  const Rig rig = rig_of(file, given.conventions, spec::Deformation().clip, scene);
  const Mat3 stretch = diagonal(scale_of(given.conventions.scale));
  std::vector<Shape> shapes;
  for (const std::uint32_t node : chosen_nodes(file, given.node)) {
    const auto make = [&] { return as_it_is(stretched(repaired(rig.source_of(std::array{node})), stretch)); };
    shapes.push_back(given.origin.blame(make, "node " + in_quotes(file.nodes[node].name) + ": "));
  }
  return shapes;
}

bool deforms_at_all(const Shape& shape) {
  return std::ranges::any_of(shape.parts, [](const Part& part) {
    const auto* mesh = std::get_if<Mesh>(&part.primitive);
    return mesh != nullptr && mesh->animation;
  });
}

void warn_of_fast_spin(const spec::Debris& given, double spin, BuildContext& context) {
  const Timing& timing = context.scene.timing;
  const double turn = spin * timing.time_scale / (timing.fps.per_second() * timing.samples_per_frame);
  if (turn <= kPi) return;
  context.warn(given.spin.given() ? given.spin.origin() : given.origin,
               "debris turns up to " + rounded_text(turn * 180 / kPi) +
                   R"( degrees between samples, and over 180 cannot be interpolated; lower its "spin", or raise )"
                   "--samples-per-frame");
}

}  // namespace

DebrisDescription debris_of(const spec::Debris& given, SceneTables& tables, BuildContext& context) {
  DebrisDescription debris{.spin = range_of(given.spin, kUsualSpin)};
  warn_of_fast_spin(given, debris.spin.high, context);
  bool has_file = false;
  for (const spec::ShapeRef& reference : *given.shapes) {
    const Shape whole = tables.shapes.made_for(reference, {ShapeUse::kDisplay})->shape;
    if (has_plane(whole)) given.shapes.fail("a plane has no size, so it cannot be debris; use a flat box");
    if (deforms_at_all(whole)) given.shapes.fail(R"(debris is rigid; leave out the mesh's "deform")");
    const auto* mesh = std::get_if<spec::Mesh>(&tables.shapes.definition_of(reference));
    const bool is_file = mesh != nullptr && mesh->file.given();
    has_file = has_file || is_file;
    for (Shape& shape :
         is_file&&* given.each_node ? shapes_of_nodes(*mesh, tables.meshes, context.scene) : std::vector{whole}) {
      debris.shapes.push_back(add_shape(at_unit_width(std::move(shape)), context.scene));
    }
  }
  if (!has_file) forbid(R"(this is for a mesh from a "file")", given.each_node);
  return debris;
}

}  // namespace kiln
