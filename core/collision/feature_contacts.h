// The contacts of a mesh's triangle with another triangle, a box or a hull, from their corners and edges. Most
// triangles that are near have none, and show it here in a few products, where a search for the nearest points would
// take thousands. It serves until the overlap is deep, and needs one of the two to be of a solid, which tells the
// sides.
#pragma once

#include "core/collision/feature_tests.h"
#include "core/collision/proximity.h"

namespace kiln {

// Vectors are along the axes of the host, which is the body with the triangle.
class FeatureContacts {
 public:
  struct Point {
    Vec3 on_host;  // the visitor's point is `gap` further along the normal
    Vec3 normal;   // out of the host
    double gap = 0;
    bool host_has_face = false;  // or has the more nearly flat side, where edges cross
    FeatureMeeting meeting;
  };
  struct Verdict {
    double least_gap = 0;       // the two are no nearer than this, where it is positive
    bool needs_search = false;  // they are too deep for the points, or nearest where a corner faces an edge
  };

  FeatureContacts(const Placement& host, const Placement& visitor, const ContactQuery& query);

  bool suits(std::uint32_t host_piece, std::uint32_t visitor_piece) const;

  // Both find points(). The visitor's piece is a triangle for the first, and for the second is not deep.
  Verdict touch_triangle(std::uint32_t host_piece, std::uint32_t visitor_piece);
  void touch_hull(std::uint32_t host_piece, std::uint32_t visitor_piece);
  std::span<const Point> points() const { return points_; }

  // An overlap beyond this needs a search.
  double searched_depth() const { return 0.8 * limits_.depth; }

 private:
  static constexpr std::size_t kMostCorners = 64;  // of a hull: the bits of a mask

  struct Facet {
    const ColliderSurface* surface = nullptr;
    Triangle corners{};
    std::array<Vec3, 3> points;
    Vec3 normal;
    TriangleFeatures features;
    bool is_solid = false;
  };
  // A sharp edge of either body.
  struct Ridge {
    Vec3 from, along;
    std::uint32_t first = 0, second = 0;  // its corners
  };

  static Facet facet_of(const Collider& collider, std::uint32_t piece);
  static Ridge ridge_of(const Facet& facet, int k);
  void place(std::uint32_t host_piece, std::uint32_t visitor_piece);
  void place_visitor(std::uint32_t piece);
  Vec3 move_at(const Vec3& point) const { return move_.at(point - offset_); }
  bool mesh_corner_faces(const Facet& facet, std::uint32_t vertex, const Vec3& direction, double slope) const;
  bool mesh_edge_faces(const Facet& facet, const Ridge& ridge, const Vec3& direction, double slope) const;
  bool hull_corner_faces(std::uint32_t corner, const Vec3& direction) const;
  bool is_on_ridge(const Facet* facet, const Ridge& ridge, double share, double gap, const Vec3& outward,
                   FeatureMeeting& meeting) const;
  void cross_ridges(const Ridge& of_host, const Ridge& of_visitor);

  void touch_corners(const Facet& face, const Facet& other, const Vec3& heights);
  bool has_corner_beside_edge(const Facet& with_corner, const Facet& with_edge) const;
  bool cut_deeply(const Vec3& over_own, const Vec3& over_other) const;

  void touch_hull_corners(std::span<const double> heights, double side, std::uint64_t near);
  void touch_hull_faces(int k);
  void cross_hull_edges(int k, std::span<const double> heights, std::uint64_t below, std::uint64_t above);

  const Collider &host_, &visitor_;
  Mat3 turn_;     // of the visitor
  Vec3 offset_;   // its centre of mass
  Twist move_;    // of the visitor against the host in a step, at that centre
  double reach_;  // no gap above this matters, however they move
  FeatureLimits limits_;

  Facet own_;  // the host's
  // The visitor's last piece, since one meets many in a row: a triangle, or else a hull.
  std::uint32_t piece_ = kNone;
  Facet other_;
  const ConvexHull* hull_ = nullptr;
  Mat3 hull_axes_;
  InlineVector<Vec3, kMostCorners> corners_;
  Vec3 centre_;
  double swing_ = 0;  // how far turning can move one of its points against the centre

  std::vector<Point>& points_;
};

}  // namespace kiln
