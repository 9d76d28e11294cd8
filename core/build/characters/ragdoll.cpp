#include "core/build/characters/ragdoll.h"

#include <set>

#include "core/build/bodies/motion.h"
#include "core/build/characters/character.h"
#include "core/build/shapes.h"

namespace kiln {
namespace {

// The release is a key, so that each joint is closed then.
std::vector<double> times_with(std::vector<double> times, double release) {
  if (release <= times.front() || release >= times.back()) return times;
  constexpr double kSameKey = 1e-4;  // s: a file's times are rounded, and a shorter span would give a noisy velocity
  std::erase_if(times, [&](double time) { return std::abs(time - release) < kSameKey; });
  times.insert(std::ranges::lower_bound(times, release), release);
  return times;
}

void check_one_skeleton(const BoundSkeleton& skeleton, const Figure& figure, const spec::Origin& place,
                        const std::string& label) {
  std::vector<std::set<std::uint32_t>> armatures;  // by skin: the nodes that its top bones hang from
  for (const BoundSkeleton::Skin& skin : skeleton.skins) {
    std::set<std::uint32_t>& own = armatures.emplace_back();
    for (const SkinWeights& weights : skin.weights) {
      std::uint32_t top = weights[0].first;
      while (skeleton.parents[top] != kNone) top = skeleton.parents[top];
      own.insert(figure.file().nodes[skeleton.nodes[top]].parent);
    }
    if (std::ranges::any_of(own, [&](std::uint32_t node) { return armatures[0].contains(node); })) continue;
    const auto name = [&](std::size_t index) { return in_quotes(figure.file().nodes[figure.nodes[index]].name); };
    place.fail(label + " has more than one skeleton, since " + name(0) + " and " + name(armatures.size() - 1) +
               R"( share no bone; import it once for each, with a rule that says "skip": true of the others)");
  }
}

// A clip may give a bone another size than it was bound with.
Shape shape_of(const RagdollSource& source, const Limb& limb) {
  const std::uint32_t node = source.skeleton.nodes[limb.bone];
  const Mat3 played = source.figure.transform_of(node, source.release_time).linear;
  const Mat3 stretch = split({played * inverse(source.skeleton.binds[node].linear)}).stretch;
  std::vector<Vec3> points = limb.hull.vertices;
  for (Vec3& point : points) point = stretch * point;
  const auto make = [&] { return std::make_shared<ConvexHull>(build_convex_hull(points)); };
  return {{{Hull{source.given.origin.blame(make, "bone " + in_quotes(source.name_of(limb)) + " at its release: ")}}}};
}

void set_played_keys(const RagdollSource& source, const Limb& limb, BodyDescription& body) {
  const auto pose_at = [&](double time) { return source.pose_of(limb, time); };
  for (const double time : source.times) {
    if (source.times.size() == 1 || (!body.keys.empty() && body.keys.back().time > body.release_time)) break;
    body.keys.push_back({time, pose_at(time)});
  }
  make_jumps_instant(pose_at, 0, body.keys);
}

BodyDescription body_of(const RagdollSource& source, const Limb& limb, BodyDescription body, SceneDescription& scene) {
  body.name += source.name_of(limb);
  body.shape = add_shape(shape_of(source, limb), scene);
  body.pose = source.pose_of(limb, 0);
  if (!limb.is_released) {
    body.type = BodyType::kKinematic;
    body.velocity = body.angular_velocity = {};
  }
  if (body.type == BodyType::kKinematic) {
    body.release_time = limb.is_released ? source.release_time : kInfinity;
    set_played_keys(source, limb, body);
  }
  return body;
}

// What overrides leave of the whole mass is shared by volume.
void share_mass(const RagdollSource& source, const BodyDescription& model, const SceneDescription& scene,
                std::vector<BodyDescription>& bodies) {
  double free_volume = 0, fixed_mass = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Limb& limb = source.limbs.items[i];
    const auto* own = override_of(source.given, source.name_of(limb), &spec::BoneOverride::mass);
    bodies[i].mass = own != nullptr ? own->if_given() : std::nullopt;
    fixed_mass += bodies[i].mass.value_or(0);
    if (!bodies[i].mass) free_volume += limb.volume;
  }
  if (free_volume == 0) return;
  if (model.mass && fixed_mass >= *model.mass) {
    source.given.overrides.fail("these masses add up to " + rounded_text(fixed_mass) +
                                " kg, which leaves nothing of the import's mass for the other bones; raise that");
  }
  const double density =
      model.mass ? (*model.mass - fixed_mass) / free_volume : scene.materials[model.material].density;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (!bodies[i].mass) bodies[i].mass = density * source.limbs.items[i].volume;
  }
}

// The whole turns as one, about its centre of mass.
void share_spin(const Limbs& limbs, std::vector<BodyDescription>& bodies) {
  Vec3 moment;
  double mass = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    moment += to_parent(bodies[i].pose, limbs.items[i].centre) * *bodies[i].mass;
    mass += *bodies[i].mass;
  }
  for (std::size_t i = 0; i < bodies.size(); ++i)
    bodies[i].velocity +=
        cross(bodies[i].angular_velocity, to_parent(bodies[i].pose, limbs.items[i].centre) - moment / mass);
}

// Whether a face of the first hull has all of the second beyond it. `pose` takes the second to the first's frame.
bool has_parting_face(const ConvexHull& first, const ConvexHull& second, const Pose& pose, double gap) {
  std::vector<Vec3> points = second.vertices;
  for (Vec3& point : points) point = to_parent(pose, point);
  for (std::size_t face = 0; face < first.face_normals.size(); ++face) {
    const Vec3 &normal = first.face_normals[face], &corner = first.vertices[first.face_vertices[face][0]];
    if (std::ranges::all_of(points, [&](const Vec3& point) { return dot(point - corner, normal) > gap; })) return true;
  }
  return false;
}

// Limbs that overlap as they are bound or released would be thrown apart, or would fight their joints.
std::vector<std::array<BodyId, 2>> overlapping_limbs(const RagdollSource& source) {
  const std::vector<Limb>& limbs = source.limbs.items;
  std::vector<std::array<Pose, 2>> poses;
  poses.reserve(limbs.size());
  for (const Limb& limb : limbs)
    poses.push_back({Pose{source.skeleton.head(limb.bone)}, source.pose_of(limb, source.release_time)});
  std::vector<std::array<BodyId, 2>> pairs;
  for (BodyId b = 0; b < limbs.size(); ++b) {
    for (BodyId a = 0; a < b; ++a) {
      const double gap = 1e-3 * length(bounds_of(limbs[a].hull.vertices).size());  // those that touch count too
      const auto overlap = [&](int when) {
        const Pose between = inverse(poses[a][when]) * poses[b][when];
        return !has_parting_face(limbs[a].hull, limbs[b].hull, between, gap) &&
               !has_parting_face(limbs[b].hull, limbs[a].hull, inverse(between), gap);
      };
      if (limbs[b].parent == a || overlap(0) || overlap(1)) pairs.push_back({a, b});
    }
  }
  return pairs;
}

Character character_of(const RagdollSource& source, std::span<const std::uint32_t> materials, SceneDescription& scene) {
  const double release = source.release_time;
  const bool plays_on = !std::ranges::all_of(source.limbs.items, &Limb::is_released);
  std::vector<double> times;
  for (const double time : source.times) {
    if (plays_on || time <= release || times.empty()) times.push_back(time);
  }
  Character character = source.given.origin.blame(
      [&] { return played_character(source.figure, source.skeleton, std::move(times), materials, scene); });
  character.release_time = release;
  for (std::size_t bone = 0; bone < character.bones.size(); ++bone) {
    const std::uint32_t limb = source.limbs.of_bone[bone];
    if (limb == kNone || !source.limbs.items[limb].is_released) continue;
    character.bones[bone].body = limb;
    character.bones[bone].to_body =
        to_affine(inverse(source.pose_of(source.limbs.items[limb], release)) * source.figure.placement(0)) *
        source.figure.transform_of(source.skeleton.nodes[bone], release);
  }
  for (BodyId limb = 0; limb < source.limbs.items.size(); ++limb) character.bodies.push_back(limb);
  return character;
}

}  // namespace

Ragdoll make_ragdoll(const spec::Ragdoll& given, const BodyDescription& model, std::span<const std::uint32_t> materials,
                     const std::string& label, Figure& figure, BuildContext& context) {
  const BoundSkeleton skeleton = bound_skeleton(figure);
  const auto is_sound = [](const Affine& bind) {
    return is_finite(bind.offset) && std::isnormal(determinant(bind.linear));
  };
  for (std::size_t bone = 0; bone < skeleton.nodes.size(); ++bone) {
    if (!is_sound(skeleton.binds[skeleton.nodes[bone]]))
      given.origin.fail(label + ": bone " + in_quotes(skeleton.names[bone]) +
                        " is bound with no size; bind the skin again");
  }
  check_one_skeleton(skeleton, figure, given.origin, label);
  figure.references = skeleton.binds;
  const Limbs limbs = limbs_of(skeleton, given, label);
  const double release = context.seconds(given.release_time);
  const std::vector<double> times =
      times_with(given.origin.blame([&] { return figure.times(); }, label + ": "), release);
  const RagdollSource source{given, figure, skeleton, limbs, times, release};

  Ragdoll ragdoll;
  for (const Limb& limb : limbs.items) {
    ragdoll.bodies.push_back(body_of(source, limb, model, context.scene));
    ragdoll.nodes.push_back(skeleton.nodes[limb.bone]);
    ragdoll.ties.bodies.push_back(ragdoll.bodies.back().name);
  }
  share_mass(source, model, context.scene, ragdoll.bodies);
  share_spin(limbs, ragdoll.bodies);
  ragdoll.ties.passing_pairs = overlapping_limbs(source);
  add_ragdoll_joints(source, context, ragdoll);
  ragdoll.ties.characters = {character_of(source, materials, context.scene)};

  figure.is_ragdoll = true;
  figure.hold_time = release;
  for (const std::uint32_t bone : skeleton.bone_at) {
    const std::uint32_t limb = bone != kNone ? limbs.of_bone[bone] : kNone;
    figure.carriers.push_back(ragdoll.bodies[limb != kNone ? limb : 0].name);
  }
  return ragdoll;
}

}  // namespace kiln
