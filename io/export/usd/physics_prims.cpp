#include "io/export/usd/physics_prims.h"

#include "core/base/overloaded.h"
#include "core/build/joints/freedom.h"
#include "core/rigid/joints/placed_frames.h"
#include "core/text/text.h"

namespace kiln {
namespace {

void write_collider(UsdaWriter& layer, const std::string& name, const Part& part, bool is_dynamic) {
  const auto open = [&](const std::string& type) {
    std::vector<std::string> schemas{"PhysicsCollisionAPI"};
    if (type == "Mesh") schemas.emplace_back("PhysicsMeshCollisionAPI");
    layer.open_prim("def " + type, name, std::array{usd_schemas(schemas)});
    if (type != "Mesh" && type != "Cube" && type != "Sphere") layer.set("uniform token axis", usd_string("Y"));
  };
  const auto size = [&](const char* attribute, double value) {
    layer.set(std::string("double ") + attribute, number_text(value));
  };
  const auto round = [&](const char* type, double radius, double half_height) {
    open(type);
    size("height", 2 * half_height);
    size("radius", radius);
  };
  const auto faces = [&](const TriangleMesh& mesh, const char* approximation) {
    open("Mesh");
    layer.set("int[] faceVertexCounts", usd_face_counts(mesh.triangles));
    layer.set("int[] faceVertexIndices", usd_face_indices(mesh.triangles));
    layer.set("uniform token physics:approximation", usd_string(approximation));
    layer.set("point3f[] points", usd_array(mesh.vertices, usd_float3));
    layer.set("uniform token subdivisionScheme", usd_string("none"));
  };
  std::visit(Overloaded{[&](const Plane&) { open("Plane"); },
                        [&](const Sphere& sphere) {
                          open("Sphere");
                          size("radius", sphere.radius);
                        },
                        [&](const Box& box) {
                          open("Cube");
                          layer.set("double3 xformOp:scale", usd_double3(box.half_size));
                        },
                        [&](const Capsule& capsule) { round("Capsule", capsule.radius, capsule.half_length); },
                        [&](const Cylinder& cylinder) { round("Cylinder", cylinder.radius, cylinder.half_height); },
                        [&](const Cone& cone) {
                          if (cone.top_radius == 0) return round("Cone", cone.radius, cone.half_height);
                          open("Cylinder_1");
                          size("height", 2 * cone.half_height);
                          size("radiusBottom", cone.radius);
                          size("radiusTop", cone.top_radius);
                        },
                        [&](const Hull& hull) { faces(triangulate(*hull.hull), "convexHull"); },
                        [&](const Mesh& mesh) { faces(*mesh.mesh, is_dynamic ? "convexDecomposition" : "none"); }},
             part.primitive);
  write_placement(layer, part.pose, std::holds_alternative<Box>(part.primitive));
  layer.close();
}

bool has_spring(const Freedom& freedom) { return freedom.stiffness > 0 || freedom.damping > 0; }

class JointWriter {
 public:
  explicit JointWriter(const JointDescription& joint) : joint_(joint) {
    const auto freedom = [&](std::size_t index) {
      return index < joint.freedoms.size() ? joint.freedoms[index] : Freedom{};
    };
    switch (joint.type) {
      case JointType::kHinge: one_axis("PhysicsRevoluteJoint", "angular", freedom(0), true); break;
      case JointType::kSlider: one_axis("PhysicsPrismaticJoint", "linear", freedom(0), false); break;
      case JointType::kDistance:
      case JointType::kRope:
        type_ = "PhysicsDistanceJoint";
        if (freedom(0).low > 0) add("physics:minDistance", freedom(0).low);
        add("physics:maxDistance", freedom(0).high);
        break;
      case JointType::kBall:
      case JointType::kConeTwist:
        if (!has_spring(freedom(0)) && freedom(1).low == -kInfinity && freedom(1).high == kInfinity) {
          type_ = "PhysicsSphericalJoint";
          add("physics:coneAngle0Limit", joint.cone_z / kRadiansInDegree);
          add("physics:coneAngle1Limit", joint.cone_y / kRadiansInDegree);
        } else {
          Freedom twist = freedom(0);
          std::tie(twist.low, twist.high) = std::pair(freedom(1).low, freedom(1).high);
          six_axes({locked(), locked(), locked(), twist, freedom(0), freedom(0)});
        }
        break;
      case JointType::kUniversal: six_axes({locked(), locked(), locked(), freedom(0), freedom(1), locked()}); break;
      case JointType::kSixAxis:
        six_axes({freedom(0), freedom(1), freedom(2), freedom(3), freedom(4), freedom(5)});
        break;
      default: type_ = "PhysicsFixedJoint";
    }
    add("physics:breakForce", joint.break_force);
    if (joint.type != JointType::kGlue) add("physics:breakTorque", joint.break_torque);
  }

  void open(UsdaWriter& layer, const std::string& name) const {
    layer.open_prim("def " + type_, name,
                    schemas_.empty() ? std::vector<std::string>() : std::vector{usd_schemas(schemas_)});
    for (const auto& [attribute, value] : values_) layer.set("float " + attribute, usd_float(value));
  }

 private:
  static Freedom locked() { return {.low = 0, .high = 0}; }

  // No limit is the default.
  void add(const std::string& attribute, double value) {
    if (std::isfinite(value)) values_.emplace_back(attribute, value);
  }

  void drive(const std::string& instance, const Freedom& freedom, double unit) {
    if (!has_spring(freedom)) return;
    schemas_.push_back("PhysicsDriveAPI:" + instance);
    const std::string stem = "drive:" + instance + ":physics:";
    add(stem + "damping", freedom.damping * unit);
    add(stem + "maxForce", freedom.spring_limit);
    add(stem + "stiffness", freedom.stiffness * unit);
    add(stem + "targetPosition", freedom.rest / unit);
    add(stem + "targetVelocity", freedom.spring_speed / unit);
  }

  void one_axis(const char* type, const char* instance, const Freedom& freedom, bool is_angular) {
    type_ = type;
    const double unit = is_angular ? kRadiansInDegree : 1;
    add("physics:lowerLimit", freedom.low / unit);
    add("physics:upperLimit", freedom.high / unit);
    drive(instance, freedom, unit);
  }

  // A lower limit above the upper one locks an axis.
  void six_axes(std::array<Freedom, 6> freedoms) {
    constexpr std::array kInstances{"transX", "transY", "transZ", "rotX", "rotY", "rotZ"};
    type_ = "PhysicsJoint";
    for (int k = 0; k < 6; ++k) {
      const std::string instance = kInstances[k];
      const double unit = k < 3 ? 1 : kRadiansInDegree, cone = k == 4   ? joint_.cone_y
                                                               : k == 5 ? joint_.cone_z
                                                                        : kInfinity;
      const double low = std::max(freedoms[k].low, -cone), high = std::min(freedoms[k].high, cone);
      drive(instance, freedoms[k], unit);
      if (low == -kInfinity && high == kInfinity) continue;
      schemas_.push_back("PhysicsLimitAPI:" + instance);
      const bool is_locked = low == 0 && high == 0;
      add("limit:" + instance + ":physics:high", is_locked ? -1 : high / unit);
      add("limit:" + instance + ":physics:low", is_locked ? 1 : low / unit);
    }
  }

  const JointDescription& joint_;
  std::string type_;
  std::vector<std::string> schemas_;
  std::vector<std::pair<std::string, double>> values_;
};

}  // namespace

std::string usd_schemas(const std::vector<std::string>& names) {
  return "prepend apiSchemas = " + usd_array(names, usd_string);
}

void write_placement(UsdaWriter& layer, const Pose& pose, bool has_scale) {
  layer.set("quatd xformOp:orient", usd_quatd(pose.rotation));
  layer.set("double3 xformOp:translate", usd_double3(pose.position));
  std::vector<std::string> order{"xformOp:translate", "xformOp:orient"};
  if (has_scale) order.emplace_back("xformOp:scale");
  layer.set("uniform token[] xformOpOrder", usd_array(order, usd_string));
}

void write_colliders(UsdaWriter& layer, const Shape& shape, bool is_dynamic) {
  for (std::size_t i = 0; i < shape.parts.size(); ++i)
    write_collider(layer, "part_" + std::to_string(i), shape.parts[i], is_dynamic);
}

std::string_view what_usd_lacks(const JointDescription& joint) {
  const auto any = [&](const auto& has) { return std::ranges::any_of(joint.freedoms, has); };
  const bool is_strut = joint.type == JointType::kDistance || joint.type == JointType::kRope;
  if (joint.type == JointType::kGear) return "gears";
  if (any([](const Freedom& freedom) { return freedom.motor.has_value(); })) return "motors";
  if (any([](const Freedom& freedom) { return freedom.friction > 0; })) return "joint friction";
  if (any([](const Freedom& freedom) { return freedom.soft_limits.has_value(); })) return "soft limits";
  return is_strut && any(has_spring) ? "springs of distance joints" : "";
}

void write_joint(UsdaWriter& layer, const std::string& name, const JointDescription& joint,
                 const SceneDescription& scene, std::span<const std::string> paths) {
  JointWriter(joint).open(layer, name);
  const std::array frames = placed_frames(joint);
  // USD measures its second body against its first.
  for (const auto& [number, body, frame] : {std::tuple("0", joint.b, frames[1]), std::tuple("1", joint.a, frames[0])}) {
    const Pose local = body == kNone ? frame : inverse(scene.bodies[body].pose) * frame;
    if (body != kNone) layer.set(std::string("rel physics:body") + number, paths[body]);
    layer.set(std::string("point3f physics:localPos") + number, usd_float3(local.position));
    layer.set(std::string("quatf physics:localRot") + number, usd_quatf(local.rotation));
  }
  if (joint.collide) layer.set("bool physics:collisionEnabled", "1");
  layer.close();
}

}  // namespace kiln
