// What one player of a lockstep game tells another. Counts are of ticks from 0.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kiln::api {

// After a desync, the players walk through the digests of that tick's bodies, a page at a time.
struct PartRequest {
  std::int64_t tick = 0;
  std::uint64_t first = 0;
  bool is_found = false;  // `first` is the part that differs
};

struct PartPage {
  std::int64_t tick = 0;
  std::uint64_t first = 0;
  std::vector<std::uint64_t> digests;  // none if there are no more
};

struct Packet {
  std::uint64_t game = 0;  // a digest of the scene, the solver, the rules and the first state
  std::int32_t from = 0, to = 0;
  std::int64_t inputs_received = 0, digests_received = 0;  // of the receiver's
  std::int64_t first_input = 0, first_digest = 0;
  std::vector<std::string> inputs;
  std::vector<std::uint64_t> digests;
  std::optional<PartRequest> request;
  std::optional<PartPage> page;
};

// Leaves out as many of the last inputs as it must, to fit in `most_bytes`.
std::string packet_bytes(Packet packet, std::size_t most_bytes);

// Nothing if the bytes are damaged, or are no packet.
std::optional<Packet> parse_packet(std::string_view bytes);

}  // namespace kiln::api
