#include "io/jobs/resume/checkpoint_file.h"

#include "core/base/error.h"
#include "io/cache/fields.h"

namespace kiln {
namespace {

constexpr std::size_t kRunChunkBytes = std::size_t{1} << 24;

void checkpoint_fields(auto& io, auto& checkpoint) {
  io.values("fingerprint.inputs", checkpoint.fingerprint.inputs);
  io.values("fingerprint.settings", checkpoint.fingerprint.settings);
  io.values("fingerprint.solver", checkpoint.fingerprint.solver);
  io.value("first_frame", checkpoint.first_frame);
  io.value("samples", checkpoint.samples);
  io.value("simulated_seconds", checkpoint.simulated_seconds);
  io.choice("finished", checkpoint.finished, true);
  io.rare_list("timeline", checkpoint.timeline, [&](auto& track) {
    io.values("timeline.subject", track.subject);
    io.list("timeline.influences", track.influences, [&](auto& influence) {
      io.value("timeline.from", influence.from);
      io.value("timeline.digest", influence.digest);
    });
  });
}

std::string run_after(Chunk chunk, ChunkReader& chunks) {
  std::string run;
  for (chunk = chunks.after(chunk); chunk.header.kind != ChunkKind::kEnd; chunk = chunks.after(chunk)) {
    if (chunk.header.kind != ChunkKind::kRun || chunk.header.raw_size > kRunChunkBytes) {
      throw CacheDamage("a chunk is out of place");
    }
    run += chunks.contents(chunk);
  }
  chunks.contents(chunk);
  if (chunk.end() != chunks.file_size()) throw CacheDamage("there are extra bytes after its end");
  return run;
}

}  // namespace

void write_checkpoint(AtomicFile& file, const Checkpoint& checkpoint) {
  write_checkpoint(file, checkpoint, [&](const ByteSink& sink) { sink(checkpoint.run); });
}

void write_checkpoint(AtomicFile& file, const Checkpoint& checkpoint, const std::function<void(const ByteSink&)>& run) {
  Record record;
  FieldWriter writer(record);
  checkpoint_fields(writer, checkpoint);
  for (const char c : checkpoint.engine) record.channel<char>("engine").put(c);
  std::string head;
  record.append_to(head);
  write_signature(file, kCheckpointFormat);
  write_chunk(file, ChunkKind::kCheckpoint, 0, head);
  run([&](std::string_view part) {
    for (std::size_t at = 0; at < part.size(); at += kRunChunkBytes)
      write_chunk(file, ChunkKind::kRun, 0, part.substr(at, kRunChunkBytes));
  });
  write_chunk(file, ChunkKind::kEnd, 0, {});
}

Checkpoint read_checkpoint(const std::filesystem::path& path, bool with_run) {
  ChunkReader chunks(path, kCheckpointFormat);
  try {
    const Chunk first = chunks.first();
    if (first.header.kind != ChunkKind::kCheckpoint) throw CacheDamage("a chunk is out of place");
    const std::string head = chunks.contents(first);
    std::string_view bytes = head;
    Record record = Record::parse(bytes);
    FieldReader reader(record);
    Checkpoint checkpoint;
    checkpoint_fields(reader, checkpoint);
    checkpoint.engine = record.channel<char>("engine").bytes();
    if (checkpoint.samples < 0 || !record.all_finite()) throw CacheDamage("its place in the shot makes no sense");
    if (with_run) checkpoint.run = run_after(first, chunks);
    return checkpoint;
  } catch (const CacheDamage& damage) {
    throw InputError(path.string() + ": the checkpoint is damaged or truncated: " + damage.what() + "; " +
                     std::string(kCheckpointFormat.remedy));
  }
}

std::optional<Checkpoint> head_of_checkpoint(const std::filesystem::path& path) {
  try {
    return read_checkpoint(path, /*with_run=*/false);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace kiln
