// From the small forms that many keys have to the engine's values. Each fails at the key if it makes no sense.
#pragma once

#include "core/scene/spec/common.h"
#include "core/scene/timing.h"

namespace kiln {

Vec3 direction_of(const spec::Field<Vec3>& field);  // any vector but zero, made unit
Vec3 direction_of(const spec::Field<Vec3>& field, const Vec3& fallback);
Vec3 vec3_of(const spec::Field<spec::NumberOrVec3>& field, const Vec3& fallback);
Vec3 scale_of(const spec::Field<spec::NumberOrVec3>& field);  // of either sign, but not zero
Vec3 colour_of(const spec::Field<spec::Colour>& field);

Pose pose_of(const spec::Placement& given, const Pose& fallback = {});
Aabb box_between(const spec::Field<Vec3>& min, const spec::Field<Vec3>& max, const spec::Origin& place);
Region region_of(const spec::Field<spec::Region>& field);  // everywhere, if it is not given

// Empty if it is not given.
std::string name_of(const spec::Field<std::string>& field);

// On the physics clock: the moment, or else the key's default. A frame's time must be in the key's range.
double seconds_of(const spec::Field<spec::Moment>& field, const Timing& timing);

void check_rises(const spec::Field<spec::Moment>& time, double before, const Timing& timing);

}  // namespace kiln
