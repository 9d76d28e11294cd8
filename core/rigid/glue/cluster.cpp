#include "core/rigid/glue/cluster.h"

#include <numeric>
#include <queue>

#include "core/base/disjoint_sets.h"
#include "core/geometry/mass_properties.h"
#include "core/rigid/glue/elastic_frame.h"

namespace kiln {
namespace {

IndexLists bonds_by_piece(std::size_t pieces, std::span<const Seam> seams) {
  const auto for_ends = [&](const auto& visit) {
    for (std::uint32_t s = 0; s < seams.size(); ++s) {
      if (seams[s].kind != SeamKind::kBond) continue;
      if (seams[s].a != kNone) visit(seams[s].a, s);
      if (seams[s].b != kNone) visit(seams[s].b, s);
    }
  };
  IndexLists lists;
  lists.starts.assign(pieces + 2, 0);
  for_ends([&](std::uint32_t piece, std::uint32_t /*seam*/) { ++lists.starts[piece + 2]; });
  std::partial_sum(lists.starts.begin(), lists.starts.end(), lists.starts.begin());
  lists.indices.resize(lists.starts.back());
  for_ends([&](std::uint32_t piece, std::uint32_t seam) { lists.indices[lists.starts[piece + 1]++] = seam; });
  return lists;
}

// Parts that the same anchor holds cannot move against each other, so a crack between them splits nothing.
void join_held_parts(const SceneDescription& scene, std::span<const Seam> seams, std::size_t pieces,
                     DisjointSets& sets) {
  std::vector<BodyId> anchors(pieces, kNone);  // the first, by root
  for (const Seam& seam : seams) {
    if (seam.kind != SeamKind::kBond) continue;
    BodyId& anchor = anchors[sets.root_of(std::min(seam.a, seam.b))];
    anchor = std::min(anchor, anchor_of(scene, seam));
  }
  for (const Seam& seam : seams) {
    if (seam.kind == SeamKind::kBond || std::max(seam.a, seam.b) == kNone) continue;
    const BodyId a = anchors[sets.root_of(seam.a)], b = anchors[sets.root_of(seam.b)];
    if (std::max(a, b) != kNone && (a == b || (scene.bodies[a].keys.empty() && scene.bodies[b].keys.empty())))
      sets.join(seam.a, seam.b);
  }
}

}  // namespace

Cluster::Cluster(const RigidModel& model, std::span<const BodyId> pieces, std::vector<Seam> seams,
                 std::span<const BearingPoint> bearings)
    : model_(model), seams_(std::move(seams)) {
  for (const BodyId id : pieces) {
    whole_.pieces.push_back({id});
    placed_.push_back(principal_pose(model.inertias[id], model.scene.bodies[id].pose));
  }
  for (const Seam& seam : seams_) {
    const BodyId anchor = anchor_of(model.scene, seam);
    if (anchor != kNone && seam.kind == SeamKind::kBond) anchors_.push_back(anchor);
  }
  std::ranges::sort(anchors_);
  anchors_.erase(std::unique(anchors_.begin(), anchors_.end()), anchors_.end());
  whole_.is_held = !anchors_.empty();
  // What no longer holds the cluster may move away from it.
  std::erase_if(seams_, [&](const Seam& seam) {
    const BodyId anchor = anchor_of(model.scene, seam);
    return anchor != kNone && !std::ranges::binary_search(anchors_, anchor);
  });
  for (const Seam& seam : seams_) {
    const BodyId anchor = anchor_of(model.scene, seam);
    if (anchor != kNone) footings_.emplace_back(pieces[std::min(seam.a, seam.b)], anchor);
  }
  std::ranges::sort(footings_);
  take_bearings(bearings);
  weigh();
  list_cues();
}

void Cluster::list_cues() {
  for (const Seam& seam : seams_) {
    if (seam.kind != SeamKind::kBond) continue;
    const double hold_end = holds_until(seam), release = joint_of(seam).cues.release_time;
    all_hold_until_ = std::min(all_hold_until_, hold_end);
    if (hold_end > 0 && hold_end < kInfinity) hold_ends_.push_back(hold_end);
    if (release < kInfinity) release_times_.push_back(release);
    if (seam.whole_until < kInfinity) loosens_until_ = std::max(loosens_until_, seam.whole_until);
  }
  std::ranges::sort(hold_ends_);
  std::ranges::sort(release_times_);
}

// Keeps those that its seams name, if it is held. Each counts as a joint of the same glue as its first bond, which only
// sets the stress at which it opens or closes.
void Cluster::take_bearings(std::span<const BearingPoint> bearings) {
  const std::vector<JointDescription>& joints = model_.scene.joints;
  if (!whole_.is_held) std::erase_if(seams_, [&](const Seam& seam) { return seam.joint >= joints.size(); });
  for (Seam& seam : seams_) {
    if (seam.joint < joints.size()) continue;
    const BearingPoint& bearing = bearings_.emplace_back(bearings[seam.joint - joints.size()]);
    seam.joint = joints.size() + bearing_joints_.size();
    const JointDescription& glue = joints[seams_[0].joint];
    const BondSection section{
        bearing.area, {}, {{perpendicular(bearing.normal) * std::sqrt(bearing.area), bearing.normal}}};
    bearing_joints_.push_back({.a = bearing.support,
                               .b = bearing.piece,
                               .anchor = bearing.point,
                               .axis = bearing.normal,
                               .break_force = glue.break_force / glue.section->area * bearing.area,
                               .section = std::make_shared<const BondSection>(section)});
  }
}

const JointDescription& Cluster::joint_of(const Seam& seam) const {
  const std::vector<JointDescription>& joints = model_.scene.joints;
  return seam.joint < joints.size() ? joints[seam.joint] : bearing_joints_[seam.joint - joints.size()];
}

std::span<const std::uint32_t> Cluster::bonds_at(std::uint32_t piece) const {
  if (bonds_.indices.empty()) bonds_ = bonds_by_piece(size(), seams_);
  return bonds_[piece];
}

Cluster::~Cluster() = default;

void Cluster::weigh() {
  const Vec3& origin = placed_[0].position;
  double mass = 0;
  Vec3 moment;
  for (std::size_t i = 0; i < size(); ++i) {
    const BodyId id = whole_.pieces[i].id;
    const double own = model_.inertias[id].mass;
    const Material& material = model_.scene.materials[model_.scene.bodies[id].material];
    mass += own;
    moment += (placed_[i].position - origin) * own;
    whole_.linear_damping += material.linear_damping * own;
    whole_.angular_damping += material.angular_damping * own;
  }
  whole_.linear_damping /= mass;
  whole_.angular_damping /= mass;

  const Vec3 centre = origin + moment / mass;
  Mat3 tensor;
  for (std::size_t i = 0; i < size(); ++i) {
    const BodyId id = whole_.pieces[i].id;
    const BodyInertia& own = model_.inertias[id];
    const Mat3 axes = to_matrix(placed_[i].rotation);
    const Vec3 arm = placed_[i].position - centre;
    tensor = tensor + turned_tensor(diagonal(own.moments), axes) +
             (kIdentity * length_squared(arm) - outer(arm, arm)) * own.mass;
    diameter_ = std::max(diameter_, 2 * (length(arm) + model_.bodies[id].collider->radius));
  }
  const PrincipalAxes axes = principal_axes(tensor);
  whole_.inertia = {mass, axes.moments, {centre, axes.rotation}};
  for (std::size_t i = 0; i < size(); ++i) {
    whole_.pieces[i].frame = {to_local(whole_.inertia.frame, placed_[i].position),
                              normalized(conjugate(axes.rotation) * placed_[i].rotation)};
  }
}

std::vector<BodyId> Cluster::piece_ids() const {
  std::vector<BodyId> ids(size());
  std::ranges::transform(whole_.pieces, ids.begin(), &Composite::Piece::id);
  return ids;
}

void Cluster::relieve(std::span<Wrench> loads) const {
  if (whole_.is_held) return;
  const Pose& frame = whole_.inertia.frame;
  Wrench sum;
  for (std::size_t i = 0; i < size(); ++i) sum = sum + applied_at(loads[i], placed_[i].position - frame.position);
  if (sum == Wrench{}) return;
  const Twist acceleration = over_inertia(whole_.inertia, frame.rotation, sum);
  for (std::size_t i = 0; i < size(); ++i) {
    loads[i] = loads[i] - times_inertia(model_.inertias[whole_.pieces[i].id], placed_[i].rotation,
                                        moved_by(acceleration, placed_[i].position - frame.position));
  }
}

// Widest paths, by Dijkstra's method, from the anchors or else from the heaviest piece.
void Cluster::find_weakest_bonds() const {
  weakest_.assign(size(), 0);
  std::priority_queue<std::pair<double, std::uint32_t>> queue;
  const auto reach = [&](std::uint32_t piece, double torque) {
    if (piece == kNone || torque <= weakest_[piece]) return;
    weakest_[piece] = torque;
    queue.emplace(torque, piece);
  };
  const auto torque_of = [&](const Seam& seam) { return model_.scene.joints[seam.joint].break_torque; };
  for (const Seam& seam : seams_) {
    if (seam.kind == SeamKind::kBond && std::max(seam.a, seam.b) == kNone)
      reach(std::min(seam.a, seam.b), torque_of(seam));
  }
  if (!whole_.is_held) {
    const auto mass_of = [&](const Composite::Piece& piece) { return model_.inertias[piece.id].mass; };
    reach(std::ranges::max_element(whole_.pieces, {}, mass_of) - whole_.pieces.begin(), kInfinity);
  }
  while (!queue.empty()) {
    const auto [torque, piece] = queue.top();
    queue.pop();
    if (torque < weakest_[piece]) continue;
    for (const std::uint32_t s : bonds_at(piece))
      reach(seams_[s].a == piece ? seams_[s].b : seams_[s].a, std::min(torque, torque_of(seams_[s])));
  }
}

// As if each piece's load passed along one path of bonds alone, with the whole cluster for a lever.
double Cluster::greatest_effect(std::span<const Wrench> from, std::span<const Wrench> to) const {
  if (weakest_.empty()) find_weakest_bonds();
  double effect = 0;
  for (std::size_t i = 0; i < size(); ++i) {
    const Wrench change = to[i] - from[i];
    if (change != Wrench{}) effect += (length(change.linear) * diameter_ + length(change.angular)) / weakest_[i];
  }
  return effect;
}

ElasticFrame& Cluster::frame() const {
  if (!frame_) frame_ = std::make_unique<ElasticFrame>(*this);
  return *frame_;
}

Wrench load_on(const ClusterState* cluster, BodyId piece) {
  if (cluster == nullptr) return {};
  const std::vector<Composite::Piece>& pieces = cluster->shape->whole().pieces;
  return cluster->loads[std::ranges::lower_bound(pieces, piece, {}, &Composite::Piece::id) - pieces.begin()];
}

std::vector<ClusterState> clusters_among(const RigidModel& model, std::span<const BodyId> pieces,
                                         std::span<const Seam> seams, std::span<const Wrench> loads,
                                         std::span<const BearingPoint> bearings) {
  DisjointSets sets(pieces.size());
  std::vector<bool> is_bonded(pieces.size());
  for (const Seam& seam : seams) {
    if (seam.kind != SeamKind::kBond) continue;
    const auto [first, second] = std::minmax(seam.a, seam.b);
    is_bonded[first] = true;
    if (second == kNone) continue;
    is_bonded[second] = true;
    sets.join(first, second);
  }
  join_held_parts(model.scene, seams, pieces.size(), sets);

  struct Gathered {
    std::vector<BodyId> pieces;
    std::vector<Seam> seams;
    std::vector<Wrench> loads;
  };
  std::vector<Gathered> parts;
  std::vector<std::uint32_t> part_of(pieces.size(), kNone), place_of(pieces.size());
  for (std::uint32_t i = 0; i < pieces.size(); ++i) {
    if (!is_bonded[i]) continue;
    const std::uint32_t root = sets.root_of(i);
    if (root == i) parts.emplace_back();
    part_of[i] = root == i ? parts.size() - 1 : part_of[root];
    Gathered& part = parts[part_of[i]];
    place_of[i] = part.pieces.size();
    part.pieces.push_back(pieces[i]);
    part.loads.push_back(loads[i]);
  }
  const auto place = [&](std::uint32_t piece) { return piece == kNone ? kNone : place_of[piece]; };
  for (const Seam& seam : seams) {
    const auto [first, second] = std::minmax(seam.a, seam.b);
    if (part_of[first] == kNone || (second != kNone && part_of[second] != part_of[first])) continue;
    parts[part_of[first]].seams.push_back({seam.joint, place(seam.a), place(seam.b), seam.kind, seam.whole_until});
  }

  std::vector<ClusterState> clusters;
  clusters.reserve(parts.size());
  for (Gathered& part : parts) {
    auto shape = std::make_shared<const Cluster>(model, part.pieces, std::move(part.seams), bearings);
    shape->relieve(part.loads);
    clusters.push_back({std::move(shape), std::move(part.loads), std::vector<Wrench>(part.pieces.size())});
  }
  return clusters;
}

}  // namespace kiln
