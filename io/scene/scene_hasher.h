// Hashes the structs of a scene by value. Their members are found by the compiler, so none can be missed.
#pragma once

#include <unordered_map>

#include "core/base/members.h"
#include "core/geometry/mass_properties.h"
#include "core/geometry/render_mesh.h"
#include "core/scene/deformables.h"
#include "core/scene/liquids.h"
#include "core/scene/particles.h"
#include "core/scene/provenance.h"
#include "core/scene/scene.h"
#include "core/scene/stored_state.h"
#include "io/platform/bytes.h"
#include "io/platform/digest.h"

namespace kiln {

class SceneHasher {
 public:
  // Leaves out render meshes and paint, which have no bearing on how anything moves or rests. It also leaves out what
  // presets know of contact patches, so that the digests in states from release 0.1.0 still match.
  template <class... Values>
  static std::string hash(const Values&... values) {
    return SceneHasher(false).digest_of(values...);
  }

  template <class... Values>
  static std::string hash_with_looks(const Values&... values) {
    return SceneHasher(true).digest_of(values...);
  }

 private:
  explicit SceneHasher(bool with_looks) : with_looks_(with_looks) {}

  template <class... Values>
  std::string digest_of(const Values&... values) {
    (add(values), ...);
    return digest_.text();
  }

  template <class T>
  void add(const T& value) {
    if ((std::is_same_v<T, Paint> || std::is_same_v<T, Patch>)&&!with_looks_) return;
    // These have no padding, and their bytes are the same on every platform.
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Vec3>) {
      digest_.add(bytes_of(value));
    } else {
      for_each_member(value, [this](const auto& member) { this->add(member); });
    }
  }

  void add(const ConvexHull& hull) { add(hull.vertices); }  // the rest follows from them

  void add(const std::shared_ptr<const BondSection>& /*section*/) {}  // it follows from the shapes

  // The last member of each follows from how the rest were made. Stored states have digests without it.
  void add(const Hull& part) {
    const auto& [hull, mass, whole] = part;
    add(hull);
    add(mass);
  }

  void add(const Mesh& part) {
    const auto& [mesh, solid, animation, inner, render, ground_up] = part;
    add(mesh);
    add(solid);
    add(animation);
    add(inner);
    add(render);
  }

  // Stored states have digests without the members from `first_new` on, so those count only if they are in use.
  template <class T>
  void add_extended(const T& whole, const void* first_new, bool is_in_use) {
    bool counts = true;
    for_each_member(whole, [&, this](const auto& member) {
      if (&member == first_new) counts = is_in_use;
      if (counts) this->add(member);
    });
  }

  void add(const JointDescription& joint) {
    add_extended(joint, &joint.frame_b, joint.frame_b || joint.cues != BondCues{});
  }
  void add(const BondCues& cues) { add_extended(cues, &cues.hold_until, cues != BondCues{}); }
  void add(const Freedom& freedom) {
    add_extended(freedom, &freedom.spring_speed,
                 freedom.spring_speed != 0 || freedom.spring_limit < kInfinity || freedom.soft_limits);
  }
  void add(const Pin& pin) { add_extended(pin, &pin.goals, pin.goals.index() > 0 || !pin.is_firm()); }
  void add(const Provenance& all) { add_extended(all, &all.stages, !all.stages.empty()); }

  void add(const ParticleSystemDescription& system) {
    add_extended(system, &system.debris, !system.debris.shapes.empty());
  }

  void add(const ParticleScene& all) { add_extended(all, &all.air, all.air.has_value()); }

  void add(const LiquidDescription& liquid) {
    add_extended(liquid, &liquid.friction, liquid.is_granular() || liquid.groups != 1 || ~liquid.collides_with != 0);
  }
  void add(const LiquidScene& all) { add_extended(all, &all.settles, false); }
  void add(const StoredState& state) { add_extended(state, &state.liquids, !state.liquids.empty()); }

  void add(const SourceFile& file) { add(file.digest); }  // where it lies has no bearing

  void add(const std::string& text) {
    add(std::uint64_t{text.size()});
    digest_.add(text);
  }

  template <class T, std::size_t Count>
  void add(const std::array<T, Count>& items) {
    static_assert(std::is_arithmetic_v<T>);
    digest_.add(bytes_of(items));
  }

  template <class T>
  void add(const std::vector<T>& items) {
    add(std::uint64_t{items.size()});
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, Vec3> || std::is_same_v<T, Triangle>) {
      digest_.add({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
    } else {
      for (const T& item : items) add(item);
    }
  }

  template <class T>
  void add(const std::optional<T>& item) {
    add(item.has_value());
    if (item) add(*item);
  }

  template <class... Types>
  void add(const std::variant<Types...>& item) {
    add(std::uint64_t{item.index()});
    std::visit([this](const auto& chosen) { this->add(chosen); }, item);
  }

  // What is shared is hashed once, and counts the same as copies of it would.
  template <class T>
  void add(const std::shared_ptr<const T>& item) {
    if (std::is_same_v<T, RenderSurface> && !with_looks_) return;
    if (!item) return add(std::string());
    const auto known = shared_->find(item.get());
    if (known != shared_->end()) return add(known->second);
    SceneHasher own(with_looks_);
    own.shared_ = shared_;
    add(shared_->emplace(item.get(), own.digest_of(*item)).first->second);
  }

  bool with_looks_;
  Digest digest_;
  std::unordered_map<const void*, std::string> digests_, *shared_ = &digests_;  // by address
};

}  // namespace kiln
