// The outer layer of a cache: a signature, then chunks that are each compressed and checksummed.
#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string>

#include "io/base/atomic_file.h"

namespace kiln {

inline constexpr std::uint32_t kCacheVersion = 1;

// What is wrong with a cache's bytes. The reader adds the file's name and the place.
struct CacheDamage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class ChunkKind : std::uint32_t {
  kShot = 1,
  kKeyFrames = 2,   // frames, of which the first needs none before it
  kNextFrames = 3,  // frames that go on from the chunk before
  kEnd = 4,
};

struct ChunkHeader {
  ChunkKind kind = ChunkKind::kEnd;
  std::uint32_t frames = 0;
  std::uint64_t raw_size = 0, stored_size = 0;
  std::uint64_t checksum = 0;  // of the stored bytes
};

struct Chunk {
  ChunkHeader header;
  std::uint64_t offset = 0;  // of its stored bytes

  std::uint64_t end() const { return offset + header.stored_size; }
};

void write_cache_signature(AtomicFile& file);
void write_chunk(AtomicFile& file, ChunkKind kind, std::uint32_t frames, std::string_view raw);

bool has_cache_signature(const std::filesystem::path& path);

class ChunkReader {
 public:
  explicit ChunkReader(const std::filesystem::path& path);  // throws InputError unless it is a cache of our version

  std::uint64_t file_size() const { return size_; }

  // These throw CacheDamage.
  Chunk first();
  Chunk after(const Chunk& chunk) { return chunk_at(chunk.end()); }
  std::string contents(const Chunk& chunk);

 private:
  Chunk chunk_at(std::uint64_t offset);
  std::string bytes_at(std::uint64_t offset, std::uint64_t count);

  std::ifstream stream_;
  std::uint64_t size_ = 0;
};

}  // namespace kiln
