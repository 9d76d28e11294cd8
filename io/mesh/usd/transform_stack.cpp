#include "io/mesh/usd/transform_stack.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/math/elementary.h"

namespace kiln::usd {
namespace {

std::size_t width_of(std::string_view type) {
  if (type == "transform") return 16;
  if (type == "orient") return 4;
  const std::size_t axes = type.size() - std::min(type.find_first_of("XYZ"), type.size());
  return axes == 1 ? 1 : 3;
}

// Exact at right angles.
Mat3 turn_about(char axis, double degrees) {
  const int first = (axis - 'X' + 1) % 3, second = (first + 1) % 3;
  Mat3 turn = kIdentity;
  turn.column(first)[first] = turn.column(second)[second] = math::cos_pi(degrees / 180);
  turn.column(first)[second] = math::sin_pi(degrees / 180);
  turn.column(second)[first] = -turn.column(first)[second];
  return turn;
}

// Its stretch, which is the rest of it, has any mirror.
Mat3 rotation_in(const Mat3& axes) {
  const Vec3 x = normalized_or(axes.x, kUnitX), y = normalized_or(reject(axes.y, x), perpendicular(x));
  return {x, y, cross(x, y)};
}

// USD blends the numbers of two matrices, which shrinks what turns. A body is rigid, so this turns it instead.
Affine blend_of(const Affine& a, const Affine& b, double share) {
  const Mat3 from = rotation_in(a.linear), to = rotation_in(b.linear);
  const Mat3 stretch = transposed(from) * a.linear * (1 - share) + transposed(to) * b.linear * share;
  return {to_matrix(slerp(to_quat(from), to_quat(to), share)) * stretch, a.offset + (b.offset - a.offset) * share};
}

Quat unit_quat_at(const double* numbers) {
  const Quat given{numbers[0], numbers[1], numbers[2], numbers[3]};
  return dot(given, given) == 0 ? Quat{} : normalized(given);
}

Affine matrix_at(const double* numbers) {
  Matrix4 matrix;
  std::copy_n(numbers, matrix.size(), matrix.begin());
  return affine_of(matrix);
}

}  // namespace

Affine affine_of(const Matrix4& m) {
  return {{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

Between::Between(const std::vector<double>& times, double time) {
  if (times.empty()) return;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  before = std::max<std::size_t>(next, 1) - 1;
  after = std::min(next, times.size() - 1);
  if (after > before) share = (time - times[before]) / (times[after] - times[before]);
}

TransformStack::TransformStack(const Reply& operations) {
  for (const Reply& operation : operations) {
    Step step{operation.at("type"), unpacked<double>(operation.at("values")),
              unpacked<double>(member(operation, "times")), operation.contains("inverse")};
    if (step.values.size() != width_of(step.type) * std::max<std::size_t>(step.times.size(), 1))
      throw InputError("its xformOp:" + step.type + " has a value of the wrong type; mend it");
    steps_.push_back(std::move(step));
  }
}

Affine TransformStack::Step::at(double seconds) const {
  const Between place(times, seconds);
  const std::size_t width = width_of(type);
  const double *a = &values[place.before * width], *b = &values[place.after * width];
  if (type == "transform") return place.share == 0 ? matrix_at(a) : blend_of(matrix_at(a), matrix_at(b), place.share);
  if (type == "orient") return {to_matrix(slerp(unit_quat_at(a), unit_quat_at(b), place.share))};

  const std::size_t first_axis = type.find_first_of("XYZ");
  const std::string axes = first_axis == std::string::npos ? "" : type.substr(first_axis);
  Vec3 amounts = splat(type.starts_with("scale") ? 1 : 0);
  for (std::size_t i = 0; i < width; ++i)
    amounts[width == 1 ? axes[0] - 'X' : static_cast<int>(i)] = a[i] + (b[i] - a[i]) * place.share;
  if (type.starts_with("translate")) return {kIdentity, amounts};
  if (type.starts_with("scale")) return {diagonal(amounts)};
  Mat3 turn = kIdentity;
  for (const char axis : axes) turn = turn_about(axis, amounts[axis - 'X']) * turn;
  return {turn};
}

Affine TransformStack::at(double seconds) const {
  Affine whole;
  for (const Step& step : steps_) whole = whole * (step.is_inverse ? inverse(step.at(seconds)) : step.at(seconds));
  return whole;
}

std::vector<double> TransformStack::times() const {
  std::set<double> all;
  for (const Step& step : steps_) all.insert(step.times.begin(), step.times.end());
  return {all.begin(), all.end()};
}

}  // namespace kiln::usd
