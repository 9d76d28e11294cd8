// Which edges and corners of a mesh can be the first to touch something, and which triangle speaks for each.
#pragma once

#include <cstdint>
#include <vector>

namespace kiln {

struct ColliderSurface;

// Edge k runs from corner k to the next. One that is neither sharp nor hollow lies within a flat face.
class TriangleFeatures {
 public:
  enum Mark : std::uint8_t {
    kSharpEdge = 0,     // the surface ends there, or falls away
    kHollowEdge = 3,    // it rises
    kOwnEdge = 6,       // a sharp one; each has one owner
    kOwnCorner = 9,     // the end of a sharp edge; so has each of those
    kWallInFront = 12,  // of a soup: it rises steeply on the side of the normal
    kWallBehind = 15,   // or on the other
  };

  bool has(Mark mark, int k) const { return (bits_ >> (mark + k) & 1) != 0; }
  bool has_any(Mark mark) const { return (bits_ >> mark & 7) != 0; }
  void set(Mark mark, int k) { bits_ |= 1 << (mark + k); }

  // No less than the tangent of the angle by which the surface turns at a sharp edge, or 1. It is a power of two.
  double fold() const { return 1.0 / (1 << (kFlattest - (bits_ >> kFoldShift))); }
  void raise_fold(double tangent) {
    while (fold() < std::min(tangent, 1.0)) bits_ += 1 << kFoldShift;
  }

 private:
  static constexpr int kFoldShift = 18, kFlattest = 15;

  std::uint32_t bits_ = 0;
};

// By triangle. The surface has its neighbours.
std::vector<TriangleFeatures> find_features(const ColliderSurface& surface);

}  // namespace kiln
