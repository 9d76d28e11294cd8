#include "io/export/events.h"

#include "core/text/text.h"
#include "io/export/csv.h"
#include "io/json/json_text.h"

namespace kiln {
namespace {

constexpr int kEventsVersion = 1;

bool has_place(const Event& event) { return event.kind == EventKind::kImpact || event.kind == EventKind::kBreak; }

std::string name_of(const Shot& shot, BodyId body, std::uint32_t deformable) {
  return body != kNone ? shot.bodies[body].name : deformable != kNone ? shot.deformables[deformable].name : "";
}

// An event's moment on the clock of playback, where an editor looks for it.
SampleTime moment_of(const Event& event, const Timing& timing) {
  const double time = (event.time - timing.pre_roll) / timing.time_scale;
  return {static_cast<double>(timing.start_frame) + time * timing.fps.per_second(), time, event.time};
}

class CsvEventSink : public FrameSink {
 public:
  explicit CsvEventSink(AtomicFile& file) : file_(file) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    file_.write("frame,time,kind,body,other,px,py,pz,nx,ny,nz,impulse,speed,joint\n");
  }

  void add(const Frame& frame) override {
    for (const Event& event : frame.events) {
      const SampleTime when = moment_of(event, shot_->timing);
      std::string row = number_text(when.frame) + "," + number_text(when.time) + ",";
      row.append(event_word(event.kind))
          .append(",")
          .append(csv_field(name_of(*shot_, event.a, event.deformable_a)))
          .append(",")
          .append(csv_field(name_of(*shot_, event.b, event.deformable_b)));
      if (has_place(event)) {
        const Vec3 &p = event.point, &n = event.normal;
        append_csv_numbers(row, {p.x, p.y, p.z, n.x, n.y, n.z, event.impulse});
        row += event.kind == EventKind::kImpact ? "," + number_text(event.speed) : ",";
      } else {
        row += ",,,,,,,,";
      }
      file_.write(row + "," + (event.joint == kNone ? "" : csv_field(shot_->joints[event.joint].name)) + "\n");
    }
  }

  void finish() override {}

 private:
  AtomicFile& file_;
  const Shot* shot_ = nullptr;
};

class JsonEventSink : public FrameSink {
 public:
  explicit JsonEventSink(AtomicFile& file) : file_(file) {}

  void begin(const Shot& shot) override {
    shot_ = &shot;
    file_.write("{\n \"kiln_events\": " + std::to_string(kEventsVersion) +
                ",\n \"units\": " + in_quotes(symbol_of(shot.unit)) + ",\n \"events\": [");
  }

  void add(const Frame& frame) override {
    for (const Event& event : frame.events) {
      const SampleTime when = moment_of(event, shot_->timing);
      JsonLine line;
      line.number("frame", when.frame).number("time", when.time).text("kind", event_word(event.kind));
      if (const std::string name = name_of(*shot_, event.a, event.deformable_a); !name.empty()) line.text("body", name);
      if (const std::string name = name_of(*shot_, event.b, event.deformable_b); !name.empty())
        line.text("other", name);
      if (has_place(event))
        line.vec3("point", event.point).vec3("normal", event.normal).number("impulse", event.impulse);
      if (event.kind == EventKind::kImpact) line.number("speed", event.speed);
      if (event.joint != kNone) line.text("joint", shot_->joints[event.joint].name);
      file_.write(separator_ + line.str());
      separator_ = ",\n  ";
    }
  }

  void finish() override { file_.write("\n ]\n}\n"); }

 private:
  AtomicFile& file_;
  const Shot* shot_ = nullptr;
  const char* separator_ = "\n  ";
};

}  // namespace

std::string_view event_word(EventKind kind) {
  constexpr std::string_view kWords[] = {"impact", "sleep",       "wake",  "release", "appear",
                                         "vanish", "left_bounds", "break", "enter",   "exit"};
  return kWords[static_cast<int>(kind)];
}

std::span<const Format> event_formats() {
  static constexpr Format kFormats[] = {{".csv", make_plain_sink<CsvEventSink>},
                                        {".json", make_plain_sink<JsonEventSink>}};
  return kFormats;
}

}  // namespace kiln
