#include "io/export/json_frames.h"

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
    JsonLine shot = JsonLine().number("kiln_frames", kFramesVersion);
    describe_shot(shot, *shot_);
    describe_objects(shot, *shot_);
    return "{" + shot.members() + ",\n\"bodies\":" + bodies.str() + ",\n\"frames\":[\n";
  }

  JsonLine describe(const Frame& frame) const {
    JsonList bodies, absent;
    for (BodyId id = 0; id < shot_->bodies.size(); ++id) {
      const ShotBody& body = shot_->bodies[id];
      const BodySample& sample = frame.bodies[id];
      if (!sample.present) {
        absent.add(body.name);
      } else if (body.type != BodyType::kStatic) {
        bodies.add(with_pose(JsonLine().text("name", body.name), sample.pose)
                       .vec3("velocity", sample.velocity)
                       .vec3("angular_velocity", sample.angular_velocity)
                       .boolean("asleep", sample.asleep));
      }
    }
    JsonLine entry;
    entry.number("frame", frame.when.frame)
        .number("time", frame.when.time)
        .list("bodies", bodies)
        .list("absent", absent);
    describe_points(entry, *shot_, frame);
    return entry;
  }

  AtomicFile& file_;
  const Shot* shot_ = nullptr;
  bool started_ = false;
};

}  // namespace

std::unique_ptr<FrameSink> make_json_sink(AtomicFile& file, const ExportOptions& /*options*/) {
  return std::make_unique<JsonSink>(file);
}

}  // namespace kiln
