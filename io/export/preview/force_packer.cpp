#include "io/export/preview/force_packer.h"

#include "io/export/binary.h"
#include "io/export/preview/thinning.h"

namespace kiln {
namespace {

constexpr std::size_t kFewestMarks = 200, kMostMarks = 30'000;  // in a sample: what tells something, and what plays

struct ForceMark {
  BodyId a = kNone, b = kNone;
  Vec3 point, vector;
  double amount = 0;
};

// In the order of the kinds.
std::array<std::vector<ForceMark>, 5> marks_by_kind(const Shot& shot, const Frame& frame, const FrameForces& forces) {
  std::vector<ForceMark> contacts, impacts, joints, bonds, breaks;
  for (const auto& [a, b, point, force] : forces.contacts) contacts.push_back({a, b, point, force, length(force)});
  for (std::size_t j = 0; j < forces.anchors.size(); ++j) {
    const auto& [on_a, on_b] = forces.anchors[j];
    if (frame.joints[j].broken) continue;
    joints.push_back({shot.joints[j].a, shot.joints[j].b, on_a, on_b - on_a, length(frame.joints[j].force)});
  }
  for (const auto& [a, b, point, load] : forces.bonds) bonds.push_back({a, b, point, {}, load});
  for (const Event& event : frame.events) {
    if (event.a == kNone || !std::isfinite(event.impulse)) continue;
    const ForceMark mark{event.a, event.b, event.point, event.normal * event.impulse, event.impulse};
    if (event.kind == EventKind::kImpact) impacts.push_back(mark);
    if (event.kind == EventKind::kBreak) breaks.push_back(mark);
  }
  return {std::move(contacts), std::move(impacts), std::move(joints), std::move(bonds), std::move(breaks)};
}

}  // namespace

ForcePacker::ForcePacker(const Shot& shot, std::size_t budget)
    : shot_(shot), most_(std::clamp<std::size_t>(budget / sample_count(shot.timing), kFewestMarks, kMostMarks)) {}

std::string ForcePacker::pack(const Frame& frame) {
  auto kinds = marks_by_kind(shot_, frame, frame.forces.value_or(FrameForces{}));
  std::vector<std::size_t> counts;
  counts.reserve(kinds.size());
  for (const std::vector<ForceMark>& marks : kinds) counts.push_back(marks.size());
  const std::size_t share = fair_share(counts, most_);
  std::vector<float> numbers;
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    std::vector<ForceMark>& marks = kinds[kind];
    std::ranges::stable_sort(marks, {}, &ForceMark::amount);  // so the greatest are drawn last, on top
    if (marks.size() > share) {
      marks.erase(marks.begin(), marks.end() - static_cast<std::ptrdiff_t>(share));
      fewest_kept_ = fewest_kept_ == 0 ? share : std::min(fewest_kept_, share);
    }
    for (const auto& [a, b, point, vector, amount] : marks) {
      const Vec3 arm = point - frame.bodies[a].pose.position;
      for (const double number : {static_cast<double>(kind), 1.0 * a, b == kNone ? -1.0 : b, arm.x, arm.y, arm.z,
                                  vector.x, vector.y, vector.z, amount}) {
        numbers.push_back(static_cast<float>(number));
      }
    }
  }
  if (!numbers.empty() && bytes_of(numbers) == last_) return "=";
  return last_ = bytes_of(numbers);
}

}  // namespace kiln
