#include "core/build/fracture/cracked_solid.h"

#include <map>
#include <numeric>

#include "core/base/disjoint_sets.h"
#include "core/base/parallel.h"
#include "core/build/fracture/cell_cutter.h"
#include "core/build/fracture/piece_surface.h"
#include "core/geometry/tessellate.h"

namespace kiln {
namespace {

// Of the solid's size: the cells on the two sides of a face find its corners to within this.
constexpr double kWeldDistance = 1e-9;

// What one cell holds of one part of the solid, or one connected component of that.
struct CellBit {
  std::uint32_t cell = 0, part = 0;
  SolidComponent solid;
  double volume = 0;
  std::vector<std::uint32_t> facing;  // by cut triangle: the bit on its other side, or kNone
};

struct CutFace {
  std::uint32_t bit = 0, first = 0, end = 0;  // triangles
  Vec3 centre, area;
  std::uint32_t other = kNone;  // bit
};

// By point: the first of those that coincide with it.
std::vector<std::uint32_t> coincident_points(std::span<const Vec3> points, double distance) {
  std::vector<std::uint32_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  const auto along = [&](std::uint32_t i) { return dot(points[i], Vec3{0.5381637, 0.7129453, 0.4495171}); };
  std::ranges::sort(order, {}, [&](std::uint32_t i) { return std::pair(along(i), i); });
  DisjointSets sets(points.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (std::size_t j = i + 1; j < order.size() && along(order[j]) - along(order[i]) <= distance; ++j) {
      if (length(points[order[i]] - points[order[j]]) <= distance) sets.join(order[i], order[j]);
    }
  }
  for (std::uint32_t i = 0; i < order.size(); ++i) order[i] = sets.root_of(i);
  return order;
}

// The faces that cuts opened, each with the bit that has the same face the other way round.
std::vector<CutFace> matched_faces(std::span<CellBit> bits, double distance) {
  std::vector<CutFace> faces;
  for (std::uint32_t b = 0; b < bits.size(); ++b) {
    const auto& [mesh, cut_triangles, face_of] = bits[b].solid;
    bits[b].facing.assign(cut_triangles, kNone);
    for (std::uint32_t t = mesh.triangles.size() - cut_triangles; t < mesh.triangles.size();) {
      CutFace& face = faces.emplace_back(CutFace{b, t});
      Aabb bounds;
      for (; t < mesh.triangles.size() && face_of[t] == face_of[face.first]; ++t) {
        face.area += area_vector(mesh, mesh.triangles[t]);
        for (const std::uint32_t vertex : mesh.triangles[t]) bounds = merged(bounds, mesh.vertices[vertex]);
      }
      face.end = t;
      face.centre = bounds.centre();  // which is as exact as its corners, even for a sliver
    }
  }
  std::vector<Vec3> centres(faces.size());
  std::ranges::transform(faces, centres.begin(), &CutFace::centre);
  const std::vector<std::uint32_t> twins = coincident_points(centres, distance);
  for (std::uint32_t f = 0; f < faces.size(); ++f) {
    if (faces[twins[f]].bit == faces[f].bit) continue;
    faces[f].other = faces[twins[f]].bit;
    faces[twins[f]].other = faces[f].bit;
  }
  for (const CutFace& face : faces) {
    CellBit& bit = bits[face.bit];
    const std::size_t first_cut = bit.solid.mesh.triangles.size() - bit.solid.cut_triangles;
    std::fill_n(&bit.facing[face.first - first_cut], face.end - face.first, face.other);
  }
  return faces;
}

// Bits of one label that touch are one piece. So are those of different parts of the solid that meet in a cell.
DisjointSets gathered(std::span<const CellBit> bits, std::span<const CutFace> faces, std::span<const CrackSeed> seeds,
                      double least_volume, double distance) {
  DisjointSets sets(bits.size());
  for (const CutFace& face : faces) {
    if (face.other != kNone && seeds[bits[face.bit].cell].label == seeds[bits[face.other].cell].label)
      sets.join(face.bit, face.other);
  }
  for (std::uint32_t a = 0; a < bits.size(); ++a) {
    for (std::uint32_t b = a + 1; b < bits.size() && bits[b].cell == bits[a].cell; ++b) {
      if (bits[a].part != bits[b].part &&
          overlaps(grown(bounds_of(bits[a].solid.mesh.vertices), distance), bounds_of(bits[b].solid.mesh.vertices)))
        sets.join(a, b);
    }
  }
  for (bool has_joined = true; std::exchange(has_joined, false);) {
    std::vector<double> volumes(bits.size());
    for (std::uint32_t b = 0; b < bits.size(); ++b) volumes[sets.root_of(b)] += bits[b].volume;
    std::map<std::uint32_t, const CutFace*> widest;  // by piece that is too small
    for (const CutFace& face : faces) {
      const std::uint32_t piece = sets.root_of(face.bit);
      if (face.other == kNone || volumes[piece] >= least_volume || sets.root_of(face.other) == piece) continue;
      const CutFace*& known = widest[piece];
      if (known == nullptr || length(face.area) > length(known->area)) known = &face;
    }
    for (const auto& [piece, face] : widest) sets.join(face->bit, face->other);
    has_joined = !widest.empty();
  }
  return sets;
}

// With the old faces first. `is_inside` says which of a bit's cut triangles to leave out.
template <class IsInside>
SolidComponent merged_bits(std::span<const CellBit* const> bits, const IsInside& is_inside) {
  SolidComponent whole;
  std::vector<Triangle> cut;
  for (const CellBit* bit : bits) {
    const TriangleMesh& mesh = bit->solid.mesh;
    const std::size_t first_cut = mesh.triangles.size() - bit->solid.cut_triangles;
    const std::uint32_t base = whole.mesh.vertices.size();
    whole.mesh.vertices.insert(whole.mesh.vertices.end(), mesh.vertices.begin(), mesh.vertices.end());
    for (std::size_t t = 0; t < mesh.triangles.size(); ++t) {
      if (t >= first_cut && is_inside(bit->facing[t - first_cut])) continue;
      const auto [a, b, c] = mesh.triangles[t];
      (t < first_cut ? whole.mesh.triangles : cut).push_back({base + a, base + b, base + c});
    }
  }
  whole.cut_triangles = cut.size();
  whole.mesh.triangles.insert(whole.mesh.triangles.end(), cut.begin(), cut.end());
  return whole;
}

SolidComponent welded_solid(const SolidComponent& loose, double distance) {
  const std::vector<std::uint32_t> firsts = coincident_points(loose.mesh.vertices, distance);
  std::vector<std::uint32_t> new_indices(firsts.size(), kNone);
  SolidComponent solid;
  for (std::size_t t = 0; t < loose.mesh.triangles.size(); ++t) {
    Triangle triangle = loose.mesh.triangles[t];
    for (std::uint32_t& corner : triangle) corner = firsts[corner];
    if (triangle[0] == triangle[1] || triangle[1] == triangle[2] || triangle[2] == triangle[0]) continue;
    for (std::uint32_t& corner : triangle) {
      if (new_indices[corner] == kNone) {
        new_indices[corner] = solid.mesh.vertices.size();
        solid.mesh.vertices.push_back(loose.mesh.vertices[corner]);
      }
      corner = new_indices[corner];
    }
    solid.mesh.triangles.push_back(triangle);
    if (t + loose.cut_triangles >= loose.mesh.triangles.size()) ++solid.cut_triangles;
  }
  return solid;
}

CrackedPiece cracked_piece(SolidComponent solid, std::uint32_t label, const PieceSurfaces& surfaces,
                           std::uint32_t inner_material) {
  RoughShard shard{std::move(solid)};
  TriangleMesh& mesh = shard.solid.mesh;
  for (const Triangle& triangle : std::span(mesh.triangles).last(shard.solid.cut_triangles))
    shard.facings.push_back(normalized_or(area_vector(mesh, triangle), kUnitY));
  RenderMesh shown = surfaces.of(shard);
  CrackedPiece piece{label, enclosed_mass_properties(mesh)};
  for (Vec3& vertex : mesh.vertices) vertex -= piece.mass.centre;
  for (Vec3& vertex : shown.vertices) vertex -= piece.mass.centre;
  piece.display.parts.emplace_back().primitive.emplace<Mesh>() = {
      .mesh = std::make_shared<TriangleMesh>(std::move(mesh)),
      .solid = true,
      .inner = {shard.solid.cut_triangles, inner_material},
      .render = std::make_shared<RenderSurface>(RenderSurface{std::make_shared<RenderMesh>(std::move(shown))})};
  return piece;
}

std::vector<CellBit> bits_in_cells(const Shape& shape, std::span<const CrackSeed> seeds, const Aabb& bounds) {
  std::vector<Vec3> points(seeds.size());
  std::ranges::transform(seeds, points.begin(), &CrackSeed::point);
  const Aabb block = grown(merged(bounds, bounds_of(points)), 0.01 * min_component(bounds.size()));
  const CellCutter cutter(voronoi_cells(points, block), 0);
  std::vector<CellBit> bits;
  for (std::uint32_t part = 0; part < shape.parts.size(); ++part) {
    CellCutter::Components components = cutter.cut(shape.parts[part]);
    for (std::uint32_t cell = 0; cell < components.size(); ++cell) {
      for (SolidComponent& solid : components[cell]) {
        const double volume = enclosed_mass_properties(solid.mesh).volume;
        bits.push_back({cell, part, std::move(solid), volume});
      }
    }
  }
  std::ranges::stable_sort(bits, {}, &CellBit::cell);
  return bits;
}

}  // namespace

CrackedSolid cut_along_cracks(const Shape& shape, const Shape& display, std::span<const CrackSeed> seeds,
                              double least_volume, std::uint32_t inner_material) {
  const Aabb bounds = bounds_of(tessellate(shape).mesh.vertices);
  const double distance = kWeldDistance * length(bounds.size());
  std::vector<CellBit> bits = bits_in_cells(shape, seeds, bounds);
  const std::vector<CutFace> faces = matched_faces(bits, distance);
  DisjointSets sets = gathered(bits, faces, seeds, least_volume, distance);

  std::vector<double> volumes(bits.size());
  std::vector<std::uint32_t> roots, piece_of(bits.size());
  for (std::uint32_t b = 0; b < bits.size(); ++b) {
    volumes[sets.root_of(b)] += bits[b].volume;
    if (sets.root_of(b) == b) roots.push_back(b);
  }
  std::ranges::stable_sort(roots, std::greater(), [&](std::uint32_t root) { return volumes[root]; });
  for (std::uint32_t piece = 0; piece < roots.size(); ++piece) piece_of[roots[piece]] = piece;
  std::vector<std::vector<const CellBit*>> members(roots.size());
  for (std::uint32_t b = 0; b < bits.size(); ++b) members[piece_of[b] = piece_of[sets.root_of(b)]].push_back(&bits[b]);

  const PieceSurfaces surfaces(display.parts.empty() ? shape : display, inner_material);
  CrackedSolid cracked{std::vector<CrackedPiece>(roots.size())};
  parallel_for(roots.size(), 1, [&](std::size_t piece) {
    const auto is_inside = [&](std::uint32_t other) { return other != kNone && piece_of[other] == piece; };
    SolidComponent solid = welded_solid(merged_bits(members[piece], is_inside), distance);
    // Where rounding gave two cells different corners, each keeps its own closed shell.
    if (!is_closed(solid.mesh)) solid = merged_bits(members[piece], [](std::uint32_t /*other*/) { return false; });
    const CellBit* largest = std::ranges::max(members[piece], {}, &CellBit::volume);
    cracked.pieces[piece] = cracked_piece(std::move(solid), seeds[largest->cell].label, surfaces, inner_material);
  });

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::pair<CrackFace, double>> cracks;  // each with its whole area
  for (const CutFace& face : faces) {
    if (face.other == kNone || piece_of[face.bit] >= piece_of[face.other]) continue;
    auto& [crack, size] = cracks[{piece_of[face.bit], piece_of[face.other]}];
    crack = {piece_of[face.bit], piece_of[face.other], crack.centre + face.centre * length(face.area),
             crack.area + face.area};
    size += length(face.area);
  }
  for (const auto& [ends, sums] : cracks) {
    if (sums.second > 0) cracked.cracks.emplace_back(sums.first).centre = sums.first.centre / sums.second;
  }
  return cracked;
}

}  // namespace kiln
