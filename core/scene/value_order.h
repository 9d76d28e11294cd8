// Orders the parts of a scene by what they are. Names and looks do not count, so no rename can change the order.
#pragma once

#include <algorithm>
#include <compare>

#include "core/base/members.h"
#include "core/geometry/mass_properties.h"
#include "core/scene/scene.h"

namespace kiln {

// Compares member by member. A scene holds no NaN, so the order is total.
class ValueOrder {
 public:
  template <class T>
  bool operator()(const T& a, const T& b) const {
    return compare(a, b) < 0;
  }

 private:
  using Order = std::partial_ordering;

  template <class T>
  static Order compare(const T& a, const T& b) {
    if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::shared_ptr<const RenderSurface>>) {
      return Order::equivalent;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      return a <=> b;
    } else if constexpr (std::is_same_v<T, ConvexHull>) {
      return compare(a.vertices, b.vertices);
    } else if constexpr (requires { a.begin(); }) {
      return std::lexicographical_compare_three_way(a.begin(), a.end(), b.begin(), b.end(),
                                                    [](const auto& x, const auto& y) { return compare(x, y); });
    } else if constexpr (requires { *a; }) {
      if (!a || !b) return static_cast<bool>(a) <=> static_cast<bool>(b);
      return &*a == &*b ? Order::equivalent : compare(*a, *b);
    } else if constexpr (requires { a.index(); }) {
      if (a.index() != b.index()) return a.index() <=> b.index();
      return std::visit([&]<class Chosen>(const Chosen& own) { return compare(own, std::get<Chosen>(b)); }, a);
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
      return compare_from<0>(a, b);
    } else {
      return compare(members_of(a), members_of(b));
    }
  }

  template <std::size_t First, class Tuple>
  static Order compare_from(const Tuple& a, const Tuple& b) {
    if constexpr (First == std::tuple_size_v<Tuple>) {
      return Order::equivalent;
    } else {
      const Order order = compare(std::get<First>(a), std::get<First>(b));
      return order != 0 ? order : compare_from<First + 1>(a, b);
    }
  }
};

}  // namespace kiln
