#include "io/scene/read_mass.h"

#include "core/geometry/mass_properties.h"
#include "io/scene/limits.h"

namespace kiln {
namespace {

Mat3 read_inertia(const JsonValue& value) {
  constexpr Range kEntryRange{-1e48, 1e48};
  constexpr double kSlack = 1e-3;  // of the trace, for values that were rounded when they were typed
  value.require_size(3, "three moments [xx, yy, zz], or a matrix as three rows");
  Mat3 inertia = value.item(0).is_list() ? Mat3{value.item(0).vec3(kEntryRange), value.item(1).vec3(kEntryRange),
                                                value.item(2).vec3(kEntryRange)}
                                         : diagonal(value.vec3(kEntryRange));
  const double trace = inertia.x.x + inertia.y.y + inertia.z.z;
  const Mat3 skew = inertia - transposed(inertia);
  if (length(Vec3{skew.x.y, skew.y.z, skew.z.x}) > kSlack * std::abs(trace)) value.fail("the matrix must be symmetric");
  inertia = (inertia + transposed(inertia)) * 0.5;

  const Vec3 moments = principal_axes(inertia).moments;
  if (min_component(moments) < 1e-48) value.fail("every principal moment must be positive");
  if (2 * max_component(moments) > trace * (1 + kSlack)) {
    value.fail("no real body has this inertia: no principal moment can be above the sum of the other two");
  }
  return inertia;
}

void check_is_finite(const JsonValue& value, const Shape& shape) {
  for (const Part& part : shape.parts) {
    if (std::holds_alternative<Plane>(part.primitive)) {
      value.fail(R"(a plane is endless and cannot be dynamic; give the body "type": "static")");
    }
  }
}

}  // namespace

void read_mass(const JsonValue& value, BodyDescription& body, const SceneContext& context) {
  body.mass = value.optional_number("mass", kMassRange);
  if (const auto centre = find_either(value, "centre_of_mass", "center_of_mass")) body.centre_of_mass = centre->vec3();
  if (const auto inertia = value.find("inertia")) body.inertia = read_inertia(*inertia) * context.from_si(2);
  if (body.type == BodyType::kDynamic || body.release_time < kInfinity) {
    check_is_finite(value.find("shape").value_or(value), context.scene.shapes[body.shape]);
  }
}

}  // namespace kiln
