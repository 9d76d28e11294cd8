#include "io/mesh/usd/skins_and_morphs.h"

#include <set>

#include "core/base/error.h"
#include "io/mesh/usd/polygons.h"
#include "io/mesh/usd/transform_stack.h"

namespace kiln::usd {
namespace {

// A blend shape that names no points moves them all, or else none.
std::vector<Vec3> offsets_of(const Reply& target, std::size_t vertices) {
  const std::vector<Vec3> given = points_in(target.at("offsets"));
  const auto points = unpacked<std::uint32_t>(target.at("points"));
  std::vector<Vec3> offsets(vertices);
  const bool fits = given.empty() || given.size() == (points.empty() ? vertices : points.size());
  if (!fits || std::ranges::any_of(points, [&](std::uint32_t point) { return point >= vertices; }))
    throw InputError("a blend shape does not fit its points; export it again");
  for (std::size_t i = 0; i < given.size(); ++i) offsets[points.empty() ? i : points[i]] = given[i];
  return offsets;
}

}  // namespace

std::vector<MeshFile::Bone> bones_in(const Reply& skin, std::size_t vertices, std::size_t nodes) {
  const auto to_joints = unpacked<Matrix4>(skin.at("to_joints"));
  const auto joints = unpacked<std::uint32_t>(skin.at("joints"));
  const auto weights = unpacked<float>(skin.at("weights"));
  const std::size_t first = skin.at("first_joint"), influences = skin.at("influences");
  const bool is_rigid = joints.size() == influences;
  if (first + to_joints.size() > nodes || weights.size() != joints.size() ||
      (!is_rigid && joints.size() != influences * vertices) ||
      std::ranges::any_of(joints, [&](std::uint32_t joint) { return joint >= to_joints.size(); })) {
    throw InputError("its jointIndices and jointWeights do not fit its points and its skeleton; export it again");
  }
  std::vector<MeshFile::Bone> bones;
  bones.reserve(to_joints.size());
  for (const Matrix4& matrix : to_joints)
    bones.push_back({static_cast<std::uint32_t>(first + bones.size()), affine_of(matrix)});
  for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
    for (std::size_t i = 0; i < influences; ++i) {
      const std::size_t at = (is_rigid ? 0 : vertex * influences) + i;
      if (weights[at] > 0) bones[joints[at]].weights.emplace_back(vertex, weights[at]);
    }
  }
  return bones;
}

Morphs morphs_in(const Reply& samples, const Reply& blend_shapes, const std::vector<Vec3>& rest) {
  Morphs morphs;
  for (const Reply& sample : member(samples, "points")) {
    std::vector<Vec3>& offsets = morphs.targets.emplace_back(points_in(sample));
    offsets.resize(rest.size());
    std::ranges::transform(offsets, rest, offsets.begin(), std::minus());
  }
  const Reply& shapes = member(blend_shapes, "targets");
  for (const Reply& target : shapes) morphs.targets.push_back(offsets_of(target, rest.size()));

  const auto sample_times = unpacked<double>(member(samples, "times"));
  const auto shape_times = unpacked<double>(member(blend_shapes, "times"));
  const auto shape_weights = unpacked<double>(member(blend_shapes, "weights"));
  const std::size_t count = shapes.size();
  if (sample_times.size() + count != morphs.targets.size() || shape_weights.size() != count * shape_times.size())
    throw InputError("its blend shapes do not fit their weights; export it again");
  std::set<double> times(sample_times.begin(), sample_times.end());
  if (shape_times.size() > 1) times.insert(shape_times.begin(), shape_times.end());
  morphs.times.assign(times.begin(), times.end());
  morphs.weights = [=](double time) {
    std::vector<double> weights(sample_times.size());
    if (const Between sample(sample_times, time); !weights.empty()) {
      weights[sample.before] += 1 - sample.share;
      weights[sample.after] += sample.share;
    }
    const Between key(shape_times, time);
    for (std::size_t i = 0; i < count && !shape_times.empty(); ++i) {
      weights.push_back(shape_weights[key.before * count + i] * (1 - key.share) +
                        shape_weights[key.after * count + i] * key.share);
    }
    return weights;
  };
  return morphs;
}

}  // namespace kiln::usd
