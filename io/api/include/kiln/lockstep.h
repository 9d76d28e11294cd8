// Deterministic lockstep with rollback. Players exchange only inputs and digests, over the caller's transport.
#pragma once

#include "kiln/world.h"

namespace kiln::api {

inline constexpr std::size_t kLongestInput = 256;    // bytes
inline constexpr std::size_t kLongestPacket = 1200;  // bytes, which fit one UDP datagram on any path

struct LockstepOptions {
  int players = 2;
  int player = 0;          // this one, from 0
  int steps_per_tick = 1;  // of the physics clock
  int input_delay = 0;     // ticks by which this player's inputs are put off, so that fewer need predicting
  int max_prediction = 8;  // ticks that the world may run ahead of the inputs that are known
};

// Where two players' worlds first differed.
struct Desync {
  std::int64_t tick = 0;  // from 0
  int player = 0;         // the other
  std::string body;       // empty until a few more packets have passed
};

class KILN_PUBLIC Lockstep {
 public:
  // Makes a tick's edits, from each player's input. It is called again for a tick that is rolled back, so it must
  // depend on its arguments alone, and keep any state of its own in World::user_data. It must not step the world.
  using Apply = std::function<void(World& world, std::int64_t tick, const std::vector<std::string>& inputs)>;

  // All players start from equal worlds. This one must outlive it, and from now on only `apply` may edit it.
  Lockstep(World& world, Apply apply, const LockstepOptions& options);
  Lockstep(Lockstep&&) noexcept;
  Lockstep& operator=(Lockstep&&) noexcept;
  ~Lockstep();

  // Reconciles, and then plays a tick. A missing input is predicted to be that player's last. Returns false, and does
  // not take the input, if it must wait for the others. Throws RunError once the body of a desync is known.
  bool advance(std::string_view input);

  // If a prediction has turned out wrong, rolls back and plays up to the present tick again. Then compares digests.
  void reconcile();

  // What to send to a player now. It repeats all that they have not acknowledged, so packets may be lost, doubled or
  // reordered. Send one at least once a tick, also while waiting.
  std::string packet_for(int player) const;
  // Returns false for a packet that is damaged or not for this player. Throws InputError for one of another game.
  bool receive(std::string_view packet);

  std::int64_t ticks() const;            // played
  std::int64_t confirmed_ticks() const;  // played with everyone's true inputs
  std::int64_t agreed_ticks() const;     // whose digests all players are known to share
  std::int64_t rollbacks() const;
  std::optional<Desync> desync() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace kiln::api
