// The materials and textures of a page's meshes, which page/looks.js reads.
#pragma once

#include <map>

#include "io/export/face_material.h"
#include "io/export/options.h"
#include "io/export/preview/page_writer.h"

namespace kiln {

class PageLooks {
 public:
  PageLooks(AtomicFile& file, const Shot& shot, Warn warn) : file_(file), shot_(shot), warn_(std::move(warn)) {}

  // Its place in the list. Images that are new are written.
  std::uint32_t number_of(const FaceMaterial& shown);
  const JsonList& list() const { return list_; }

 private:
  JsonLine describe(const FaceMaterial& shown);
  std::uint32_t image_number(const Image& image);  // kNone if no browser could show it

  AtomicFile& file_;
  const Shot& shot_;
  Warn warn_;
  JsonList list_;
  std::map<FaceMaterial, std::uint32_t> numbers_;
  std::map<std::string_view, std::uint32_t> images_;  // by their bytes, as in a cache
  std::uint32_t images_written_ = 0;
};

}  // namespace kiln
