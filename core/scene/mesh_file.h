// What a mesh file holds, in the file's own unit and axes, whatever its format.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/geometry/render_mesh.h"
#include "core/scene/keywords.h"
#include "core/scene/stage_choice.h"

namespace kiln {

struct PhysicsFile;

// What a node stands for on a USD stage.
enum class PrimKind : std::uint8_t {
  kPlain,
  kInstance,           // what is below it is shared, so no layer can change that
  kInstancer,          // a PointInstancer, whose children are its points, in the order of its arrays
  kChangingInstancer,  // one whose arrays gain, lose or reorder points
  kPoint,              // has a copy of its prototype below it
};

struct MeshFile {
  struct Bone {
    std::uint32_t node = 0;
    Affine from_surface;
    std::vector<std::pair<std::uint32_t, double>> weights;  // by vertex
  };

  struct Surface {
    std::shared_ptr<const RenderMesh> mesh;  // surfaces that differ only in their skins share it
    std::vector<Bone> bones;
    std::vector<std::vector<Vec3>> morph_targets;  // what each adds to the vertices at a weight of 1
    std::optional<MeshForm> form;                  // the round primitive that the mesh was made from
  };

  struct Node {
    std::string name;
    std::uint32_t parent = kNone;
    Affine rest;  // to the parent's frame
    std::vector<std::uint32_t> surfaces;
    std::vector<double> morph_weights;          // at rest, for the targets of each of its surfaces
    std::map<std::string, std::string> extras;  // the user's own properties that are text or numbers, as text
    std::uint32_t index_in_file = kNone;        // of a glTF node
    std::uint32_t instance = kNone;             // its number among that node's GPU instances, if it is one

    // Of a USD prim. The point with the id 3 is "/Set/rocks[3]", and a skeleton's joint has no path.
    std::string path;
    PrimKind kind = PrimKind::kPlain;
    std::int64_t point_id = 0;
    double appears = -kInfinity, vanishes = kInfinity;  // in seconds of the file's animation
    std::vector<std::uint32_t> hidden_surfaces;         // of a collider that is not shown
  };

  // One node's part in a clip. A reader evaluates its own format's curves, and the rig decides where to sample them.
  struct Channel {
    std::uint32_t node = 0;
    // Seconds, rising: the keys, between which the motion is smooth. A jump has a key just before it as well. There are
    // none if nothing changes. The first and the last hold beyond their times.
    std::vector<double> times;
    std::function<Affine(double)> transform;             // in place of the node's `rest`
    std::function<std::vector<double>(double)> weights;  // or else in place of its `morph_weights`
  };

  struct Clip {
    std::string name;
    std::vector<Channel> channels;
  };

  std::vector<Node> nodes;  // parents first. The first stands for the file, and is the only one without a parent.
  std::vector<Surface> surfaces;
  std::vector<Clip> clips;
  std::shared_ptr<const PhysicsFile> physics;  // null if it has none

  // Unset if the file does not say.
  std::optional<double> metres;  // in its unit
  std::optional<Mat3> to_y_up;

  // Of a USD stage.
  std::vector<std::string> variants;    // that were chosen, each with its prim's whole path
  std::optional<double> start_seconds;  // of its own clock at time 0, if it states a start

  // A stored state knows a cloth's points by their numbers, so each format keeps its way of numbering them: in the
  // order of the vertices, or in that in which the faces first use them.
  bool numbers_points_by_first_use = false;
  bool takes_faces_by_slot = false;  // for that, a surface's faces count slot by slot, as its slots first appear

  std::size_t points_and_lines = 0;  // which were left out
  std::vector<std::string> notes;    // what else was left out or assumed, and how to mend it; each becomes a warning
  std::vector<std::string> files;    // the file, and those that it refers to
};

struct HeightMap {
  std::size_t columns = 0;
  std::vector<double> heights;  // row by row

  std::size_t rows() const { return columns == 0 ? 0 : heights.size() / columns; }
};

}  // namespace kiln
