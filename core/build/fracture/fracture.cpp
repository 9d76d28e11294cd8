#include "core/build/fracture/fracture.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/build/fracture/cell_cutter.h"
#include "core/build/fracture/exact_hulls.h"
#include "core/build/fracture/overlapping_solids.h"
#include "core/build/fracture/piece_surface.h"
#include "core/build/fracture/voronoi.h"
#include "core/geometry/tessellate.h"
#include "core/mesh/containment.h"

namespace kiln {
namespace {

constexpr int kMostMisses = 1'000'000;  // in a row, before the search for a seed is given up
constexpr double kDust = 1e-15;         // of the whole volume: less is a rounding error, not a fragment

Vec3 point_in(const Aabb& box, RandomStream& random) {
  Vec3 point;
  for (int axis = 0; axis < 3; ++axis) point[axis] = random.between(box.low[axis], box.high[axis]);
  return point;
}

// Its direction and its distance are both uniform.
Vec3 point_near(const FractureFocus& focus, RandomStream& random) {
  const double height = random.between(-1, 1), half_turns = random.between(0, 2), ring = std::sqrt(1 - square(height));
  const Vec3 direction{ring * math::cos_pi(half_turns), height, ring * math::sin_pi(half_turns)};
  return focus.point + direction * (focus.radius * random.between(0.05, 1));
}

// Those that are not in the focus come from draw(random).
template <class Draw>
std::vector<Vec3> place_seeds(const Shape& shape, const Aabb& bounds, const FracturePattern& pattern,
                              std::uint32_t count, const Draw& draw) {
  Containment containment;
  const auto is_inside = [&](const Vec3& point) {
    return contains(bounds, point) &&
           std::ranges::any_of(shape.parts, [&](const Part& part) { return containment.holds(part, point); });
  };
  const double focused = pattern.focus ? std::floor(pattern.focus->share * count + 0.5) : 0;
  std::vector<Vec3> seeds;
  for (std::uint32_t i = 0; i < count; ++i) {
    RandomStream random(pattern.seed, i);
    const bool is_focused = pattern.focus && i < focused;
    for (int misses = 0; seeds.size() == i; ++misses) {
      if (misses == kMostMisses) {
        throw InputError(is_focused ? "the focus does not reach into the body; its point is in the world, so move "
                                      "it onto the body or widen its radius"
                                    : "the body fills almost none of its bounds; give it thickness");
      }
      const Vec3 point = is_focused ? point_near(*pattern.focus, random) : draw(random);
      if (is_inside(point)) seeds.push_back(point);
    }
  }
  return seeds;
}

std::vector<ConvexCell> cells_for(const Shape& shape, const FracturePattern& pattern) {
  const std::vector<Vec3> vertices = tessellate(shape).mesh.vertices;
  const Aabb bounds = bounds_of(vertices), block = grown(bounds, 0.01 * min_component(bounds.size()));
  if (!pattern.impact) {
    const auto draw = [&](RandomStream& random) { return point_in(bounds, random); };
    return voronoi_cells(place_seeds(shape, bounds, pattern, pattern.cells, draw), block, pattern.grain);
  }
  const RadialCracks cracks(vertices, *pattern.impact, pattern.focus ? pattern.focus->radius : 0);
  const auto draw = [&](RandomStream& random) { return cracks.draw(random); };
  return cracks.cells(place_seeds(shape, bounds, pattern, RadialCracks::samples_for(pattern.cells), draw),
                      pattern.cells, block, pattern.seed);
}

Fragment fragment_of(SolidComponent component, RenderMesh shown, std::uint32_t cell, bool is_convex,
                     const FracturePattern& pattern) {
  const MassProperties mass = enclosed_mass_properties(component.mesh);
  Fragment fragment{cell, pattern.keeps_pivot ? Vec3{} : mass.centre, mass.centre, mass.volume};
  for (Vec3& vertex : component.mesh.vertices) vertex -= fragment.pivot;
  for (Vec3& vertex : shown.vertices) vertex -= fragment.pivot;
  fragment.shape = exact_hulls(component.mesh, is_convex);
  fragment.display.parts.emplace_back().primitive.emplace<Mesh>() = {
      .mesh = std::make_shared<TriangleMesh>(std::move(component.mesh)),
      .solid = true,
      .inner = {component.cut_triangles, pattern.inner_material},
      .render = std::make_shared<RenderSurface>(RenderSurface{std::make_shared<RenderMesh>(std::move(shown))})};
  if (fragment.shape.parts.empty()) fragment.shape = fragment.display;
  return fragment;
}

void show_as(RenderMesh shown, Fragment& fragment) {
  for (Vec3& vertex : shown.vertices) vertex -= fragment.pivot;
  std::get<Mesh>(fragment.display.parts[0].primitive).render =
      std::make_shared<RenderSurface>(RenderSurface{std::make_shared<RenderMesh>(std::move(shown))});
}

// The part of the display that is the same solid as this part of the shape, with faces of its own; or null. A convex
// mesh is such a twin of the hull that it collides as.
const Part* twin_of(const Part& part, const Shape& display) {
  if (!std::holds_alternative<Hull>(part.primitive)) return nullptr;
  const MassProperties own = mass_properties(Shape{{part}});
  const auto found = std::ranges::find_if(display.parts, [&](const Part& other) {
    const auto* mesh = std::get_if<Mesh>(&other.primitive);
    if (mesh == nullptr || !mesh->solid || other.pose != part.pose) return false;
    const MassProperties shown = mass_properties(Shape{{other}});
    return std::abs(shown.volume - own.volume) < 1e-4 * own.volume &&
           length(shown.centre - own.centre) < 1e-4 * length(bounds_of(mesh->mesh->vertices).size());
  });
  return found == display.parts.end() ? nullptr : &*found;
}

}  // namespace

std::vector<Fragment> fracture(const Shape& shape, const FracturePattern& pattern, const Shape& display) {
  check_rough_pieces(pattern.cells, pattern.roughness);
  const double volume = mass_properties(shape).volume;
  const CellCutter cutter(cells_for(shape, pattern), kDust * volume);
  const std::size_t cells = cutter.cells().size();
  const PieceSurfaces surfaces(display.parts.empty() ? shape : display, pattern.inner_material);

  std::vector<std::vector<Fragment>> by_cell(cells);
  CrackNetwork network;
  std::vector<std::pair<std::size_t, std::size_t>> places;  // of the network's shards in `by_cell`
  const bool overlaps_itself = volume < summed_mass_properties(shape).volume;
  for (const Part& part : overlaps_itself ? separate_shells(shape) : shape.parts) {
    CellCutter::Components components = cutter.cut(part);
    const Part* twin = twin_of(part, display);
    const CellCutter::Components twins = twin != nullptr ? cutter.cut(*twin) : CellCutter::Components(cells);
    const auto shown_solid = [&](std::size_t cell, const SolidComponent& component) -> const SolidComponent& {
      return twins[cell].size() == 1 ? twins[cell][0] : component;
    };
    if (pattern.roughness.amount > 0) {
      std::vector<Shard> shards;
      for (std::uint32_t cell = 0; cell < cells; ++cell) {
        for (std::size_t i = 0; i < components[cell].size(); ++i) {
          shards.push_back({cell, shown_solid(cell, components[cell][i])});
          places.emplace_back(cell, by_cell[cell].size() + i);
        }
      }
      add_shards(shards, cutter.cells(), network);
    }
    parallel_for(cells, 1, [&](std::size_t cell) {
      for (SolidComponent& component : components[cell]) {
        RenderMesh shown = surfaces.of(shown_solid(cell, component), cutter.walls_of(cell));
        by_cell[cell].push_back(fragment_of(std::move(component), std::move(shown), cell,
                                            !std::holds_alternative<Mesh>(part.primitive), pattern));
      }
    });
  }
  const std::vector<RoughShard> rough = roughen(std::move(network), pattern.roughness, pattern.grain, pattern.seed);
  parallel_for(rough.size(), 1, [&](std::size_t i) {
    if (!rough[i].solid.mesh.triangles.empty())
      show_as(surfaces.of(rough[i]), by_cell[places[i].first][places[i].second]);
  });
  if (overlaps_itself)
    parallel_for(cells, 1, [&](std::size_t cell) { join_overlapping(by_cell[cell], pattern.keeps_pivot); });
  std::vector<Fragment> all;
  for (std::vector<Fragment>& fragments : by_cell) {
    std::ranges::stable_sort(fragments, std::greater(), &Fragment::volume);
    std::ranges::move(fragments, std::back_inserter(all));
  }
  return all;
}

}  // namespace kiln
