#include "io/cache/cache_writer.h"

#include "io/cache/air_record.h"
#include "io/cache/frame_record.h"
#include "io/cache/shot_record.h"

namespace kiln {
namespace {

// Small frames share a chunk, so that their channels' names compress away.
constexpr std::size_t kFullChunkBytes = std::size_t{1} << 18;

// A key frame repeats the bodies that stand still. Waiting until the frames since the last one add up to this many
// times its size bounds both what key frames add to the file and what a seek must decode.
constexpr std::size_t kBytesForEachKeyByte = 16;

}  // namespace

void CacheWriter::begin(const Shot& shot) {
  write_signature(file_, kCacheFormat);
  const Record record = shot_record(shot, LargeArrays::kBorrowed);
  stream_chunk(file_, ChunkKind::kShot, record.streamed_size(), [&](const PieceSink& sink) { record.stream_to(sink); });
}

void CacheWriter::add(const Frame& frame) {
  // Cells are too many to copy, so a frame that has any is streamed into a chunk of its own.
  const bool is_streamed = !frame.air.tiles.empty();
  if (is_streamed) flush();
  const bool is_key = frames_ == 0 && bytes_since_key_ >= kBytesForEachKeyByte * key_bytes_;
  if (frames_ == 0) kind_ = is_key ? ChunkKind::kKeyFrames : ChunkKind::kNextFrames;
  if (is_key) {
    bodies_.assign(frame.bodies.size(), {});
    points_ = {};
  }
  {
    Record record = frame_record(frame, bodies_);
    put_points(record, frame, points_);
    if (is_key) key_bytes_ = record.streamed_size();  // without the air, which a key frame makes no larger
    put_air(record, frame.air);
    const std::size_t size = record.streamed_size();
    bytes_since_key_ = (is_key ? 0 : bytes_since_key_) + size;
    const auto stream = [&](const PieceSink& sink) { record.stream_to(sink); };
    if (is_streamed) return stream_chunk(file_, kind_, size, stream, /*frames=*/1);
    record.append_to(chunk_);
  }
  if (++frames_ == kMostFramesInChunk || chunk_.size() >= kFullChunkBytes) flush();
}

void CacheWriter::finish() {
  flush();
  write_chunk(file_, ChunkKind::kEnd, 0, {});
}

void CacheWriter::flush() {
  if (frames_ == 0) return;
  write_chunk(file_, kind_, frames_, chunk_);
  std::string().swap(chunk_);  // a large frame's room is better spent on the next step
  frames_ = 0;
}

}  // namespace kiln
