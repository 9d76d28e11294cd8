// The walls that a liquid touches at a kick, and those parts of them that it can move: rigid bodies, and the points of
// deformables. Units are the stencil's.
#pragma once

#include "core/liquid/boundary/walls.h"
#include "core/liquid/boundary/wet_points.h"
#include "core/liquid/neighbours/neighbour_lists.h"

namespace kiln::liquid {

// A kick gives the particles the impulse of its `span`, from the middle of the last interval to that of the next. In
// its own units, lengths are in spacings, times in spans, and masses in particles of the first liquid.
struct KickUnits {
  double spacing = 0, mass = 0;
  double span = 0, interval = 0;  // s

  // Each takes a value from the scene's units to these.
  double speed() const { return span / spacing; }
  double acceleration() const { return span * speed(); }
  double pressure() const { return square(speed()); }  // which is over the first liquid's density
  double impulse() const { return speed() / mass; }
};

// A particle beside a wall.
struct Contact {
  std::uint32_t particle = 0, solid = 0, piece = 0;
  std::array<std::uint32_t, 3> movers{kNone, kNone, kNone};  // one for a body, or a triangle's corners
  Vec3 shares;                                               // of those in the point that it touches
  Vec3 normal, arm;
  Vec3 velocity;  // of the wall, if the liquid's force on it stays as it was
  double distance = 0;
  double share = 1;     // as Wall::share
  float margin = 0;     // that a mesh leaves, so that it does not show through; more for what bends
  float room = 1;       // for a free surface beside it, from 0 to 1
  double openness = 1;  // 0 in a crack that is too narrow for a particle, which then does not hold it open
  double density = 0;   // that the wall adds
  double area = 0;      // that closes the particle's cell; 0 where the liquid is leaving the wall
  double wet_area = 0;  // its part of the true surface
  double layer = 0;     // the mass between the particle and that
  Vec3 impulse;         // on the wall, so far in this kick

  bool moves() const { return movers[0] != kNone; }
  bool is_on_body() const { return moves() && movers[1] == kNone; }

  // The weight of the wall's face in the particle's gradient.
  double moment() const { return area * (std::max(distance, 0.0) + 0.5) / 2; }
};

// An inverse mass matrix, by blocks.
struct Mobility {
  Mat3 linear, coupling, angular;

  Twist operator()(const Twist& impulse) const {
    return {linear * impulse.linear + coupling * impulse.angular,
            transposed_times(coupling, impulse.linear) + angular * impulse.angular};
  }
};

struct Mover {
  std::uint32_t solid = 0, point = kNone;
  std::uint32_t particle = 0;  // one that touches it
  double mass = 0;             // of a point, with its layer; infinite if it is pinned
  Mat3 inertia;
  Mobility bare, laden;  // a body's without its layer, and with it
  Twist lapse;           // the impulse that takes away the liquid's last force
  Twist unreacted;       // an impulse that it gets besides those of its contacts
  Twist change;          // of its velocity, so far in this kick
  double area = 0, layer = 0;
  double added_mass = 0;  // roughly: that of the liquid which moves with a body's wet surface, over what that has
  std::uint32_t contacts = 0;
};

inline Twist impulse_at(const Vec3& arm, const Vec3& impulse) { return {impulse, cross(arm, impulse)}; }
inline double dot(const Twist& a, const Twist& b) { return dot(a.linear, b.linear) + dot(a.angular, b.angular); }
using kiln::dot;

struct Boundary {
  // Once the contacts have their areas. `masses` are by particle.
  void find_movers(const Particles& particles, const NeighbourLists& links, std::span<const float> masses,
                   const Solids& solids, WetPoints& wet, const KickUnits& units);

  // Gives the walls what they got in the kick.
  void hand_over(const Particles& particles, Solids& solids, WetPoints& wet, const KickUnits& units) const;

  std::span<Contact> contacts_of(std::size_t particle) { return span_of(*this, particle); }
  std::span<const Contact> contacts_of(std::size_t particle) const { return span_of(*this, particle); }

  // By mover: the sum of impulse(contact).
  template <class Impulse>
  std::vector<Twist> impulses_on_movers(const Impulse& impulse) const {
    std::vector<Twist> sums(movers.size());
    for (Contact* contact : moving) {
      const Twist whole = impulse_at(contact->arm, impulse(*contact));
      for (int k = 0; k < 3 && contact->movers[k] != kNone; ++k)
        sums[contact->movers[k]] = sums[contact->movers[k]] + whole * contact->shares[k];
    }
    return sums;
  }

  // At a contact, of changes that are given by mover.
  static Vec3 change_at(const Contact& contact, std::span<const Twist> changes) {
    Vec3 sum;
    for (int k = 0; k < 3 && contact.movers[k] != kNone; ++k)
      sum += changes[contact.movers[k]].at(contact.arm) * contact.shares[k];
    return sum;
  }

  std::vector<Twist> changes() const;

  // Of its wall's speed along a direction, for a unit of impulse.
  double mobility_at(const Contact& contact, const Vec3& direction) const;

  std::vector<std::vector<Contact>> contacts;  // by chunk, in the order of their particles and then nearest first
  std::vector<std::uint32_t> ends;             // by particle: of its contacts, in its chunk's
  std::vector<Contact*> moving;                // those that have movers
  std::vector<Mover> movers;

 private:
  static auto span_of(auto& self, std::size_t i) -> decltype(std::span(self.contacts[0])) {
    auto* const first = self.contacts[i / kChunk].data();
    return {first + (i % kChunk == 0 ? 0 : self.ends[i - 1]), first + self.ends[i]};
  }

  void share_out_areas(const NeighbourLists& links, std::span<const float> masses);
  void list_movers(const Particles& particles, std::span<const float> masses, const Solids& solids,
                   const KickUnits& units);
  void weigh_bodies(const Solids& solids, const KickUnits& units);
};

}  // namespace kiln::liquid
