#include "io/kiln_usd/crate_file.h"

#include <pxr/base/arch/fileSystem.h>
#include <pxr/base/arch/hash.h>
#include <pxr/base/tf/errorMark.h>
#include <pxr/base/tf/fastCompression.h>
#include <pxr/usd/sdf/copyUtils.h>
#include <pxr/usd/sdf/fileFormat.h>

#include <cstring>
#include <filesystem>

namespace kiln::usd {
namespace {

// The head of a crate has its mark, its version, and the place of its table of sections.
constexpr std::size_t kHeadBytes = 88, kVersionAt = 8, kTableAt = 16;
constexpr int kOldestMinorVersion = 7;  // before it, an array's count has 32 bits
constexpr int kUnsignedType = 4, kTimeSamplesType = 46, kDoubleVectorType = 48;

template <class Item>
std::vector<Item> items_at(std::istream& file, std::uint64_t place, std::size_t count) {
  std::vector<Item> items(count);
  file.seekg(static_cast<std::streamoff>(place));
  if (!file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(count * sizeof(Item))))
    throw std::runtime_error("OpenUSD left its file unfinished; the disk may be full");
  return items;
}

std::uint64_t number_at(std::istream& file, std::uint64_t place) { return items_at<std::uint64_t>(file, place, 1)[0]; }

void require(bool succeeded, const pxr::TfErrorMark& errors) {
  if (succeeded && errors.IsClean()) return;
  const std::string cause = errors.IsClean() ? "OpenUSD cannot write it" : errors.begin()->GetCommentary();
  errors.Clear();
  throw std::runtime_error(cause);
}

[[noreturn]] void refuse_format() {
  throw std::runtime_error(
      "this OpenUSD has a crate format that kiln does not know; write .usda, or use OpenUSD 25.11");
}

}  // namespace

CrateFile::CrateFile(std::string path) : path_(std::move(path)) {
  open();
  append(std::string(kHeadBytes, '\0'));
}

void CrateFile::open() {
  file_.open(path_, std::ios::in | std::ios::out | std::ios::binary | std::ios::ate);
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot open it");
  size_ = file_.tellp();
}

void CrateFile::flush() {
  file_.seekp(static_cast<std::streamoff>(size_ - buffer_.size()));
  if (!(file_ << buffer_).flush()) throw std::system_error(errno, std::generic_category(), "cannot write it");
  buffer_.clear();
}

std::uint64_t CrateFile::append(std::string_view bytes) {
  constexpr std::size_t kBufferBytes = 1 << 18;
  if (buffer_.size() >= kBufferBytes) flush();
  buffer_ += bytes;
  return std::exchange(size_, size_ + bytes.size());
}

std::uint64_t CrateFile::append_array(std::uint64_t count, std::string_view items) {
  const auto hash = [&](std::uint64_t seed) { return pxr::ArchHash64(items.data(), items.size(), seed); };
  std::uint64_t& place = arrays_[{count, hash(1), hash(2)}];
  if (place != 0) return place;
  append(std::string(-size_ % sizeof count, '\0'));  // readers use an array where it lies if it is aligned
  place = append(bytes_in(std::vector{count}));
  append(items);
  return place;
}

void CrateFile::add_value(const pxr::SdfPath& attribute, ValueRep value) {
  fields_.push_back({attribute, pxr::SdfFieldKeys->Default, value});
}

void CrateFile::add_samples(const pxr::SdfPath& attribute, const std::vector<double>& times,
                            const std::vector<ValueRep>& values) {
  if (times.empty()) return;
  const ValueRep times_rep = rep_of_type(kDoubleVectorType) | append_array(times.size(), bytes_in(times));
  constexpr std::uint64_t kNext = sizeof(std::uint64_t);  // each part begins with the distance to its contents
  const std::uint64_t place = append(bytes_in(std::vector<std::uint64_t>{kNext, times_rep, kNext, values.size()}));
  append(bytes_in(values));
  fields_.push_back({attribute, pxr::SdfFieldKeys->TimeSamples, rep_of_type(kTimeSamplesType) | place});
}

void CrateFile::finish(const pxr::SdfLayerRefPtr& rest) {
  close_as_empty_crate();
  add_layer(rest);
  link_fields();
  if (fields_.empty()) return;
  const pxr::VtValue last = read_back()->GetField(fields_.back().attribute, fields_.back().name);
  if (!last.IsArrayValued() && !last.IsHolding<pxr::SdfTimeSampleMap>()) refuse_format();
}

std::vector<CrateFile::Section> CrateFile::sections_of(std::istream& crate) {
  const std::vector<char> version = items_at<char>(crate, kVersionAt, 2);
  if (version[0] != 0 || version[1] < kOldestMinorVersion) refuse_format();
  const std::uint64_t table = number_at(crate, kTableAt);
  return items_at<Section>(crate, table + sizeof table, number_at(crate, table));
}

void CrateFile::close_with(const std::vector<Section>& sections) {
  const std::uint64_t table = append(bytes_in(std::vector<std::uint64_t>{sections.size()}));
  append(bytes_in(sections));
  flush();
  file_.seekp(kTableAt) << bytes_in(std::vector{table});
  file_.close();
  if (!file_) throw std::system_error(errno, std::generic_category(), "cannot write it");
}

// When OpenUSD saves a crate that it has read, it leaves all that lies before the first section as it is.
void CrateFile::close_as_empty_crate() {
  const pxr::TfErrorMark errors;
  const std::string name = pxr::ArchMakeTmpFileName("kiln-usd", ".usdc");
  require(pxr::SdfLayer::CreateAnonymous()->Export(name), errors);
  std::ifstream empty(name, std::ios::binary);
  std::filesystem::remove(name);
  std::vector<Section> sections = sections_of(empty);
  for (Section& section : sections)
    section.start = append(bytes_in(items_at<char>(empty, section.start, section.size)));
  flush();
  file_.seekp(0) << bytes_in(items_at<char>(empty, 0, kHeadBytes));
  close_with(sections);
}

pxr::SdfLayerRefPtr CrateFile::read_back() const {
  const pxr::TfErrorMark errors;
  pxr::SdfLayerRefPtr layer = pxr::SdfLayer::CreateAnonymous(".usdc");  // the file's name does not tell its format
  require(layer->GetFileFormat()->Read(get_pointer(layer), path_, false), errors);
  return layer;
}

// In place of its value each of those fields gets its index, as an unsigned int, which no value of kiln's is.
void CrateFile::add_layer(const pxr::SdfLayerRefPtr& rest) {
  const pxr::TfErrorMark errors;
  const pxr::SdfLayerRefPtr layer = read_back();
  const pxr::SdfPath& root = pxr::SdfPath::AbsoluteRootPath();
  require(pxr::SdfCopySpec(rest, root, layer, root), errors);
  for (unsigned index = 0; index < fields_.size(); ++index)
    layer->SetField(fields_[index].attribute, fields_[index].name, pxr::VtValue(index));
  require(layer->GetFileFormat()->SaveToFile(*layer, path_), errors);
}

// The section of fields has their count, and then their names and their values, each compressed and after its size.
void CrateFile::link_fields() {
  constexpr std::uint64_t kNumber = sizeof(std::uint64_t);
  open();
  std::vector<Section> sections = sections_of(file_);
  const auto fields = std::find_if(sections.begin(), sections.end(),
                                   [](const Section& each) { return std::strcmp(each.name.data(), "FIELDS") == 0; });
  if (fields == sections.end()) refuse_format();
  const std::uint64_t values_at = fields->start + 2 * kNumber + number_at(file_, fields->start + kNumber);
  std::vector<char> packed = items_at<char>(file_, values_at + kNumber, number_at(file_, values_at));
  std::vector<ValueRep> values(number_at(file_, fields->start));
  const std::size_t size = values.size() * sizeof(ValueRep);
  char* bytes = reinterpret_cast<char*>(values.data());
  if (pxr::TfFastCompression::DecompressFromBuffer(packed.data(), bytes, packed.size(), size) != size) refuse_format();

  std::size_t linked = 0;
  for (ValueRep& value : values) {
    const ValueRep index = value ^ (kInlinedRep | rep_of_type(kUnsignedType));
    if (index >= fields_.size()) continue;
    value = fields_[index].value;
    ++linked;
  }
  if (linked != fields_.size()) refuse_format();

  packed.resize(pxr::TfFastCompression::GetCompressedBufferSize(size));
  packed.resize(pxr::TfFastCompression::CompressToBuffer(bytes, packed.data(), size));
  fields->start = append(bytes_in(items_at<char>(file_, fields->start, values_at - fields->start)));
  append(bytes_in(std::vector<std::uint64_t>{packed.size()}));
  append(bytes_in(packed));
  fields->size = size_ - fields->start;
  close_with(sections);
}

}  // namespace kiln::usd
