#include "io/cache/frame_record.h"

#include "io/cache/bit_difference.h"
#include "io/cache/fields.h"

namespace kiln {
namespace {

constexpr std::uint8_t kAsleep = 1, kAbsent = 2;

std::uint8_t flags_of(const BodySample& body) { return (body.asleep ? kAsleep : 0) | (body.present ? 0 : kAbsent); }

// Stricter than ==, which takes -0 for 0.
bool same_bits(const BodySample& a, const BodySample& b) {
  return bytes_of(a.pose) == bytes_of(b.pose) && bytes_of(a.velocity) == bytes_of(b.velocity) &&
         bytes_of(a.angular_velocity) == bytes_of(b.angular_velocity) && flags_of(a) == flags_of(b);
}

struct BodyChannels {
  explicit BodyChannels(Record& record)
      : skip(record.channel<std::uint32_t>("body.skip")),
        flags(record.channel<std::uint8_t>("body.flags")),
        position(record.channel<Vec3>("body.position")),
        rotation(record.channel<Quat>("body.rotation")),
        velocity(record.channel<Vec3>("body.velocity")),
        spin(record.channel<Vec3>("body.angular_velocity")) {}

  Channel& skip;  // unchanged bodies before this one
  Channel &flags, &position, &rotation, &velocity, &spin;
};

void put_changes(BodyChannels channels, const std::vector<BodySample>& now, std::vector<BodySample>& before) {
  std::uint32_t skipped = 0;
  for (std::size_t id = 0; id < now.size(); ++id) {
    const BodySample &body = now[id], &old = before[id];
    if (same_bits(body, old)) {
      ++skipped;
      continue;
    }
    channels.skip.put(skipped);
    channels.flags.put(flags_of(body));
    channels.position.put(bit_difference(body.pose.position, old.pose.position));
    channels.rotation.put(bit_difference(body.pose.rotation, old.pose.rotation));
    channels.velocity.put(bit_difference(body.velocity, old.velocity));
    channels.spin.put(bit_difference(body.angular_velocity, old.angular_velocity));
    before[id] = body;
    skipped = 0;
  }
}

template <class T>
void take_change(Channel& channel, T& value) {
  value = bit_difference(channel.take<T>(), value);
  if (!is_finite(value)) throw CacheDamage("a body's motion is not finite");
}

void take_changes(BodyChannels channels, std::vector<BodySample>& bodies) {
  for (std::size_t id = 0; !channels.skip.is_used_up(); ++id) {
    id += channels.skip.take<std::uint32_t>();
    if (id >= bodies.size()) throw CacheDamage("a frame has more bodies than the shot");
    BodySample& body = bodies[id];
    const auto flags = channels.flags.take<std::uint8_t>();
    body.asleep = (flags & kAsleep) != 0;
    body.present = (flags & kAbsent) == 0;
    take_change(channels.position, body.pose.position);
    take_change(channels.rotation, body.pose.rotation);
    take_change(channels.velocity, body.velocity);
    take_change(channels.spin, body.angular_velocity);
  }
}

void event_fields(auto& io, auto& event) {
  io.choice("event.kind", event.kind, EventKind::kExit);
  io.value("event.time", event.time);
  io.value("event.body", event.a);
  io.value("event.other", event.b);
  io.value("event.point", event.point);
  io.value("event.normal", event.normal);
  io.value("event.impulse", event.impulse);
  io.value("event.speed", event.speed);
  if (event.kind == EventKind::kBreak) io.value("event.joint", event.joint);
}

void event_deformable_fields(auto& io, auto& event) {
  io.value("event.deformable", event.deformable_a);
  io.value("event.other_deformable", event.deformable_b);
}

void load_fields(auto& io, auto& load) {
  io.value("joint.force", load.force);
  io.value("joint.torque", load.torque);
  io.choice("joint.broken", load.broken, true);
}

void warning_fields(auto& io, auto& warning) {
  io.values("warning.kind", warning.kind);
  io.values("warning.message", warning.message);
  io.value("warning.frame", warning.frame);
  io.value("warning.body", warning.a);
  io.value("warning.other", warning.b);
}

void force_fields(auto& io, auto& forces) {
  io.list("contacts", forces.contacts, [&](auto& contact) {
    io.value("contact.body", contact.a);
    io.value("contact.other", contact.b);
    io.value("contact.point", contact.point);
    io.value("contact.force", contact.force);
  });
  io.list("bonds", forces.bonds, [&](auto& bond) {
    io.value("bond.body", bond.a);
    io.value("bond.other", bond.b);
    io.value("bond.point", bond.point);
    io.value("bond.load", bond.load);
  });
  io.list("anchors", forces.anchors, [&](auto& anchors) {
    io.value("anchor.on_a", anchors.on_a);
    io.value("anchor.on_b", anchors.on_b);
  });
}

void check_forces(const FrameForces& forces, std::size_t bodies, std::size_t joints) {
  const auto is_contact = [&](const ContactForce& contact) {
    return contact.a < bodies && contact.b < bodies && is_finite(contact.point) && is_finite(contact.force);
  };
  const auto is_bond = [&](const BondLoad& bond) {
    return bond.a < bodies && (bond.b == kNone || bond.b < bodies) && is_finite(bond.point) && std::isfinite(bond.load);
  };
  const auto are_places = [](const JointAnchors& ends) { return is_finite(ends.on_a) && is_finite(ends.on_b); };
  if (!std::ranges::all_of(forces.contacts, is_contact) || !std::ranges::all_of(forces.bonds, is_bond) ||
      forces.anchors.size() != joints || !std::ranges::all_of(forces.anchors, are_places)) {
    throw CacheDamage("a frame's forces do not fit the shot");
  }
}

void frame_fields(auto& io, auto& frame) {
  io.value("frame", frame.when.frame);
  io.value("time", frame.when.time);
  io.value("simulation_time", frame.when.simulation_time);
  io.value("kinetic_energy", frame.metrics.kinetic_energy);
  io.value("potential_energy", frame.metrics.potential_energy);
  io.value("deepest_overlap", frame.metrics.deepest_overlap);
  io.value("worst_residual", frame.metrics.worst_residual);
  io.value("awake_bodies", frame.metrics.awake_bodies);
  io.rare_list("joints", frame.joints, [&](auto& load) { load_fields(io, load); });
  io.list("events", frame.events, [&](auto& event) { event_fields(io, event); });
  io.list("warnings", frame.warnings, [&](auto& warning) { warning_fields(io, warning); });
}

}  // namespace

Record frame_record(const Frame& frame, std::vector<BodySample>& bodies) {
  Record record;
  FieldWriter writer(record);
  frame_fields(writer, frame);
  if (std::ranges::any_of(frame.warnings, [](const Warning& warning) { return !warning.object.empty(); })) {
    for (const Warning& warning : frame.warnings) writer.values("warning.object", warning.object);
  }
  const auto is_of_deformable = [](const Event& event) { return event.deformable_a != kNone; };
  if (std::ranges::any_of(frame.events, is_of_deformable)) {
    for (const Event& event : frame.events) event_deformable_fields(writer, event);
  }
  if (frame.forces) force_fields(writer, *frame.forces);
  put_changes(BodyChannels(record), frame.bodies, bodies);
  return record;
}

Frame frame_from(Record record, std::vector<BodySample>& bodies, const Shot& shot) {
  const std::size_t joints = shot.joints.size();
  Frame frame;
  FieldReader reader(record);
  frame_fields(reader, frame);
  if (!record.channel<char>("warning.object").is_used_up()) {
    for (Warning& warning : frame.warnings) reader.values("warning.object", warning.object);
  }
  if (!record.channel<std::uint32_t>("event.deformable").is_used_up()) {
    for (Event& event : frame.events) event_deformable_fields(reader, event);
  }
  if (!record.channel<std::uint32_t>("contacts").is_used_up()) {
    force_fields(reader, frame.forces.emplace());
    check_forces(*frame.forces, bodies.size(), joints);
  }
  take_changes(BodyChannels(record), bodies);
  const auto is_body = [&](BodyId id) { return id == kNone || id < bodies.size(); };
  const auto names_bodies = [&](const auto& item) { return is_body(item.a) && is_body(item.b); };
  if (!std::ranges::all_of(frame.events, names_bodies) || !std::ranges::all_of(frame.warnings, names_bodies)) {
    throw CacheDamage("an event or a warning names a body that the shot does not have");
  }
  const auto names_deformables = [&](const Event& event) {
    const auto is_known = [&](std::uint32_t index) { return index == kNone || index < shot.deformables.size(); };
    return is_known(event.deformable_a) && is_known(event.deformable_b);
  };
  if (!std::ranges::all_of(frame.events, names_deformables))
    throw CacheDamage("an event names a deformable that the shot does not have");
  const auto names_a_joint = [&](const Event& event) { return event.joint == kNone || event.joint < joints; };
  const auto is_sound = [](const JointLoad& load) { return is_finite(load.force) && is_finite(load.torque); };
  if (frame.joints.size() != joints || !std::ranges::all_of(frame.events, names_a_joint) ||
      !std::ranges::all_of(frame.joints, is_sound)) {
    throw CacheDamage("a frame's joints are not those of the shot");
  }
  if (!is_finite(Vec3{frame.when.frame, frame.when.time, frame.when.simulation_time})) {
    throw CacheDamage("a frame's time is not finite");
  }
  return frame;
}

}  // namespace kiln
