#include "io/kiln_usd/skeletons.h"

#include <pxr/usd/usdSkel/binding.h>
#include <pxr/usd/usdSkel/bindingAPI.h>
#include <pxr/usd/usdSkel/blendShapeQuery.h>
#include <pxr/usd/usdSkel/root.h>

#include "io/kiln_usd/xform_ops.h"

namespace kiln::usd {
namespace {

[[noreturn]] void refuse_rig(const pxr::UsdPrim& prim, const std::string& parts) {
  throw BadInput(prim.GetPath().GetAsString() + ": its " + parts + " do not fit each other; export it again");
}

}  // namespace

void Skeletons::enter(const pxr::UsdPrim& prim, std::size_t node) {
  if (prim.IsA<pxr::UsdSkelRoot>()) ++open_roots_;
  if (open_roots_ == 0) {
    if (prim.IsA<pxr::UsdSkelSkeleton>()) reading_.note(prim, "it moves no skin, as it is under no SkelRoot");
    return;
  }
  prims_[prim.GetPath()] = node;
  if (!prim.IsA<pxr::UsdSkelSkeleton>()) return;
  const pxr::UsdSkelSkeletonQuery skeleton = cache_.GetSkelQuery(pxr::UsdSkelSkeleton(prim));
  if (!skeleton) refuse_rig(prim, "joints and their parents");
  first_joints_[prim.GetPath()] = nodes_.size();
  add_joints(skeleton, node);
}

void Skeletons::add_joints(const pxr::UsdSkelSkeletonQuery& skeleton, std::size_t node) {
  const pxr::VtTokenArray paths = skeleton.GetJointOrder();
  if (paths.empty()) return;
  std::vector<double> times;
  if (skeleton.GetAnimQuery()) skeleton.GetAnimQuery().GetJointTransformTimeSamples(&times);
  if (times.empty()) times = {reading_.start};
  std::vector<Operation> transforms(paths.size(), Operation("transform"));
  for (const double time : times) {
    pxr::VtMatrix4dArray locals;
    if (!skeleton.ComputeJointLocalTransforms(&locals, time) || locals.size() != paths.size())
      refuse_rig(skeleton.GetPrim(), "joints, restTransforms and animation");
    for (std::size_t joint = 0; joint < paths.size(); ++joint) transforms[joint].add(locals[joint]);
  }
  const auto names = value_of<pxr::VtTokenArray>(skeleton.GetSkeleton().GetJointNamesAttr(), reading_.start);
  const std::size_t first = nodes_.size();
  for (std::size_t joint = 0; joint < paths.size(); ++joint) {
    const std::string& path = paths[joint].GetString();
    const int parent = skeleton.GetTopology().GetParent(joint);
    nodes_.push_back(
        {{"name", names.size() == paths.size() ? names[joint].GetString() : path.substr(path.rfind('/') + 1)},
         {"parent", parent < 0 ? node : first + parent},
         {"operations", Json::array({transforms[joint].json(times, reading_)})}});
  }
}

void Skeletons::leave(const pxr::UsdPrim& prim) {
  if (!prim.IsA<pxr::UsdSkelRoot>() || --open_roots_ > 0) return;
  const pxr::UsdSkelRoot root(prim);
  const pxr::Usd_PrimFlagsPredicate all = pxr::UsdTraverseInstanceProxies(pxr::UsdPrimIsActive);
  std::vector<pxr::UsdSkelBinding> bindings;
  cache_.Populate(root, all);
  cache_.ComputeSkelBindings(root, &bindings, all);
  for (const pxr::UsdSkelBinding& binding : bindings) {
    const pxr::UsdSkelSkeletonQuery skeleton = cache_.GetSkelQuery(binding.GetSkeleton());
    for (const pxr::UsdSkelSkinningQuery& skin : binding.GetSkinningTargets()) {
      const auto found = prims_.find(skin.GetPrim().GetPath());
      if (found == prims_.end() || !nodes_[found->second].contains("surface")) continue;
      if (!first_joints_.contains(binding.GetSkeleton().GetPath())) {
        reading_.note(skin.GetPrim(), "not skinned, as its skeleton is outside its SkelRoot");
        continue;
      }
      Json& node = nodes_[found->second];
      const Json& mesh = reading_.meshes[reading_.surfaces[node["surface"]]["mesh"]];
      const std::size_t points =
          mesh.contains("points") ? mesh["points"].get_binary().size() / sizeof(pxr::GfVec3f) : 1;
      if (skin.HasJointInfluences()) node["skin"] = skin_of(skin, skeleton, points);
      if (skin.HasBlendShapes() && mesh.contains("points")) node["blend_shapes"] = blend_shapes_of(skin, skeleton);
    }
  }
  prims_.clear();
  first_joints_.clear();
}

// A skin that is rigid has the influences of one point, which serve for all.
Json Skeletons::skin_of(const pxr::UsdSkelSkinningQuery& skin, const pxr::UsdSkelSkeletonQuery& skeleton,
                        std::size_t points) {
  pxr::VtIntArray joints;
  pxr::VtFloatArray weights;
  pxr::VtMatrix4dArray binds;
  if (!skin.ComputeVaryingJointInfluences(points, &joints, &weights, reading_.start))
    refuse_rig(skin.GetPrim(), "points, jointIndices and jointWeights");
  if (!skeleton.GetJointWorldBindTransforms(&binds)) refuse_rig(skeleton.GetPrim(), "joints and bindTransforms");
  if (skin.GetSkinningMethod() == pxr::UsdSkelTokens->dualQuaternion)
    reading_.note(skin.GetPrim(), "skinned linearly, and not by dual quaternions");

  // A mesh may number the joints in a way of its own.
  const pxr::VtTokenArray all = skeleton.GetJointOrder();
  pxr::VtTokenArray own = all;
  skin.GetJointOrder(&own);
  std::vector<int> places;
  for (const pxr::TfToken& path : std::as_const(own))
    places.push_back(static_cast<int>(std::find(all.begin(), all.end(), path) - all.begin()));
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const bool is_known = joints[i] >= 0 && joints[i] < std::ssize(places) && places[joints[i]] < std::ssize(all);
    if (!is_known && weights[i] != 0) refuse_rig(skin.GetPrim(), "jointIndices and its skeleton's joints");
    joints[i] = is_known ? places[joints[i]] : 0;
  }
  for (pxr::GfMatrix4d& bind : binds) bind = skin.GetGeomBindTransform(reading_.start) * bind.GetInverse();
  return {{"first_joint", first_joints_.at(skeleton.GetPrim().GetPath())},
          {"to_joints", packed(binds)},
          {"influences", skin.GetNumInfluencesPerComponent()},
          {"joints", packed(joints)},
          {"weights", packed(weights)}};
}

// Each in-between shape becomes a target of its own.
Json Skeletons::blend_shapes_of(const pxr::UsdSkelSkinningQuery& skin, const pxr::UsdSkelSkeletonQuery& skeleton) {
  constexpr int kStepsWithInbetweens = 8;  // between two samples, since their weights are not linear there
  const pxr::UsdSkelBlendShapeQuery shapes{pxr::UsdSkelBindingAPI(skin.GetPrim())};
  const std::vector<pxr::VtIntArray> points = shapes.ComputeBlendShapePointIndices();
  const std::vector<pxr::VtVec3fArray> offsets = shapes.ComputeSubShapePointOffsets();
  Json targets = Json::array();
  bool has_inbetweens = false;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    has_inbetweens |= static_cast<bool>(shapes.GetInbetween(i));
    targets.push_back({{"offsets", packed(offsets[i])}, {"points", packed(points[shapes.GetBlendShapeIndex(i)])}});
  }
  const pxr::UsdSkelAnimQuery& animation = skeleton.GetAnimQuery();
  std::vector<double> keys, times;
  if (animation) animation.GetBlendShapeWeightTimeSamples(&keys);
  if (keys.empty()) keys = {reading_.start};
  const int steps = has_inbetweens ? kStepsWithInbetweens : 1;
  for (std::size_t key = 0; key + 1 < keys.size(); ++key) {
    for (int step = 0; step < steps; ++step) times.push_back(keys[key] + (keys[key + 1] - keys[key]) * step / steps);
  }
  times.push_back(keys.back());

  std::vector<double> weights;
  for (const double time : times) {
    pxr::VtFloatArray played, own(shapes.GetNumBlendShapes()), flattened;
    if (animation && animation.ComputeBlendShapeWeights(&played, time) && skin.GetBlendShapeMapper())
      skin.GetBlendShapeMapper()->Remap(played, &own);
    if (!shapes.ComputeFlattenedSubShapeWeights(own, &flattened) || flattened.size() != offsets.size())
      refuse_rig(skin.GetPrim(), "blendShapes and blendShapeTargets");
    weights.insert(weights.end(), flattened.cbegin(), flattened.cend());
  }
  return {{"targets", std::move(targets)}, {"times", reading_.packed_seconds(times)}, {"weights", packed(weights)}};
}

}  // namespace kiln::usd
