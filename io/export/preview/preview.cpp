#include "io/export/preview/preview.h"

#include "core/geometry/shown_mesh.h"
#include "io/export/appearance.h"
#include "io/export/binary.h"
#include "io/export/deformation.h"
#include "io/export/preview/motion_packer.h"
#include "io/export/preview/page_sources.h"
#include "io/export/preview/point_tracks.h"
#include "io/export/shot_json.h"
#include "io/platform/encoding.h"

namespace kiln {
namespace {

constexpr int kPreviewVersion = 1;

// Fewer for a crowd, in which each body is small on the screen.
int segments_for(std::size_t bodies) { return bodies <= 300 ? 48 : bodies <= 3000 ? 24 : 12; }

// The vertices of `rest` at each key of a shape that deforms.
JsonList describe_deformation(const Shape& shape, const ShadedMesh& rest, const Timing& timing, int segments) {
  JsonList keys;
  for (const DeformationKey& key : deformation_keys(shape, timing)) {
    const Tessellation now = tessellate(frozen_at(shape, key.simulation_time), {segments});
    std::vector<Vec3> positions(rest.normals.size()), normals(rest.normals.size());
    for (std::size_t corner = 0; corner < now.corner_normals.size(); ++corner) {
      const std::uint32_t vertex = rest.mesh.triangles[corner / 3][corner % 3];
      positions[vertex] = now.mesh.vertices[now.mesh.triangles[corner / 3][corner % 3]];
      normals[vertex] = now.corner_normals[corner];
    }
    keys.add(JsonLine()
                 .number("sample", key.sample)
                 .text("positions", base64(bytes_of(as_floats(positions))))
                 .text("normals", base64(bytes_of(as_floats(normals)))));
  }
  return keys;
}

// The rough cracks of a fractured piece are only in its render mesh. A flat crack has one normal all over.
std::optional<Tessellation> rough_surface(const Shape& shape) {
  const Mesh* piece = shape.parts.size() == 1 ? std::get_if<Mesh>(&shape.parts[0].primitive) : nullptr;
  if (piece == nullptr || piece->inner.triangles == 0 || !piece->render) return std::nullopt;
  const RenderMesh mesh = shown_mesh(shape, ShownGeometry::kDisplay);
  Tessellation surface{.mesh = {mesh.vertices}, .inner = {0, piece->inner.material}};
  bool is_rough = false;
  for (const bool inner : {false, true}) {
    std::size_t end = 0;
    for (std::size_t face = 0; face < mesh.face_sizes.size(); ++face) {
      const std::size_t begin = std::exchange(end, end + mesh.face_sizes[face] - 2);
      if ((!mesh.slots.empty() && mesh.slots[mesh.slot_of(face)].material != kNone) != inner) continue;
      for (const auto& [a, b, c] : std::span(mesh.triangles).subspan(begin, end - begin)) {
        surface.mesh.triangles.push_back({mesh.corners[a], mesh.corners[b], mesh.corners[c]});
        for (const std::uint32_t corner : {a, b, c})
          surface.corner_normals.push_back(to_vec3(mesh.at(mesh.normals, corner)));
        surface.inner.triangles += inner ? 1 : 0;
        is_rough |= inner && mesh.at(mesh.normals, a) != mesh.at(mesh.normals, b);
      }
    }
  }
  return is_rough ? std::optional(std::move(surface)) : std::nullopt;
}

// The page draws planes itself, out to the horizon.
JsonLine describe_shape(const Shape& shape, const Timing& timing, int segments) {
  Shape finite;
  JsonList planes;
  for (const Part& part : shape.parts) {
    if (std::holds_alternative<Plane>(part.primitive)) {
      planes.add(JsonLine().vec3("point", part.pose.position).vec3("normal", rotate(part.pose.rotation, kUnitY)));
    } else {
      finite.parts.push_back(part);
    }
  }
  const std::optional<Tessellation> rough = rough_surface(finite);
  const Tessellation surface = rough ? *rough : tessellate(finite, {segments});
  const ShadedMesh shaded = split_at_creases(surface);
  return JsonLine()
      .text("positions", base64(bytes_of(as_floats(shaded.mesh.vertices))))
      .text("normals", base64(bytes_of(as_floats(shaded.normals))))
      .text("triangles", base64(bytes_of(shaded.mesh.triangles)))
      .number("inner_triangles", surface.inner.triangles)
      .number("inner_material", surface.inner.material)
      .list("keys", describe_deformation(finite, shaded, timing, segments))
      .list("planes", planes)
      .boolean("two_sided", surface.two_sided)
      .boolean("round", finite.parts.size() == 1 && is_round(finite.parts[0]));
}

class PreviewSink : public FrameSink {
 public:
  PreviewSink(AtomicFile& file, ShownGeometry geometry) : file_(file), geometry_(geometry) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    packer_ = std::make_unique<MotionPacker>(shot);
    tracks_ = std::make_unique<PointTracks>(shot, PageBudget{}, [this](std::size_t track, std::string_view chunk) {
      write_element("script", R"( type="text/plain" class="track-)" + std::to_string(track) + '"', base64(chunk));
    });
    write_markup_up_to(kStyleMark);
    write_element("style", "", kPreviewStyle);
    write_markup_up_to(kDataMark);
  }

  void add(const Frame& frame) override {
    packer_->add(frame);
    if (packer_->samples_held() == packer_->samples_per_chunk()) write_chunk();
    tracks_->add(frame);
    energy_.add(frame.metrics.kinetic_energy + frame.metrics.potential_energy);
    kinetic_energy_.add(frame.metrics.kinetic_energy);
    overlap_.add(frame.metrics.deepest_overlap);
    awake_.add(frame.metrics.awake_bodies);
    for (const Warning& warning : frame.warnings) {
      JsonLine entry = JsonLine().number("frame", warning.frame).text("message", warning.message);
      if (!warning.object.empty()) entry.text("object", warning.object);
      warnings_.add(warning.a == kNone ? entry : entry.number("body", warning.a));
    }
  }

  void finish() override {
    if (packer_->samples_held() > 0) write_chunk();
    for (const Shape& shape : shot_->shapes) {
      write_element("script", R"( type="application/json" class="shape")",
                    describe_shape(shape, shot_->timing, segments_for(shot_->bodies.size())).str());
    }
    write_element("script", R"( type="application/json" id="shot")", safe_in_script(description().str()));
    write_element("script", R"( type="module")", kPreviewScript);
    file_.write(markup_);
  }

 private:
  void write_markup_up_to(std::string_view mark) {
    const std::size_t at = markup_.find(mark);
    file_.write(markup_.substr(0, at));
    markup_.remove_prefix(at + mark.size());
  }

  void write_element(const std::string& tag, const std::string& attributes, std::string_view content) {
    file_.write("<" + tag + attributes + ">");
    file_.write(content);
    file_.write("</" + tag + ">\n");
  }

  void write_chunk() { write_element("script", R"( type="text/plain" class="motion")", base64(packer_->take_chunk())); }

  JsonLine description() const {
    JsonList bodies, quanta;
    for (const ShotBody& body : shot_->bodies) {
      bodies.add(describe_body(body)
                     .boolean("coloured", shot_->materials[body.material].colour.has_value())
                     .number("collision", body.shape)
                     .number("display", shown_shape(body, ShownGeometry::kDisplay))
                     .vec3("centre", animation_centre(body)));
    }
    for (const double quantum : packer_->quanta()) quanta.add(quantum);
    JsonLine shot = JsonLine().number("kiln_preview", kPreviewVersion);
    describe_shot(shot, *shot_);
    if (const JsonList tracks = tracks_->describe(); !tracks.empty()) shot.list("tracks", tracks);
    return shot.text("geometry", geometry_ == ShownGeometry::kDisplay ? "display" : "collision")
        .list("bodies", bodies)
        .list("quanta", quanta)
        .number("samples_per_chunk", static_cast<double>(packer_->samples_per_chunk()))
        .list("energy", energy_)
        .list("kinetic_energy", kinetic_energy_)
        .list("overlap", overlap_)
        .list("awake", awake_)
        .list("warnings", warnings_);
  }

  AtomicFile& file_;
  ShownGeometry geometry_;
  const Shot* shot_ = nullptr;
  std::string_view markup_ = kPreviewMarkup;  // what is still to be written
  std::unique_ptr<MotionPacker> packer_;
  std::unique_ptr<PointTracks> tracks_;
  JsonList energy_, kinetic_energy_, overlap_, awake_, warnings_;
};

}  // namespace

std::string safe_in_script(std::string_view json) {
  std::string text;
  for (const char c : json) text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

std::string_view preview_data(std::string_view page) {
  const std::size_t first = page.find("<script type="), end = page.find(R"(<script type="module">)");
  return end == std::string_view::npos ? std::string_view() : page.substr(first, end - first);
}

std::unique_ptr<FrameSink> make_preview_sink(AtomicFile& file, const ExportOptions& options) {
  return std::make_unique<PreviewSink>(file, options.geometry);
}

}  // namespace kiln
