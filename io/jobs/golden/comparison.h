// Compares two bakes: bodies, joints, deformables, particles and liquids by name, and frames by number.
#pragma once

#include <array>

#include "core/frame/shot.h"

namespace kiln {

enum class Quantity : std::uint8_t { kPosition, kRotation, kVelocity, kAngularVelocity };
inline constexpr std::array<std::string_view, 4> kQuantityWords{"position", "rotation", "velocity", "angular_velocity"};

// By Quantity, in scene units, degrees, units a second and rad/s. With all at 0 the comparison is exact, and also
// covers sleep, loads and events, and all else that particles and the air have.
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
    std::string place;  // a body, or an object and one of its points
  };
  struct Unmatched {
    std::int64_t count = 0;
    double first = 0, last = 0;  // frames
  };

  void pass_first_frames_before(double frame);
  void compare(const Frame& a, const Frame& b);
  std::string compare_body(BodyId id, const BodySample& a, const BodySample& b, double frame);
  template <class Item, class Sample>
  std::string compare_object(const Item& item, const Sample& a, const Sample& b, double frame);
  std::string compare_objects(const Frame& a, const Frame& b);
  std::string compare_air(const Frame& a, const Frame& b);
  std::string excess_text(Quantity quantity, double size) const;
  std::string compare_joints(const Frame& a, const Frame& b) const;
  std::string compare_events(const Frame& a, const Frame& b) const;
  std::string amount_text(Quantity quantity, double size) const;
  void list_unmatched_frames();

  FrameSource& first_;
  Tolerances tolerances_;
  bool exact_;
  bool both_have_air_ = false;
  std::array<std::string, 2> labels_;
  Fingerprint second_fingerprint_;
  // For each of the first bake's, the second's or kNone.
  std::vector<std::uint32_t> body_partners_, joint_partners_, deformable_partners_, particle_partners_;
  std::int64_t next_sample_ = 0;  // of the first bake
  std::int64_t compared_frames_ = 0, differing_frames_ = 0;
  std::array<Unmatched, 2> unmatched_;
  std::array<Gap, kQuantityWords.size()> largest_;
  std::vector<bool> body_differs_, object_differs_;
  std::string first_difference_;
  Verdict verdict_;
};

// "\"a\", \"b\", \"c\" and 4 more".
std::string some_names(const std::vector<std::string>& names);

// "3 bodies", or "3 bodies, 1 deformable".
std::string contents_text(const Shot& shot);

// A line on which of the inputs, the settings and the solver's version changed. Of goldens it names the keys.
std::string cause_text(const Fingerprint& first, const Fingerprint& second);

}  // namespace kiln
