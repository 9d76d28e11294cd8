// The objects of KHR_physics_rigid_bodies and KHR_implicit_shapes that refer to no node.
#pragma once

#include "core/scene/physics_file.h"
#include "io/json/json_value.h"

namespace kiln::gltf {

// Of a list that may be missing.
std::vector<JsonValue> items_at(const std::optional<JsonValue>& object, std::string_view key);

// Nothing for a type that another extension defines.
std::optional<PhysicsFile::Geometry> implicit_shape(const JsonValue& given);

PhysicsFile::Mass motion_mass(const JsonValue& motion);
PhysicsFile::Material physics_material(const JsonValue& given);
PhysicsFile::Joint physics_joint(const JsonValue& given);  // its limits and drives
std::vector<std::array<std::uint32_t, 2>> passing_filters(std::span<const JsonValue> filters);

}  // namespace kiln::gltf
