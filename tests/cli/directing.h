// For tests of targets and replays.
#pragma once

#include "core/math/quat.h"
#include "core/text/text.h"
#include "io/json/json_document.h"
#include "tests/cli/program.h"
#include "tests/support/input_errors.h"

namespace kiln {

class Directing : public ProgramTest {
 protected:
  struct Sample {
    double time = 0;
    Vec3 position;
    Quat rotation;
    Vec3 velocity, spin;
  };

  // With a ground.
  void write(const std::string& bodies, const std::string& more = {}) const {
    folder.write(
        "s.json",
        R"({"kiln": 1, "time": {"duration": 3}, "materials": {"m": {"friction": 0.5, "restitution": 0.3}}, )" + more +
            R"("bodies": [{"name": "ground", "type": "static", "shape": {"type": "plane"}, "material": "m"}, )" +
            bodies + "]}");
  }

  // Returns the log.
  std::string bake(const std::string& output, Arguments more = {}, int status = 0) {
    more.insert(more.begin(), {"bake", "s.json", "-o", output, "--report", "r.json"});
    const Outcome outcome = kiln(more);
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return outcome.err;
  }

  std::vector<Sample> track(const std::string& file, const std::string& body) const {
    std::vector<Sample> samples;
    for (const CsvRow& row : csv(file)) {
      if (row[kBody] != body) continue;
      const auto vec3 = [&](int first) {
        return Vec3{std::stod(row[first]), std::stod(row[first + 1]), std::stod(row[first + 2])};
      };
      const auto [x, y, z] = vec3(kPx + 3);
      samples.push_back(
          {std::stod(row[kTime]), vec3(kPx), {x, y, z, std::stod(row[kPx + 6])}, vec3(kPx + 7), vec3(kPx + 10)});
    }
    return samples;
  }

  static std::string text_of(const Vec3& v) {
    return "[" + number_text(v.x) + "," + number_text(v.y) + "," + number_text(v.z) + "]";
  }

  static std::string target(const std::string& body, double time, const Vec3& mark, const std::string& more = {}) {
    return R"({"body": ")" + body + R"(", "time": )" + number_text(time) + R"(, "position": )" + text_of(mark) +
           R"(, "within": 0.005)" + more + "}";
  }

  static std::string die(const std::string& name, double z) {
    return R"({"name": ")" + name +
           R"(", "shape": {"type": "box", "size": [0.2, 0.2, 0.2]}, "material": "m", "position": )" +
           text_of({0, 1, z}) +
           R"(, "rotation": {"axis": [1, 0.3, 0.6], "degrees": 40}, "velocity": [2, 0, 0], "angular_velocity": [2, 1, -3]})";
  }

  JsonValue report() { return report_.emplace(folder / "r.json").root(); }

 private:
  std::optional<JsonDocument> report_;
};

}  // namespace kiln
