#include "io/jobs/golden/state_comparison.h"

#include <map>

#include "io/json/json_document.h"
#include "io/scene/read_spec.h"
#include "io/state/state_file.h"

namespace kiln {
namespace {

using Lines = std::map<std::string, JsonValue>;

Lines lines_by_name(const JsonValue& root, std::string_view section) {
  Lines lines;
  const std::optional<JsonValue> list = root.find(section);
  for (const JsonValue& line : list ? list->items() : std::vector<JsonValue>()) {
    const std::string name =
        line.has("name") ? line.at("name").text() : line.at("a").text() + " to " + line.at("b").text();
    if (!lines.emplace(name, line).second) line.fail(in_quotes(name) + " is listed twice; keep only one");
  }
  return lines;
}

// The farthest that a point of a flat list lies from its twin.
double farthest_apart(const JsonValue& a, const JsonValue& b, std::string_view key) {
  const std::size_t count = a.has(key) ? a.at(key).size() : 0, other = b.has(key) ? b.at(key).size() : 0;
  if (count != other && count > 0 && other > 0) return kInfinity;
  double farthest = 0;
  for (std::size_t i = 0; i + 2 < std::max(count, other); i += 3) {
    const auto point = [&](const JsonValue& line) {
      if (!line.has(key) || line.at(key).size() == 0) return Vec3{};
      const JsonValue list = line.at(key);
      return Vec3{list.item(i).number(), list.item(i + 1).number(), list.item(i + 2).number()};
    };
    farthest = std::max(farthest, length(point(a) - point(b)));
  }
  return farthest;
}

class StateComparison {
 public:
  StateComparison(const JsonValue& first, const JsonValue& second, const Tolerances& tolerances)
      : roots_{first, second}, tolerances_(tolerances), unit_(text_at(first, "units")) {}

  Verdict run() {
    for (const char* key : {"units", "up"}) {
      const std::string a = text_at(roots_[0], key), b = text_at(roots_[1], key);
      if (!a.empty() && !b.empty() && a != b) findings_.push_back(in_quotes(key) + " changed from " + a + " to " + b);
    }
    for_pairs("bodies", &StateComparison::compare_body);
    for_pairs("deformables", &StateComparison::compare_deformable);
    compare_joints();
    const std::array<std::string, kQuantityWords.size()> verbs{"moved", "turned", "changed speed", "changed spin"},
        units{unit_, "degrees", unit_ + "/s", "rad/s"};
    for (std::size_t k = 0; k < gaps_.size(); ++k) list_gaps(gaps_[k], verbs[k], units[k]);
    for (const auto& [what, names] : others_) findings_.push_back(what + ": " + some_names(names));
    return {findings_.empty(), findings_};
  }

 private:
  using Gaps = std::vector<std::pair<double, std::string>>;

  static std::string text_at(const JsonValue& root, std::string_view key) {
    return root.has(key) ? root.at(key).text() : "";
  }

  void for_pairs(const std::string& section,
                 void (StateComparison::*compare)(const std::string&, const JsonValue&, const JsonValue&)) {
    const std::array lines{lines_by_name(roots_[0], section), lines_by_name(roots_[1], section)};
    for (int side = 0; side < 2; ++side) {
      for (const auto& [name, line] : lines[side]) {
        const auto twin = lines[1 - side].find(name);
        if (twin == lines[1 - side].end()) {
          others_[section + " only in " + line.document().file().string()].push_back(name);
        } else if (side == 0) {
          (this->*compare)(name, line, twin->second);
        }
      }
    }
  }

  void note(Quantity quantity, const std::string& name, double gap) {
    const auto k = static_cast<std::size_t>(quantity);
    if (gap > tolerances_[k]) gaps_[k].emplace_back(gap, name);
  }

  void compare_flag(const std::string& key, bool usual, const std::string& name, const JsonValue& a,
                    const JsonValue& b) {
    const bool now = b.boolean_or(key, usual);
    if (a.boolean_or(key, usual) != now) others_[(now ? "now " : "no longer ") + key].push_back(name);
  }

  void compare_body(const std::string& name, const JsonValue& a, const JsonValue& b) {
    const Pose from = read_pose(a), to = read_pose(b);
    note(Quantity::kPosition, name, length(to.position - from.position));
    if (from.rotation != to.rotation)
      note(Quantity::kRotation, name, angle_between(from.rotation, to.rotation) * 180 / kPi);
    note(Quantity::kVelocity, name, length(b.vec3_or("velocity", {}) - a.vec3_or("velocity", {})));
    note(Quantity::kAngularVelocity, name,
         length(b.vec3_or("angular_velocity", {}) - a.vec3_or("angular_velocity", {})));
    compare_flag("present", true, name, a, b);
    for (const char* key : {"asleep", "locked", "stuck", "unstable"}) compare_flag(key, false, name, a, b);
  }

  void compare_deformable(const std::string& name, const JsonValue& a, const JsonValue& b) {
    const double distance = farthest_apart(a, b, "points");
    if (distance == kInfinity) return others_["with other points"].push_back(name);
    note(Quantity::kPosition, name, distance);
    note(Quantity::kVelocity, name, farthest_apart(a, b, "velocities"));
    compare_flag("asleep", false, name, a, b);
  }

  // A joint that is not listed is whole.
  void compare_joints() {
    const std::array lines{lines_by_name(roots_[0], "joints"), lines_by_name(roots_[1], "joints")};
    const auto is_broken = [&](int side, const std::string& name) {
      return lines[side].contains(name) && lines[side].at(name).boolean_or("broken", false);
    };
    for (int side = 0; side < 2; ++side) {
      for (const auto& [name, line] : lines[side]) {
        if (is_broken(side, name) && !is_broken(1 - side, name))
          others_[side == 1 ? "now broken" : "no longer broken"].push_back(name);
      }
    }
  }

  void list_gaps(Gaps& gaps, const std::string& verb, const std::string& unit) {
    constexpr std::size_t kMostListed = 10;
    std::ranges::stable_sort(gaps, std::greater(), &Gaps::value_type::first);
    for (std::size_t i = 0; i < std::min(gaps.size(), kMostListed); ++i)
      findings_.push_back(in_quotes(gaps[i].second) + " " + verb + " by " + rounded_text(gaps[i].first) + " " + unit);
    if (gaps.size() > kMostListed)
      findings_.push_back(std::to_string(gaps.size() - kMostListed) + " more " + verb + " by less");
  }

  std::array<JsonValue, 2> roots_;
  Tolerances tolerances_;
  std::string unit_;
  std::array<Gaps, kQuantityWords.size()> gaps_;
  std::map<std::string, std::vector<std::string>> others_;  // names, by what differs
  std::vector<std::string> findings_;
};

}  // namespace

Verdict compare_states(const JsonValue& first, const JsonValue& second, const Tolerances& tolerances) {
  check_is_state(first);
  check_is_state(second);
  return StateComparison(first, second, tolerances).run();
}

}  // namespace kiln
