// USD's text syntax, laid out as usdcat does it, since some readers depend on the line breaks.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/geometry/triangle_mesh.h"
#include "io/platform/atomic_file.h"

namespace kiln {

std::string usd_string(std::string_view text);  // with its quotes
std::string usd_double3(const Vec3& v);
std::string usd_float(double value);
std::string usd_float2(const std::array<double, 2>& v);
std::string usd_float4(const std::array<double, 4>& v);
std::string usd_float3(const Vec3& v);
std::string usd_quatd(const Quat& q);
std::string usd_quatf(const Quat& q);
std::string usd_extent(const Aabb& bounds);
std::string usd_integers(const std::vector<std::uint32_t>& values);
std::array<std::string, 1> usd_interpolation(std::string_view how);  // as metadata
std::string usd_face_counts(const std::vector<Triangle>& triangles);
std::string usd_face_indices(const std::vector<Triangle>& triangles);

// "[a, b, c]", where `to_text` makes each item's text.
template <class Items, class ToText>
std::string usd_array(const Items& items, ToText to_text) {
  std::string text = "[";
  for (const auto& item : items) text.append(text.size() > 1 ? ", " : "").append(to_text(item));
  text += ']';
  return text;
}

class UsdaWriter {
 public:
  explicit UsdaWriter(AtomicFile& file) : file_(&file) {}
  // Keeps its text, for a writer that is `depth` prims deep to take in later.
  explicit UsdaWriter(std::size_t depth) : depth_(depth) {}

  std::size_t depth() const { return depth_; }
  void take_in(const UsdaWriter& part);

  void line(std::string_view text);
  void set(std::string_view attribute, std::string_view value);

  // Each line of `metadata` goes between brackets after the heading, which for a prim is such as `def Xform`.
  void with_metadata(const std::string& heading, std::span<const std::string> metadata);
  void open_prim(std::string_view heading, std::string_view name, std::span<const std::string> metadata = {});
  void open_time_samples(std::string_view attribute);
  void time_sample(std::string_view time, std::string_view value);
  void close();  // whichever was opened last

 private:
  void write(std::string_view text);
  void indent();

  AtomicFile* file_ = nullptr;
  std::string text_;
  std::size_t depth_ = 0;
  bool just_opened_ = false;
};

}  // namespace kiln
