// Reading a world.
#include "io/api/world_impl.h"

namespace kiln::api {

const Bodies& World::bodies() {
  Impl& self = *impl_;
  self.check_usable();
  if (!self.shown) self.run([&] { self.shown = bodies_of(self.live->bodies()); });
  return self.shown.value();
}

Points World::points() {
  Points points;
  impl_->run([&] { points = points_of(impl_->other_names, impl_->live->points()); });
  return points;
}

Contact World::Impl::contact_of(const BodyContact& contact) const {
  return {names[contact.a],
          names[contact.b],
          array_of(contact.point),
          array_of(contact.normal),
          array_of(contact.velocity),
          array_of(contact.force * metres_in(inputs().scene.unit)),
          contact.gap};
}

std::vector<Contact> World::contacts() {
  return impl_->use([&] {
    std::vector<Contact> contacts;
    for (const BodyContact& contact : impl_->live->contacts()) contacts.push_back(impl_->contact_of(contact));
    return contacts;
  });
}

std::vector<Event> World::events() {
  impl_->check_usable();
  std::vector<Event> events;
  for (const kiln::Event& event : impl_->live->events()) events.push_back(event_of(event, names(), impl_->other_names));
  return events;
}

std::vector<std::string> World::warnings(std::size_t skipped) {
  impl_->check_idle();
  const std::span<const Warning> all = impl_->live->warnings();
  std::vector<std::string> texts;
  for (const Warning& warning : all.subspan(std::min(skipped, all.size()))) texts.push_back(warning_text(warning));
  return texts;
}

std::optional<Hit> World::Impl::cast(const Collider* shape, const Pose& from, const Vec3& direction, double reach,
                                     const std::vector<std::string>& ignored) {
  const double size = length(vector_of(direction));
  if (!(size > 0 && size < kInfinity)) throw InputError("the direction of a cast must be finite, and not zero");
  if (!is_finite(from.position) || max_component(abs(from.position)) > kCoordinateRange.high || !(reach >= 0))
    throw InputError("a cast starts within " + number_text(kCoordinateRange.high) + ", and its reach is 0 or more");
  std::vector<BodyId> skipped(ignored.size());
  std::ranges::transform(ignored, skipped.begin(), [this](const std::string& name) { return body_named(name); });
  const std::optional<BodyHit> hit =
      live->cast(shape, from, vector_of(direction) / size, std::min(reach, 4 * kCoordinateRange.high), skipped);
  if (!hit) return std::nullopt;
  return Hit{names[hit->body], hit->distance, array_of(hit->point), array_of(hit->normal)};
}

std::optional<Hit> World::cast_ray(const Vec3& origin, const Vec3& direction, double reach,
                                   const std::vector<std::string>& ignored) {
  std::optional<Hit> hit;
  impl_->run([&] { hit = impl_->cast(nullptr, {vector_of(origin)}, direction, reach, ignored); });
  return hit;
}

std::optional<Hit> World::sweep(const std::string& shape, const Vec3& position, const Quat& rotation,
                                const Vec3& direction, double reach, const std::vector<std::string>& ignored) {
  constexpr std::size_t kMostKeptShapes = 256;
  Impl& self = *impl_;
  std::optional<Hit> hit;
  self.run([&] {
    auto known = self.swept_shapes.find(shape);
    if (known == self.swept_shapes.end()) {
      Impl::SweptShape swept{build_lone_shape(shape, self.inputs())};
      swept.collider = build_collider(swept.part.shapes[swept.part.bodies[0].shape], {});
      if (swept.collider.has_planes) throw InputError("a plane has no end, and cannot be swept; use a box");
      if (self.swept_shapes.size() == kMostKeptShapes) self.swept_shapes.clear();
      known = self.swept_shapes.emplace(shape, std::move(swept)).first;
    }
    hit = self.cast(&known->second.collider, {vector_of(position), rotation_of(rotation)}, direction, reach, ignored);
  });
  return hit;
}

}  // namespace kiln::api
