// An observer's view as a layer: a Mesh or Points for each of its meshes, and a camera.
#include <charconv>
#include <cstring>

#include "core/base/parallel.h"
#include "core/text/text.h"
#include "io/export/observer/view.h"
#include "io/export/points/array_spool.h"
#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd.h"
#include "io/export/usd/usd_stage.h"

namespace kiln {
namespace {

constexpr std::size_t kRoomForAFloat = 24;

char* put_float(char* at, float value) { return std::to_chars(at, at + kRoomForAFloat, value).ptr; }

// From -1 to 1, with five decimals, which is enough for a normal or a colour and several times as quick.
char* put_fraction(char* at, float value) {
  auto rest = static_cast<unsigned>(std::floor(std::abs(value) * 1e5F + 0.5F));
  if (value < 0) *at++ = '-';
  for (int place = 6; place > 1; --place, rest /= 10) at[place] = static_cast<char>('0' + rest % 10);
  at[0] = static_cast<char>('0' + rest);
  at[1] = '.';
  return at + 7;
}

// These are most of the file, so they are made in parallel, and with no string for each number.
template <std::size_t kWidth, char* (*kPut)(char*, float) = put_float>
std::string float_tuples(std::string_view bytes) {
  constexpr std::size_t kTuplesInATask = 1024;
  const std::size_t count = bytes.size() / sizeof(float) / kWidth;
  std::vector<std::string> chunks(chunk_count(count, kTuplesInATask));
  parallel_chunks(count, kTuplesInATask, [&](std::size_t chunk, std::size_t begin, std::size_t end) {
    std::string& text = chunks[chunk];
    text.resize((end - begin) * kWidth * (kRoomForAFloat + 4));
    char* at = text.data();
    for (std::size_t i = begin * kWidth; i < end * kWidth; ++i) {
      float value = 0;
      std::memcpy(&value, bytes.data() + i * sizeof(float), sizeof(float));
      if (i > 0) at = std::copy_n(", ", 2, at);
      if (kWidth > 1 && i % kWidth == 0) *at++ = '(';
      at = kPut(at, value);
      if (kWidth > 1 && i % kWidth == kWidth - 1) *at++ = ')';
    }
    text.resize(at - text.data());
  });
  std::string whole = "[";
  for (const std::string& chunk : chunks) whole += chunk;
  whole += ']';
  return whole;
}

template <class Item, std::string (*kToText)(const std::vector<Item>&)>
std::string from_items(std::string_view bytes) {
  std::vector<Item> items(bytes.size() / sizeof(Item));
  if (!items.empty()) std::memcpy(items.data(), bytes.data(), bytes.size());
  return kToText(items);
}

std::string id_array(const std::vector<std::uint64_t>& ids) {
  return usd_array(ids, [](std::uint64_t id) { return std::to_string(static_cast<std::int64_t>(id)); });
}

// An attribute of a prim, which waits on disk.
struct ViewAttribute {
  std::string name;  // with its type
  bool is_by_vertex = false;
  std::string (*to_text)(std::string_view bytes) = nullptr;
  ArraySpool::Series series;
  std::vector<std::size_t> samples;  // those that it has; none if it never changes
};

class UsdViewSink : public ViewSink {
 public:
  UsdViewSink(AtomicFile& file, ExportOptions options) : file_(file), options_(std::move(options)), spool_(file) {}

  void begin(const ViewShot& shot) override {
    shot_ = &shot;
    prims_.resize(shot.meshes.size());
    presence_.resize(shot.meshes.size());
  }

  void add(const View& view) override {
    for (std::size_t i = 0; i < prims_.size(); ++i) {
      const ViewMesh& mesh = shot_->meshes[i];
      const SeenMesh& seen = view.meshes[i];
      double margin = 0;
      if (mesh.particles == kNone) {
        if (!mesh.faces || world_times_.empty()) add_faces(i, *seen.faces, !mesh.faces);
        keep(i, "normal3f[] normals", true, float_tuples<3, put_fraction>,
             as_floats(seen_normals(*seen.faces, seen.vertices)));
      } else {
        const ParticleSample& sample = view.frame.particles[mesh.particles];
        add_particles(i, sample);
        if (!sample.widths.empty()) margin = std::ranges::max(sample.widths) / 2;
      }
      const Aabb bounds = seen.vertices.empty() ? Aabb{{}, {}} : grown(bounds_of(seen.vertices), margin);
      keep(i, "float3[] extent", false, float_tuples<3>, as_floats({bounds.low, bounds.high}));
      keep(i, "point3f[] points", false, float_tuples<3>, as_floats(seen.vertices));
      keep(i, "color3f[] primvars:displayColor", true, float_tuples<3, put_fraction>, seen.colours);
      keep(i, "float[] primvars:doppler", true, float_tuples<1>, seen.dopplers);
      presence_[i].push_back(seen.present);
    }
    world_times_.push_back(view.world_time);
  }

  void finish() override {
    UsdStage stage(file_, shot_->shot, options_);
    stage.write_header(kUsdRoot);
    stage.open_prim("def Xform", kUsdRoot, std::array{"kind = " + usd_string("component")});
    stage.set("custom double kiln:lightSpeed", number_text(shot_->light_speed));
    stage.line("custom double kiln:worldTime");
    stage.open_time_samples("double kiln:worldTime");
    for (std::size_t i = 0; i < world_times_.size(); ++i)
      stage.time_sample(stage.time_code(i), number_text(world_times_[i]));
    stage.close();
    write_camera(stage);
    const std::vector<std::string> names = prim_names_of(shot_->meshes);
    for (const char* group : {"bodies", "characters", "deformables", "particles", "surfaces", "debris"}) {
      bool is_open = false;
      for (std::size_t i = 0; i < prims_.size(); ++i) {
        if (shot_->meshes[i].group != group) continue;
        if (!std::exchange(is_open, true)) stage.open_prim("def Scope", group);
        write_prim(stage, i, names[i]);
      }
      if (is_open) stage.close();
    }
    stage.write_materials();
    stage.close();
    stage.finish();
  }

 private:
  template <class Item>
  void keep(std::size_t prim, const std::string& name, bool is_by_vertex, decltype(ViewAttribute::to_text) to_text,
            const std::vector<Item>& items, bool changes = true) {
    std::vector<ViewAttribute>& attributes = prims_[prim];
    auto found = std::ranges::find(attributes, name, &ViewAttribute::name);
    if (found == attributes.end()) found = attributes.insert(found, {name, is_by_vertex, to_text});
    spool_.add(found->series, items);
    if (changes) found->samples.push_back(world_times_.size());
  }

  void add_faces(std::size_t prim, const FaceSet& faces, bool changes) {
    keep(prim, "int[] faceVertexCounts", false, from_items<Triangle, usd_face_counts>, faces.triangles, changes);
    keep(prim, "int[] faceVertexIndices", false, from_items<Triangle, usd_face_indices>, faces.triangles, changes);
    for (std::size_t set = 0; set < faces.uv_sets.size(); ++set)
      keep(prim, "texCoord2f[] primvars:" + uv_primvar_name(set), true, float_tuples<2>, faces.uv_sets[set], changes);
    std::vector<float> opacities;
    opacities.reserve(faces.colours.size());
    for (const Rgba& colour : faces.colours) opacities.push_back(colour[3]);
    if (!changes && std::ranges::count(opacities, 1.0F) < std::ssize(opacities))
      keep(prim, "float[] primvars:displayOpacity", true, float_tuples<1>, opacities, false);
  }

  void add_particles(std::size_t prim, const ParticleSample& sample) {
    const auto keep_numbers = [&](const char* name, const std::vector<double>& numbers) {
      keep(prim, name, true, float_tuples<1>, std::vector<float>(numbers.begin(), numbers.end()));
    };
    keep(prim, "int64[] ids", false, from_items<std::uint64_t, id_array>, sample.ids);
    keep_numbers("float[] widths", sample.widths);
    keep_numbers("float[] primvars:age", sample.ages);
    if (shot_->shot.particles[shot_->meshes[prim].particles].kind == ParticleKind::kFire ||
        !sample.temperatures.empty())
      keep_numbers("float[] primvars:temperature", sample.temperatures);
  }

  // It is 90 degrees wide. USD gives a lens in tenths of the scene's unit.
  void write_camera(UsdStage& stage) const {
    const double metre = 1 / metres_in(shot_->shot.unit);
    stage.open_prim("def Camera", "observer");
    stage.set("float2 clippingRange", usd_float2({0.01 * metre, 1e5 * metre}));
    stage.set("float focalLength", usd_float(0.18 * metre));
    stage.set("float horizontalAperture", usd_float(0.36 * metre));
    stage.set("float verticalAperture", usd_float(0.2025 * metre));
    stage.set("quatd xformOp:orient", usd_quatd(camera_rotation(shot_->heading, shot_->shot.up)));
    stage.set("uniform token[] xformOpOrder", "[" + usd_string("xformOp:orient") + "]");
    stage.close();
  }

  void write_attribute(UsdStage& stage, const ViewAttribute& attribute) {
    const std::vector<ArraySpool::Place> places = spool_.places(attribute.series);
    const auto text_of = [&](std::size_t key) { return attribute.to_text(bytes_of(spool_.read<char>(places[key]))); };
    const auto by_vertex = usd_interpolation("vertex");
    if (attribute.samples.empty()) {
      if (attribute.is_by_vertex) return stage.set(attribute.name, text_of(0), by_vertex);
      return stage.set(attribute.name, text_of(0));
    }
    if (attribute.is_by_vertex) stage.with_metadata(attribute.name, by_vertex);
    stage.open_time_samples(attribute.name);
    for (std::size_t key = 0; key < places.size(); ++key)
      stage.time_sample(stage.time_code(attribute.samples[key]), text_of(key));
    stage.close();
  }

  void write_prim(UsdStage& stage, std::size_t index, const std::string& name) {
    const ViewMesh& mesh = shot_->meshes[index];
    stage.open_bound_prim(mesh.particles == kNone ? "def Mesh" : "def Points", name, mesh.name);
    stage.bind(mesh.material);
    if (mesh.particles == kNone) {
      stage.set("uniform bool doubleSided", mesh.two_sided ? "1" : "0");
      stage.set("uniform token subdivisionScheme", usd_string("none"));
    }
    for (const ViewAttribute& attribute : prims_[index]) write_attribute(stage, attribute);
    if (const std::vector<bool>& present = presence_[index]; std::ranges::count(present, false) > 0) {
      stage.open_time_samples("token visibility");
      for (std::size_t i = 0; i < present.size(); ++i) {
        if (i == 0 || present[i] != present[i - 1])
          stage.time_sample(stage.time_code(i), usd_string(present[i] ? "inherited" : "invisible"));
      }
      stage.close();
    }
    stage.close();
  }

  AtomicFile& file_;
  ExportOptions options_;
  ArraySpool spool_;
  const ViewShot* shot_ = nullptr;
  std::vector<std::vector<ViewAttribute>> prims_;  // by mesh, as is the presence
  std::vector<std::vector<bool>> presence_;
  std::vector<double> world_times_;
};

}  // namespace

std::unique_ptr<ViewSink> make_usd_view_sink(AtomicFile& file, const ExportOptions& options) {
  check_usd_can_be_written(file);
  return std::make_unique<UsdViewSink>(file, options);
}

}  // namespace kiln
