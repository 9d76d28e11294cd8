#include "core/rigid/glue/elastic_frame.h"

namespace kiln {
namespace {

// Of a bond's width. It only keeps a layer between two pieces with one centre from having no thickness.
constexpr double kThinnestLayer = 1e-3;

// Rounding can leave no pivot for a piece that hangs by a sliver. The diagonal is then raised by this share, which is
// near rounding itself, and by a hundred times more at each further try.
constexpr double kFirstShift = 1e-14;

// Takes a turn to the move that it gives at `arm`.
Mat3 lever_of(const Vec3& arm) { return {cross(kUnitX, arm), cross(kUnitY, arm), cross(kUnitZ, arm)}; }

// How a move of the piece at the end of `column` loads the piece at the end of `row`, through one layer.
void add_stiffness(Block6& block, const Mat3& force, const Mat3& torque, const Vec3& row, const Vec3& column) {
  const Mat3 left = transposed(lever_of(row)), right = force * lever_of(column);
  const std::array<Mat3, 4> quarters{force, right, left * force, left * right + torque};
  for (int q = 0; q < 4; ++q) {
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) block[3 * (q / 2) + i][3 * (q % 2) + j] += quarters[q].column(j)[i];
    }
  }
}

Vec6 as_vec6(const Twist& twist) {
  return {twist.linear.x, twist.linear.y, twist.linear.z, twist.angular.x, twist.angular.y, twist.angular.z};
}
Twist as_twist(const Vec6& v) { return {{v[0], v[1], v[2]}, {v[3], v[4], v[5]}}; }

bool couples_pieces(const Seam& seam) {
  return seam.kind != SeamKind::kOpenCrack && seam.a != kNone && seam.b != kNone;
}

}  // namespace

Mat3 ElasticFrame::Layer::force_matrix() const {
  return (seam.kind == SeamKind::kBond ? kIdentity : outer(normal, normal)) * section->area;
}

Mat3 ElasticFrame::Layer::torque_matrix() const { return seam.kind == SeamKind::kBond ? section->moments : Mat3{}; }

ElasticFrame::ElasticFrame(const Cluster& cluster) : solution_(cluster.size()) {
  const RigidModel& model = cluster.model();
  std::vector<NodePair> pairs;
  layers_.reserve(cluster.seams().size());
  for (const Seam& seam : cluster.seams()) {
    const JointDescription& joint = model.scene.joints[seam.joint];
    const auto arm = [&](std::uint32_t piece) {
      return piece == kNone ? Vec3{} : joint.anchor - cluster.placed(piece).position;
    };
    Layer& layer = layers_.emplace_back(Layer{seam, joint.section.get(), arm(seam.a), arm(seam.b), joint.axis});
    for (const BondSection::Corner& corner : layer.section->outline)
      layer.radius = std::max(layer.radius, length_squared(corner.arm));
    layer.radius = std::sqrt(layer.radius);
    layer.inverse_thickness = 1 / std::max(length(layer.arm_a - layer.arm_b), kThinnestLayer * layer.radius);
    layer.inverse_strength = layer.section->area / joint.break_force;
    layer.friction = model.surface_of(joint.a, joint.b).static_friction;
    if (couples_pieces(seam)) pairs.push_back({seam.a, seam.b});
  }
  if (cluster.whole().is_held) find_footings(cluster);
  matrix_.analyse(cluster.size(), pairs);
  for (double shift = 0;; shift = std::max(kFirstShift, 100 * shift)) {
    assemble(cluster.size(), cluster.whole().is_held, shift);
    if (matrix_.factorise()) return;
    if (shift > 1) throw StepFailure{StepFailure::Kind::kNotFinite, cluster.whole().pieces[0].id};
  }
}

void ElasticFrame::assemble(std::size_t pieces, bool is_held, double shift) {
  matrix_.clear();
  std::size_t pair = 0;
  for (const Layer& layer : layers_) {
    const Seam& seam = layer.seam;
    if (seam.kind == SeamKind::kOpenCrack) continue;
    const Mat3 force = layer.force_matrix() * layer.inverse_thickness;
    const Mat3 torque = layer.torque_matrix() * layer.inverse_thickness;
    if (seam.a != kNone) add_stiffness(matrix_.diagonal(seam.a), force, torque, layer.arm_a, layer.arm_a);
    if (seam.b != kNone) add_stiffness(matrix_.diagonal(seam.b), force, torque, layer.arm_b, layer.arm_b);
    if (!couples_pieces(seam)) continue;
    Block6 coupling{};
    add_stiffness(coupling, force * -1, torque * -1, layer.arm_a, layer.arm_b);
    matrix_.add_coupling(pair++, coupling);
  }
  // A free cluster is tied to the world at its stiffest piece. Loads that are in balance put nothing on that tie.
  std::uint32_t stiffest = 0;
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    for (int k = 0; k < 6; ++k) matrix_.diagonal(piece)[k][k] *= 1 + shift;
    if (matrix_.diagonal(piece)[0][0] > matrix_.diagonal(stiffest)[0][0]) stiffest = piece;
  }
  for (int k = 0; !is_held && k < 6; ++k) matrix_.diagonal(stiffest)[k][k] *= 2;
}

// An end that slips drags its piece along.
void ElasticFrame::add_slips(std::span<const Twist> slips) {
  for (std::size_t s = 0; s < slips.size(); ++s) {
    const Layer& layer = layers_[s];
    if (slips[s] == Twist{} || layer.seam.kind == SeamKind::kOpenCrack) continue;
    const Wrench drag{layer.force_matrix() * slips[s].linear, layer.torque_matrix() * slips[s].angular};
    Vec6& load = solution_[std::min(layer.seam.a, layer.seam.b)];
    load = as_vec6(as_twist(load) + applied_at(drag * layer.inverse_thickness, layer.arm_a + layer.arm_b));
  }
}

std::vector<SeamStress> ElasticFrame::stresses(std::span<const Wrench> loads, std::span<const Twist> slips) {
  std::ranges::transform(loads, solution_.begin(), as_vec6);
  add_slips(slips);
  matrix_.solve(solution_);
  std::vector<SeamStress> found;
  found.reserve(layers_.size());
  for (std::size_t s = 0; s < layers_.size(); ++s) {
    const Layer& layer = layers_[s];
    const auto move = [&](std::uint32_t piece, const Vec3& arm) {
      return piece != kNone ? moved_by(as_twist(solution_[piece]), arm) : slips.empty() ? Twist{} : slips[s];
    };
    found.push_back((move(layer.seam.b, layer.arm_b) - move(layer.seam.a, layer.arm_a)) * layer.inverse_thickness);
  }
  smooth_footings(found);
  return found;
}

// As in a beam, bending is greatest at an edge, where there is no shear, so shear is added to the mean tension alone.
// Where the faces are pressed together, friction bears its part of the shear (the Mohr-Coulomb criterion).
double ElasticFrame::utilisation(std::size_t seam, const SeamStress& stress) const {
  const Layer& layer = layers_[seam];
  double greatest_squared = 0;
  for (const auto& [arm, normal] : layer.section->outline) {
    const Vec3 traction = stress.at(arm);
    const double pull = dot(traction, normal), mean_pull = dot(stress.linear, normal);
    const double shear = length(traction - normal * pull) + layer.friction * std::min(0.0, mean_pull);
    greatest_squared = std::max({greatest_squared, square(std::max(0.0, pull)),
                                 square(std::max(0.0, mean_pull)) + square(std::max(0.0, shear))});
  }
  return std::sqrt(greatest_squared) * layer.inverse_strength;
}

double ElasticFrame::utilisation_bound(std::size_t seam, const SeamStress& stress) const {
  const Layer& layer = layers_[seam];
  return (length(stress.linear) + length(stress.angular) * layer.radius) * layer.inverse_strength;
}

double ElasticFrame::tension(std::size_t seam, const SeamStress& stress) const {
  return dot(stress.linear, layers_[seam].normal) * layers_[seam].inverse_strength;
}

}  // namespace kiln
