// How to list the fields of structs for an archive.
#pragma once

#include "core/frame/frame.h"
#include "core/geometry/flexible_mesh.h"
#include "core/world/archive.h"

namespace kiln {

// Names every field of a struct, in order. It is a structured binding, so a list that lacks one does not compile.
// The last parameter tells the lists apart, or clang 14 would let one hide those of a base.
#define KILN_SAVE_ALL(Type, ...)                                       \
  template <class T>                                                   \
  requires std::is_same_v<const T, const Type>                         \
  static void fields(auto& archive, T& whole, const Type* = nullptr) { \
    auto& [__VA_ARGS__] = whole;                                       \
    archive(__VA_ARGS__);                                              \
  }

// The same for a struct whose first field is a pointer or a reference, which is left out.
#define KILN_SAVE_ALL_BUT_FIRST(Type, first, ...)                      \
  template <class T>                                                   \
  requires std::is_same_v<const T, const Type>                         \
  static void fields(auto& archive, T& whole, const Type* = nullptr) { \
    auto& [first, __VA_ARGS__] = whole;                                \
    archive(__VA_ARGS__);                                              \
  }

// Other lists derive from this one, and say `using CommonFields::fields`.
struct CommonFields {
  KILN_SAVE_ALL(TriangleMesh, vertices, triangles)
  KILN_SAVE_ALL(Split, from, triangles)
  KILN_SAVE_ALL(Event, kind, time, a, b, point, normal, impulse, speed, joint, deformable_a, deformable_b)
};

}  // namespace kiln
