// The contacts between one piece of each of two bodies.
#pragma once

#include "core/collision/collider.h"
#include "core/collision/contact.h"
#include "core/collision/internal_edges.h"
#include "core/collision/manifold.h"
#include "core/collision/pair_memory.h"
#include "core/collision/rim.h"
#include "core/collision/sweep.h"

namespace kiln {

struct ContactQuery {
  double dt = 0;      // how far to look ahead
  double margin = 0;  // find what is within this of touching, beyond the expected motion
  SweepLimits limits;
  double sag = 0;              // how much nearer gravity can bring the bodies in that time
  double search_distance = 0;  // the part of the margin that nothing is expected to use up
  Vec3 up = kUnitY;            // of the scene
};

struct Proximity {
  bool near = false;     // they may come within the margin, which they can with no contacts
  double least_gap = 0;  // they are no nearer than this now
};

// Works about a's centre of mass, so that nothing is lost far from the origin.
class PieceCollider {
 public:
  PieceCollider(const Placement& a, const Placement& b, const ContactQuery& query, const std::vector<Contact>& previous,
                std::vector<Contact>& found);

  // Appends the contacts, and brings `last` up to date.
  Proximity collide(std::uint32_t index_a, std::uint32_t index_b, LastSeparation& last);

  // Whether some contact was taken from further along the path.
  bool has_swept() const { return has_swept_; }

 private:
  struct Piece {
    Piece(const Placement& owner, std::uint32_t piece, const Vec3& position);
    const Placement* body = nullptr;
    std::uint32_t index = 0;
    Convex convex;
    Vec3 centre;
    Vec3 deformation;  // the mean velocity of a deforming triangle
  };

  Vec3 relative_move(const Piece& a, const Piece& b) const;
  std::optional<Separation> clear_of_triangle(const Piece& a, const Piece& b, const Vec3& move) const;
  void touch(const Piece& a, const Piece& b, const Separation& now, const Vec3& move, bool loaded);
  double reach_along(const Vec3& normal, const Vec3& move) const;
  void find_points(const Piece& a, const Piece& b, const Swept& at, double reach);
  static Exposure exposure(const Piece& piece, const Vec3& outward);
  double plausible_depth(double gap, bool two_meshes) const;
  void find_face_points(const Piece& a, const Piece& b, bool face_is_a, double reach, double depth);
  bool find_coming_corner(const Piece& a, const Piece& b, bool face_is_a, const Separation& nearest);
  bool meshes_slip_past(const Piece& a, const Piece& b, const Vec3& normal) const;
  void emit(const Piece& a, const Piece& b, const Vec3& advance, Encounter encounter);
  Vec3 bend_of(const Piece& a, const Piece& b, const Vec3& advance, const Contact& contact, const Rim* rim) const;
  std::optional<Rim> rolling_rim(const Piece& a, const Piece& b) const;

  const Placement &a_, &b_;
  const ContactQuery& query_;
  const std::vector<Contact>& previous_;
  std::vector<Contact>& found_;
  Vec3 offset_;                             // from a to b
  double swing_;                            // how much nearer turning can bring them
  std::optional<Piece> piece_a_, piece_b_;  // the last ones, as one often meets many
  bool has_swept_ = false;
  Manifold manifold_;
};

}  // namespace kiln
