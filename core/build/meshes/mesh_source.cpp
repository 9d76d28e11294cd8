#include "core/build/meshes/mesh_source.h"

#include <algorithm>

namespace kiln {
namespace {

void check_animation_size(std::size_t samples, std::size_t vertices, const spec::AnyField& place) {
  if (1.0 * samples * vertices <= kMostAnimatedVertices) return;
  place.fail("these samples hold more vertices than the limit of " + rounded_text(kMostAnimatedVertices) +
             "; use a lighter mesh or fewer samples");
}

TriangleMesh inline_mesh_of(const spec::Mesh& given) {
  if (!given.vertices.given() && !given.triangles.given())
    given.origin.fail("a mesh needs a file, or vertices and triangles");
  forbid("this is for a mesh from a file; vertices are in the scene's unit and axes", given.node,
         given.conventions.units, given.conventions.up);
  forbid("this is for a mesh from a USD file", given.conventions.variants, given.conventions.purpose);
  given.vertices.require();
  given.triangles.require();
  TriangleMesh mesh{*given.vertices, {}};
  const spec::KeyInfo corner("corner", Range{0, static_cast<double>(mesh.vertices.size() - 1)});
  for (const spec::Corners& corners : *given.triangles) {
    spec::check_value(corners, corner, given.triangles.origin().item(mesh.triangles.size()));
    std::ranges::copy(corners, mesh.triangles.emplace_back().begin());
  }
  return mesh;
}

// The vertices of a sample, in the order of the mesh's. STL numbers no vertices, and an exporter may number them anew
// for each frame, so the corners of the faces tell which is which where they can.
std::vector<Vec3> vertices_in_order_of(const SourceMesh& mesh, const SourceMesh& sample, const std::string& name) {
  if (!mesh.render.mesh) return sample.mesh.vertices;
  const std::vector<std::uint32_t>&corners = mesh.render.mesh->corners, &own = sample.render.mesh->corners;
  if (own == corners && sample.mesh.vertices.size() == mesh.mesh.vertices.size()) return sample.mesh.vertices;
  if (own.size() != corners.size())
    throw InputError(name + " has other faces than the mesh; a deforming mesh must keep its vertices and faces");
  std::vector<Vec3> vertices = mesh.mesh.vertices;
  for (std::size_t i = 0; i < own.size(); ++i) vertices[corners[i]] = sample.mesh.vertices[own[i]];
  const auto agree = [&](std::uint32_t a, std::uint32_t b) { return vertices[a] == sample.mesh.vertices[b]; };
  return std::ranges::equal(corners, own, agree) ? vertices : sample.mesh.vertices;
}

class SourceBuilder {
 public:
  SourceBuilder(const spec::Mesh& given, const ShapeRequest& request, MeshTable& meshes, const SceneDescription& scene)
      : given_(given), request_(request), meshes_(meshes), scene_(scene) {
    if (const auto* options = given.deform.as<spec::Deformation>()) deform_ = *options;
  }

  RepairedMesh build(bool plays_by_default) {
    forbid_together(given_.file, given_.vertices, given_.triangles);
    forbid_together(deform_.keys, deform_.files);
    forbid_together(deform_.clip, deform_.keys, deform_.files);
    if (!deform_.files.given()) forbid("this is for a sequence of files", deform_.fps);

    if (given_.file.given()) {
      take_file(meshes_.load(*given_.file, given_.conventions, request_), plays_by_default);
    } else if (!deform_.files.given() || given_.vertices.given()) {
      source_.mesh = inline_mesh_of(given_);
    }
    if (deform_.keys.given()) add_keyframes();
    if (deform_.files.given()) add_sequence();
    if (asks_to_deform(given_) && !deforms()) given_.deform.fail("give keys or files to deform by");

    if (deforms()) source_.mesh.vertices = source_.animation.vertices.front();
    return given_.origin.blame([&] { return repaired(std::move(source_)); }, label());
  }

 private:
  double start() const { return seconds_of(deform_.start, scene_.timing); }

  bool deforms() const { return !source_.animation.times.empty(); }
  std::string label() const { return request_.label(given_.file.given() ? given_.file->text : ""); }

  void take_file(const MeshFile& file, bool plays_by_default) {
    const Rig rig = rig_of(file, given_.conventions, deform_.clip, scene_);
    const std::vector<std::uint32_t> nodes = chosen_nodes(file, given_.node);
    source_ = rig.source_of(nodes);
    const bool asked = asks_to_deform(given_) && !deform_.keys.given() && !deform_.files.given();
    const bool is_rigged = std::ranges::any_of(nodes, [&](std::uint32_t node) { return rig.can_deform(node); });
    if (!asked && (given_.deform.given() || !plays_by_default || !is_rigged)) return;
    source_.animation = given_.origin.blame([&] { return sample_vertices(rig, nodes, start()); }, label());
    if (asked && !deforms()) given_.deform.fail("nothing in the file is animated; give keys or files");
  }

  void add_keyframes() {
    check_animation_size(deform_.keys->size(), source_.mesh.vertices.size(), deform_.keys);
    for (const spec::MeshKeyframe& key : *deform_.keys) {
      forbid_together(key.vertices, key.file);
      if (given_.file.given())
        forbid("the order of a file's vertices is not fixed; give this key a file", key.vertices);
      std::vector<Vec3> pose = key.file.given()
                                   ? in_order(source_in(key.file->resolved, key.file), key.origin, key.file->text)
                                   : key.vertices.value_or(source_.mesh.vertices);
      const Vec3 scale = scale_of(key.scale);
      if (min_component(scale) < 0) key.scale.fail("a key cannot mirror the mesh; use the shape's scale");
      for (Vec3& vertex : pose) vertex = times(vertex, scale);
      add_sample(start() + seconds_of(key.time, scene_.timing), std::move(pose), key.origin,
                 key.file.given() ? key.file->text : "this key");
    }
  }

  void add_sequence() {
    const auto& files = deform_.files;
    std::map<std::int64_t, std::string> paths;
    if (files->is_bare) {
      paths = files.origin().blame([&] { return meshes_.assets().sequence(files->front().resolved); });
    } else {
      for (const spec::FilePath& file : *files) paths.emplace(paths.size(), file.resolved);
    }
    const double fps = deform_.fps.value_or(scene_.timing.fps.per_second());
    for (const auto& [number, path] : paths) {
      const SourceMesh pose = source_in(path, files);
      if (source_.mesh.vertices.empty()) source_ = pose;
      check_animation_size(paths.size(), source_.mesh.vertices.size(), files);
      add_sample(start() + (number - paths.begin()->first) / fps, in_order(pose, files.origin(), path), files.origin(),
                 path);
    }
  }

  // A frame of a sequence is used once, so it is not kept.
  SourceMesh source_in(const std::string& path, const spec::AnyField& place) {
    const MeshFile file = place.origin().blame(
        [&] { return meshes_.assets().mesh(path, stage_choice_of(given_.conventions)); }, request_.label());
    return rig_of(file, given_.conventions, deform_.clip, scene_).source_of(chosen_nodes(file, given_.node));
  }

  std::vector<Vec3> in_order(const SourceMesh& sample, const spec::Origin& place, const std::string& name) const {
    return place.blame([&] { return vertices_in_order_of(source_, sample, name); });
  }

  void add_sample(double time, std::vector<Vec3> pose, const spec::Origin& place, const std::string& name) {
    if (deforms() && time <= source_.animation.times.back()) place.fail("keys must rise in time");
    if (pose.size() != source_.mesh.vertices.size()) {
      place.fail(name + " has " + counted(pose.size(), "vertex", "vertices") + " where the mesh has " +
                 std::to_string(source_.mesh.vertices.size()) + "; a deforming mesh must keep its vertices and faces");
    }
    source_.animation.times.push_back(time);
    source_.animation.vertices.push_back(std::move(pose));
  }

  const spec::Mesh& given_;
  const ShapeRequest& request_;
  MeshTable& meshes_;
  const SceneDescription& scene_;
  spec::Deformation deform_;
  SourceMesh source_;
};

}  // namespace

RepairedMesh mesh_source_of(const spec::Mesh& given, bool plays_by_default, const ShapeRequest& request,
                            MeshTable& meshes, const SceneDescription& scene) {
  return SourceBuilder(given, request, meshes, scene).build(plays_by_default);
}

bool asks_to_deform(const spec::Mesh& given) {
  const bool* on = given.deform.as<bool>();
  return on != nullptr ? *on : given.deform.given();
}

Rig rig_of(const MeshFile& file, const spec::MeshConventions& conventions, const spec::Field<std::string>& clip,
           const SceneDescription& scene) {
  const Conversion conversion =
      conversion_for(file, scene.unit, scene.up, conventions.units.if_given(), conventions.up.if_given());
  if (!clip.given()) return {file, conversion};
  std::vector<std::string_view> names;
  for (const MeshFile::Clip& own : file.clips) {
    if (own.name == *clip) return {file, conversion, &own};
    names.push_back(own.name);
  }
  clip.fail("the file has no clip named " + in_quotes(*clip) + "; " +
            (names.empty() ? "it has no animation" : suggestion(*clip, names)));
}

MeshAnimation sample_vertices(const Rig& rig, std::span<const std::uint32_t> nodes, double start, const Affine& frame) {
  MeshAnimation animation;
  const std::vector<double> times = rig.vertex_times(nodes);
  for (const double time : times) {
    animation.times.push_back(start + time);
    animation.vertices.push_back(transformed(rig.mesh_of(nodes, time), frame).vertices);
    if (1.0 * times.size() * animation.vertices[0].size() > kMostAnimatedVertices)
      throw InputError("its animation is too large to hold; use a lighter mesh or a shorter clip");
  }
  return animation;
}

std::vector<std::uint32_t> chosen_nodes(const MeshFile& file, const spec::Field<spec::Name>& pattern) {
  std::vector<std::uint32_t> nodes = mesh_nodes(file);
  if (pattern.given()) {
    check_matches_a_node(file, *pattern);
    std::erase_if(nodes, [&](std::uint32_t node) { return !node_matches(file, node, pattern->text); });
  }
  return nodes;
}

bool node_matches(const MeshFile& file, std::uint32_t node, std::string_view pattern) {
  const auto is_named = [&](const MeshFile::Node& each) {
    return matches(pattern, pattern.starts_with('/') && !each.path.empty() ? each.path : each.name);
  };
  if (is_named(file.nodes[node])) return true;
  for (std::uint32_t above = file.nodes[node].parent; above != kNone; above = file.nodes[above].parent) {
    // The root often has a name of the importer's choosing, which a * must not catch.
    const bool is_group = file.nodes[above].surfaces.empty() && (above != 0 || pattern.find('*') == pattern.npos);
    if (is_group && is_named(file.nodes[above])) return true;
  }
  return false;
}

void check_matches_a_node(const MeshFile& file, const spec::Name& pattern) {
  std::vector<std::string_view> names;
  for (const std::uint32_t node : mesh_nodes(file)) {
    if (node_matches(file, node, pattern.text)) return;
    const MeshFile::Node& each = file.nodes[node];
    names.push_back(pattern.text.starts_with('/') && !each.path.empty() ? each.path : each.name);
  }
  const std::string_view nearest = nearest_word(pattern.text, names);
  pattern.origin.fail(
      "no node with faces matches " + in_quotes(pattern.text) + "; " +
      (nearest.empty() ? "kiln info lists the file's nodes" : "did you mean " + in_quotes(nearest) + "?"));
}

}  // namespace kiln
