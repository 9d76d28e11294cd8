#include "io/export/usd/point_prims.h"

#include <numeric>
#include <utility>

#include "core/geometry/shape_extent.h"
#include "core/text/text.h"
#include "io/export/points/deformable_mesh.h"
#include "io/export/points/liquid_surface.h"
#include "io/export/points/rope_tube.h"
#include "io/export/usd/debris_instancer.h"
#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd_mesh.h"

namespace kiln {
namespace {

std::string usd_vectors(const std::vector<Vec3>& vectors) { return usd_array(vectors, usd_float3); }
std::string usd_floats(const std::vector<double>& values) { return usd_array(values, usd_float); }

// Renderers move points on by their velocities, so those are for a second of playback.
std::string usd_velocities(const std::vector<Vec3>& velocities, const Timing& timing) {
  return usd_array(velocities, [&](const Vec3& velocity) { return usd_float3(velocity * timing.time_scale); });
}

std::string extent_around(const std::vector<Vec3>& points, double margin) {
  return usd_extent(points.empty() ? Aabb{{}, {}} : grown(bounds_of(points), margin));
}

const char* heading_of(const ShotDeformable& item) {
  return item.kind == DeformableKind::kRope ? "def BasisCurves" : "def Mesh";
}

template <class TextAt>
void write_keys(UsdStage& stage, std::string_view attribute, const std::vector<std::size_t>& keys,
                const TextAt& text_at) {
  stage.open_time_samples(attribute);
  for (const std::size_t key : keys) stage.time_sample(stage.time_code(key), text_at(key));
  stage.close();
}

// With a default value too, for readers that ask for no particular time.
template <class TextAt>
void write_animated(UsdStage& stage, std::string_view attribute, const std::vector<std::size_t>& keys,
                    const TextAt& text_at) {
  stage.set(attribute, text_at(0));
  write_keys(stage, attribute, keys, text_at);
}

template <class Item, class ToText>
void write_series(UsdStage& stage, std::string_view attribute, ArraySpool& spool, const ArraySpool::Series& series,
                  const ToText& to_text) {
  stage.open_time_samples(attribute);
  std::size_t sample = 0;
  for (const ArraySpool::Place& place : spool.places(series)) {
    stage.time_sample(stage.time_code(sample++), to_text(spool.read<Item>(place)));
  }
  stage.close();
}

void write_curve_topology(UsdStage& stage, const DeformableAnimation& animation) {
  const ShotDeformable& item = animation.item();
  std::vector<std::uint32_t> counts(item.strand_starts.size());
  std::adjacent_difference(item.strand_starts.begin(), item.strand_starts.end(), counts.begin());
  stage.set("int[] curveVertexCounts", usd_integers({counts.begin() + 1, counts.end()}));
  stage.set("uniform token type", usd_string("linear"));
  stage.with_metadata("float[] widths = " + usd_floats({item.width}), usd_interpolation("constant"));
  const std::string uvs = usd_array(rope_v_coordinates(item, animation.points(0)), [](float v) {
    return usd_float2({0.5, v});
  });
  stage.with_metadata("texCoord2f[] primvars:st = " + uvs, usd_interpolation("vertex"));
}

template <class PointsAt>
void write_moving_points(UsdStage& stage, const std::vector<std::size_t>& keys, double margin,
                         const PointsAt& points_at) {
  write_animated(stage, "float3[] extent", keys,
                 [&](std::size_t key) { return extent_around(points_at(key), margin); });
  write_animated(stage, "point3f[] points", keys, [&](std::size_t key) { return usd_vectors(points_at(key)); });
}

// These are small, so they have every sample whatever the keys are.
void write_status(UsdStage& stage, const DeformableAnimation& animation) {
  const std::vector<std::size_t> all = animation.keys({});
  stage.line("custom bool kiln:asleep");
  write_keys(stage, "bool kiln:asleep", all,
             [&](std::size_t key) { return std::to_string(animation.status(key).asleep); });
  stage.line("custom vector3f kiln:pinForce");
  write_keys(stage, "vector3f kiln:pinForce", all,
             [&](std::size_t key) { return usd_float3(animation.status(key).pin_force); });
  if (std::ranges::count(animation.presence(), false) == 0) return;
  write_keys(stage, "token visibility", all, [&](std::size_t key) {
    return usd_string(animation.status(key).present != 0 ? "inherited" : "invisible");
  });
}

}  // namespace

void PointPrims::add(const Frame& frame) {
  deformables_.add(frame);
  for (std::size_t i = 0; i < frame.particles.size(); ++i) particles_.add(i, frame.particles[i]);
}

void PointPrims::write(UsdStage& stage) {
  const auto write_scope = [&](const char* scope, const auto& items, const auto& heading_for, const auto& write_one) {
    const std::vector<std::string> names = prim_names_of(items);
    bool is_open = false;
    for (std::size_t i = 0; i < items.size(); ++i) {
      const std::string_view heading = heading_for(items[i]);
      if (heading.empty()) continue;
      if (!std::exchange(is_open, true)) stage.open_prim("def Scope", scope);
      stage.open_bound_prim(heading, names[i], items[i].name);
      write_one(i);
      stage.close();
    }
    if (is_open) stage.close();
  };
  write_scope("deformables", shot_.deformables, heading_of, [&](std::size_t i) { write_deformable(stage, i, true); });
  write_scope(
      "particles", shot_.particles,
      [](const ShotParticles& item) { return item.is_debris() ? "def PointInstancer" : "def Points"; },
      [&](std::size_t i) {
        if (shot_.particles[i].is_debris()) return write_debris(stage, i);
        stage.write_colour({.material = shot_.particles[i].material});
        if (shot_.particles[i].has_surface) stage.set("uniform token purpose", usd_string("guide"));  // not rendered
        write_particles(stage, i, false);
      });
  write_scope(
      "surfaces", shot_.particles, [](const ShotParticles& item) { return item.has_surface ? "def Mesh" : ""; },
      [&](std::size_t i) {
        stage.write_colour({.material = shot_.particles[i].material});
        write_surface(stage, i);
      });
}

void PointPrims::write_over(UsdStage& stage, std::size_t object, const std::string& prim_name) {
  bool is_mesh = false;
  if (object < shot_.deformables.size()) {
    is_mesh = shot_.deformables[object].kind != DeformableKind::kRope;
    stage.open_prim(heading_of(shot_.deformables[object]), prim_name);
    write_deformable(stage, object, false);
    if (key_error_) stage.set("vector3f[] velocities", "None");
  } else if (const std::size_t index = object - shot_.deformables.size(); shot_.particles[index].has_surface) {
    is_mesh = true;
    stage.open_prim("def Mesh", prim_name);
    write_surface(stage, index);
  } else {
    stage.open_prim("def Points", prim_name);
    write_particles(stage, index, false);
  }
  // The user's are for another form, and its faces may be wound the other way.
  if (!is_mesh) stage.set("normal3f[] normals", "None");
  stage.set("normal3f[] primvars:normals", "None");
  stage.set("uniform token orientation", usd_string("rightHanded"));
  stage.set("uniform token[] xformOpOrder", "[" + usd_string("!resetXformStack!") + "]");
}

void PointPrims::write_deformable(UsdStage& stage, std::size_t index, bool with_materials) {
  const ShotDeformable& item = shot_.deformables[index];
  const DeformableAnimation animation = deformables_.animation(index);
  const std::vector<std::size_t> keys = animation.keys(key_error_);
  const auto write_velocities = [&](const auto& source) {
    if (key_error_) return;  // a reader that has velocities follows them, and not the line to the next key
    write_keys(stage, "vector3f[] velocities", keys,
               [&](std::size_t key) { return usd_velocities(source.velocities(key), shot_.timing); });
  };
  if (item.kind == DeformableKind::kRope) {
    if (with_materials) stage.write_colour({.material = item.material});
    write_curve_topology(stage, animation);
    write_moving_points(stage, keys, item.width / 2, [&](std::size_t key) { return animation.points(key); });
    write_velocities(animation);
    write_status(stage, animation);
    return;
  }
  DeformableMesh shown(animation);
  const RenderMesh& mesh = shown.mesh();
  const UsedSlots slots(mesh);
  const auto normals_at = [&](std::size_t key) { return usd_normals(mesh, shown.normals(shown.vertices(key), key)); };
  stage.set("uniform bool doubleSided", item.kind == DeformableKind::kCloth || slots.has_two_sided_look() ? "1" : "0");
  write_faces(stage, mesh);
  write_moving_points(stage, keys, 0, [&](std::size_t key) { return shown.vertices(key); });
  write_velocities(shown);
  stage.with_metadata("normal3f[] normals = " + normals_at(0), normals_interpolation(mesh));
  write_keys(stage, "normal3f[] normals", keys, normals_at);
  write_uv_sets(stage, mesh);
  write_status(stage, animation);
  if (with_materials) stage.write_bindings(slots, item.material, &mesh);
}

void PointPrims::write_debris(UsdStage& stage, std::size_t index) {
  write_particles(stage, index, true);
  write_debris_instances(stage, shot_.particles[index], particles_.item(index), particles_.spool(),
                         "/" + kUsdRoot + "/particles/" + prim_names_of(shot_.particles)[index]);
}

void PointPrims::write_particles(UsdStage& stage, std::size_t index, bool as_instances) {
  double reach = 0.5;  // in widths
  for (const std::uint32_t shape : shot_.particles[index].debris_shapes) {
    reach = std::max(reach, reach_from({}, shot_.shapes[shape]));
  }
  const ParticleRecorder::Recorded& item = particles_.item(index);
  ArraySpool& spool = particles_.spool();
  const std::vector<ArraySpool::Place> widths = spool.places(item.widths);
  std::size_t sample = 0;
  write_series<Vec3>(stage, "float3[] extent", spool, item.positions, [&](const std::vector<Vec3>& positions) {
    const std::vector<double> now = spool.read<double>(widths[sample++]);
    return extent_around(positions, now.empty() ? 0 : std::ranges::max(now) * reach);
  });
  write_series<std::uint64_t>(stage, "int64[] ids", spool, item.ids, [](const std::vector<std::uint64_t>& ids) {
    return usd_array(ids, [](std::uint64_t id) { return std::to_string(static_cast<std::int64_t>(id)); });
  });
  write_series<Vec3>(stage, as_instances ? "point3f[] positions" : "point3f[] points", spool, item.positions,
                     usd_vectors);
  const auto write_per_point = [&](const std::string& attribute, const ArraySpool::Series& series) {
    stage.with_metadata(attribute, usd_interpolation("vertex"));
    write_series<double>(stage, attribute, spool, series, usd_floats);
  };
  write_per_point("float[] primvars:age", item.ages);
  if (item.has_temperatures) write_per_point("float[] primvars:temperature", item.temperatures);
  write_series<Vec3>(stage, "vector3f[] velocities", spool, item.velocities,
                     [&](const std::vector<Vec3>& velocities) { return usd_velocities(velocities, shot_.timing); });
  if (!as_instances) write_per_point("float[] widths", item.widths);
}

void PointPrims::write_surface(UsdStage& stage, std::size_t index) {
  const ParticleRecorder::Recorded& item = particles_.item(index);
  ArraySpool& spool = particles_.spool();
  write_series<Vec3>(stage, "float3[] extent", spool, item.vertices,
                     [](const std::vector<Vec3>& vertices) { return extent_around(vertices, 0); });
  write_series<Triangle>(stage, "int[] faceVertexCounts", spool, item.triangles, usd_face_counts);
  write_series<Triangle>(stage, "int[] faceVertexIndices", spool, item.triangles, usd_face_indices);
  write_series<Vec3>(stage, "point3f[] points", spool, item.vertices, usd_vectors);
  stage.set("uniform token subdivisionScheme", usd_string("none"));

  const auto vertices = spool.places(item.vertices), triangles = spool.places(item.triangles);
  const auto positions = spool.places(item.positions), velocities = spool.places(item.velocities);
  const auto widths = spool.places(item.widths);
  std::vector<std::size_t> samples(vertices.size());
  std::iota(samples.begin(), samples.end(), 0);
  stage.with_metadata("normal3f[] normals", usd_interpolation("vertex"));
  write_keys(stage, "normal3f[] normals", samples, [&](std::size_t i) {
    return usd_vectors(surface_normals({spool.read<Vec3>(vertices[i]), spool.read<Triangle>(triangles[i])}));
  });
  write_keys(stage, "vector3f[] velocities", samples, [&](std::size_t i) {
    const ParticleSample now{.positions = spool.read<Vec3>(positions[i]),
                             .velocities = spool.read<Vec3>(velocities[i]),
                             .widths = spool.read<double>(widths[i]),
                             .surface = {spool.read<Vec3>(vertices[i])}};
    return usd_velocities(surface_velocities(now), shot_.timing);
  });
}

}  // namespace kiln
