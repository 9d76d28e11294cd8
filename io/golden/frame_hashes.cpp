#include "io/golden/frame_hashes.h"

#include "io/base/bytes.h"
#include "io/base/text.h"
#include "io/json/json_document.h"
#include "io/json/json_text.h"
#include "io/scene/scene_context.h"

namespace kiln {
namespace {

constexpr int kHashesVersion = 1;
constexpr std::size_t kMostBodiesListed = 100;

// The order of these values is part of the format: to change it, raise kHashesVersion.
template <class... Plain>
void append_values(std::string& bytes, const Plain&... values) {
  (bytes.append(bytes_of(values)), ...);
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
  Digest cast;
  cast.add(bytes_of(shot.unit));
  cast.add(bytes_of(shot.up));
  for (const ShotBody& body : shot.bodies) cast.add(in_quotes(body.name));
  for (const ShotJoint& joint : shot.joints) cast.add(in_quotes(joint.name));
  cast_ = cast.text();
}

void FrameHasher::add(const Frame& frame) {
  std::string bytes = cast_;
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
  }
  Digest digest;
  digest.add(bytes);
  hashes_.frames[frame.when.frame] = digest.text();
}

void FrameHasher::finish() {
  for (std::size_t id = 0; id < motions_.size(); ++id) hashes_.bodies[shot_->bodies[id].name] = motions_[id].text();
}

std::string frame_hashes_text(const FrameHashes& hashes) {
  const auto& [inputs, settings, solver] = hashes.fingerprint;
  std::string text = "{\"kiln_hashes\": " + std::to_string(kHashesVersion) + ",\n \"fingerprint\": " +
                     JsonLine().text("inputs", inputs).text("settings", settings).text("solver", solver).str() +
                     ",\n \"frames\": [";
  const auto add_line = [&](const std::string& line) { text += (text.ends_with('[') ? "\n  " : ",\n  ") + line; };
  for (const auto& [frame, hash] : hashes.frames) add_line("[" + number_text(frame) + ", " + in_quotes(hash) + "]");
  text += "],\n \"bodies\": [";
  for (const auto& [name, hash] : hashes.bodies) add_line("[" + in_quotes(name) + ", " + in_quotes(hash) + "]");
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
  return hashes;
}

Verdict compare_hashes(const FrameHashes& golden, const FrameHashes& baked) {
  std::vector<std::string> findings;
  const auto list_missing = [&](const FrameHashes& side, const FrameHashes& other, const std::string& label) {
    if (const auto names = keys_missing_from(side.bodies, other.bodies); !names.empty() && !side.bodies.empty()) {
      findings.push_back("bodies missing from " + label + ": " + some_names(names));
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
    const std::vector<std::string> names = keys_that_differ(golden.bodies, baked.bodies);
    if (!names.empty() && !bake_lacks_frames && !golden_lacks_frames) {
      findings.push_back("bodies that differ: " + some_names(names));
    }
  }
  const bool same = findings.empty();
  findings.push_back(cause_text(golden.fingerprint, baked.fingerprint));
  return {same, std::move(findings)};
}

}  // namespace kiln
