// Bakes a scene with Jolt Physics, at its default settings unless --tuned is given. Its other headers need Jolt.h
// before them.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/PlaneShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/Constraints/FixedConstraint.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <map>

#include "core/base/error.h"
#include "scenes/level/load_jolt.h"
#include "scripts/peers/driver/driver.h"

namespace kiln::peers {
namespace {

constexpr JPH::ObjectLayer kFixedLayer = 0, kMovingLayer = 1;
constexpr JPH::uint kLayerCount = 2;

// Jolt's buffers have fixed sizes. These hold a dense pile, and a step that overflows them is an error.
constexpr JPH::uint kSpareBodies = 1024, kPairsPerBody = 16, kContactsPerBody = 10;
constexpr std::size_t kScratchBytesPerBody = 12 << 10;

JPH::Vec3 to_jolt(const Vec3& v) { return JPH::Vec3(v.x, v.y, v.z); }
JPH::Quat to_jolt(const Quat& q) { return JPH::Quat(q.x, q.y, q.z, q.w).Normalized(); }
Vec3 to_kiln(JPH::Vec3Arg v) { return {v.GetX(), v.GetY(), v.GetZ()}; }

JPH::ShapeRefC created(const JPH::ShapeSettings& settings) {
  const JPH::ShapeSettings::ShapeResult result = settings.Create();
  if (result.HasError()) throw InputError(std::string("Jolt refuses a shape: ") + result.GetError().c_str());
  return result.Get();
}

// Jolt rounds edges by the radius `edge`, which must fit inside the shape.
JPH::ShapeRefC jolt_shape(const Plane& /*plane*/, double /*edge*/) {
  return created(JPH::PlaneShapeSettings(JPH::Plane(to_jolt(kUnitY), 0)));
}
JPH::ShapeRefC jolt_shape(const Sphere& sphere, double /*edge*/) {
  return created(JPH::SphereShapeSettings(sphere.radius));
}
JPH::ShapeRefC jolt_shape(const Box& box, double edge) {
  return created(JPH::BoxShapeSettings(to_jolt(box.half_size), std::min(edge, min_component(box.half_size))));
}
JPH::ShapeRefC jolt_shape(const Capsule& capsule, double /*edge*/) {
  return created(JPH::CapsuleShapeSettings(capsule.half_length, capsule.radius));
}
JPH::ShapeRefC jolt_shape(const Cylinder& drum, double edge) {
  return created(
      JPH::CylinderShapeSettings(drum.half_height, drum.radius, std::min({edge, drum.half_height, drum.radius})));
}
JPH::ShapeRefC jolt_shape(const HullPoints& hull, double edge) {
  JPH::Array<JPH::Vec3> points(hull.points.size());
  std::ranges::transform(hull.points, points.begin(), [](const Vec3& point) { return to_jolt(point); });
  return created(JPH::ConvexHullShapeSettings(points, edge));
}
JPH::ShapeRefC jolt_shape(const TriangleMesh& mesh, double /*edge*/) {
  JPH::MeshShapeSettings settings;
  for (const Vec3& vertex : mesh.vertices)
    settings.mTriangleVertices.push_back(JPH::Float3(vertex.x, vertex.y, vertex.z));
  for (const Triangle& corners : mesh.triangles) {
    settings.mIndexedTriangles.push_back(JPH::IndexedTriangle(corners[0], corners[1], corners[2], 0));
  }
  settings.Sanitize();
  return created(settings);
}

JPH::ShapeRefC jolt_body_shape(const PeerShape& pieces, double edge) {
  // A compound of one piece comes out as that piece, with a transform around it only if it needs one.
  JPH::StaticCompoundShapeSettings compound;
  for (const Piece& piece : pieces) {
    const JPH::ShapeRefC shape = std::visit([&](const auto& form) { return jolt_shape(form, edge); }, piece.form);
    compound.AddShape(to_jolt(piece.pose.position), to_jolt(piece.pose.rotation), shape);
  }
  JPH::ShapeRefC whole = created(compound);
  const JPH::Vec3 centre = whole->GetCenterOfMass();
  if (centre.Length() <= 1e-5F * whole->GetLocalBounds().GetSize().Length()) return whole;
  return created(JPH::OffsetCenterOfMassShapeSettings(-centre, whole));
}

JPH::BodyCreationSettings body_settings(const PeerBody& body, const JPH::Shape* shape) {
  const bool fixed = body.type == BodyType::kStatic, dynamic = body.type == BodyType::kDynamic;
  const JPH::EMotionType moving = dynamic ? JPH::EMotionType::Dynamic : JPH::EMotionType::Kinematic;
  JPH::BodyCreationSettings settings(shape, to_jolt(body.motion.pose.position), to_jolt(body.motion.pose.rotation),
                                     fixed ? JPH::EMotionType::Static : moving, fixed ? kFixedLayer : kMovingLayer);
  settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
  settings.mMassPropertiesOverride.mMass = dynamic ? body.mass : 1;
  settings.mMassPropertiesOverride.mInertia = JPH::Mat44::sScale(to_jolt(dynamic ? body.moments : splat(1)));
  settings.mLinearVelocity = to_jolt(body.motion.velocity.linear);
  settings.mAngularVelocity = to_jolt(body.motion.velocity.angular);
  settings.mFriction = body.material->surface.friction;
  settings.mRestitution = body.material->surface.restitution;
  // These defaults are physics, not settings: a scene has only the damping that it asks for, and no speed limit.
  settings.mLinearDamping = body.material->linear_damping;
  settings.mAngularDamping = body.material->angular_damping;
  settings.mMaxLinearVelocity = settings.mMaxAngularVelocity = 1e9;
  settings.mApplyGyroscopicForce = true;
  return settings;
}

JPH::Constraint* jolt_joint(const PeerJoint& joint, JPH::Body& a, JPH::Body& b) {
  const auto anchored = [&](auto settings) {
    settings.mPoint1 = settings.mPoint2 = to_jolt(joint.frame.position);
    return settings.Create(b, a);
  };
  if (joint.type == JointType::kBall) return anchored(JPH::PointConstraintSettings());
  if (joint.type == JointType::kFixed) return anchored(JPH::FixedConstraintSettings());
  const Mat3 axes = to_matrix(joint.frame.rotation);
  JPH::HingeConstraintSettings hinge;
  hinge.mHingeAxis1 = hinge.mHingeAxis2 = to_jolt(axes.z);
  hinge.mNormalAxis1 = hinge.mNormalAxis2 = to_jolt(axes.x);
  return anchored(hinge);
}

class JoltEngine : public Engine {
 public:
  JoltEngine(const PeerScene& scene, int threads)
      : scratch_(std::min<std::size_t>((scene.bodies.size() + kSpareBodies) * kScratchBytesPerBody, 1U << 31)) {
    if (threads > 1) {  // the calling thread works too
      jobs_ = std::make_unique<JPH::JobSystemThreadPool>(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, threads - 1);
    } else {
      jobs_ = std::make_unique<JPH::JobSystemSingleThreaded>(JPH::cMaxPhysicsJobs);
    }
    for (const JPH::ObjectLayer layer : {kFixedLayer, kMovingLayer}) {
      trees_.MapObjectToBroadPhaseLayer(layer, JPH::BroadPhaseLayer(layer));
      layer_pairs_.EnableCollision(layer, kMovingLayer);
    }
    tree_filter_.emplace(trees_, kLayerCount, layer_pairs_, kLayerCount);
    const JPH::uint room = scene.bodies.size() + kSpareBodies;
    system_.Init(room, 0, room * kPairsPerBody, room * kContactsPerBody, trees_, *tree_filter_, layer_pairs_);
    system_.SetGravity(to_jolt(scene.gravity));
    JPH::PhysicsSettings settings;
    settings.mAllowSleeping = scene.sleep_enabled;
    if (scene.tuned) level_loader::tune(settings);
    system_.SetPhysicsSettings(settings);
    add_bodies(scene);
    add_joints(scene);
    system_.OptimizeBroadPhase();
  }

  void aim(std::uint32_t body, const Pose& goal, double dt) override {
    system_.GetBodyInterface().MoveKinematic(bodies_[body]->GetID(), to_jolt(goal.position), to_jolt(goal.rotation),
                                             dt);
  }

  void step(double dt) override {
    if (system_.Update(dt, 1, &scratch_, jobs_.get()) != JPH::EPhysicsUpdateError::None) {
      throw RunError("Jolt ran out of room for contacts; raise the sizes in scripts/peers/jolt/jolt.cpp");
    }
  }

  Motion motion_of(std::uint32_t index) const override {
    const JPH::Body& body = *bodies_[index];
    const JPH::Quat turn = body.GetRotation();
    return {{to_kiln(body.GetPosition()), make_quat(to_kiln(turn.GetXYZ()), turn.GetW())},
            {to_kiln(body.GetLinearVelocity()), to_kiln(body.GetAngularVelocity())}};
  }

  bool is_asleep(std::uint32_t body) const override { return !bodies_[body]->IsActive(); }

 private:
  void add_bodies(const PeerScene& scene) {
    std::vector<JPH::ShapeRefC> shapes(scene.shapes.size());
    std::ranges::transform(scene.shapes, shapes.begin(), [&](const PeerShape& shape) {
      return jolt_body_shape(shape, scene.tuned ? level_loader::kConvexRadius : JPH::cDefaultConvexRadius);
    });
    JPH::BodyInterface& world = system_.GetBodyInterface();
    JPH::BodyIDVector all, awake;
    for (const PeerBody& body : scene.bodies) {
      bodies_.push_back(world.CreateBody(body_settings(body, shapes[body.shape])));
      all.push_back(bodies_.back()->GetID());
      if (body.type == BodyType::kDynamic && !body.asleep) awake.push_back(all.back());
    }
    const int count = static_cast<int>(all.size());
    world.AddBodiesFinalize(all.data(), count, world.AddBodiesPrepare(all.data(), count),
                            JPH::EActivation::DontActivate);
    world.ActivateBodies(awake.data(), static_cast<int>(awake.size()));
  }

  void add_joints(const PeerScene& scene) {
    std::map<std::uint32_t, JPH::uint32> subgroups;  // by body; the table of pairs grows with their square
    std::vector<const PeerJoint*> apart;
    for (const PeerJoint& joint : scene.joints) {
      JPH::Body& other = joint.b == kNone ? JPH::Body::sFixedToWorld : *bodies_[joint.b];
      system_.AddConstraint(jolt_joint(joint, *bodies_[joint.a], other));
      if (joint.collide || joint.b == kNone) continue;
      apart.push_back(&joint);
      for (const std::uint32_t end : {joint.a, joint.b}) subgroups.emplace(end, subgroups.size());
    }
    if (apart.empty()) return;
    const JPH::Ref<JPH::GroupFilterTable> table = new JPH::GroupFilterTable(subgroups.size());
    for (const PeerJoint* joint : apart) table->DisableCollision(subgroups[joint->a], subgroups[joint->b]);
    for (const auto& [body, subgroup] : subgroups) bodies_[body]->SetCollisionGroup({table, 0, subgroup});
  }

  JPH::BroadPhaseLayerInterfaceTable trees_{kLayerCount, kLayerCount};
  JPH::ObjectLayerPairFilterTable layer_pairs_{kLayerCount};
  std::optional<JPH::ObjectVsBroadPhaseLayerFilterTable> tree_filter_;
  JPH::TempAllocatorImplWithMallocFallback scratch_;
  std::unique_ptr<JPH::JobSystem> jobs_;
  JPH::PhysicsSystem system_;
  std::vector<JPH::Body*> bodies_;
};

std::unique_ptr<Engine> make_jolt(const PeerScene& scene, int threads) {
  JPH::RegisterDefaultAllocator();
  static JPH::Factory factory;
  JPH::Factory::sInstance = &factory;
  JPH::RegisterTypes();
  return std::make_unique<JoltEngine>(scene, threads);
}

}  // namespace
}  // namespace kiln::peers

int main(int argc, char** argv) { return kiln::peers::run_driver(argc, argv, kiln::peers::make_jolt); }
