#include "io/export/usd/usda_writer.h"

#include "core/text/text.h"

namespace kiln {
namespace {

template <class Precision>
std::string tuple(std::initializer_list<double> numbers) {
  constexpr std::size_t kLongestNumber = 26;  // with its comma
  std::string text = "(";
  text.reserve(kLongestNumber * numbers.size());
  for (const double number : numbers) {
    if (text.size() > 1) text += ", ";
    append_number(text, static_cast<Precision>(number + 0.0));  // adding 0 turns -0 into 0
  }
  text += ')';
  return text;
}

}  // namespace

std::string usd_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 0x20 || code == 0x7f) {
      // Three octal digits, so that a digit which follows is not taken for part of the escape.
      quoted += '\\';
      for (const int shift : {6, 3, 0}) quoted += static_cast<char>('0' + (code >> shift & 7));
    } else {
      if (c == '"' || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string usd_float(double value) {
  std::string text;
  append_number(text, static_cast<float>(value + 0.0));
  return text;
}

std::string usd_float2(const std::array<double, 2>& v) { return tuple<float>({v[0], v[1]}); }
std::string usd_float4(const std::array<double, 4>& v) { return tuple<float>({v[0], v[1], v[2], v[3]}); }
std::string usd_double3(const Vec3& v) { return tuple<double>({v.x, v.y, v.z}); }
std::string usd_float3(const Vec3& v) { return tuple<float>({v.x, v.y, v.z}); }
std::string usd_quatd(const Quat& q) { return tuple<double>({q.w, q.x, q.y, q.z}); }
std::string usd_quatf(const Quat& q) { return tuple<float>({q.w, q.x, q.y, q.z}); }
std::string usd_extent(const Aabb& bounds) { return usd_array(std::array{bounds.low, bounds.high}, usd_float3); }

std::string usd_integers(const std::vector<std::uint32_t>& values) {
  return usd_array(values, [](std::uint32_t value) { return std::to_string(value); });
}

std::array<std::string, 1> usd_interpolation(std::string_view how) { return {"interpolation = " + usd_string(how)}; }

std::string usd_face_counts(const std::vector<Triangle>& triangles) {
  return usd_array(triangles, [](const Triangle&) { return "3"; });
}

std::string usd_face_indices(const std::vector<Triangle>& triangles) {
  return usd_array(triangles, [](const Triangle& t) {
    return std::to_string(t[0]) + ", " + std::to_string(t[1]) + ", " + std::to_string(t[2]);
  });
}

void UsdaWriter::write(std::string_view text) { file_ != nullptr ? file_->write(text) : void(text_ += text); }

void UsdaWriter::take_in(const UsdaWriter& part) {
  write(part.text_);
  just_opened_ = false;
}

void UsdaWriter::indent() {
  for (std::size_t i = 0; i < depth_; ++i) write("    ");
  just_opened_ = false;
}

void UsdaWriter::line(std::string_view text) {
  indent();
  write(text);
  write("\n");
}

void UsdaWriter::set(std::string_view attribute, std::string_view value) {
  indent();
  for (const std::string_view piece : {attribute, {" = "}, value, {"\n"}}) write(piece);
}

void UsdaWriter::with_metadata(const std::string& heading, std::span<const std::string> metadata) {
  if (metadata.empty()) return line(heading);
  line(heading.empty() ? "(" : heading + " (");
  for (const std::string& entry : metadata) line("    " + entry);
  line(")");
}

void UsdaWriter::open_prim(std::string_view heading, std::string_view name, std::span<const std::string> metadata) {
  if (!just_opened_) write("\n");
  with_metadata(std::string(heading) + " " + usd_string(name), metadata);
  line("{");
  ++depth_;
  just_opened_ = true;
}

void UsdaWriter::open_time_samples(std::string_view attribute) {
  line(std::string(attribute) + ".timeSamples = {");
  ++depth_;
}

void UsdaWriter::time_sample(std::string_view time, std::string_view value) {
  indent();
  for (const std::string_view piece : {time, {": "}, value, {",\n"}}) write(piece);
}

void UsdaWriter::close() {
  --depth_;
  line("}");
}

}  // namespace kiln
