// Bakes a scene with Bullet, in double precision and at its default settings unless --tuned is given.
#include <btBulletDynamicsCommon.h>

#include "core/base/error.h"
#include "scenes/level/load_bullet.h"
#include "scripts/peers/driver/driver.h"

namespace kiln::peers {
namespace {

btVector3 to_bullet(const Vec3& v) { return {v.x, v.y, v.z}; }
btTransform to_bullet(const Pose& pose) {
  const Quat& q = pose.rotation;
  return btTransform({q.x, q.y, q.z, q.w}, to_bullet(pose.position));
}
Vec3 to_kiln(const btVector3& v) { return {v.x(), v.y(), v.z()}; }

// Bullet refers to shapes and meshes by pointer, and owns none of them.
class ShapeStore {
 public:
  // With a margin, every convex piece is that much thicker all round. By default only hulls are, by 4 cm.
  btCollisionShape* body_shape(const PeerShape& pieces, std::optional<double> margin) {
    margin_ = margin;
    if (pieces.size() == 1 && pieces.front().pose == Pose{}) return piece_shape(pieces.front());
    auto* const compound = keep<btCompoundShape>();
    for (const Piece& piece : pieces) compound->addChildShape(to_bullet(piece.pose), piece_shape(piece));
    return compound;
  }

 private:
  template <class Kind, class... Arguments>
  Kind* keep(const Arguments&... arguments) {
    return static_cast<Kind*>(shapes_.emplace_back(std::make_unique<Kind>(arguments...)).get());
  }

  btCollisionShape* piece_shape(const Piece& piece) {
    btCollisionShape* const shape = std::visit([this](const auto& form) { return make(form); }, piece.form);
    if (margin_ && shape->isConvex()) shape->setMargin(*margin_);
    return shape;
  }

  double skin() const { return margin_.value_or(0); }

  btCollisionShape* make(const Plane& /*plane*/) { return keep<btStaticPlaneShape>(to_bullet(kUnitY), 0.0); }
  btCollisionShape* make(const Sphere& sphere) { return keep<btSphereShape>(sphere.radius + skin()); }
  btCollisionShape* make(const Box& box) { return keep<btBoxShape>(to_bullet(box.half_size + splat(skin()))); }
  btCollisionShape* make(const Capsule& pill) {
    return keep<btCapsuleShape>(pill.radius + skin(), 2 * pill.half_length);
  }
  btCollisionShape* make(const Cylinder& drum) {
    return keep<btCylinderShape>(to_bullet(Vec3{drum.radius, drum.half_height, drum.radius} + splat(skin())));
  }
  btCollisionShape* make(const HullPoints& hull) {
    return keep<btConvexHullShape>(&hull.points.front().x, static_cast<int>(hull.points.size()), int{sizeof(Vec3)});
  }
  btCollisionShape* make(const TriangleMesh& mesh) {
    btTriangleMesh* const copy = meshes_.emplace_back(std::make_unique<btTriangleMesh>()).get();
    const auto vertex = [&](std::uint32_t index) { return to_bullet(mesh.vertices[index]); };
    for (const Triangle& corners : mesh.triangles) {
      copy->addTriangle(vertex(corners[0]), vertex(corners[1]), vertex(corners[2]));
    }
    return keep<btBvhTriangleMeshShape>(copy, /*useQuantizedAabbCompression=*/true);
  }

  std::optional<double> margin_;  // of the shape that is being made
  std::vector<std::unique_ptr<btTriangleMesh>> meshes_;
  std::vector<std::unique_ptr<btCollisionShape>> shapes_;
};

// The world unlinks each body and joint that it still holds with a search, so taking it down can cost more than the
// bake. It is left to the end of the process, with its bodies and joints.
class BulletEngine : public Engine {
 public:
  explicit BulletEngine(const PeerScene& scene) {
    // Bullet multiplies the values of two materials. A scene means these rules.
    gCalculateCombinedFrictionCallback = [](const btCollisionObject* a, const btCollisionObject* b) {
      return std::sqrt(a->getFriction() * b->getFriction());
    };
    gCalculateCombinedRestitutionCallback = [](const btCollisionObject* a, const btCollisionObject* b) {
      return std::max(a->getRestitution(), b->getRestitution());
    };
    gDisableDeactivation = !scene.sleep_enabled;
    auto* const algorithms = new btDefaultCollisionConfiguration;
    world_ = new btDiscreteDynamicsWorld(new btCollisionDispatcher(algorithms), new btDbvtBroadphase,
                                         /*constraintSolver=*/nullptr, algorithms);
    if (scene.tuned) level_loader::tune(*world_, *algorithms);
    world_->setGravity(to_bullet(scene.gravity));
    world_->setForceUpdateAllAabbs(false);  // nothing here moves a sleeping or static body by hand

    std::vector<btCollisionShape*> shapes(scene.shapes.size());
    for (const PeerBody& body : scene.bodies) {
      const auto margin = scene.tuned ? std::optional(body.is_prop ? scene.rest_offset : 0) : std::nullopt;
      if (shapes[body.shape] == nullptr) shapes[body.shape] = store_.body_shape(scene.shapes[body.shape], margin);
      add_body(body, shapes[body.shape]);
      if (scene.tuned && body.is_prop) level_loader::tune(*bodies_.back());
    }
    for (const PeerJoint& joint : scene.joints) add_joint(joint);
  }

  // Bullet finds the body's velocity from this move.
  void aim(std::uint32_t index, const Pose& goal, double /*dt*/) override {
    btRigidBody& body = *bodies_[index];
    const btTransform next = to_bullet(goal);
    const bool still = next == body.getWorldTransform();
    body.forceActivationState(still ? ISLAND_SLEEPING : DISABLE_DEACTIVATION);  // or nothing on it could sleep
    body.setWorldTransform(next);
    body.setLinearVelocity({0, 0, 0});  // a sleeper would keep its last
    body.setAngularVelocity({0, 0, 0});
  }

  void step(double dt) override { world_->stepSimulation(dt, /*maxSubSteps=*/0); }

  Motion motion_of(std::uint32_t index) const override {
    const btRigidBody& body = *bodies_[index];
    const btQuaternion turn = body.getOrientation();
    return {{to_kiln(body.getCenterOfMassPosition()), {turn.x(), turn.y(), turn.z(), turn.w()}},
            {to_kiln(body.getLinearVelocity()), to_kiln(body.getAngularVelocity())}};
  }

  bool is_asleep(std::uint32_t body) const override { return !bodies_[body]->isActive(); }

 private:
  void add_body(const PeerBody& source, btCollisionShape* shape) {
    const Material& material = *source.material;
    btRigidBody::btRigidBodyConstructionInfo settings(source.mass, nullptr, shape, to_bullet(source.moments));
    settings.m_startWorldTransform = to_bullet(source.motion.pose);
    settings.m_friction = material.surface.friction;
    settings.m_restitution = material.surface.restitution;
    // Bullet's damping is the share of the speed that is lost in a second.
    settings.m_linearDamping = 1 - std::exp(-material.linear_damping);
    settings.m_angularDamping = 1 - std::exp(-material.angular_damping);
    btRigidBody& body = *bodies_.emplace_back(new btRigidBody(settings));
    body.setLinearVelocity(to_bullet(source.motion.velocity.linear));
    body.setAngularVelocity(to_bullet(source.motion.velocity.angular));
    if (source.type == BodyType::kKinematic) body.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
    world_->addRigidBody(&body);
    if (source.asleep) body.forceActivationState(ISLAND_SLEEPING);
  }

  void add_joint(const PeerJoint& joint) {
    btRigidBody& a = *bodies_[joint.a];
    btRigidBody& b = joint.b == kNone ? btTypedConstraint::getFixedBody() : *bodies_[joint.b];
    const btTransform in_a = a.getWorldTransform().inverseTimes(to_bullet(joint.frame));
    const btTransform in_b = b.getWorldTransform().inverseTimes(to_bullet(joint.frame));
    btTypedConstraint* constraint = nullptr;
    switch (joint.type) {
      case JointType::kBall: constraint = new btPoint2PointConstraint(a, b, in_a.getOrigin(), in_b.getOrigin()); break;
      case JointType::kHinge: constraint = new btHingeConstraint(a, b, in_a, in_b); break;
      default: constraint = new btFixedConstraint(a, b, in_a, in_b);
    }
    world_->addConstraint(constraint, /*disableCollisionsBetweenLinkedBodies=*/joint.b != kNone && !joint.collide);
  }

  ShapeStore store_;
  btDiscreteDynamicsWorld* world_ = nullptr;
  std::vector<btRigidBody*> bodies_;
};

std::unique_ptr<Engine> make_bullet(const PeerScene& scene, int threads) {
  if (threads > 1) throw InputError("Debian builds Bullet without threads; use --threads 1");
  return std::make_unique<BulletEngine>(scene);
}

}  // namespace
}  // namespace kiln::peers

int main(int argc, char** argv) { return kiln::peers::run_driver(argc, argv, kiln::peers::make_bullet); }
