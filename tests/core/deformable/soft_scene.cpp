#include "tests/core/deformable/soft_scene.h"

#include <map>
#include <numeric>

namespace kiln::testing {

SoftScene::SoftScene(double duration, double friction)
    : TestScene(duration, friction), items_(std::make_shared<DeformableScene>()) {
  deformables = items_;
}

DeformableDescription& SoftScene::add_deformable(DeformableDescription deformable) {
  deformable.name = "item" + std::to_string(items_->items.size());
  deformable.damping_time = 0.002;
  return items_->items.emplace_back(std::move(deformable));
}

DeformableDescription rope_through(const std::vector<Vec3>& points) {
  return {.form = Rope{{0, static_cast<std::uint32_t>(points.size())}, 0.005, 0.1, kInfinity, 1e-6, 1e-6},
          .points = points};
}

DeformableDescription rope_between(const Vec3& from, const Vec3& to, int segments) {
  std::vector<Vec3> points(segments + 1);
  for (int i = 0; i <= segments; ++i) points[i] = from + (to - from) * i / segments;
  return rope_through(points);
}

DeformableDescription cloth_grid(const Vec3& corner, const Vec3& u, const Vec3& v, int cells_u, int cells_v) {
  Cloth cloth{{}, 0.002, 0.2, 1000, 30, 1e-5, u};
  std::vector<Vec3> points;
  for (int j = 0; j <= cells_v; ++j) {
    for (int i = 0; i <= cells_u; ++i) {
      const std::uint32_t a = points.size(), b = a + 1, c = b + cells_u + 1, d = c - 1;
      points.push_back(corner + u * i / cells_u + v * j / cells_v);
      if (i == cells_u || j == cells_v) continue;
      cloth.triangles.push_back((i + j) % 2 == 0 ? Triangle{a, b, c} : Triangle{a, b, d});
      cloth.triangles.push_back((i + j) % 2 == 0 ? Triangle{a, c, d} : Triangle{b, c, d});
    }
  }
  return {.form = cloth, .points = points};
}

// Six tetrahedra around the diagonal of each cell, which is mirrored from one cell to the next.
DeformableDescription soft_box(const Vec3& low, const Vec3& size, std::array<int, 3> cells, double youngs_modulus) {
  DeformableDescription deformable;
  SoftSolid solid{.youngs_modulus = youngs_modulus};
  const auto index = [&](std::array<int, 3> at) { return (at[2] * (cells[1] + 1) + at[1]) * (cells[0] + 1) + at[0]; };
  for (int n = 0; n <= index(cells); ++n) {
    const std::array at{n % (cells[0] + 1), n / (cells[0] + 1) % (cells[1] + 1), n / (cells[0] + 1) / (cells[1] + 1)};
    deformable.points.push_back(low +
                                times(size, {1.0 * at[0] / cells[0], 1.0 * at[1] / cells[1], 1.0 * at[2] / cells[2]}));
    if (at[0] == cells[0] || at[1] == cells[1] || at[2] == cells[2]) continue;
    std::array axes{0, 1, 2};
    do {
      std::array corner{at[0] + at[0] % 2, at[1] + at[1] % 2, at[2] + at[2] % 2};
      Tetrahedron& tetrahedron = solid.tetrahedra.emplace_back();
      for (int k = 0; k < 4; ++k) {
        tetrahedron[k] = index(corner);
        if (k < 3) corner[axes[k]] += at[axes[k]] % 2 == 0 ? 1 : -1;
      }
    } while (std::next_permutation(axes.begin(), axes.end()));
  }
  std::map<Triangle, Triangle> faces;
  for (auto& [a, b, c, d] : solid.tetrahedra) {
    const std::vector<Vec3>& x = deformable.points;
    if (determinant({x[b] - x[a], x[c] - x[a], x[d] - x[a]}) < 0) std::swap(a, b);
    for (const Triangle& face : {Triangle{a, c, b}, Triangle{a, b, d}, Triangle{b, c, d}, Triangle{c, a, d}}) {
      Triangle key = face;
      std::ranges::sort(key);
      if (faces.erase(key) == 0) faces[key] = face;
    }
  }
  for (const auto& [key, face] : faces) solid.boundary.push_back(face);
  deformable.form = solid;
  return deformable;
}

DeformableDescription shell_ball(const Vec3& centre, double radius, double pressure) {
  const DeformableDescription cube = soft_box(splat(-1), splat(2), {4, 4, 4}, 1);
  Shell shell{std::get<SoftSolid>(cube.form).boundary, 0.002, 1, 2e4, 1e-3, pressure};
  std::vector<Vec3> points;
  std::map<std::uint32_t, std::uint32_t> numbers;
  for (Triangle& triangle : shell.triangles) {
    for (std::uint32_t& corner : triangle) {
      if (numbers.try_emplace(corner, points.size()).second)
        points.push_back(centre + normalized(cube.points[corner]) * radius);
      corner = numbers[corner];
    }
  }
  return {.form = shell, .points = points};
}

Pin pin_where(const DeformableDescription& deformable, const std::function<bool(const Vec3&)>& is_held) {
  Pin pin;
  for (std::uint32_t point = 0; point < deformable.points.size(); ++point) {
    if (is_held(deformable.points[point])) pin.points.push_back(point);
  }
  return pin;
}

SoftScene mixed_scene(double duration) {
  SoftScene scene(duration);
  scene.add_ground();
  scene.add("ball", Sphere{0.08}, {0.25, 0.5, 0.22}).velocity = {0, -4, 0};
  scene.forces.push_back({Drag{.wind = {2, 0, 0}, .gusts = {1}}});
  DeformableDescription& sheet = scene.add_deformable(cloth_grid({0, 0.3, 0}, kUnitX / 2, kUnitZ / 2, 8, 8));
  std::get<Cloth>(sheet.form).tear_strain = 0.1;
  sheet.pins = {pin_where(sheet, [](const Vec3& p) { return p.x == 0 || p.x == 0.5; })};
  scene.add_deformable(rope_between({0, 0.4, 0.4}, {0.6, 0.42, 0.45}, 8));
  std::get<SoftSolid>(scene.add_deformable(soft_box({0.15, 0, 0.15}, splat(0.15), {2, 2, 2}, 1e6)).form).yield_stress =
      5e3;
  scene.add_deformable(shell_ball({1.2, 0.3, 0}, 0.1, 1e3)).velocity = {-2, 0, 0};
  return scene;
}

std::string warnings_of(const Baked& baked) {
  std::string text;
  for (const Warning& warning : baked.report.warnings)
    text += warning.message + " in frame " + std::to_string(warning.frame) + "\n";
  return text;
}

Aabb bounds_around(const std::vector<Vec3>& points) {
  Aabb box;
  for (const Vec3& point : points) box = merged(box, point);
  return box;
}

Vec3 mean_of(const std::vector<Vec3>& values) {
  return std::accumulate(values.begin(), values.end(), Vec3{}) / static_cast<double>(values.size());
}

namespace {

// A sum of doubles without rounding, as parts of rising size that do not overlap.
struct ExactSum {
  std::vector<double> parts;

  void add(double value) {
    for (double& part : parts) {
      const double sum = part + value, taken = sum - part;
      part = (part - (sum - taken)) + (value - taken);
      value = sum;
    }
    parts.push_back(value);
    std::erase(parts, 0.0);
  }
  void add_product(double a, double b, double c) {
    for (const double part : {a * b, std::fma(a, b, -(a * b))}) {
      add(part * c);
      add(std::fma(part, c, -(part * c)));
    }
  }
};

int side_of(const Vec3& a, const Vec3& b, const Vec3& c, const Vec3& d) {
  const double rough = determinant({b - a, c - a, d - a});
  if (square(rough) > 1e-26 * length_squared(b - a) * length_squared(c - a) * length_squared(d - a))
    return rough > 0 ? 1 : -1;
  for (int axis = 0; axis < 3; ++axis) {
    if (a[axis] == b[axis] && a[axis] == c[axis] && a[axis] == d[axis]) return 0;
  }
  ExactSum sum;
  for (const Mat3& m : {Mat3{b, c, d}, Mat3{c, a, d}, Mat3{a, b, d}, Mat3{b, a, c}}) {
    for (int i = 0; i < 3; ++i) {
      sum.add_product(m.x[i], m.y[(i + 1) % 3], m.z[(i + 2) % 3]);
      sum.add_product(-m.x[i], m.y[(i + 2) % 3], m.z[(i + 1) % 3]);
    }
  }
  return sum.parts.empty() ? 0 : sum.parts.back() > 0 ? 1 : -1;
}

int edges_through(const std::vector<Vec3>& x, const Triangle& edges, const Triangle& face) {
  int count = 0;
  for (int k = 0; k < 3; ++k) {
    const std::uint32_t from = edges[k], to = edges[(k + 1) % 3];
    if (from == face[0] || from == face[1] || from == face[2] || to == face[0] || to == face[1] || to == face[2])
      continue;
    const Vec3 &p = x[from], &q = x[to], &a = x[face[0]], &b = x[face[1]], &c = x[face[2]];
    if (!overlaps(merged(Aabb{p, p}, q), merged(merged(Aabb{a, a}, b), c))) continue;
    if (side_of(a, b, c, p) * side_of(a, b, c, q) >= 0) continue;
    const auto [least, most] = std::minmax({side_of(p, q, a, b), side_of(p, q, b, c), side_of(p, q, c, a)});
    count += least >= 0 || most <= 0 ? 1 : 0;
  }
  return count;
}

}  // namespace

int count_crossings(const std::vector<Vec3>& points, const std::vector<Triangle>& triangles) {
  std::vector<std::pair<Aabb, Triangle>> boxed(triangles.size());
  for (std::size_t t = 0; t < triangles.size(); ++t)
    boxed[t] = {bounds_around({points[triangles[t][0]], points[triangles[t][1]], points[triangles[t][2]]}),
                triangles[t]};
  std::sort(boxed.begin(), boxed.end(), [](const auto& a, const auto& b) { return a.first.low.x < b.first.low.x; });
  int count = 0;
  for (const auto *a = boxed.data(), *end = a + boxed.size(); a != end; ++a) {
    for (const auto* b = a + 1; b != end && b->first.low.x <= a->first.high.x; ++b) {
      if (overlaps(a->first, b->first))
        count += edges_through(points, a->second, b->second) + edges_through(points, b->second, a->second);
    }
  }
  return count;
}

int count_crossings(const Shot& shot, const Frame& frame) {
  std::vector<Vec3> points;
  std::vector<Triangle> triangles;
  for (std::size_t i = 0; i < shot.deformables.size(); ++i) {
    std::vector<Triangle> own = shot.deformables[i].triangles;
    std::uint32_t added = shot.deformables[i].points;
    for (const Split& split : frame.deformables[i].splits) apply_split(split, added++, own);
    const std::uint32_t first = points.size();
    for (const auto& [a, b, c] : own) triangles.push_back({first + a, first + b, first + c});
    points.insert(points.end(), frame.deformables[i].points.begin(), frame.deformables[i].points.end());
  }
  return count_crossings(points, triangles);
}

}  // namespace kiln::testing
