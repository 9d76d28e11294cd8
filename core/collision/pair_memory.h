// What the narrow phase keeps about two bodies from one call to the next, to spare work and to know sides. It is
// geometry alone, so it stays true whatever the bodies do in between, even if a step is taken again.
#pragma once

#include <vector>

#include "core/base/boxed.h"
#include "core/collision/closest.h"

namespace kiln {

// Of two convex pieces.
struct LastSeparation {
  Vec3 axis;  // or zero
  Simplex simplex;
};

// Which side of a mesh the other body belongs on, in the mesh's frame; see sides.h.
struct SideMemory {
  struct Anchors {
    std::vector<Vec3> points;  // by probe
    Pose pose;                 // of the other body, when they last followed it
  };

  Anchors anchors;
  Anchors before_jump;      // in case it is undone, as when a step is taken again
  Vec3 way_out;             // while it is buried; otherwise zero
  double due = -kInfinity;  // the travel at which to look again
};

// The pairs of pieces that may be near each other. Its clock is `travel`, the sum of how far any point of the smaller
// body can have moved against the larger. No gap shrinks faster than that grows.
struct PieceList {
  struct Entry {
    std::uint32_t piece_a = 0, piece_b = 0;
    double apart_until = -kInfinity;  // the least travel at which they could touch
    LastSeparation last;
  };

  std::vector<Entry> entries;              // by their pieces
  double others_apart_until = -kInfinity;  // the same for all that are not listed
  double travel = 0;
  Mat3 turn;  // of the smaller body in the larger one's frame, at the last call
  Vec3 offset;
  SideMemory sides;
};

struct PairMemory {
  LastSeparation last;    // if each body is one piece
  Boxed<PieceList> list;  // otherwise
};

}  // namespace kiln
