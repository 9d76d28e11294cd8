// The contacts between one piece of each of two bodies.
#pragma once

#include "core/collision/contact.h"
#include "core/collision/feature_contacts.h"
#include "core/collision/internal_edges.h"
#include "core/collision/manifold.h"
#include "core/collision/pair_memory.h"
#include "core/collision/rim.h"

namespace kiln {

// Works about a's centre of mass, so that nothing is lost far from the origin.
class PieceCollider {
 public:
  PieceCollider(const Placement& a, const Placement& b, const ContactQuery& query, const std::vector<Contact>& previous,
                std::vector<Contact>& found);

  // Appends the contacts, and brings `last` up to date.
  Proximity collide(std::uint32_t index_a, std::uint32_t index_b, LastSeparation& last) {
    return search(index_a, index_b, last, true);
  }
  // The same for two of many pieces. If the bodies are `known_near`, it may not tell whether these two are.
  Proximity collide_listed(std::uint32_t index_a, std::uint32_t index_b, bool known_near, LastSeparation& last);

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

  void place_pieces(std::uint32_t index_a, std::uint32_t index_b);
  bool may_have_touched(std::uint32_t index_a, std::uint32_t index_b);
  Proximity search(std::uint32_t index_a, std::uint32_t index_b, LastSeparation& last, bool wants_contacts);
  bool has_features(std::uint32_t index_a, std::uint32_t index_b);
  bool touch_by_features(std::uint32_t index_a, std::uint32_t index_b, const Separation& now);
  void emit_feature(std::uint32_t index_a, std::uint32_t index_b, const FeatureContacts::Point& point);
  Vec3 relative_move(const Piece& a, const Piece& b) const;
  std::optional<Separation> clear_of_triangle(const Piece& a, const Piece& b, const Vec3& move) const;
  void touch(const Piece& a, const Piece& b, const Separation& now, const Vec3& move, bool loaded);
  double reach_along(const Vec3& normal, const Vec3& move) const;
  void find_points(const Piece& a, const Piece& b, const Swept& at, double reach);
  static Exposure exposure(const Piece& piece, const Vec3& outward);
  double plausible_depth(double gap, bool two_meshes) const;
  void find_face_points(const Piece& a, const Piece& b, bool face_is_a, double reach, double depth);
  bool find_coming_corner(const Piece& a, const Piece& b, bool face_is_a, const Separation& nearest);
  bool slip_past(const Piece& a, const Piece& b, const Vec3& normal) const;
  void emit(const Piece& a, const Piece& b, const Vec3& advance, Encounter encounter);
  Vec3 bend_of(const Piece& a, const Piece& b, const Vec3& advance, const Contact& contact, const Rim* rim) const;
  std::optional<Rim> rolling_rim(const Piece& a, const Piece& b) const;

  const Placement &a_, &b_;
  const ContactQuery& query_;
  const std::vector<Contact>& previous_;
  std::vector<bool> touched_;
  std::vector<Contact>& found_;
  Vec3 offset_;                             // from a to b
  double swing_;                            // how much nearer turning can bring them
  std::optional<Piece> piece_a_, piece_b_;  // the last ones, as one often meets many
  bool has_swept_ = false;
  bool a_is_host_ = false;  // of the features
  std::optional<FeatureContacts> features_;
  Manifold manifold_;
};

}  // namespace kiln
