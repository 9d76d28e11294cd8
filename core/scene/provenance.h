// Which nodes of which files a scene's imported bodies came from.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/geometry/affine.h"
#include "core/scene/prim_links.h"

namespace kiln {

struct ImportedBody {
  BodyId body = kNone;
  Mat3 stretch = kIdentity;  // the scale, mirror and shear of its node, which come before the body's pose

  // A node whose name repeats is known as "Book@5d1c07e2" and, by its place in the file, as "Book_2". Its body has one
  // of these names, and answers to both. A node that is alone answers to its tag too, since it may not always have
  // been.
  std::string tagged_name, numbered_name;
  bool repeats = false;
  std::uint32_t node = kNone, instance = kNone;  // of a glTF file
};

// A glTF file that can be written back. Whoever reads the scene fills `digest`, and makes `path` portable.
struct SourceFile {
  std::string path;    // from the scene's folder
  std::string digest;  // of the file and its buffers

  // The file as it can be opened here, and those that it refers to. These are in no cache and no fingerprint.
  std::vector<std::string> locations;
};

// One import of such a file.
struct SourceImport {
  std::uint32_t file = 0;
  Affine to_scene;   // from the file's world
  std::string clip;  // empty if each node follows the first that moves it
  double start = 0;  // of the clip, on the physics clock
};

enum class LinkRole : std::uint8_t {
  kRigid,      // it moves with the body
  kDeforming,  // the body's vertices follow the file's animation
  kFractured,  // the body is one of its pieces
};

// A body has one for its own node, and one for each collider that is not below that node.
struct NodeLink {
  BodyId body = kNone;
  std::uint32_t import = 0, node = 0, instance = kNone;
  LinkRole role = LinkRole::kRigid;
  Affine to_body;  // from the node's frame, in the file's unit and axes, to the frame of the body's pivot
};

struct Provenance {
  std::vector<SourceFile> files;
  std::vector<SourceImport> imports;
  std::vector<NodeLink> links;  // by rising body

  // These are only for the scene, and are in no cache.
  std::vector<ImportedBody> bodies;        // by rising id
  std::vector<std::uint32_t> by_tagged;    // into `bodies`, in the order of that name
  std::vector<std::uint32_t> by_numbered;  // the same

  // Of USD stages. A cache holds these too.
  std::vector<StageImport> stages;
  std::vector<PrimLink> prims;  // by rising body
};

// Null for a body that no import made.
inline const ImportedBody* imported_body(const Provenance* provenance, BodyId id) {
  if (provenance == nullptr) return nullptr;
  const auto found = std::ranges::lower_bound(provenance->bodies, id, {}, &ImportedBody::body);
  return found != provenance->bodies.end() && found->body == id ? &*found : nullptr;
}

}  // namespace kiln
