#include "io/mesh/usd/implicit_shapes.h"

#include "core/geometry/shown_mesh.h"
#include "core/math/elementary.h"

namespace kiln::usd {
namespace {

RenderMesh mesh_of_primitive(const Primitive& primitive) {
  return shown_mesh(Shape{{{primitive}}}, ShownGeometry::kDisplay);
}

// Along y: the hull of two discs, or of two balls.
RenderMesh tapered_mesh(double bottom, double top, double height, bool has_caps) {
  const int segments = TessellationDetail().segments, rings = has_caps ? segments / 4 : 0;
  std::vector<Vec3> points;
  for (const auto& [radius, level] : {std::pair{bottom, -height / 2}, {top, height / 2}}) {
    for (int ring = -rings; ring <= rings; ++ring) {
      const double latitude = 2.0 * ring / segments, across = radius * math::cos_pi(latitude);
      for (int step = 0; step < (across > 0 ? segments : 1); ++step) {
        const double longitude = 2.0 * step / segments;
        points.push_back({across * math::cos_pi(longitude), level + radius * math::sin_pi(latitude),
                          across * math::sin_pi(longitude)});
      }
    }
  }
  return mesh_of_primitive(Hull{std::make_shared<ConvexHull>(build_convex_hull(points))});
}

// It faces y.
RenderMesh rectangle_mesh(double along_x, double along_z) {
  const double x = along_x / 2, z = along_z / 2;
  RenderMesh mesh{{{-x, 0, z}, {x, 0, z}, {x, 0, -z}, {-x, 0, -z}}, {4}, {0, 1, 2, 3}};
  mesh.uv_sets.push_back({"st", {{{0, 0}, {1, 0}, {1, 1}, {0, 1}}}});
  triangulate_faces(mesh);
  return mesh;
}

bool are_sizes(std::initializer_list<double> lengths) {
  return std::ranges::all_of(lengths, [](double each) { return each > 0 && std::isfinite(each); });
}

ImplicitShape shape_along_y(const Reply& shape) {
  const std::string type = shape.at("type");
  const double radius = shape.value("radius", 0.0), height = shape.value("height", 0.0);
  if (type == "Cube") {
    const double size = shape.at("size");
    return {are_sizes({size}) ? mesh_of_primitive(Box{splat(size / 2)}) : RenderMesh()};
  }
  if (type == "Plane") {
    const double width = shape.at("width"), length = shape.at("length");
    if (!are_sizes({width, length})) return {};
    return {shape.at("axis") == "X" ? rectangle_mesh(length, width) : rectangle_mesh(width, length)};
  }
  const double bottom = shape.value("radiusBottom", radius),
               top = type == "Cone" ? 0 : shape.value("radiusTop", radius);
  const bool has_caps = type == "Capsule" || type == "Sphere";
  if (!are_sizes({bottom + top}) || bottom < 0 || top < 0) return {};
  if (has_caps && height == 0) return {mesh_of_primitive(Sphere{std::max(bottom, top)}), MeshForm::kSphere};
  if (!are_sizes({height})) return {};
  if (bottom != top) return {tapered_mesh(bottom, top, height, has_caps)};
  if (has_caps) return {mesh_of_primitive(Capsule{top, height / 2}), MeshForm::kCapsule};
  return {mesh_of_primitive(Cylinder{top, height / 2}), MeshForm::kCylinder};
}

}  // namespace

ImplicitShape implicit_shape_of(const Reply& shape) {
  constexpr Mat3 kYToX{{0, -1, 0}, kUnitX, kUnitZ};
  ImplicitShape made = shape_along_y(shape);
  const std::string axis = shape.at("axis");
  if (axis != "Y") made.mesh = transformed(std::move(made.mesh), {axis == "X" ? kYToX : kYUpToZUp});
  return made;
}

}  // namespace kiln::usd
