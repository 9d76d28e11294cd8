#include "io/export/gltf/overrides/node_poser.h"

#include "core/base/error.h"
#include "core/geometry/shape_extent.h"
#include "io/export/gltf/overrides/source_motion.h"
#include "io/export/key_reduction.h"

namespace kiln {
namespace {

constexpr double kUnmoved = 1e-7;  // of a body's size
constexpr double kAsKeyed = 1e-3;  // the same for a kinematic body, whose keys are samples of the file's curves

constexpr const char* kSkinNote =
    R"(not moved, as its skin follows joints that are not below it; "join" the node that holds both)";

double largest_stretch(const Mat3& m) { return std::max({length(m.x), length(m.y), length(m.z)}); }

bool is_finite_transform(const Affine& transform) {
  const auto& [linear, offset] = transform;
  return is_finite(linear.x) && is_finite(linear.y) && is_finite(linear.z) && is_finite(offset);
}

std::vector<Trs> poses_of(const Transforms& transforms, Trs like) {
  std::vector<Trs> poses;
  poses.reserve(transforms.size());
  for (const Affine& transform : transforms) like = poses.emplace_back(trs_of(transform, like));
  return poses;
}

class NodePoser {
 public:
  NodePoser(const Shot& shot, const ChosenSource& source, TrackSpool& tracks, const ExportOptions& options,
            NodeWriter& writer, Omissions& notes)
      : shot_(shot),
        source_(source),
        nodes_(source.model.nodes),
        motion_(source, LoopSpan::leaving(shot.timing, options.loop)),
        tracks_(tracks),
        key_error_(options.key_error),
        writer_(writer),
        notes_(notes),
        children_(nodes_.size()),
        is_start_(motion_.samples() == 1 && sample_time(shot.timing, 0).simulation_time == 0) {
    for (std::uint32_t node = 1; node < nodes_.size(); ++node) {
      children_[nodes_[node].parent].push_back(node);
      if (nodes_[node].instance == kNone) by_index_[nodes_[node].index_in_file] = node;
    }
    for (const ChosenLink& link : source.links) links_[{link.node, link.instance}] = &link;
  }

  void pose_all() {
    visit(0, Transforms(1), kNone);
    for (const auto& [node, set] : instances_) {
      if (set.has_moved) writer_.set_instances(node, set.poses);
    }
  }

 private:
  // What the shot wants of a node.
  struct Goal {
    const ChosenLink* link = nullptr;
    Transforms local;
    bool overrules = false;    // the file's own transform or animation
    std::vector<bool> absent;  // by sample, if it is a body
  };

  // What the nodes in a subtree ask of those above them.
  struct Subtree {
    bool overrules = false;
    std::vector<bool> shows;  // by sample: a body; empty if it has none
  };

  struct InstanceSet {
    std::vector<Trs> poses;
    bool has_moved = false;
  };

  const std::string& name_of(const Goal& goal) const { return shot_.bodies[goal.link->body].name; }
  const Affine& to_scene(const Goal& goal) const { return shot_.provenance->imports[goal.link->import].to_scene; }

  double reach_of(const Goal& goal) const {
    const ShotBody& body = shot_.bodies[goal.link->body];
    return std::max(reach_from({}, shot_.shapes[body.shape]),
                    body.display == kNone ? 0 : reach_from({}, shot_.shapes[body.display]));
  }

  // A skin follows its joints, wherever its own node is.
  bool skin_follows(std::uint32_t skinned, std::uint32_t mover) const {
    return std::ranges::all_of(writer_.joints_of(nodes_[skinned].index_in_file), [&](std::size_t index) {
      const auto found = by_index_.find(index);
      std::uint32_t joint = found == by_index_.end() ? kNone : found->second;
      while (joint != kNone && joint != mover) joint = nodes_[joint].parent;
      return joint == mover;
    });
  }

  // In the file's world.
  Transforms wanted_world(std::uint32_t node, Goal& goal) {
    const ChosenLink& link = *goal.link;
    goal.absent.resize(motion_.samples());
    if (link.role == LinkRole::kFractured) {
      notes_.add("left whole, as the pieces of a fracture are no nodes; export them without --gltf-layout overrides",
                 nodes_[node].name);
    }
    if (!link.is_followed && link.role != LinkRole::kDeforming) return motion_.world(node);
    const Track track = tracks_.track(&link - source_.links.data());
    if (track.size() == 1 && !track[0].present) {
      notes_.add("not in the shot at this frame, and left as the file has it; move it or delete it", name_of(goal));
      return motion_.world(node);
    }
    for (std::size_t sample = 0; sample < track.size(); ++sample) goal.absent[sample] = !track[sample].present;
    if (!link.is_followed) return motion_.world(node);

    const bool is_still = std::ranges::count(track, track[0].pose, &BodySample::pose) == std::ssize(track);
    Transforms poses(is_still ? 1 : track.size());
    for (std::size_t sample = 0; sample < poses.size(); ++sample) poses[sample] = to_affine(track[sample].pose);
    return inverses_of({to_scene(goal)}) * poses * Transforms{link.to_body};
  }

  bool is_near(const Transforms& a, const Transforms& b, const Goal& goal) const {
    const double share = shot_.bodies[goal.link->body].type == BodyType::kKinematic ? kAsKeyed : kUnmoved;
    const double distance = share * reach_of(goal);
    for (std::size_t i = 0; i < std::max(a.size(), b.size()); ++i) {
      const Affine &first = a[std::min(i, a.size() - 1)], &second = b[std::min(i, b.size() - 1)];
      const bool is_alike = largest_stretch(first.linear - second.linear) <= share * largest_stretch(first.linear);
      if (!is_alike || !(length(to_scene(goal).linear * (first.offset - second.offset)) <= distance)) return false;
    }
    return true;
  }

  Goal goal_of(std::uint32_t node, const Transforms& parent) {
    Goal goal{.local = motion_.local(node)};
    const auto link = links_.find({nodes_[node].index_in_file, nodes_[node].instance});
    if (link == links_.end()) return goal;
    goal.link = link->second;
    const Transforms wanted = wanted_world(node, goal);
    if (is_near(parent * goal.local, wanted, goal)) return goal;
    if (!skin_follows(node, node)) {
      notes_.add(kSkinNote, name_of(goal));
      return goal;
    }
    goal.local = inverses_of(parent) * wanted;
    goal.overrules = true;
    if (!std::ranges::all_of(goal.local, is_finite_transform))
      throw InputError("a node above " + in_quotes(name_of(goal)) + " is scaled to nothing; give it another parent");
    // Its children must make up for any trace of shear that is left out.
    if (std::ranges::none_of(goal.local, has_shear)) {
      for (Affine& local : goal.local) local = to_affine(trs_of(local));
    }
    return goal;
  }

  // `mover` is the nearest node above that the shot overrules.
  Subtree visit(std::uint32_t node, const Transforms& parent, std::uint32_t mover) {
    const Goal goal = goal_of(node, parent);
    if (goal.link == nullptr && mover != kNone && !skin_follows(node, mover)) notes_.add(kSkinNote, nodes_[node].name);
    Subtree below;
    const Transforms world = children_[node].empty() ? Transforms() : parent * goal.local;
    for (const std::uint32_t child : children_[node]) {
      const Subtree own = visit(child, world, goal.overrules ? node : mover);
      below.overrules |= own.overrules;
      below.shows.resize(std::max(below.shows.size(), own.shows.size()));
      for (std::size_t i = 0; i < own.shows.size(); ++i) below.shows[i] = below.shows[i] || own.shows[i];
    }
    if (nodes_[node].instance != kNone) {
      add_instance(node, goal);
    } else if (nodes_[node].index_in_file != kNone) {
      write(node, goal, parent, below);
    }
    below.overrules |= goal.overrules;
    below.shows.resize(std::max(below.shows.size(), goal.absent.size()));
    for (std::size_t i = 0; i < goal.absent.size(); ++i) below.shows[i] = below.shows[i] || !goal.absent[i];
    return below;
  }

  void add_instance(std::uint32_t node, const Goal& goal) {
    const bool vanishes = std::count(goal.absent.begin(), goal.absent.end(), true) > 0;
    if (vanishes || (goal.overrules && !is_near(goal.local, {goal.local[0]}, goal))) {
      throw InputError(in_quotes(name_of(goal)) + " is a GPU instance, which glTF cannot animate; write one frame " +
                       "with --frames, or export the source without GPU instances");
    }
    if (goal.overrules && has_shear(goal.local[0])) {
      throw InputError(in_quotes(name_of(goal)) + " is a GPU instance that has turned under an uneven scale, which " +
                       "glTF cannot hold; apply that scale in the source");
    }
    InstanceSet& set = instances_[nodes_[node].index_in_file];
    set.poses.resize(std::max<std::size_t>(set.poses.size(), nodes_[node].instance + 1));
    set.poses[nodes_[node].instance] = trs_of(goal.local[0]);
    set.has_moved |= goal.overrules;
  }

  void write(std::uint32_t node, const Goal& goal, const Transforms& parent, const Subtree& below) {
    const std::size_t index = nodes_[node].index_in_file;
    if (const auto weights = motion_.weights(node); !weights.empty() && !is_start_) writer_.set_weights(index, weights);
    const std::vector<bool> hidden = hidden_samples(goal, below);
    if (!goal.overrules && !motion_.is_animated(node) && std::count(hidden.begin(), hidden.end(), true) == 0) return;
    if (goal.overrules && motion_.samples() == 1 && motion_.is_in_any_clip(node))
      notes_.add("posed, but an animation of the file overrules that when it plays", name_of(goal));

    const bool is_sheared = goal.overrules && std::ranges::any_of(goal.local, has_shear);
    NodeMotion motion{poses_of(is_sheared ? unshear(node, goal, parent) : goal.local, writer_.rest_of(index)), hidden};
    // An error here would grow on its way down to another body.
    if (key_error_ && goal.overrules && !is_sheared && below.shows.empty()) motion.keys = keys_of(motion, goal, parent);
    if (goal.overrules || below.overrules || (motion_.samples() == 1 && !is_start_))
      writer_.set_rest(index, motion.poses.front());
    writer_.animate(index, motion);
  }

  std::vector<bool> hidden_samples(const Goal& goal, const Subtree& below) {
    if (goal.link == nullptr) return {false};
    std::vector<bool> hidden = goal.absent;
    for (std::size_t i = 0; i < below.shows.size(); ++i) hidden[i] = hidden[i] && !below.shows[i];
    if (hidden != goal.absent)
      notes_.add("shown even while it is absent, as hiding it would hide the bodies below it", name_of(goal));
    return hidden;
  }

  std::vector<std::size_t> keys_of(const NodeMotion& motion, const Goal& goal, const Transforms& parent) const {
    double scale = 0;  // from the parent's frame to the scene
    for (const Affine& each : parent) scale = std::max(scale, largest_stretch(to_scene(goal).linear * each.linear));
    Track track;
    for (const Trs& pose : motion.poses) track.push_back({.pose = {pose.translation * scale, pose.rotation}});
    return track.size() == 1 ? std::vector<std::size_t>() : choose_keys(track, reach_of(goal), key_error_);
  }

  // A body that turns under an uneven scale needs a shear to keep its shape. New nodes above it take that: one undoes
  // the parent's stretch, and another moves a body that is itself sheared. Returns what is left for the node.
  Transforms unshear(std::uint32_t node, const Goal& goal, const Transforms& parent) {
    notes_.add("given a new parent, as glTF cannot turn a node under an uneven scale; apply that scale to avoid this",
               name_of(goal));
    const std::size_t index = nodes_[node].index_in_file;
    std::uint32_t above = nodes_[nodes_[node].parent].index_in_file;
    const auto insert = [&](const std::string& suffix, const Transforms& transforms) {
      above = writer_.insert_above(index, above, nodes_[node].name + suffix);
      const NodeMotion motion{poses_of(transforms, {})};
      writer_.set_rest(above, motion.poses.front());
      writer_.animate(above, motion);
    };

    const Mat3 stretched = to_scene(goal).linear * parent[0].linear;
    Mat3 undoing = to_matrix(unshearing_rotation(stretched));
    for (int axis = 0; axis < 3; ++axis)
      undoing.column(axis) *= largest_stretch(stretched) / length(stretched * undoing.column(axis));
    insert("_unscaled", {Affine{undoing}});
    const Transforms rest = inverses_of({Affine{undoing}}) * goal.local;
    if (std::ranges::none_of(rest, has_shear)) return rest;

    const Mat3 turn = to_matrix(unshearing_rotation(rest[0].linear));
    const Transforms moving = rest * Transforms{Affine{turn}};
    if (std::ranges::any_of(moving, has_shear)) {
      throw InputError(in_quotes(name_of(goal)) + " lies under a node whose uneven scale is animated, which glTF " +
                       "cannot make up for; give it another parent");
    }
    insert("_pose", moving);
    return {Affine{transposed(turn)}};
  }

  const Shot& shot_;
  const ChosenSource& source_;
  const std::vector<MeshFile::Node>& nodes_;
  SourceMotion motion_;
  TrackSpool& tracks_;
  std::optional<double> key_error_;
  NodeWriter& writer_;
  Omissions& notes_;
  std::vector<std::vector<std::uint32_t>> children_;
  bool is_start_;  // the only sample is where the file's animation begins, so what follows that needs no change
  std::map<std::size_t, std::uint32_t> by_index_;                               // nodes, by their index in the file
  std::map<std::pair<std::uint32_t, std::uint32_t>, const ChosenLink*> links_;  // by that index and their instance
  std::map<std::size_t, InstanceSet> instances_;                                // by that index
};

}  // namespace

void pose_nodes(const Shot& shot, const ChosenSource& source, TrackSpool& tracks, const ExportOptions& options,
                NodeWriter& writer, Omissions& notes) {
  NodePoser(shot, source, tracks, options, writer, notes).pose_all();
}

}  // namespace kiln
