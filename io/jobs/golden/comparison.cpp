#include "io/jobs/golden/comparison.h"

#include <unordered_map>

#include "core/scene/keywords.h"
#include "core/text/text.h"
#include "io/export/points/object_selection.h"
#include "io/jobs/golden/air_differences.h"
#include "io/jobs/golden/point_differences.h"
#include "io/jobs/golden/recipe.h"
#include "io/scene/fingerprint.h"

namespace kiln {
namespace {

constexpr std::string_view kQuantityNames[] = {"position", "rotation", "velocity", "angular velocity"};

// So that deformables and particles can be compared alike.
std::string subject_of(const ShotDeformable& item) { return "deformable " + in_quotes(item.name); }
std::string subject_of(const ShotParticles& item) {
  return (item.kind == ParticleKind::kLiquid ? "liquid " : "particles ") + in_quotes(item.name);
}
const std::vector<Vec3>& positions_in(const DeformableSample& sample) { return sample.points; }
const std::vector<Vec3>& positions_in(const ParticleSample& sample) { return sample.positions; }
std::string point_in(const DeformableSample& /*sample*/, std::size_t i) { return "point " + std::to_string(i); }
std::string point_in(const ParticleSample& sample, std::size_t i) {
  return "particle " + std::to_string(sample.ids[i]);
}

// From the chord between the quaternions, which keeps its precision where the arc cosine of their product has none.
double degrees_between(const Quat& a, Quat b) {
  if (dot(a, b) < 0) b = -b;
  if (a == b) return 0;
  const double vector = gap_between(a.vector(), b.vector()), scalar = std::abs(a.w - b.w);
  const double chord = std::max({std::sqrt(square(vector) + square(scalar)), vector, scalar});
  return 4 * math::asin(std::min(chord / 2, 1.0)) * (180 / kPi);
}

// For each of `first`, the index of its namesake among `second`, or kNone. Adds a finding for those that have none.
template <class Named>
std::vector<std::uint32_t> pair_by_name(const std::vector<Named>& first, const std::vector<Named>& second,
                                        const std::array<std::string, 2>& labels, const std::string& kind,
                                        std::vector<std::string>& findings) {
  std::unordered_map<std::string_view, std::uint32_t> unpaired;
  for (std::uint32_t i = 0; i < second.size(); ++i) unpaired.emplace(second[i].name, i);
  std::vector<std::uint32_t> partners;
  std::array<std::vector<std::string>, 2> alone;
  for (const Named& item : first) {
    const auto found = unpaired.extract(item.name);
    partners.push_back(found ? found.mapped() : kNone);
    if (!found) alone[0].push_back(item.name);
  }
  for (const Named& item : second) {
    if (unpaired.contains(item.name)) alone[1].push_back(item.name);
  }
  for (const int side : {0, 1}) {
    if (alone[side].empty()) continue;
    findings.push_back(kind + " missing from " + labels[1 - side] + ": " + some_names(alone[side]));
  }
  return partners;
}

}  // namespace

Comparison::Comparison(FrameSource& first, const Tolerances& tolerances, std::string first_label,
                       std::string second_label)
    : first_(first),
      tolerances_(tolerances),
      exact_(tolerances == Tolerances{}),
      labels_{std::move(first_label), std::move(second_label)},
      body_differs_(first.shot().bodies.size()),
      object_differs_(first.shot().deformables.size() + first.shot().particles.size()) {}

void Comparison::begin(const Shot& shot) {
  const Shot& first = first_.shot();
  const auto compare_words = [&](const std::string& subject, const std::string& a, const std::string& b) {
    if (a != b) verdict_.findings.push_back(subject + a + " in " + labels_[0] + ", and " + b + " in " + labels_[1]);
  };
  compare_words("the unit is ", word_for(first.unit), word_for(shot.unit));
  compare_words("up is ", word_for(first.up), word_for(shot.up));
  compare_words("the frame rate is ", number_text(first.timing.fps.per_second()),
                number_text(shot.timing.fps.per_second()));
  body_partners_ = pair_by_name(first.bodies, shot.bodies, labels_, "bodies", verdict_.findings);
  joint_partners_ = pair_by_name(first.joints, shot.joints, labels_, "joints", verdict_.findings);
  deformable_partners_ = pair_by_name(first.deformables, shot.deformables, labels_, "deformables", verdict_.findings);
  particle_partners_ =
      pair_by_name(first.particles, shot.particles, labels_, "particles or liquids", verdict_.findings);
  for (std::size_t i = 0; i < first.deformables.size(); ++i) {
    if (deformable_partners_[i] == kNone) continue;
    const ShotDeformable &mine = first.deformables[i], &other = shot.deformables[deformable_partners_[i]];
    if (mine.triangles == other.triangles && mine.strand_starts == other.strand_starts) continue;
    verdict_.findings.push_back(subject_of(mine) + " has another mesh in " + labels_[1]);
  }
  both_have_air_ = first.has_air && shot.has_air;
  if (first.has_air != shot.has_air)
    verdict_.findings.push_back("the air is missing from " + labels_[first.has_air ? 1 : 0]);
  second_fingerprint_ = shot.fingerprint;
}

void Comparison::pass_first_frames_before(double frame) {
  for (; next_sample_ < first_.frame_count(); ++next_sample_) {
    const double number = sample_time(first_.shot().timing, next_sample_).frame;
    if (number >= frame) return;
    if (unmatched_[0].count++ == 0) unmatched_[0].first = number;
    unmatched_[0].last = number;
  }
}

void Comparison::add(const Frame& frame) {
  const double number = frame.when.frame;
  pass_first_frames_before(number);
  if (next_sample_ < first_.frame_count() && sample_time(first_.shot().timing, next_sample_).frame == number) {
    return compare(first_.read(next_sample_++), frame);
  }
  if (unmatched_[1].count++ == 0) unmatched_[1].first = number;
  unmatched_[1].last = number;
}

void Comparison::compare(const Frame& a, const Frame& b) {
  ++compared_frames_;
  std::string difference;
  for (BodyId id = 0; id < a.bodies.size(); ++id) {
    if (body_partners_[id] == kNone || a.bodies[id] == b.bodies[body_partners_[id]]) continue;
    const std::string how = compare_body(id, a.bodies[id], b.bodies[body_partners_[id]], a.when.frame);
    if (how.empty()) continue;
    body_differs_[id] = true;
    if (difference.empty()) difference = "body " + in_quotes(first_.shot().bodies[id].name) + ": " + how;
  }
  if (std::string how = compare_objects(a, b); difference.empty()) difference = std::move(how);
  if (std::string how = compare_air(a, b); difference.empty()) difference = std::move(how);
  if (difference.empty()) difference = compare_joints(a, b);
  // The first frame's events are those since a frame that only one of the bakes may have.
  const bool follows_a_gap = compared_frames_ == 1 && unmatched_[0].count + unmatched_[1].count > 0;
  if (difference.empty() && exact_ && !follows_a_gap) difference = compare_events(a, b);
  if (difference.empty()) return;
  if (differing_frames_++ == 0) first_difference_ = "frame " + rounded_text(a.when.frame, 10) + ", " + difference;
}

// Returns how the body differs beyond the tolerances, or nothing.
std::string Comparison::compare_body(BodyId id, const BodySample& a, const BodySample& b, double frame) {
  if (a.present != b.present) return "it is absent in " + labels_[a.present ? 1 : 0] + " only";
  const Tolerances gaps{gap_between(a.pose.position, b.pose.position),
                        degrees_between(a.pose.rotation, b.pose.rotation), gap_between(a.velocity, b.velocity),
                        gap_between(a.angular_velocity, b.angular_velocity)};
  std::string how;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    if (gaps[i] > largest_[i].size) largest_[i] = {gaps[i], frame, "body " + in_quotes(first_.shot().bodies[id].name)};
    if (gaps[i] > tolerances_[i] && how.empty()) how = excess_text(static_cast<Quantity>(i), gaps[i]);
  }
  if (how.empty() && exact_ && a.asleep != b.asleep) return "it is asleep in " + labels_[a.asleep ? 0 : 1] + " only";
  return how;
}

std::string Comparison::excess_text(Quantity quantity, double size) const {
  const auto index = static_cast<std::size_t>(quantity);
  return std::string(kQuantityNames[index]) + " by " + amount_text(quantity, size) +
         (exact_ ? "" : ", over the tolerance of " + number_text(tolerances_[index]));
}

// Returns the object's name and how it differs beyond the tolerances, or nothing.
template <class Item, class Sample>
std::string Comparison::compare_object(const Item& item, const Sample& a, const Sample& b, double frame) {
  if (a == b) return {};
  std::string how = unlike_points(a, b, labels_);
  const auto compare_lists = [&](Quantity quantity, const std::vector<Vec3>& mine, const std::vector<Vec3>& other) {
    const auto index = static_cast<std::size_t>(quantity);
    for (std::size_t i = 0; i < mine.size(); ++i) {
      const double gap = gap_between(mine[i], other[i]);
      if (gap > largest_[index].size) largest_[index] = {gap, frame, subject_of(item) + ", " + point_in(a, i)};
      if (gap > tolerances_[index] && how.empty()) how = point_in(a, i) + ": " + excess_text(quantity, gap);
    }
  };
  if (how.empty()) {
    compare_lists(Quantity::kPosition, positions_in(a), positions_in(b));
    compare_lists(Quantity::kVelocity, a.velocities, b.velocities);
  }
  if (how.empty() && exact_) how = unlike_details(a, b, labels_);
  return how.empty() ? how : subject_of(item) + ": " + how;
}

std::string Comparison::compare_objects(const Frame& a, const Frame& b) {
  std::string first;
  std::size_t object = 0;
  const auto compare_all = [&](const auto& items, const auto& partners, const auto& mine, const auto& others) {
    for (std::size_t i = 0; i < items.size(); ++i, ++object) {
      if (partners[i] == kNone) continue;
      const std::string how = compare_object(items[i], mine[i], others[partners[i]], a.when.frame);
      if (!how.empty()) object_differs_[object] = true;
      if (first.empty()) first = how;
    }
  };
  compare_all(first_.shot().deformables, deformable_partners_, a.deformables, b.deformables);
  compare_all(first_.shot().particles, particle_partners_, a.particles, b.particles);
  return first;
}

std::string Comparison::compare_air(const Frame& a, const Frame& b) {
  if (!both_have_air_ || a.air == b.air) return {};
  constexpr auto kIndex = static_cast<std::size_t>(Quantity::kVelocity);
  const AirGap gap = largest_velocity_gap(a.air, b.air);
  if (gap.size > largest_[kIndex].size) largest_[kIndex] = {gap.size, a.when.frame, "the air, " + gap.cell};
  if (exact_ || a.air.cell_size != b.air.cell_size) return "the air: " + unlike_air(a.air, b.air, labels_);
  return gap.size > tolerances_[kIndex] ? "the air: " + gap.cell + ": " + excess_text(Quantity::kVelocity, gap.size)
                                        : "";
}

std::string Comparison::compare_joints(const Frame& a, const Frame& b) const {
  for (std::size_t i = 0; i < a.joints.size(); ++i) {
    if (joint_partners_[i] == kNone) continue;
    const JointLoad &mine = a.joints[i], &other = b.joints[joint_partners_[i]];
    if (exact_ ? mine == other : mine.broken == other.broken) continue;
    return "joint " + in_quotes(first_.shot().joints[i].name) + ": " +
           (mine.broken != other.broken ? "it is broken in " + labels_[mine.broken ? 0 : 1] + " only"
                                        : "load by " + rounded_text(gap_between(mine.force, other.force)) + " N and " +
                                              rounded_text(gap_between(mine.torque, other.torque)) + " N m");
  }
  return {};
}

std::string Comparison::compare_events(const Frame& a, const Frame& b) const {
  const auto partner = [](const std::vector<std::uint32_t>& all, std::uint32_t i) { return i == kNone ? i : all[i]; };
  const auto same = [&](Event event, const Event& other) {
    event.a = partner(body_partners_, event.a);
    event.b = partner(body_partners_, event.b);
    event.joint = partner(joint_partners_, event.joint);
    event.deformable_a = partner(deformable_partners_, event.deformable_a);
    event.deformable_b = partner(deformable_partners_, event.deformable_b);
    return event == other;
  };
  const auto [mine, other] = std::ranges::mismatch(a.events, b.events, same);
  if (mine == a.events.end() && other == b.events.end()) return {};
  if (mine == a.events.end() || mine->a == kNone) return "an event that only one of them has";
  return "an event of body " + in_quotes(first_.shot().bodies[mine->a].name);
}

std::string Comparison::amount_text(Quantity quantity, double size) const {
  const std::string unit = symbol_of(first_.shot().unit);
  const std::string units[] = {unit, "degrees", unit + "/s", "rad/s"};
  return rounded_text(size) + " " + units[static_cast<std::size_t>(quantity)];
}

void Comparison::list_unmatched_frames() {
  for (const int side : {0, 1}) {
    const auto [count, first, last] = unmatched_[side];
    if (count == 0) continue;
    verdict_.findings.push_back(counted(count, "frame") + " missing from " + labels_[1 - side] + ": " +
                                (count == 1 ? "" : "the first is " + rounded_text(first, 10) + " and the last ") +
                                rounded_text(last, 10));
  }
}

void Comparison::finish() {
  pass_first_frames_before(kInfinity);
  list_unmatched_frames();
  std::vector<std::string>& findings = verdict_.findings;
  if (differing_frames_ > 0) {
    findings.push_back("first difference: " + first_difference_);
    const auto share = [](const std::vector<bool>& differs, std::string_view one, std::string_view many) {
      return std::to_string(std::count(differs.begin(), differs.end(), true)) + " of " +
             counted(std::ssize(differs), one, many);
    };
    const std::string bodies = share(body_differs_, "body", "bodies");
    findings.push_back(std::to_string(differing_frames_) + " of " + counted(compared_frames_, "frame") +
                       (object_differs_.empty()
                            ? " and " + bodies
                            : ", " + bodies + " and " + share(object_differs_, "other object", {})) +
                       " differ");
  }
  verdict_.same = findings.empty();
  for (std::size_t i = 0; i < largest_.size(); ++i) {
    const Gap& gap = largest_[i];
    if (gap.place.empty()) continue;
    findings.push_back("largest difference in " + std::string(kQuantityNames[i]) + ": " +
                       amount_text(static_cast<Quantity>(i), gap.size) + ", frame " + rounded_text(gap.frame, 10) +
                       ", " + gap.place);
  }
  findings.push_back(cause_text(first_.shot().fingerprint, second_fingerprint_));
}

std::string some_names(const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 5;
  std::string text;
  for (std::size_t i = 0; i < std::min(names.size(), kMostListed); ++i) {
    text += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  }
  return names.size() > kMostListed ? text + " and " + std::to_string(names.size() - kMostListed) + " more" : text;
}

std::string contents_text(const Shot& shot) {
  const std::string objects = objects_text(shot);
  return counted(std::ssize(shot.bodies), "body", "bodies") + (objects.empty() ? "" : ", " + objects) +
         (shot.has_air ? ", air" : "");
}

std::string cause_text(const Fingerprint& first, const Fingerprint& second) {
  if (first.inputs.empty() || second.inputs.empty()) return "one of the bakes does not record what it was made from";
  if (first == second) return "the inputs, the settings and the solver's version are the same";
  std::string text = changes_text(first, second);
  if (first.solver != second.solver) text += ": " + in_quotes(first.solver) + " to " + in_quotes(second.solver);
  if (first.recipe.empty() || second.recipe.empty() ||
      (first.inputs == second.inputs && first.settings == second.settings))
    return text;
  const std::vector<std::string> changes = recipe_changes(parse_recipe(first.recipe), parse_recipe(second.recipe));
  return changes.empty() ? text : text + ". " + joined(changes, "; ");
}

}  // namespace kiln
