#include "io/export/usd/usda_writer.h"

#include <utility>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/export/binary.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

constexpr std::size_t kRecordBytesInBatch = 1 << 16, kShortestRecordedValue = 256;

bool holds_numbers(std::string_view attribute) {
  const std::string_view qualified = attribute.substr(0, attribute.rfind(' '));
  const std::string_view type = qualified.substr(qualified.rfind(' ') + 1);
  return !type.starts_with("token") && !type.starts_with("string") && !type.starts_with("asset") && type != "rel";
}

bool is_binary_usd(const AtomicFile& file) { return lower_extension(file.path()) != ".usda"; }

template <class Precision, class Numbers = std::initializer_list<double>>
std::string tuple(const Numbers& numbers) {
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

// USD's vectors are rows, so its rows are these columns.
std::string usd_matrix(const Affine& transform) {
  const auto row = [](const Vec3& v, const char* last) {
    std::string text = usd_double3(v);
    return text.insert(text.size() - 1, last);
  };
  const Mat3& axes = transform.linear;
  return "( " + row(axes.x, ", 0") + ", " + row(axes.y, ", 0") + ", " + row(axes.z, ", 0") + ", " +
         row(transform.offset, ", 1") + " )";
}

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

void check_usd_can_be_written(const AtomicFile& file) {
  if (!is_binary_usd(file)) return;
  if (file.is_direct())
    throw InputError("cannot write " + file.path().string() +
                     ": binary USD cannot go to a pipe or a device; use .usda");
  UsdCompanion(file.path(), {"check"}).finish();
}

UsdaWriter::UsdaWriter(AtomicFile& file) : UsdaWriter(0, is_binary_usd(file)) {
  file_ = &file;
  if (records_)
    companion_ = std::make_shared<UsdCompanion>(file.path(), std::vector<std::string>{"write", file.part()});
}

UsdaWriter::UsdaWriter(std::size_t depth, bool is_binary) : depth_(depth) {
  if (is_binary) records_.emplace();
}

void UsdaWriter::write(std::string_view text) {
  file_ != nullptr && !records_ ? file_->write(text) : void(text_ += text);
}

void UsdaWriter::record(UsdRecord kind, std::initializer_list<std::string_view> pieces) {
  if (!records_) return;
  UsdRecordHead head{static_cast<std::uint64_t>(kind)};
  for (const std::string_view piece : pieces) head.bytes += piece.size();
  records_->append(reinterpret_cast<const char*>(&head), sizeof head);
  for (const std::string_view piece : pieces) {
    if (companion_ && piece.size() >= kRecordBytesInBatch) {
      send_records();
      companion_->send(piece);
    } else {
      records_->append(piece);
    }
  }
  if (companion_ && records_->size() >= kRecordBytesInBatch) send_records();
}

// OpenUSD's parser is too slow for the meshes of a set.
bool UsdaWriter::records_value(std::string_view attribute, std::string_view value) {
  if (!records_ || value.size() < kShortestRecordedValue || !value.starts_with('[') || !holds_numbers(attribute))
    return false;
  record(UsdRecord::kAttribute, {attribute});
  record(UsdRecord::kValue, {value});
  return true;
}

void UsdaWriter::send_records() {
  companion_->send(*records_);
  records_->clear();
}

void UsdaWriter::finish() {
  if (!companion_) return;
  record(UsdRecord::kLayer, {text_});
  send_records();
  companion_->finish();
  file_->take_part_as_written();
}

void UsdaWriter::take_in(const UsdaWriter& part) {
  write(part.text_);
  if (records_) records_->append(*part.records_);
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
  if (records_value(attribute, value)) return line(attribute);
  indent();
  for (const std::string_view piece : {attribute, {" = "}, value, {"\n"}}) write(piece);
}

void UsdaWriter::set(const std::string& attribute, const std::string& value, std::span<const std::string> metadata) {
  with_metadata(records_value(attribute, value) ? attribute : attribute + " = " + value, metadata);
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
  record(UsdRecord::kOpenPrim, {name});
  ++depth_;
  just_opened_ = true;
}

void UsdaWriter::open_time_samples(std::string_view attribute) {
  line(std::string(attribute) + ".timeSamples = {");
  ++depth_;
  open_ = records_ && holds_numbers(attribute) ? Open::kRecordedSamples : Open::kSamples;
  if (open_ == Open::kRecordedSamples) record(UsdRecord::kAttribute, {attribute});
}

void UsdaWriter::time_sample(std::string_view time, std::string_view value) {
  if (open_ == Open::kRecordedSamples) return record(UsdRecord::kTextSample, {time, " ", value});
  indent();
  for (const std::string_view piece : {time, {": "}, value, {",\n"}}) write(piece);
}

void UsdaWriter::tuple_samples(std::string_view attribute, std::span<const TimeCode> times,
                               std::span<const std::size_t> keys, std::span<const double> numbers) {
  open_time_samples(attribute);
  const bool is_single = attribute[attribute.find(' ') - 1] == 'f';  // as vector3f is
  std::vector<double> tuples;
  tuples.reserve(records_ ? keys.size() + numbers.size() : 0);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::size_t width = numbers.size() / keys.size();
    const std::span<const double> value = numbers.subspan(i * width, width);
    if (records_) {
      tuples.push_back(times[keys[i]].number);
      for (const double number : value) tuples.push_back(number + 0.0);
    } else {
      time_sample(times[keys[i]].text, is_single ? tuple<float>(value) : tuple<double>(value));
    }
  }
  record(UsdRecord::kTuples, {bytes_of(tuples)});
  close();
}

void UsdaWriter::close() {
  if (std::exchange(open_, Open::kPrim) == Open::kPrim) record(UsdRecord::kClosePrim);
  --depth_;
  line("}");
}

}  // namespace kiln
