#include "core/build/values.h"

#include <charconv>

namespace kiln {
namespace {

Quat quaternion_of(const spec::Field<spec::Quaternion>& field) {
  const auto [x, y, z, w] = *field;
  const Quat q{x, y, z, w};
  if (dot(q, q) < 1e-24) field.fail("a quaternion cannot be zero; no rotation is [0, 0, 0, 1]");
  return std::abs(dot(q, q) - 1) < 1e-13 ? q : normalized(q);  // one that kiln wrote keeps its bits
}

Quat rotation_of(const spec::Rotation& given) {
  const bool has_axis = given.axis.given() || given.degrees.given();
  if (int{has_axis} + int{given.xyzw.given()} + int{given.euler_xyz.given()} != 1)
    given.origin.fail("give one of " + std::string(spec::kRotationForms.text));
  if (given.xyzw.given()) return quaternion_of(given.xyzw);
  if (has_axis) {
    const Vec3 axis = direction_of(given.axis);
    return about_axis_degrees(axis, *given.degrees);
  }
  const Vec3 degrees = *given.euler_xyz;
  return about_axis_degrees(kUnitZ, degrees.z) * about_axis_degrees(kUnitY, degrees.y) *
         about_axis_degrees(kUnitX, degrees.x);
}

}  // namespace

Vec3 direction_of(const spec::Field<Vec3>& field) {
  if (length_squared(*field) < 1e-200) field.fail("a direction cannot be zero");
  return normalized(*field);
}

Vec3 direction_of(const spec::Field<Vec3>& field, const Vec3& fallback) {
  return field.given() ? direction_of(field) : fallback;
}

Vec3 vec3_of(const spec::Field<spec::NumberOrVec3>& field, const Vec3& fallback) {
  if (const double* number = field.as<double>()) return splat(*number);
  return field.given() ? *field.as<Vec3>() : fallback;
}

Vec3 scale_of(const spec::Field<spec::NumberOrVec3>& field) {
  const Vec3 scale = vec3_of(field, splat(1));
  if (min_component(abs(scale)) < kSizeRange.low) field.fail("a scale of zero leaves nothing of the mesh");
  return scale;
}

Vec3 colour_of(const spec::Field<spec::Colour>& field) {
  if (const Vec3* channels = field.as<Vec3>()) return *channels;
  const std::string& text = *field.as<std::string>();
  const char* const end = text.data() + text.size();
  unsigned bits = 0;
  if (text.size() != 7 || text[0] != '#' || std::from_chars(&text[1], end, bits, 16).ptr != end)
    field.fail("expected " + std::string(spec::kColourForms.text) + ", but found the text " + in_quotes(text));
  const auto channel = [&](int shift) { return ((bits >> shift) & 0xff) / 255.0; };
  return {channel(16), channel(8), channel(0)};
}

Pose pose_of(const spec::Placement& given, const Pose& fallback) {
  return {given.position.value_or(fallback.position),
          given.rotation.given() ? rotation_of(*given.rotation) : fallback.rotation};
}

Aabb box_between(const spec::Field<Vec3>& min, const spec::Field<Vec3>& max, const spec::Origin& place) {
  const Aabb box{*min, *max};
  if (min_component(box.size()) <= 0) place.fail("max must be above min on every axis");
  return box;
}

Region region_of(const spec::Field<spec::Region>& field) {
  if (!field.given()) return {};
  const spec::Region& given = *field;
  if (!given.centre.given() && !given.radius.given()) return {box_between(given.min, given.max, given.origin)};
  if (given.min.given() || given.max.given())
    field.fail("a region is a box, with min and max, or a sphere, with centre and radius; give one of them");
  return {.centre = *given.centre, .radius = *given.radius};
}

std::string name_of(const spec::Field<std::string>& field) {
  if (field.given() && (field->empty() || field->size() > kLongestName))
    field.fail("a name must have from 1 to " + std::to_string(kLongestName) + " bytes");
  return field.value_or({});
}

double seconds_of(const spec::Field<spec::Moment>& field, const Timing& timing) {
  if (!field.given() && field.key().has_default) return field.key().default_value;
  if (const double* seconds = std::get_if<double>(&*field)) return *seconds;
  const spec::Field<double>& frame = field.as<spec::FrameNumber>()->frame;
  const double seconds = time_of_frame(timing, *frame);
  const Range& range = field.key().range;
  if (range.holds(seconds)) return seconds;
  const std::string opening = "frame " + number_text(*frame) + " is at " + rounded_text(seconds, 6) + " s";
  if (seconds < 0 && range.low == 0) {
    const double first =
        static_cast<double>(timing.start_frame) - timing.pre_roll / timing.time_scale * timing.fps.per_second();
    frame.fail(opening + ", before the physics clock starts at frame " + rounded_text(first, 10) +
               "; give a later frame, or a longer time.pre_roll");
  }
  frame.fail(opening + " on the physics clock, and this takes from " + number_text(range.low) + " to " +
             number_text(range.high) + " s; give a frame nearer to the shot");
}

void check_rises(const spec::Field<spec::Moment>& time, double before, const Timing& timing) {
  if (seconds_of(time, timing) > before) return;
  const std::string own =
      time.as<double>() != nullptr ? "" : " s; this frame is at " + rounded_text(seconds_of(time, timing), 6) + " s";
  time.fail("keys must rise in time, and the one before is at " + number_text(before) + own);
}

}  // namespace kiln
