// What a settled state says beyond its poses: islands, flags, and the digests by which a later settle tells what has
// changed since.
#pragma once

#include <string>
#include <vector>

#include "core/run/settle/settle.h"
#include "io/state/contact_lines.h"

namespace kiln {

struct BodyNotes {
  BodyId island = kNone;
  bool locked = false, stuck = false, unstable = false;
  std::string placed;  // a digest of where the scene puts it
  std::string digest;  // of all else about it, and of where it rests
  std::string ties;    // of its joints and the forces on it, if it has joints
};

struct StateNotes {
  double rest_offset = 0, stability_margin = 0;
  std::string digest;             // of what acts on every body: gravity, forces, joints and settings
  std::vector<BodyNotes> bodies;  // by id
  std::vector<NamedContact> earlier_contacts;
};

// The digests as a state has them. `form` is one of body_digests.
std::string placed_digest(const BodyDescription& body);
std::string resting_digest(const std::string& form, bool locked, const Pose& pose);
std::string whole_digest(const SceneDescription& scene, const SettleSettings& settings);
std::vector<std::string> short_tie_digests(const SceneDescription& scene);

// Of the pivot at time 0.
Vec3 first_position(const BodyDescription& body);

bool has_text(const JsonValue& object, std::string_view key, const std::string& text);

StateNotes notes_on(const Settled& settled, const SceneDescription& scene, const SettleSettings& settings);

struct EarlierState {
  StoredState state;
  History history;
  std::vector<NamedContact> contacts;
};

// Reads a state of the scene as it was before some edits. Bodies that have gone are left out, and so are those that the
// scene now puts elsewhere.
EarlierState read_earlier_state(const JsonValue& root, const SceneDescription& scene, const SettleSettings& settings,
                                std::vector<std::string>& warnings);

}  // namespace kiln
