#include "io/api/lockstep_packet.h"

#include "core/world/field_lists.h"
#include "io/platform/digest.h"

namespace kiln::api {
namespace {

struct PacketFields {
  KILN_SAVE_ALL(PartRequest, tick, first, is_found)
  KILN_SAVE_ALL(PartPage, tick, first, digests)
  KILN_SAVE_ALL(Packet, game, from, to, inputs_received, digests_received, first_input, first_digest, inputs, digests,
                request, page)
};

}  // namespace

std::string packet_bytes(Packet packet, std::size_t most_bytes) {
  constexpr std::size_t kCountBytes = sizeof(std::uint64_t), kChecksumBytes = sizeof(std::uint64_t);
  std::size_t size = ArchiveWriter<PacketFields>::bytes_of(packet).size() + kChecksumBytes;
  for (; size > most_bytes && !packet.inputs.empty(); packet.inputs.pop_back())
    size -= kCountBytes + packet.inputs.back().size();
  std::string bytes = ArchiveWriter<PacketFields>::bytes_of(packet);
  append_checksum(bytes);
  return bytes;
}

std::optional<Packet> parse_packet(std::string_view bytes) {
  const std::optional<std::string_view> whole = without_checksum(bytes);
  if (!whole) return std::nullopt;
  try {
    Packet packet;
    ArchiveReader<PacketFields> archive(*whole);
    archive(packet);
    const bool is_sound = archive.is_used_up() && std::min({packet.inputs_received, packet.digests_received,
                                                            packet.first_input, packet.first_digest}) >= 0;
    return is_sound ? std::optional(std::move(packet)) : std::nullopt;
  } catch (const UnfitSavedRun&) {
    return std::nullopt;
  }
}

}  // namespace kiln::api
