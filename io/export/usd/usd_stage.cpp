#include "io/export/usd/usd_stage.h"

#include <set>

#include "core/base/parallel.h"
#include "core/text/text.h"
#include "io/export/usd/prim_names.h"
#include "io/export/usd/usd_mesh.h"

namespace kiln {
namespace {

constexpr int kLayoutVersion = 1;
constexpr std::size_t kSamplesInBatch = 16'000;  // of all its bodies; about 4 MB of text
const std::string kBindsMaterial = R"(prepend apiSchemas = ["MaterialBindingAPI"])";

std::string shape_name(std::uint32_t shape) { return "shape_" + std::to_string(shape); }
std::string shape_target(std::uint32_t shape) { return "</" + kUsdRoot + "/shapes/" + shape_name(shape) + ">"; }

std::array<double, 3> numbers_of(const Vec3& v) { return {v.x, v.y, v.z}; }
std::array<double, 4> numbers_of(const Quat& q) { return {q.w, q.x, q.y, q.z}; }

}  // namespace

UsdStage::UsdStage(AtomicFile& file, const Shot& shot, const ExportOptions& options)
    : UsdaWriter(file),
      shot_(shot),
      geometry_(options.geometry),
      materials_(shot, "/" + kUsdRoot + "/materials"),
      textures_(file, options),
      body_names_(prim_names_of(shot.bodies)) {
  for (std::int64_t sample = 0; sample < sample_count(shot.timing); ++sample) {
    const double frame = sample_time(shot.timing, sample).frame;
    time_codes_.push_back({frame, number_text(frame)});
  }
}

void UsdStage::write_header(const std::string& default_prim, double metres, UpAxis up) {
  const std::string fps = number_text(shot_.timing.fps.per_second());
  line("#usda 1.0");
  with_metadata("", std::vector<std::string>{
                        "customLayerData = {",
                        "    int kiln = " + std::to_string(kLayoutVersion),
                        "    double timeScale = " + number_text(shot_.timing.time_scale),
                        "}",
                        "defaultPrim = " + usd_string(default_prim),
                        "endTimeCode = " + time_codes_.back().text,
                        "framesPerSecond = " + fps,
                        "metersPerUnit = " + number_text(metres),
                        "startTimeCode = " + time_codes_.front().text,
                        "timeCodesPerSecond = " + fps,
                        "upAxis = " + usd_string(up == UpAxis::kY ? "Y" : "Z"),
                    });
}

void UsdStage::write_shapes(double plane_half_size, const std::function<bool(BodyId)>& has_mesh) {
  std::set<std::uint32_t> shapes;
  for (BodyId id = 0; id < shot_.bodies.size(); ++id) {
    if (has_mesh(id)) shapes.insert(shown_shape(shot_.bodies[id], geometry_));
  }
  open_prim("class Scope", "shapes");  // what is in a class is not drawn
  for (const std::uint32_t shape : shapes) {
    if (!shot_.shapes[shape].parts.empty()) write_shape(shape, plane_half_size);
  }
  close();
}

void UsdStage::write_materials() {
  open_prim("def Scope", "materials");
  materials_.write(*this, textures_);
  close();
  textures_.write();
}

void UsdStage::write_shape(std::uint32_t shape, double plane_half_size) {
  const ShownShape shown(shot_.shapes[shape], shot_.timing, geometry_, plane_half_size);
  const RenderMesh& mesh = shown.mesh();
  const UsedSlots& slots = slots_[shape] = UsedSlots(mesh);
  open_prim("def Mesh", shape_name(shape));
  write_still_mesh(*this, mesh, is_two_sided(shot_.shapes[shape]) || slots.has_two_sided_look());
  if (!shown.keys().empty()) write_deformation(shown);
  write_uv_sets(*this, mesh);
  write_vertex_colours(*this, mesh);
  const std::vector<std::string> names = subset_names(slots), indices = subset_indices(mesh, slots);
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    if (slot == 0) set("uniform token subsetFamily:materialBind:familyType", usd_string("partition"));
    open_prim("def GeomSubset", names[slot]);
    write_subset_faces(indices[slot]);
    close();
  }
  close();
}

void UsdStage::write_subset_faces(const std::string& indices) {
  set("uniform token elementType", usd_string("face"));
  set("uniform token familyName", usd_string("materialBind"));
  set("int[] indices", indices);
}

void UsdStage::write_deformation(const ShownShape& shown) {
  const auto write_keys = [&](const char* attribute, const auto& text_at) {
    open_time_samples(attribute);
    for (std::size_t key = 0; key < shown.keys().size(); ++key) {
      const double frames = shown.keys()[key].sample / shot_.timing.samples_per_frame;
      time_sample(number_text(sample_time(shot_.timing, 0).frame + frames), text_at(key));
    }
    close();
  };
  write_keys("point3f[] points", [&](std::size_t key) { return usd_array(shown.vertices(key), usd_float3); });
  write_keys("float3[] extent", [&](std::size_t key) { return usd_extent(bounds_of(shown.vertices(key))); });
  write_keys("normal3f[] normals", [&](std::size_t key) { return usd_normals(shown.mesh(), shown.pose(key).normals); });
}

void UsdStage::open_bound_prim(std::string_view heading, const std::string& name, const std::string& display_name) {
  open_prim(heading, name, std::array<std::string, 2>{kBindsMaterial, "displayName = " + usd_string(display_name)});
}

void UsdStage::write_colour(const FaceMaterial& shown) {
  const auto [red, green, blue, opacity] = look_of(shown, shot_).colour;
  bind(shown);
  with_metadata("color3f[] primvars:displayColor = [" + usd_float3({red, green, blue}) + "]",
                usd_interpolation("constant"));
}

void UsdStage::write_bindings(const UsedSlots& slots, std::uint32_t material, const RenderMesh* own_mesh) {
  const FaceMaterial first = slots.size() > 0 ? slots.shown(0, shot_, material) : FaceMaterial{.material = material};
  if (first.has_vertex_colours) {
    bind(first);
    if (own_mesh != nullptr) write_vertex_colours(*this, *own_mesh);
  } else {
    write_colour(first);
    if (slots.has_vertex_colours() && own_mesh == nullptr) {  // paint covers those of the shape
      set("int[] primvars:displayColor:indices", "None");
      set("float[] primvars:displayOpacity", "None");
    }
  }
  const std::vector<std::string> names = subset_names(slots);
  const auto indices = own_mesh != nullptr ? subset_indices(*own_mesh, slots) : std::vector<std::string>();
  if (!indices.empty()) set("uniform token subsetFamily:materialBind:familyType", usd_string("partition"));
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    open_prim("def GeomSubset", names[slot], std::array{kBindsMaterial});
    if (!indices.empty()) write_subset_faces(indices[slot]);
    bind(slots.shown(slot, shot_, material));
    close();
  }
}

void UsdStage::write_mesh_reference(const ShotBody& body) {
  const std::uint32_t shape = shown_shape(body, geometry_);
  if (shot_.shapes[shape].parts.empty()) return;
  open_prim("def Mesh", "shape",
            std::array<std::string, 2>{kBindsMaterial, "prepend references = " + shape_target(shape)});
  write_bindings(slots_.at(shape), body.material, nullptr);
  close();
}

void UsdStage::write_bodies(AnimationRecorder& recorder) {
  open_prim("def Scope", "bodies");
  const std::span<const BodyId> bodies = recorder.bodies();
  const std::size_t batch = std::max<std::size_t>(1, kSamplesInBatch / time_codes_.size());
  const UsdaWriter empty = part();
  // One batch of motions is turned into text while the last is written.
  std::vector<UsdaWriter> ready, coming;
  for (std::size_t first = 0, written = 0; written < bodies.size(); first += coming.size(), ready.swap(coming)) {
    coming.assign(std::min(batch, bodies.size() - first), empty);
    parallel_tasks(1 + coming.size(), [&](std::size_t task) {
      if (task > 0) {
        const std::size_t i = first + task - 1;
        return write_motion(coming[task - 1], shot_.bodies[bodies[i]], recorder.animation(i), false);
      }
      for (const UsdaWriter& motion : ready) {
        const BodyId id = bodies[written++];
        open_prim("def Xform", body_names_[id], std::array{"displayName = " + usd_string(shot_.bodies[id].name)});
        take_in(motion);
        write_mesh_reference(shot_.bodies[id]);
        close();
      }
    });
  }
  close();
}

void UsdStage::write_motion(UsdaWriter& to, const ShotBody& body, const BodyAnimation& animation, bool overriding,
                            const OverrideFrames* frames) const {
  const auto write_samples = [&](const std::string& attribute, const std::vector<std::size_t>& keys, auto to_text) {
    to.open_time_samples(attribute);
    for (const std::size_t key : keys) to.time_sample(time_code(key), to_text(animation.samples[key]));
    to.close();
  };
  const auto write_tuples = [&](const std::string& attribute, auto value_in) {
    std::vector<double> numbers;
    numbers.reserve(4 * animation.keys.size());
    for (const std::size_t key : animation.keys) {
      for (const double number : numbers_of(value_in(animation.samples[key]))) numbers.push_back(number);
    }
    to.tuple_samples(attribute, time_codes_, animation.keys, numbers);
  };
  using Sample = const BodySample&;
  const bool moves = body.type != BodyType::kStatic;
  if (moves) {
    for (const char* own : {"vector3f kiln:angularVelocity", "bool kiln:asleep", "vector3f kiln:velocity"}) {
      to.line(std::string("custom ") + own);
    }
    write_tuples("vector3f kiln:angularVelocity", [](Sample s) { return s.angular_velocity; });
    write_samples("bool kiln:asleep", animation.changes_of(&BodySample::asleep),
                  [](Sample s) { return s.asleep ? "1" : "0"; });
    write_tuples("vector3f kiln:velocity", [](Sample s) { return s.velocity; });
  }
  if (frames != nullptr && animation.samples.size() == 1 && animation.samples[0].asleep) {  // a stage that was settled
    to.set("uniform bool physics:startsAsleep", "1");
    for (const char* name : {"velocity", "angularVelocity"})
      to.set(std::string("vector3f physics:") + name, "(0, 0, 0)");
  }
  if (!animation.always_present()) {
    write_samples("token visibility", animation.changes_of(&BodySample::present),
                  [](Sample s) { return usd_string(s.present ? "inherited" : "invisible"); });
  }

  std::vector<std::string> order;
  if (frames != nullptr ? frames->resets : overriding) order.emplace_back("!resetXformStack!");
  // The value serves readers that ask for no particular time.
  const auto write_operation = [&](const std::string& type, const std::string& name, const std::string& value) {
    std::string attribute = type + " " + order.emplace_back("xformOp:" + name + (overriding ? ":kiln" : ""));
    to.set(attribute, value);
    return attribute;
  };
  const auto write_frame = [&](const char* name, const Affine& frame) {
    if (frame.linear == kIdentity && frame.offset == Vec3{}) return;
    to.set("matrix4d " + order.emplace_back(name), usd_matrix(frame));
  };
  if (frames != nullptr) write_frame("xformOp:transform:kilnWorld", frames->from_scene);
  const Pose& first = animation.samples.front().pose;
  const std::string translate = write_operation("double3", "translate", usd_double3(first.position));
  if (moves) write_tuples(translate, [](Sample s) { return s.pose.position; });
  const std::string orient = write_operation("quatd", "orient", usd_quatd(first.rotation));
  if (moves) write_tuples(orient, [](Sample s) { return s.pose.rotation; });
  if (animation.centre != Vec3{}) write_operation("double3", "translate:toPivot", usd_double3(-animation.centre));
  if (frames != nullptr) {
    write_frame("xformOp:transform:kilnPrim", frames->to_body);
  } else if (overriding) {  // with no value here, it has the prim's own, or is passed over
    to.line("float3 " + order.emplace_back("xformOp:scale"));
  }
  to.set("uniform token[] xformOpOrder", usd_array(order, usd_string));
}

}  // namespace kiln
