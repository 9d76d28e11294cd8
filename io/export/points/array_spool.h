// Arrays that wait on disk until a bake is over, so that memory does not grow with its length.
#pragma once

#include <vector>

#include "io/export/binary.h"
#include "io/export/scratch_file.h"

namespace kiln {

// Holds any number of series, each of which gains an array at a time.
class ArraySpool {
 public:
  struct Place {
    std::uint64_t offset = 0, bytes = 0;
  };
  // Each array on disk is followed by the place of the one before it in its series.
  struct Series {
    Place last;
    std::size_t count = 0;
  };

  explicit ArraySpool(const AtomicFile& output) : scratch_(output) {}

  template <class Item>
  void add(Series& series, const std::vector<Item>& items) {
    add_bytes(series, bytes_of(items));
  }

  std::vector<Place> places(const Series& series);  // in the order that they were added

  template <class Item>
  std::vector<Item> read(const Place& place) {
    std::vector<Item> items(place.bytes / sizeof(Item));
    if (!items.empty()) scratch_.read(place.offset, items.data(), place.bytes);
    return items;
  }

 private:
  void add_bytes(Series& series, std::string_view bytes);

  ScratchFile scratch_;
};

}  // namespace kiln
