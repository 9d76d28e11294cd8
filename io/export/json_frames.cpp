#include "io/export/json_frames.h"

#include "core/base/parallel.h"
#include "core/text/text.h"
#include "io/export/binary.h"
#include "io/export/observer/view.h"
#include "io/export/points/points_json.h"
#include "io/export/shot_json.h"

namespace kiln {
namespace {

constexpr int kFramesVersion = 1;

JsonLine with_pose(JsonLine object, const Pose& pose) {
  const auto [x, y, z, w] = pose.rotation;
  object.vec3("position", pose.position).object("rotation", JsonLine().numbers("xyzw", {x, y, z, w}));
  return object;
}

// `dopplers` are by body, if there are any.
void describe_bodies(JsonLine& into, const Shot& shot, const Frame& frame, const std::vector<double>& dopplers = {}) {
  JsonList bodies, absent;
  for (BodyId id = 0; id < shot.bodies.size(); ++id) {
    const ShotBody& body = shot.bodies[id];
    const BodySample& sample = frame.bodies[id];
    if (!sample.present) {
      absent.add(body.name);
    } else if (body.type != BodyType::kStatic) {
      JsonLine entry = with_pose(JsonLine().text("name", body.name), sample.pose);
      entry.vec3("velocity", sample.velocity)
          .vec3("angular_velocity", sample.angular_velocity)
          .boolean("asleep", sample.asleep);
      bodies.add(dopplers.empty() ? entry : entry.number("doppler", dopplers[id]));
    }
  }
  into.list("bodies", bodies).list("absent", absent);
}

JsonLine frame_times(const SampleTime& when) {
  return JsonLine().number("frame", when.frame).number("time", when.time);
}

JsonLine shot_heading(const Shot& shot) {
  JsonLine line = JsonLine().number("kiln_frames", kFramesVersion);
  describe_shot(line, shot);
  describe_objects(line, shot);
  return line;
}

std::string opening(const std::string& members, const JsonList& bodies) {
  return "{" + members + ",\n\"bodies\":" + bodies.str() + ",\n\"frames\":[\n";
}

class JsonSink : public FrameSink {
 public:
  explicit JsonSink(AtomicFile& file) : file_(file) {}

  void begin(const Shot& shot) override { shot_ = &shot; }

  void add(const Frame& frame) override {
    file_.write(started_ ? ",\n" : heading(frame));
    started_ = true;
    file_.write(describe(frame).str());
  }

  void finish() override { file_.write("\n]}\n"); }

 private:
  // It waits for the first frame, which tells where the static bodies are.
  std::string heading(const Frame& first) const {
    JsonList bodies;
    for (BodyId id = 0; id < shot_->bodies.size(); ++id) {
      const ShotBody& body = shot_->bodies[id];
      const JsonLine entry = describe_body(body);
      bodies.add(body.type == BodyType::kStatic ? with_pose(entry, first.bodies[id].pose) : entry);
    }
    return opening(shot_heading(*shot_).members(), bodies);
  }

  JsonLine describe(const Frame& frame) const {
    JsonLine entry = frame_times(frame.when);
    describe_bodies(entry, *shot_, frame);
    describe_points(entry, *shot_, frame);
    return entry;
  }

  AtomicFile& file_;
  const Shot* shot_ = nullptr;
  bool started_ = false;
};

// A member that is a flat list of numbers, with a comma before it. Floats have only the digits that they need.
template <class Item>
void append_flat(std::string& text, std::string_view key, const std::vector<Item>& items) {
  text.append(",\"").append(key).append("\":[");
  const auto append = [&](auto number) {
    if constexpr (std::is_integral_v<decltype(number)>) {
      text += std::to_string(number);
    } else {
      append_number(text, number);
    }
    text += ',';
  };
  for (const Item& item : items) {
    if constexpr (std::is_arithmetic_v<Item>) {
      append(item);
    } else {
      for (const auto number : item) append(number);
    }
  }
  if (!items.empty()) text.pop_back();
  text += ']';
}

void append_faces(std::string& text, const FaceSet& faces) {
  append_flat(text, "triangles", faces.triangles);
  if (!faces.uv_sets.empty()) append_flat(text, "uvs", faces.uv_sets.front());
}

class JsonViewSink : public ViewSink {
 public:
  explicit JsonViewSink(AtomicFile& file) : file_(file) {}

  void begin(const ViewShot& seen) override {
    seen_ = &seen;
    JsonList bodies;
    for (const ShotBody& body : seen.shot.bodies) bodies.add(describe_body(body));
    JsonLine shot = shot_heading(seen.shot);
    shot.text("observer", seen.shot.bodies[seen.observer].name).number("light_speed", seen.light_speed);
    std::string members = shot.members() + ",\n\"meshes\":[";
    for (const ViewMesh& mesh : seen.meshes) {
      members += &mesh == seen.meshes.data() ? "{" : ",{";
      members += JsonLine()
                     .text("name", mesh.name)
                     .text("object", mesh.object)
                     .text("material", mesh.material.look->name)
                     .members();
      if (mesh.faces) append_faces(members, *mesh.faces);
      members += '}';
    }
    file_.write(opening(members + "]", bodies));
  }

  void add(const View& view) override {
    JsonLine entry = frame_times(view.frame.when).number("world_time", view.world_time);
    describe_bodies(entry, seen_->shot, view.frame, view.dopplers);
    describe_points(entry, seen_->shot, view.frame);
    file_.write((std::exchange(started_, true) ? ",\n{" : "{") + entry.members() + ",\"meshes\":[");
    std::vector<std::string> texts(view.meshes.size());
    parallel_tasks(texts.size(), [&](std::size_t i) {
      const SeenMesh& mesh = view.meshes[i];
      std::string& text = texts[i] = i == 0 ? "{" : ",{";
      text += JsonLine().text("name", seen_->meshes[i].name).boolean("present", mesh.present).members();
      if (!seen_->meshes[i].faces) append_faces(text, *mesh.faces);
      append_flat(text, "points", as_floats(mesh.vertices));
      append_flat(text, "colours", mesh.colours);
      append_flat(text, "dopplers", mesh.dopplers);
      text += '}';
    });
    for (const std::string& text : texts) file_.write(text);
    file_.write("]}");
  }

  void finish() override { file_.write("\n]}\n"); }

 private:
  AtomicFile& file_;
  const ViewShot* seen_ = nullptr;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<ViewSink> make_json_view_sink(AtomicFile& file, const ExportOptions& /*options*/) {
  return std::make_unique<JsonViewSink>(file);
}

std::unique_ptr<FrameSink> make_json_sink(AtomicFile& file, const ExportOptions& /*options*/) {
  return std::make_unique<JsonSink>(file);
}

}  // namespace kiln
