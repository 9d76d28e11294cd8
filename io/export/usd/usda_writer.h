// USD's text syntax, laid out as usdcat does it, since some readers depend on the line breaks.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/geometry/affine.h"
#include "io/platform/atomic_file.h"
#include "io/usd/companion.h"
#include "io/usd/protocol.h"

namespace kiln {

std::string usd_string(std::string_view text);  // with its quotes
std::string usd_double3(const Vec3& v);
std::string usd_float(double value);
std::string usd_float2(const std::array<double, 2>& v);
std::string usd_float4(const std::array<double, 4>& v);
std::string usd_float3(const Vec3& v);
std::string usd_quatd(const Quat& q);
std::string usd_quatf(const Quat& q);
std::string usd_matrix(const Affine& transform);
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

struct TimeCode {
  double number = 0;
  std::string text;
};

// Describes a layer, which becomes text or binary as its file's name says.
class UsdaWriter {
 public:
  explicit UsdaWriter(AtomicFile& file);

  // A writer that keeps what it is given, for this one to take in once it has opened one more prim.
  UsdaWriter part() const { return {depth_ + 1, records_.has_value()}; }
  void take_in(const UsdaWriter& part);

  void line(std::string_view text);
  void set(std::string_view attribute, std::string_view value);
  void set(const std::string& attribute, const std::string& value, std::span<const std::string> metadata);

  // Each line of `metadata` goes between brackets after the heading, which for a prim is such as `def Xform`.
  void with_metadata(const std::string& heading, std::span<const std::string> metadata);
  void open_prim(std::string_view heading, std::string_view name, std::span<const std::string> metadata = {});
  void open_time_samples(std::string_view attribute);
  void time_sample(std::string_view time, std::string_view value);
  void close();  // whichever was opened last

  // All the samples of a vector or a rotation, which binary USD gets without their being made into text. `numbers` has
  // those of each key in turn.
  void tuple_samples(std::string_view attribute, std::span<const TimeCode> times, std::span<const std::size_t> keys,
                     std::span<const double> numbers);

  void finish();  // a binary layer is not whole until then

 private:
  enum class Open : std::uint8_t { kPrim, kSamples, kRecordedSamples };

  UsdaWriter(std::size_t depth, bool is_binary);

  void write(std::string_view text);
  void indent();
  bool records_value(std::string_view attribute, std::string_view value);
  void record(UsdRecord kind, std::initializer_list<std::string_view> pieces = {});
  void send_records();

  AtomicFile* file_ = nullptr;
  std::string text_;
  std::optional<std::string> records_;  // for a binary layer, those that are not yet sent
  std::shared_ptr<UsdCompanion> companion_;
  std::size_t depth_ = 0;
  Open open_ = Open::kPrim;
  bool just_opened_ = false;
};

// Throws InputError if the file is to be binary and cannot be, so that a bake need not find that out at its end.
void check_usd_can_be_written(const AtomicFile& file);

}  // namespace kiln
