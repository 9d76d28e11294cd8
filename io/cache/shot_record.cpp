#include "io/cache/shot_record.h"

#include <unordered_set>

#include "core/geometry/mass_properties.h"
#include "io/cache/character_record.h"
#include "io/cache/fields.h"
#include "io/cache/provenance_record.h"
#include "io/cache/render_record.h"

namespace kiln {
namespace {

// In all of these, `io` is a FieldWriter and the struct is const, or it is a FieldReader and the struct is not.

void timing_fields(auto& io, auto& timing) {
  io.value("time.fps_frames", timing.fps.frames);
  io.value("time.fps_seconds", timing.fps.seconds);
  io.value("time.duration", timing.duration);
  io.value("time.start_frame", timing.start_frame);
  io.value("time.pre_roll", timing.pre_roll);
  io.value("time.time_scale", timing.time_scale);
  io.value("time.samples_per_frame", timing.samples_per_frame);
  io.optional("time.has_range", timing.range, [&](auto& range) {
    io.value("time.first_frame", range.first);
    io.value("time.last_frame", range.last);
  });
}

void index_fields(auto& io, const std::string& name, auto& lists) {
  io.values(name + ".starts", lists.starts);
  io.values(name + ".indices", lists.indices);
}

void hull_fields(auto& io, auto& part) {
  io.shared("hull", part.hull, [&](auto& hull) {
    io.values("hull.vertices", hull.vertices);
    io.values("hull.face_normals", hull.face_normals);
    index_fields(io, "hull.face_vertices", hull.face_vertices);
    index_fields(io, "hull.vertex_faces", hull.vertex_faces);
    index_fields(io, "hull.vertex_neighbours", hull.vertex_neighbours);
  });
  io.shared("piece", part.mass, [&](auto& mass) {
    io.value("piece.volume", mass.volume);
    io.value("piece.centre", mass.centre);
    io.value("piece.inertia", mass.inertia);
  });
}

void mesh_fields(auto& io, auto& part) {
  io.choice("mesh.solid", part.solid, true);
  io.value("mesh.inner_triangles", part.inner.triangles);
  io.value("mesh.inner_material", part.inner.material);
  io.shared("mesh", part.mesh, [&](auto& mesh) {
    io.large_values("mesh.vertices", mesh.vertices);
    io.large_values("mesh.triangles", mesh.triangles);
  });
  io.shared("animation", part.animation, [&](auto& animation) {
    io.values("animation.times", animation.times);
    io.list("animation.poses", animation.vertices,
            [&](auto& vertices) { io.large_values("animation.vertices", vertices); });
  });
}

template <class Given>
void primitive_fields(auto& io, Given& primitive) {
  using Kind = std::remove_const_t<Given>;
  if constexpr (std::is_same_v<Kind, Sphere>) {
    io.value("sphere.radius", primitive.radius);
  } else if constexpr (std::is_same_v<Kind, Box>) {
    io.value("box.half_size", primitive.half_size);
  } else if constexpr (std::is_same_v<Kind, Capsule>) {
    io.value("capsule.radius", primitive.radius);
    io.value("capsule.half_length", primitive.half_length);
  } else if constexpr (std::is_same_v<Kind, Cylinder>) {
    io.value("cylinder.radius", primitive.radius);
    io.value("cylinder.half_height", primitive.half_height);
  } else if constexpr (std::is_same_v<Kind, Cone>) {
    io.value("cone.radius", primitive.radius);
    io.value("cone.top_radius", primitive.top_radius);
    io.value("cone.half_height", primitive.half_height);
  } else if constexpr (std::is_same_v<Kind, Hull>) {
    hull_fields(io, primitive);
  } else if constexpr (std::is_same_v<Kind, Mesh>) {
    mesh_fields(io, primitive);
  } else {
    static_assert(std::is_same_v<Kind, Plane>);
  }
}

void shape_fields(auto& io, auto& shape) {
  io.list("shape.parts", shape.parts, [&](auto& part) {
    io.value("part.position", part.pose.position);
    io.value("part.rotation", part.pose.rotation);
    io.variant("part.kind", part.primitive, [&](auto& primitive) { primitive_fields(io, primitive); });
  });
}

void body_fields(auto& io, auto& body) {
  io.values("body.name", body.name);
  io.choice("body.type", body.type, BodyType::kKinematic);
  io.value("body.shape", body.shape);
  io.value("body.display", body.display);
  io.value("body.material", body.material);
  io.value("body.mass", body.mass);
  io.value("body.centre_of_mass", body.centre_of_mass);
}

void joint_fields(auto& io, auto& joint) {
  io.values("joint.name", joint.name);
  io.value("joint.a", joint.a);
  io.value("joint.b", joint.b);
}

void deformable_fields(auto& io, auto& item) {
  io.values("deformable.name", item.name);
  io.choice("deformable.kind", item.kind, DeformableKind::kShell);
  io.value("deformable.material", item.material);
  io.value("deformable.points", item.points);
  io.values("deformable.triangles", item.triangles);
  io.values("deformable.strand_starts", item.strand_starts);
  io.value("deformable.width", item.width);
}

void particles_fields(auto& io, auto& item) {
  io.values("particles.name", item.name);
  io.choice("particles.kind", item.kind, ParticleKind::kLiquid);
  io.value("particles.material", item.material);
  io.choice("particles.has_surface", item.has_surface, true);
}

void debris_fields(auto& io, auto& shot) {
  for (auto& item : shot.particles) {
    io.values("debris.shapes", item.debris_shapes);
    io.value("debris.seed", item.debris_seed);
  }
}

void shot_fields(auto& io, auto& shot) {
  io.choice("units", shot.unit, LengthUnit::kFoot);
  io.choice("up", shot.up, UpAxis::kZ);
  timing_fields(io, shot.timing);
  io.choice("solver.quality", shot.quality, Quality::kReference);
  io.choice("solver.integrator", shot.integrator, Integrator::kEuler);
  io.value("solver.step_rate", shot.step_rate);
  io.list("materials", shot.materials, [&](auto& material) {
    io.values("material.name", material.name);
    io.optional("material.has_colour", material.colour, [&](auto& colour) { io.value("material.colour", colour); });
  });
  io.list("shapes", shot.shapes, [&](auto& shape) { shape_fields(io, shape); });
  io.list("bodies", shot.bodies, [&](auto& body) { body_fields(io, body); });
  io.rare_list("joints", shot.joints, [&](auto& joint) { joint_fields(io, joint); });
  io.rare_list("deformables", shot.deformables, [&](auto& item) { deformable_fields(io, item); });
  io.rare_list("particles", shot.particles, [&](auto& item) { particles_fields(io, item); });
  provenance_fields(io, shot);
  io.rare_text("fingerprint.inputs", shot.fingerprint.inputs);
  io.rare_text("fingerprint.settings", shot.fingerprint.settings);
  io.rare_text("fingerprint.solver", shot.fingerprint.solver);
  io.rare_text("fingerprint.recipe", shot.fingerprint.recipe);
}

void require(bool holds, const std::string& subject) {
  if (!holds) throw CacheDamage(subject + " makes no sense");
}

// Far wider than what a scene may ask for, and narrow enough that counting samples cannot overflow.
bool is_sound(const Timing& timing) {
  constexpr std::int64_t kLimit = std::int64_t{1} << 40, kMostSamplesPerFrame = 1 << 20;
  const auto is_frame = [](std::int64_t frame) { return frame > -kLimit && frame < kLimit; };
  const bool range_is_sound = !timing.range || (is_frame(timing.range->first) && is_frame(timing.range->last) &&
                                                timing.range->first <= timing.range->last);
  return timing.fps.frames > 0 && timing.fps.seconds > 0 && timing.duration >= 0 &&
         timing.duration * timing.fps.per_second() < kLimit && is_frame(timing.start_frame) && timing.time_scale > 0 &&
         timing.samples_per_frame >= 1 && timing.samples_per_frame <= kMostSamplesPerFrame && range_is_sound;
}

bool all_below(std::span<const std::uint32_t> indices, std::size_t limit) {
  return std::ranges::all_of(indices, [&](std::uint32_t index) { return index < limit; });
}

bool is_sound(const IndexLists& lists, std::size_t items, std::size_t limit, std::size_t least) {
  const auto too_short = [&](std::uint64_t start, std::uint64_t next) { return next < start + least; };
  return lists.starts.size() == items + 1 && lists.starts.back() == lists.indices.size() &&
         std::ranges::adjacent_find(lists.starts, too_short) == lists.starts.end() && all_below(lists.indices, limit);
}

// Joining coplanar triangles can leave a vertex part of the way along an edge, between only two faces.
bool is_sound(const ConvexHull& hull) {
  const std::size_t vertices = hull.vertices.size(), faces = hull.face_normals.size();
  return vertices > 0 && is_sound(hull.face_vertices, faces, vertices, 3) &&
         is_sound(hull.vertex_faces, vertices, faces, 2) && is_sound(hull.vertex_neighbours, vertices, vertices, 2);
}

bool is_sound(const TriangleMesh& mesh) {
  return std::ranges::all_of(mesh.triangles, [&](const Triangle& t) { return all_below(t, mesh.vertices.size()); });
}

bool is_sound(const MeshAnimation& animation, std::size_t vertices) {
  return !animation.times.empty() && animation.times.size() == animation.vertices.size() &&
         std::ranges::all_of(animation.vertices, [&](const auto& pose) { return pose.size() == vertices; });
}

bool is_sound(const ShotDeformable& item) {
  const std::vector<std::uint32_t>& starts = item.strand_starts;
  if (item.width < 0) return false;
  if (item.kind != DeformableKind::kRope) {
    return starts.empty() && !item.triangles.empty() &&
           std::ranges::all_of(item.triangles, [&](const Triangle& t) { return all_below(t, item.points); });
  }
  const auto too_short = [](std::uint64_t start, std::uint64_t next) { return next < start + 2; };
  return item.triangles.empty() && starts.size() >= 2 && starts.front() == 0 && starts.back() == item.points &&
         std::ranges::adjacent_find(starts, too_short) == starts.end();
}

void check_shapes(const std::vector<Shape>& shapes, std::size_t materials) {
  std::unordered_set<const void*> checked;
  const auto check_once = [&](const auto& shared, const std::string& subject) {
    require(shared && (!checked.insert(shared.get()).second || is_sound(*shared)), subject);
  };
  for (const Shape& shape : shapes) {
    for (const Part& part : shape.parts) {
      if (const auto* hull = std::get_if<Hull>(&part.primitive)) check_once(hull->hull, "a hull");
      if (const auto* mesh = std::get_if<Mesh>(&part.primitive)) {
        check_once(mesh->mesh, "a mesh");
        require(mesh->inner.triangles == 0 ||
                    (mesh->inner.triangles <= mesh->mesh->triangles.size() && mesh->inner.material < materials),
                "a mesh's inner faces");
        require(!mesh->animation || is_sound(*mesh->animation, mesh->mesh->vertices.size()), "a mesh's animation");
      }
    }
  }
}

}  // namespace

Record shot_record(const Shot& shot, LargeArrays arrays) {
  Record record(arrays);
  FieldWriter writer(record);
  writer.values("kiln_version", std::string_view(KILN_VERSION));
  shot_fields(writer, shot);
  if (std::ranges::any_of(shot.particles, &ShotParticles::is_debris)) debris_fields(writer, shot);
  if (shot.has_air) writer.choice("air", shot.has_air, true);
  put_render_surfaces(record, shot);
  put_characters(record, shot);
  return record;
}

CachedShot shot_from(Record record) {
  require(record.all_finite(), "a number of the shot");
  CachedShot cached;
  Shot& shot = cached.shot;
  FieldReader reader(record);
  reader.values("kiln_version", cached.kiln_version);
  shot_fields(reader, shot);
  if (!record.channel<std::uint32_t>("debris.seed").is_used_up()) debris_fields(reader, shot);
  if (!record.channel<std::uint8_t>("air").is_used_up()) reader.choice("air", shot.has_air, true);
  require(is_sound(shot.timing), "the timing");
  check_shapes(shot.shapes, shot.materials.size());
  for (const ShotBody& body : shot.bodies) {
    require(body.shape < shot.shapes.size() && (body.display == kNone || body.display < shot.shapes.size()) &&
                body.material < shot.materials.size(),
            "a body");
  }
  for (const ShotJoint& joint : shot.joints) {
    require(joint.a < shot.bodies.size() && (joint.b == kNone || joint.b < shot.bodies.size()), "a joint");
  }
  for (const ShotDeformable& item : shot.deformables) {
    require(item.material < shot.materials.size() && is_sound(item), "a deformable");
  }
  for (const ShotParticles& item : shot.particles) {
    require(item.material < shot.materials.size() && all_below(item.debris_shapes, shot.shapes.size()),
            "a set of particles");
  }
  take_render_surfaces(record, shot);
  take_characters(record, shot);
  return cached;
}

}  // namespace kiln
