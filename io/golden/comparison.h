// Compares two bakes: bodies and joints by name, and frames by number.
#pragma once

#include <array>

#include "core/frame/shot.h"

namespace kiln {

enum class Quantity : std::uint8_t { kPosition, kRotation, kVelocity, kAngularVelocity };
inline constexpr std::array<std::string_view, 4> kQuantityWords{"position", "rotation", "velocity", "angular_velocity"};

// By Quantity, in scene units, degrees, units a second and rad/s. With all at 0 the comparison is exact, and also
// covers sleep, joint loads and events.
using Tolerances = std::array<double, kQuantityWords.size()>;

struct Verdict {
  bool same = true;
  std::vector<std::string> findings;  // a line each, the most telling first
};

// Takes the second bake as it is made or read, and reads the first in step with it.
class Comparison : public FrameSink {
 public:
  // The labels stand for the two bakes in the findings.
  Comparison(FrameSource& first, const Tolerances& tolerances, std::string first_label, std::string second_label);

  void begin(const Shot& shot) override;
  void add(const Frame& frame) override;
  void finish() override;

  const Verdict& verdict() const { return verdict_; }  // once finished

 private:
  struct Gap {
    double size = 0, frame = 0;
    BodyId body = kNone;  // of the first bake
  };
  struct Unmatched {
    std::int64_t count = 0;
    double first = 0, last = 0;  // frames
  };

  void pass_first_frames_before(double frame);
  void compare(const Frame& a, const Frame& b);
  std::string compare_body(BodyId id, const BodySample& a, const BodySample& b, double frame);
  std::string compare_joints(const Frame& a, const Frame& b) const;
  std::string compare_events(const Frame& a, const Frame& b) const;
  std::string amount_text(Quantity quantity, double size) const;
  void list_unmatched_frames();

  FrameSource& first_;
  Tolerances tolerances_;
  bool exact_;
  std::array<std::string, 2> labels_;
  Fingerprint second_fingerprint_;
  std::vector<std::uint32_t> body_partners_, joint_partners_;  // for each of the first bake's, the second's or kNone
  std::int64_t next_sample_ = 0;                               // of the first bake
  std::int64_t compared_frames_ = 0, differing_frames_ = 0;
  std::array<Unmatched, 2> unmatched_;
  std::array<Gap, kQuantityWords.size()> largest_;
  std::vector<bool> body_differs_;
  std::string first_difference_;
  Verdict verdict_;
};

// "\"a\", \"b\", \"c\" and 4 more".
std::string some_names(const std::vector<std::string>& names);

// One line on which of the inputs, the settings and the solver's version changed.
std::string cause_text(const Fingerprint& first, const Fingerprint& second);

}  // namespace kiln
