#include "io/jobs/golden/frame_hashes.h"

#include "core/text/text.h"
#include "io/export/binary.h"
#include "io/export/points/object_selection.h"
#include "io/jobs/golden/recipe.h"
#include "io/json/json_document.h"
#include "io/json/json_text.h"
#include "io/json/json_value.h"
#include "io/platform/bytes.h"

namespace kiln {
namespace {

constexpr int kHashesVersion = 1;
constexpr std::size_t kMostBodiesListed = 100;

// The order of these values is part of the format: to change it, raise kHashesVersion.
template <class... Plain>
void append_values(std::string& bytes, const Plain&... values) {
  (bytes.append(bytes_of(values)), ...);
}

template <class... Items>
void add_lists(Digest& digest, const std::vector<Items>&... lists) {
  const auto add = [&](const auto& list) {
    digest.add(bytes_of(std::uint64_t{list.size()}));
    digest.add(bytes_of(list));
  };
  (add(lists), ...);
}

std::uint64_t hash_of(const DeformableSample& sample) {
  Digest digest;
  add_lists(digest, sample.points, sample.velocities);
  for (const Split& split : sample.splits) {
    digest.add(bytes_of(split.from));
    add_lists(digest, split.triangles);
  }
  digest.add(bytes_of(sample.pin_force));
  digest.add(bytes_of(sample.asleep));
  return digest.value();
}

std::uint64_t hash_of(const ParticleSample& sample) {
  Digest digest;
  add_lists(digest, sample.ids, sample.positions, sample.velocities, sample.widths, sample.temperatures, sample.ages,
            sample.surface.vertices, sample.surface.triangles);
  if (!sample.turns.empty()) add_lists(digest, sample.turns);
  return digest.value();
}

std::uint64_t hash_of(const AirSample& air) {
  Digest digest;
  digest.add(bytes_of(air.cell_size));
  add_lists(digest, air.tiles, air.density, air.heat, air.velocity);
  return digest.value();
}

template <class Key>
std::vector<Key> keys_missing_from(const std::map<Key, std::string>& these, const std::map<Key, std::string>& all) {
  std::vector<Key> keys;
  for (const auto& entry : all) {
    if (!these.contains(entry.first)) keys.push_back(entry.first);
  }
  return keys;
}

template <class Key>
std::vector<Key> keys_that_differ(const std::map<Key, std::string>& first, const std::map<Key, std::string>& second) {
  std::vector<Key> keys;
  for (const auto& [key, hash] : first) {
    if (const auto other = second.find(key); other != second.end() && other->second != hash) keys.push_back(key);
  }
  return keys;
}

}  // namespace

void FrameHasher::begin(const Shot& shot) {
  shot_ = &shot;
  hashes_.fingerprint = shot.fingerprint;
  if (shot.bodies.size() <= kMostBodiesListed) motions_.resize(shot.bodies.size());
  Digest names;
  names.add(bytes_of(shot.unit));
  names.add(bytes_of(shot.up));
  for (const ShotBody& body : shot.bodies) names.add(in_quotes(body.name));
  for (const ShotJoint& joint : shot.joints) names.add(in_quotes(joint.name));
  const std::vector<std::string> objects = object_names(shot);
  for (const std::string& name : objects) names.add(in_quotes(name));
  for (const ShotDeformable& item : shot.deformables) add_lists(names, item.triangles, item.strand_starts);
  if (objects.size() <= kMostBodiesListed) object_motions_.resize(objects.size());
  names_digest_ = names.text();
  contents_ = contents_text(shot);
}

void FrameHasher::add(const Frame& frame) {
  std::string bytes = names_digest_;
  append_values(bytes, frame.when.time);
  for (std::size_t id = 0; id < frame.bodies.size(); ++id) {
    const BodySample& body = frame.bodies[id];
    const std::size_t start = bytes.size();
    append_values(bytes, body.pose.position, body.pose.rotation, body.velocity, body.angular_velocity, body.asleep,
                  body.present);
    if (!motions_.empty()) motions_[id].add(std::string_view(bytes).substr(start));
  }
  for (const JointLoad& joint : frame.joints) append_values(bytes, joint.force, joint.torque, joint.broken);
  for (const Event& event : frame.events) {
    append_values(bytes, event.kind, event.time, event.a, event.b, event.point, event.normal, event.impulse,
                  event.speed, event.joint);
    if (event.deformable_a != kNone) append_values(bytes, event.deformable_a, event.deformable_b);
  }
  std::size_t object = 0;
  const auto add_object = [&](std::uint64_t hash) {
    append_values(bytes, hash);
    if (!object_motions_.empty()) object_motions_[object++].add(bytes_of(hash));
  };
  for (const DeformableSample& sample : frame.deformables) add_object(hash_of(sample));
  for (const ParticleSample& sample : frame.particles) add_object(hash_of(sample));
  if (shot_->has_air) append_values(bytes, hash_of(frame.air));
  Digest digest;
  digest.add(bytes);
  hashes_.frames[frame.when.frame] = digest.text();
}

void FrameHasher::finish() {
  for (std::size_t id = 0; id < motions_.size(); ++id) hashes_.bodies[shot_->bodies[id].name] = motions_[id].text();
  const std::vector<std::string> names = object_names(*shot_);
  for (std::size_t i = 0; i < object_motions_.size(); ++i) hashes_.objects[names[i]] = object_motions_[i].text();
}

std::string frame_hashes_text(const FrameHashes& hashes) {
  const auto& [inputs, settings, solver, recipe] = hashes.fingerprint;
  std::string text = "{\"kiln_hashes\": " + std::to_string(kHashesVersion) + ",\n \"fingerprint\": " +
                     JsonLine().text("inputs", inputs).text("settings", settings).text("solver", solver).str() +
                     ",\n \"frames\": [";
  const auto add_line = [&](const std::string& line) { text += (text.ends_with('[') ? "\n  " : ",\n  ") + line; };
  for (const auto& [frame, hash] : hashes.frames) add_line("[" + number_text(frame) + ", " + in_quotes(hash) + "]");
  text += "],\n \"bodies\": [";
  for (const auto& [name, hash] : hashes.bodies) add_line("[" + in_quotes(name) + ", " + in_quotes(hash) + "]");
  if (!hashes.objects.empty()) text += "],\n \"objects\": [";
  for (const auto& [name, hash] : hashes.objects) add_line("[" + in_quotes(name) + ", " + in_quotes(hash) + "]");
  if (!recipe.empty()) text += "],\n \"recipe\": [";
  for (const auto& [path, value] : parse_recipe(recipe))
    add_line("[" + in_quotes(path) + ", " + in_quotes(value) + "]");
  return text + "]}\n";
}

FrameHashes read_frame_hashes(const std::filesystem::path& file) {
  const JsonDocument document(file);
  const JsonValue root = document.root();
  check_format_version(root.at("kiln_hashes"), kHashesVersion);
  const JsonValue made_from = root.at("fingerprint");
  FrameHashes hashes{{made_from.at("inputs").text(), made_from.at("settings").text(), made_from.at("solver").text()}};
  for (const JsonValue& pair : root.at("frames").items()) hashes.frames[pair.item(0).number()] = pair.item(1).text();
  for (const JsonValue& pair : root.at("bodies").items()) hashes.bodies[pair.item(0).text()] = pair.item(1).text();
  if (const auto objects = root.find("objects")) {
    for (const JsonValue& pair : objects->items()) hashes.objects[pair.item(0).text()] = pair.item(1).text();
  }
  if (const auto lines = root.find("recipe")) {
    Recipe recipe;
    for (const JsonValue& pair : lines->items()) recipe[pair.item(0).text()] = pair.item(1).text();
    hashes.fingerprint.recipe = recipe_text(recipe);
  }
  return hashes;
}

Verdict compare_hashes(const FrameHashes& golden, const FrameHashes& baked) {
  std::vector<std::string> findings;
  const auto list_missing = [&](const FrameHashes& side, const FrameHashes& other, const std::string& label) {
    if (const auto names = keys_missing_from(side.bodies, other.bodies); !names.empty() && !side.bodies.empty()) {
      findings.push_back("bodies missing from " + label + ": " + some_names(names));
    }
    if (const auto names = keys_missing_from(side.objects, other.objects); !names.empty() && !side.objects.empty()) {
      findings.push_back("objects missing from " + label + ": " + some_names(names));
    }
    const std::vector<double> frames = keys_missing_from(side.frames, other.frames);
    if (frames.empty()) return false;
    findings.push_back(counted(std::ssize(frames), "frame") + " missing from " + label + ": the first is " +
                       rounded_text(frames.front(), 10));
    return true;
  };
  const bool bake_lacks_frames = list_missing(baked, golden, "the bake");
  const bool golden_lacks_frames = list_missing(golden, baked, "the golden");

  if (const std::vector<double> frames = keys_that_differ(golden.frames, baked.frames); !frames.empty()) {
    findings.push_back("first difference: frame " + rounded_text(frames.front(), 10) + "; " +
                       std::to_string(frames.size()) + " of " + counted(std::ssize(golden.frames), "frame") +
                       " differ");
    // A body's hash covers all its frames, so it tells nothing if one side has more.
    const auto list_differing = [&](const std::string& kind, const std::vector<std::string>& names) {
      if (names.empty() || bake_lacks_frames || golden_lacks_frames) return;
      findings.push_back(kind + " that differ: " + some_names(names));
    };
    list_differing("bodies", keys_that_differ(golden.bodies, baked.bodies));
    list_differing("objects", keys_that_differ(golden.objects, baked.objects));
  }
  const bool same = findings.empty();
  findings.push_back(cause_text(golden.fingerprint, baked.fingerprint));
  return {same, std::move(findings)};
}

}  // namespace kiln
