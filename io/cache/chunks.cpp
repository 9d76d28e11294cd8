#include "io/cache/chunks.h"

#include <xxhash.h>
#include <zstd.h>

#include "core/base/error.h"
#include "io/platform/bytes.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

constexpr std::uint64_t kSignatureSize = kCacheFormat.signature.size();
constexpr std::uint64_t kFirstChunk = kSignatureSize + sizeof kCacheVersion;
constexpr std::uint64_t kLargestChunk = std::uint64_t{1} << 32;
constexpr int kCompressionLevel = 1;  // most of a moving body's bits are noise, so higher levels gain little
constexpr const char* kCutShort = "it ends too soon";

static_assert(sizeof(ChunkHeader) == 32, "a header is stored as it lies in memory");

// Seeded with the header's place, so that a chunk that has moved does not pass.
std::uint64_t header_checksum(const ChunkHeader& header, std::uint64_t offset) {
  return XXH3_64bits_withSeed(&header, sizeof header, offset);
}

// Room is made as the bytes really come, so a size that is only claimed costs no memory.
std::string decompressed(std::string_view stored, std::uint64_t raw_size) {
  constexpr std::uint64_t kFirstRoom = 1 << 22;
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string raw;
  ZSTD_inBuffer in{stored.data(), stored.size(), 0};
  for (;;) {
    const std::size_t filled = raw.size();
    raw.resize(std::min(raw_size, std::max<std::uint64_t>(2 * filled, kFirstRoom)));
    ZSTD_outBuffer out{raw.data(), raw.size(), filled};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (wanted == 0 && out.pos == raw_size && in.pos == in.size) return raw;
    if (ZSTD_isError(wanted) != 0 || out.pos < out.size || out.pos == raw_size) {
      throw CacheDamage("a chunk cannot be decompressed");
    }
  }
}

void check_chunk_size(const AtomicFile& file, std::size_t size) {
  if (size > kLargestChunk) throw RunError("cannot write " + file.path().string() + ": a chunk is over 4 GiB");
}

std::size_t checked_result(const AtomicFile& file, std::size_t result) {
  if (ZSTD_isError(result) != 0)
    throw RunError("cannot write " + file.path().string() + ": " + ZSTD_getErrorName(result));
  return result;
}

void write_stored(AtomicFile& file, ChunkKind kind, std::uint32_t frames, std::size_t raw_size,
                  std::string_view stored) {
  const ChunkHeader header{kind, frames, raw_size, stored.size(), XXH3_64bits(stored.data(), stored.size())};
  const std::uint64_t checksum = header_checksum(header, file.size());
  file.write(bytes_of(header));
  file.write(bytes_of(checksum));
  file.write(stored);
}

}  // namespace

void write_signature(AtomicFile& file, const ChunkedFormat& format) {
  file.write(format.signature);
  file.write(bytes_of(format.version));
}

void write_chunk(AtomicFile& file, ChunkKind kind, std::uint32_t frames, std::string_view raw) {
  check_chunk_size(file, raw.size());
  std::string stored(ZSTD_compressBound(raw.size()), '\0');
  const std::size_t size = ZSTD_compress(stored.data(), stored.size(), raw.data(), raw.size(), kCompressionLevel);
  stored.resize(checked_result(file, size));
  write_stored(file, kind, frames, raw.size(), stored);
}

void stream_chunk(AtomicFile& file, ChunkKind kind, std::size_t size,
                  const std::function<void(const PieceSink&)>& stream, std::uint32_t frames) {
  check_chunk_size(file, size);
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  checked_result(file, ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kCompressionLevel));
  checked_result(file, ZSTD_CCtx_setPledgedSrcSize(context.get(), size));
  std::string stored, block(ZSTD_CStreamOutSize(), '\0');
  stored.reserve(ZSTD_compressBound(size));  // only the part that is written takes memory
  const auto compress = [&](std::string_view piece, ZSTD_EndDirective directive) {
    ZSTD_inBuffer in{piece.data(), piece.size(), 0};
    for (bool is_done = false; !is_done;) {
      ZSTD_outBuffer out{block.data(), block.size(), 0};
      const std::size_t unflushed = checked_result(file, ZSTD_compressStream2(context.get(), &out, &in, directive));
      stored.append(block.data(), out.pos);
      is_done = directive == ZSTD_e_end ? unflushed == 0 : in.pos == in.size;
    }
  };
  stream([&](std::string_view piece) { compress(piece, ZSTD_e_continue); });
  compress({}, ZSTD_e_end);
  write_stored(file, kind, frames, size, stored);
}

bool has_signature(const std::filesystem::path& path, const ChunkedFormat& format) {
  std::string start(kSignatureSize, '\0');
  open_input(path).read(start.data(), std::ssize(start));
  return start == format.signature;
}

ChunkReader::ChunkReader(const std::filesystem::path& path, const ChunkedFormat& format) : stream_(open_input(path)) {
  const std::string name(format.name);
  // The size is that of the open file: a running bake may already have put another at its path.
  const std::streamoff size = stream_.seekg(0, std::ios::end).tellg();
  std::error_code ignored;
  if (size < 0 || std::filesystem::is_other(path, ignored)) {
    throw InputError(path.string() + ": a " + name + " must be an ordinary file");
  }
  size_ = size;
  if (size_ < kFirstChunk || bytes_at(0, kSignatureSize) != format.signature) {
    throw InputError(path.string() + ": this is not a kiln " + name + ", or its start is damaged; " +
                     std::string(format.remedy));
  }
  const auto version = from_bytes<std::uint32_t>(bytes_at(kSignatureSize, sizeof format.version).data());
  if (version != format.version) {
    throw InputError(path.string() + ": this " + name + " is in format " + std::to_string(version) +
                     ", and this kiln reads format " + std::to_string(format.version) + "; use a newer kiln");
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
  return decompressed(stored, header.raw_size);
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
