// Rollback networking as in GGPO (Cannon 2012, "Fight the Lag!"), over a world whose steps are deterministic.
#include "kiln/lockstep.h"

#include "io/api/lockstep_packet.h"
#include "io/api/tick_list.h"
#include "io/api/world_impl.h"
#include "io/platform/digest.h"
#include "io/platform/solver_version.h"

namespace kiln::api {
namespace {

constexpr int kMostPlayers = 64, kMostTicksAhead = 240, kMostStepsInTick = 100'000;
// With these, a packet still has room for the longest input.
constexpr std::size_t kDigestsInPacket = 24, kDigestsInPage = 64;

void check_option(const char* name, int value, int low, int high) {
  if (value < low || value > high) {
    throw InputError(std::string(name) + ": expected a number from " + std::to_string(low) + " to " +
                     std::to_string(high) + ", but found " + std::to_string(value));
  }
}

}  // namespace

class Lockstep::Impl {
 public:
  Impl(World& world, Apply apply, const LockstepOptions& options);

  bool advance(std::string_view input);
  void reconcile();
  std::string packet_for(int player) const;
  bool receive(std::string_view bytes);

  std::int64_t ticks() const { return played_.end(); }
  std::int64_t confirmed() const { return own().digests.end(); }
  std::int64_t agreed() const {
    return least_of_others([](const Player& other) { return other.agreed; });
  }

  std::int64_t rollbacks = 0;
  std::optional<Desync> desync;

 private:
  struct Player {
    TickList<std::string> inputs;
    TickList<std::uint64_t> digests;               // of the ticks that they have confirmed
    std::int64_t agreed = 0;                       // those of them that are equal to ours
    std::int64_t has_inputs = 0, has_digests = 0;  // of ours
    std::optional<PartRequest> request;            // theirs
  };
  struct Tick {
    std::vector<std::string> inputs;   // that it was played with
    std::string before;                // the saved world, until the tick is confirmed
    std::vector<std::uint64_t> parts;  // the digests after it
  };

  const Player& own() const { return players_[options_.player]; }
  Player& own() { return players_[options_.player]; }
  std::int64_t least_of_others(std::int64_t (*count)(const Player&)) const;
  std::int64_t known_ticks() const;
  std::vector<std::string> inputs_at(std::int64_t tick) const;
  void play_up_to_due();
  void compare_digests();
  void forget_the_past();
  void compare_parts(const Packet& packet);
  void name_part();
  void check_outside_apply() const;

  World& world_;
  const Apply apply_;
  const LockstepOptions options_;
  std::uint64_t game_ = 0;
  std::vector<Player> players_;
  TickList<Tick> played_;
  std::int64_t due_ = 0;  // ticks that have their own input; more than are played only if `apply` has thrown
  PartRequest search_;    // of the desync
  bool is_playing_ = false;
};

Lockstep::Impl::Impl(World& world, Apply apply, const LockstepOptions& options)
    : world_(world), apply_(std::move(apply)), options_(options) {
  check_option("players", options.players, 1, kMostPlayers);
  check_option("player", options.player, 0, options.players - 1);
  check_option("steps_per_tick", options.steps_per_tick, 1, kMostStepsInTick);
  check_option("input_delay", options.input_delay, 0, kMostTicksAhead);
  check_option("max_prediction", options.max_prediction, 0, kMostTicksAhead);
  if (!apply_) throw InputError("a lockstep game needs a function that applies the inputs");
  game_ = checksum_of(world.impl_->identity + solver_version() + world.digest() + std::to_string(options.players) +
                      ' ' + std::to_string(options.steps_per_tick));
  players_.resize(options.players);
  if (options.input_delay == 0 && options.max_prediction == 0)
    throw InputError("with no input_delay and no max_prediction, each player would wait for the others; raise either");
  for (int tick = 0; tick < options.input_delay; ++tick) own().inputs.push_back({});
}

std::int64_t Lockstep::Impl::least_of_others(std::int64_t (*count)(const Player&)) const {
  std::int64_t least = players_.size() == 1 ? confirmed() : std::numeric_limits<std::int64_t>::max();
  for (const Player& player : players_) {
    if (&player != &own()) least = std::min(least, count(player));
  }
  return least;
}

std::int64_t Lockstep::Impl::known_ticks() const {
  if (players_.size() == 1) return due_ + 1;
  return least_of_others([](const Player& other) { return other.inputs.end(); });
}

std::vector<std::string> Lockstep::Impl::inputs_at(std::int64_t tick) const {
  std::vector<std::string> inputs;
  for (const Player& player : players_) {
    const std::int64_t latest = std::min(tick, player.inputs.end() - 1);
    inputs.push_back(latest < 0 ? std::string() : player.inputs[latest]);
  }
  return inputs;
}

void Lockstep::Impl::check_outside_apply() const {
  if (is_playing_) throw InputError("a tick is being played, so a callback cannot use the lockstep game");
}

void Lockstep::Impl::play_up_to_due() {
  while (ticks() < due_) {
    Tick tick{inputs_at(ticks()), world_.save()};
    const std::int64_t steps = world_.steps();
    is_playing_ = true;
    try {
      apply_(world_, ticks(), tick.inputs);
      if (world_.steps() != steps) throw InputError("the function that applies inputs must not step the world");
      world_.step(options_.steps_per_tick);
      tick.parts = world_.impl_->part_digests();
    } catch (...) {
      is_playing_ = false;
      world_.restore(tick.before);
      throw;
    }
    is_playing_ = false;
    played_.push_back(std::move(tick));
  }
}

void Lockstep::Impl::reconcile() {
  check_outside_apply();
  for (std::int64_t tick = confirmed(); tick < ticks(); ++tick) {
    if (played_[tick].inputs == inputs_at(tick)) continue;
    world_.restore(played_[tick].before);
    played_.cut_at(tick);
    ++rollbacks;
  }
  play_up_to_due();
  while (confirmed() < std::min(ticks(), known_ticks())) {
    Tick& tick = played_[confirmed()];
    std::string().swap(tick.before);
    own().digests.push_back(digest_of(tick.parts));
  }
  compare_digests();
  forget_the_past();
}

void Lockstep::Impl::compare_digests() {
  for (int index = 0; index < options_.players; ++index) {
    if (index == options_.player) continue;
    Player& other = players_[index];
    const std::int64_t end = std::min(confirmed(), other.digests.end());
    while (other.agreed < end && other.digests[other.agreed] == own().digests[other.agreed]) ++other.agreed;
    if (other.agreed == end || (desync && desync->tick <= other.agreed)) continue;
    desync = Desync{other.agreed, index};
    search_ = {other.agreed};
  }
}

// A player's last input stays, to predict from.
void Lockstep::Impl::forget_the_past() {
  played_.forget_before(agreed());
  for (Player& player : players_) {
    const bool is_own = &player == &own();
    const std::int64_t sent = is_own ? least_of_others([](const Player& other) { return other.has_inputs; }) : due_;
    player.inputs.forget_before(std::min(confirmed(), sent) - 1);
    if (!is_own) player.digests.forget_before(player.agreed);
  }
  own().digests.forget_before(
      std::min(agreed(), least_of_others([](const Player& other) { return other.has_digests; })));
}

bool Lockstep::Impl::advance(std::string_view input) {
  if (input.size() > kLongestInput) {
    throw InputError("an input of " + std::to_string(input.size()) + " bytes is over the limit of " +
                     std::to_string(kLongestInput));
  }
  reconcile();
  if (desync && search_.is_found) {
    throw RunError("players " + std::to_string(options_.player) + " and " + std::to_string(desync->player) +
                   " parted in tick " + std::to_string(desync->tick) + ", first in " + in_quotes(desync->body) +
                   "; look for an edit that depends on more than the world and the inputs");
  }
  if (desync || due_ >= known_ticks() + options_.max_prediction || due_ >= agreed() + 4 * kMostTicksAhead) return false;
  own().inputs.push_back(std::string(input));
  ++due_;
  reconcile();
  return true;
}

std::string Lockstep::Impl::packet_for(int player) const {
  check_option("player", player, 0, options_.players - 1);
  if (player == options_.player) throw InputError("a player needs no packet from themselves");
  const Player& other = players_[player];
  Packet packet{
      game_, options_.player, player, other.inputs.end(), other.digests.end(), other.has_inputs, other.has_digests};
  for (std::int64_t tick = other.has_inputs; tick < own().inputs.end(); ++tick)
    packet.inputs.push_back(own().inputs[tick]);
  for (std::int64_t tick = other.has_digests; tick < confirmed() && packet.digests.size() < kDigestsInPacket; ++tick)
    packet.digests.push_back(own().digests[tick]);
  if (desync && desync->player == player) packet.request = search_;
  if (const std::optional<PartRequest>& asked = other.request; asked && played_.has(asked->tick)) {
    const std::span<const std::uint64_t> parts = played_[asked->tick].parts;
    const std::span<const std::uint64_t> rest = parts.subspan(std::min<std::size_t>(asked->first, parts.size()));
    packet.page = {asked->tick, asked->first, {rest.begin(), rest.begin() + std::min(rest.size(), kDigestsInPage)}};
  }
  return packet_bytes(std::move(packet), kLongestPacket);
}

bool Lockstep::Impl::receive(std::string_view bytes) {
  check_outside_apply();
  const std::optional<Packet> packet = bytes.size() <= kLongestPacket ? parse_packet(bytes) : std::nullopt;
  if (!packet) return false;
  if (packet->game != game_) {
    throw InputError("player " + std::to_string(packet->from) + " is in another game; all need the same scene, " +
                     "solver, first state, number of players and steps_per_tick");
  }
  const int from = packet->from;
  if (packet->to != options_.player || from == options_.player || from < 0 || from >= options_.players) return false;
  // Nobody can know of more ticks than we have sent inputs for.
  const std::int64_t sent = own().inputs.end();
  if (packet->inputs_received > sent || packet->digests_received > confirmed()) return false;

  Player& other = players_[from];
  other.has_inputs = std::max(other.has_inputs, packet->inputs_received);
  other.has_digests = std::max(other.has_digests, packet->digests_received);
  other.inputs.extend(packet->first_input, packet->inputs, sent + 2 * kMostTicksAhead + 1);
  other.digests.extend(packet->first_digest, packet->digests, sent);
  if (packet->request) other.request = packet->request;
  compare_digests();
  compare_parts(*packet);
  return true;
}

void Lockstep::Impl::compare_parts(const Packet& packet) {
  if (!desync || desync->player != packet.from || search_.is_found) return;
  const std::vector<std::uint64_t>& parts = played_[search_.tick].parts;
  if (packet.request && packet.request->is_found && packet.request->tick == search_.tick) {
    search_ = *packet.request;
  } else if (packet.page && packet.page->tick == search_.tick && packet.page->first == search_.first) {
    const std::vector<std::uint64_t>& theirs = packet.page->digests;
    const auto first = parts.begin() + static_cast<std::ptrdiff_t>(search_.first);
    const auto [own_end, their_end] = std::mismatch(first, parts.end(), theirs.begin(), theirs.end());
    search_.first = own_end - parts.begin();
    search_.is_found = their_end != theirs.end() || theirs.empty();
  }
  if (search_.is_found) name_part();
}

void Lockstep::Impl::name_part() {
  const std::vector<std::string> others = world_.impl_->other_parts();
  const std::size_t bodies = played_[search_.tick].parts.size() - others.size();
  const std::vector<std::string>& names = world_.names();
  desync.value().body = search_.first < std::min(bodies, names.size())
                            ? names[search_.first]
                            : others[std::min<std::size_t>(search_.first - bodies, others.size() - 1)];
}

Lockstep::Lockstep(World& world, Apply apply, const LockstepOptions& options)
    : impl_(std::make_unique<Impl>(world, std::move(apply), options)) {}
Lockstep::Lockstep(Lockstep&&) noexcept = default;
Lockstep& Lockstep::operator=(Lockstep&&) noexcept = default;
Lockstep::~Lockstep() = default;

bool Lockstep::advance(std::string_view input) { return impl_->advance(input); }
void Lockstep::reconcile() { impl_->reconcile(); }
std::string Lockstep::packet_for(int player) const { return impl_->packet_for(player); }
bool Lockstep::receive(std::string_view packet) { return impl_->receive(packet); }
std::int64_t Lockstep::ticks() const { return impl_->ticks(); }
std::int64_t Lockstep::confirmed_ticks() const { return impl_->confirmed(); }
std::int64_t Lockstep::agreed_ticks() const { return impl_->agreed(); }
std::int64_t Lockstep::rollbacks() const { return impl_->rollbacks; }
std::optional<Desync> Lockstep::desync() const { return impl_->desync; }

}  // namespace kiln::api
