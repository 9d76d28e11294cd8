// A crate file whose time samples and long arrays are written here, and all the rest by OpenUSD. Its own writer takes
// five times as long over millions of samples as kiln takes to write them as text, and holds them all in memory.
#pragma once

#include <pxr/usd/sdf/layer.h>

#include <fstream>

namespace kiln::usd {

// How a crate refers to a value: its type, and its place in the file or else the value itself.
using ValueRep = std::uint64_t;
inline constexpr ValueRep kArrayRep = 1ULL << 63, kInlinedRep = 1ULL << 62;
constexpr ValueRep rep_of_type(int type) { return static_cast<ValueRep>(type) << 48; }

template <class Item>
std::string_view bytes_in(const std::vector<Item>& items) {
  return {reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)};
}

class CrateFile {
 public:
  explicit CrateFile(std::string path);  // The file is there already, and is never replaced, since kiln holds it open.

  std::uint64_t append(std::string_view bytes);                             // returns their place
  std::uint64_t append_array(std::uint64_t count, std::string_view items);  // unless it has an equal one

  // The values have been appended.
  void add_value(const pxr::SdfPath& attribute, ValueRep value);
  void add_samples(const pxr::SdfPath& attribute, const std::vector<double>& times,
                   const std::vector<ValueRep>& values);

  // `rest` has every prim and attribute, and all but those values.
  void finish(const pxr::SdfLayerRefPtr& rest);

 private:
  struct Section {
    std::array<char, 16> name{};
    std::uint64_t start = 0, size = 0;
  };
  struct OwnField {
    pxr::SdfPath attribute;
    pxr::TfToken name;
    ValueRep value = 0;
  };

  void open();
  void flush();
  void close_with(const std::vector<Section>& sections);
  void close_as_empty_crate();
  void add_layer(const pxr::SdfLayerRefPtr& rest);
  void link_fields();
  pxr::SdfLayerRefPtr read_back() const;

  static std::vector<Section> sections_of(std::istream& crate);

  std::string path_, buffer_;
  std::fstream file_;
  std::uint64_t size_ = 0;
  std::map<std::array<std::uint64_t, 3>, std::uint64_t> arrays_;  // their places, by count and hash
  std::vector<OwnField> fields_;
};

}  // namespace kiln::usd
