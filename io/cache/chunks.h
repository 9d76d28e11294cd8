// The outer layer of a cache or a checkpoint: a signature, then chunks that are each compressed and checksummed.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>

#include "io/platform/atomic_file.h"

namespace kiln {

struct ChunkedFormat {
  std::string_view signature;  // as in PNG, it does not survive a transfer that takes the file for text
  std::uint32_t version = 0;
  std::string_view name, remedy;  // for messages
};

inline constexpr std::uint32_t kCacheVersion = 1;
inline constexpr ChunkedFormat kCacheFormat{"\x89KILN\r\n\x1a", kCacheVersion, "cache",
                                            "kiln bake SCENE -o FILE.kiln makes one"};

// What is wrong with a cache's bytes. The reader adds the file's name and the place.
struct CacheDamage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::uint32_t kMostFramesInChunk = 16;

enum class ChunkKind : std::uint32_t {
  kShot = 1,
  kKeyFrames = 2,   // frames, of which the first needs none before it
  kNextFrames = 3,  // frames that go on from the chunk before
  kEnd = 4,
  kCheckpoint = 5,
  kRun = 6,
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

void write_signature(AtomicFile& file, const ChunkedFormat& format);
void write_chunk(AtomicFile& file, ChunkKind kind, std::uint32_t frames, std::string_view raw);

// For contents that are too large to hold whole: `stream` hands their `size` bytes to its sink in pieces.
using PieceSink = std::function<void(std::string_view)>;
void stream_chunk(AtomicFile& file, ChunkKind kind, std::size_t size,
                  const std::function<void(const PieceSink&)>& stream, std::uint32_t frames = 0);

bool has_signature(const std::filesystem::path& path, const ChunkedFormat& format);
inline bool has_cache_signature(const std::filesystem::path& path) { return has_signature(path, kCacheFormat); }

class ChunkReader {
 public:
  // Throws InputError unless the file is in that format and version.
  ChunkReader(const std::filesystem::path& path, const ChunkedFormat& format);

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
