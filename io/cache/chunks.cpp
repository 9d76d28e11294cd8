#include "io/cache/chunks.h"

#include <xxhash.h>
#include <zstd.h>

#include "core/base/error.h"
#include "io/base/bytes.h"
#include "io/base/input_file.h"

namespace kiln {
namespace {

// As in PNG, these bytes do not survive a transfer that takes the file for text.
constexpr std::string_view kSignature = "\x89KILN\r\n\x1a";
constexpr std::uint64_t kFirstChunk = kSignature.size() + sizeof kCacheVersion;
constexpr std::uint64_t kLargestChunk = std::uint64_t{1} << 32;
constexpr int kCompressionLevel = 1;  // most of a moving body's bits are noise, so higher levels gain little
constexpr const char* kCutShort = "it ends too soon";

static_assert(sizeof(ChunkHeader) == 32, "a header is stored as it lies in memory");

// Seeded with the header's place, so that a chunk that has moved does not pass.
std::uint64_t header_checksum(const ChunkHeader& header, std::uint64_t offset) {
  return XXH3_64bits_withSeed(&header, sizeof header, offset);
}

}  // namespace

void write_cache_signature(AtomicFile& file) {
  file.write(kSignature);
  file.write(bytes_of(kCacheVersion));
}

void write_chunk(AtomicFile& file, ChunkKind kind, std::uint32_t frames, std::string_view raw) {
  if (raw.size() > kLargestChunk) throw RunError("cannot write " + file.path().string() + ": a chunk is over 4 GiB");
  std::string stored(ZSTD_compressBound(raw.size()), '\0');
  const std::size_t size = ZSTD_compress(stored.data(), stored.size(), raw.data(), raw.size(), kCompressionLevel);
  if (ZSTD_isError(size) != 0) throw RunError("cannot write " + file.path().string() + ": " + ZSTD_getErrorName(size));
  stored.resize(size);
  const ChunkHeader header{kind, frames, raw.size(), size, XXH3_64bits(stored.data(), size)};
  const std::uint64_t checksum = header_checksum(header, file.size());
  file.write(bytes_of(header));
  file.write(bytes_of(checksum));
  file.write(stored);
}

bool has_cache_signature(const std::filesystem::path& path) {
  std::string start(kSignature.size(), '\0');
  open_input(path).read(start.data(), std::ssize(start));
  return start == kSignature;
}

ChunkReader::ChunkReader(const std::filesystem::path& path) : stream_(open_input(path)) {
  std::error_code unsized;
  size_ = std::filesystem::file_size(path, unsized);
  if (unsized) throw InputError(path.string() + ": a cache must be an ordinary file");
  if (size_ < kFirstChunk || bytes_at(0, kSignature.size()) != kSignature) {
    throw InputError(path.string() + ": this is not a kiln cache, or its start is damaged; kiln bake SCENE -o " +
                     "FILE.kiln makes one");
  }
  const auto version = from_bytes<std::uint32_t>(bytes_at(kSignature.size(), sizeof kCacheVersion).data());
  if (version != kCacheVersion) {
    throw InputError(path.string() + ": this cache is in format " + std::to_string(version) +
                     ", and this kiln reads format " + std::to_string(kCacheVersion) + "; use a newer kiln");
  }
}

Chunk ChunkReader::first() { return chunk_at(kFirstChunk); }

Chunk ChunkReader::chunk_at(std::uint64_t offset) {
  const std::string bytes = bytes_at(offset, sizeof(ChunkHeader) + sizeof(std::uint64_t));
  const Chunk chunk{from_bytes<ChunkHeader>(bytes.data()), offset + bytes.size()};
  if (from_bytes<std::uint64_t>(&bytes[sizeof(ChunkHeader)]) != header_checksum(chunk.header, offset)) {
    throw CacheDamage("the checksum of a chunk's header does not match");
  }
  if (chunk.header.stored_size > size_ - chunk.offset) throw CacheDamage(kCutShort);
  return chunk;
}

std::string ChunkReader::contents(const Chunk& chunk) {
  const ChunkHeader& header = chunk.header;
  const std::string stored = bytes_at(chunk.offset, header.stored_size);
  if (XXH3_64bits(stored.data(), stored.size()) != header.checksum) throw CacheDamage("a checksum does not match");
  if (header.raw_size > kLargestChunk || ZSTD_getFrameContentSize(stored.data(), stored.size()) != header.raw_size) {
    throw CacheDamage("a chunk has the wrong size");
  }
  std::string raw(header.raw_size, '\0');
  if (ZSTD_decompress(raw.data(), raw.size(), stored.data(), stored.size()) != raw.size()) {
    throw CacheDamage("a chunk cannot be decompressed");
  }
  return raw;
}

std::string ChunkReader::bytes_at(std::uint64_t offset, std::uint64_t count) {
  if (offset > size_ || count > size_ - offset) throw CacheDamage(kCutShort);
  std::string bytes(count, '\0');
  stream_.clear();
  if (!stream_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes))) {
    throw CacheDamage("the system cannot read it");
  }
  return bytes;
}

}  // namespace kiln
