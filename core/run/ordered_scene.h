// A scene lists its bodies by name, and so does every output. They are simulated in the order of their places instead,
// so that neither a rename nor the order in a file changes a bit. This is the way there and back.
#pragma once

#include <span>

#include "core/frame/shot.h"
#include "core/scene/stored_state.h"
#include "core/world/report.h"

namespace kiln {

// Gives the items of a list other indices. Both ways keep kNone.
class Renumbering {
 public:
  Renumbering() = default;
  explicit Renumbering(std::vector<std::uint32_t> old_indices);

  std::uint32_t operator()(std::uint32_t index) const { return index == kNone ? kNone : new_indices_[index]; }
  std::uint32_t back(std::uint32_t index) const { return index == kNone ? kNone : old_indices_[index]; }
  Renumbering inverse() const { return Renumbering(new_indices_); }

  // Of a list of indices, which is left rising.
  std::vector<std::uint32_t> sorted(std::vector<std::uint32_t> indices) const;

  // The items in their new order.
  template <class Item>
  std::vector<Item> arranged(const std::vector<Item>& items) const {
    std::vector<Item> result;
    result.reserve(items.size());
    for (const std::uint32_t index : old_indices_) result.push_back(items[index]);
    return result;
  }

 private:
  std::vector<std::uint32_t> old_indices_, new_indices_;
};

// From one order of a scene to another.
struct SceneOrder {
  Renumbering bodies, joints, deformables;

  // A contact keeps its a and b, and so its very numbers, even if b now comes first.
  StoredState operator()(StoredState state) const;
  Report operator()(Report report) const;
  Steering operator()(Steering steering) const;
};

class OrderedScene {
 public:
  explicit OrderedScene(const SceneDescription& named);

  // With its bodies, joints, springs, forces and deformables by place. Nothing can be found in it by name.
  const SceneDescription& scene() const { return scene_; }
  SceneDescription& scene() { return scene_; }  // for a program to change its keys
  const SceneOrder& by_place() const { return by_place_; }
  const SceneOrder& by_name() const { return by_name_; }

  // Brings `named` up to date with a frame of the ordered scene, in which only the `changed` bodies are new. It
  // leaves out the particles and the air, which have no order to translate.
  void show(const Frame& frame, std::span<const BodyId> changed, Frame& named) const;
  Event named_event(Event event) const;

 private:
  SceneDescription scene_;
  SceneOrder by_place_, by_name_;
};

}  // namespace kiln
