#pragma once

#include <iterator>
#include <span>

#include "core/rigid/state.h"

namespace kiln {

// An island's bodies by node. They lie in an array by id, where the step that follows finds them.
class NodeBodies {
 public:
  class Iterator {
   public:
    using value_type = BodyState;
    using difference_type = std::ptrdiff_t;

    Iterator() = default;
    Iterator(BodyState* by_id, const BodyId* id) : by_id_(by_id), id_(id) {}

    BodyState& operator*() const { return by_id_[*id_]; }
    Iterator& operator++() { return *this = {by_id_, id_ + 1}; }
    Iterator operator++(int) { return {by_id_, id_++}; }
    bool operator==(const Iterator&) const = default;

   private:
    BodyState* by_id_ = nullptr;
    const BodyId* id_ = nullptr;
  };

  NodeBodies() = default;
  NodeBodies(BodyState* by_id, std::span<const BodyId> ids) : by_id_(by_id), ids_(ids) {}

  BodyState& operator[](std::size_t node) { return by_id_[ids_[node]]; }
  const BodyState& operator[](std::size_t node) const { return by_id_[ids_[node]]; }
  Iterator begin() const { return {by_id_, ids_.data()}; }
  Iterator end() const { return {by_id_, ids_.data() + ids_.size()}; }

  // Some of the same bodies, with nodes of their own.
  NodeBodies only(std::span<const BodyId> ids) const { return {by_id_, ids}; }

  void copy_to(std::vector<BodyState>& copies) const {
    copies.clear();
    for (const BodyState& body : *this) copies.push_back(body);
  }

 private:
  BodyState* by_id_ = nullptr;
  std::span<const BodyId> ids_;
};

}  // namespace kiln
