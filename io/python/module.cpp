// The extension module kiln._kiln: libkiln with plain tuples and arrays. The package around it adds the names, the
// docstrings and a lock for each object, and keeps the callbacks, where Python's collector can see them.
#include <pybind11/numpy.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include <utility>

#include "io/python/interpreter.h"
#include "kiln/kiln.h"

namespace kiln::python {
namespace {

namespace py = pybind11;
using Settings = std::map<std::string, std::string>;
using WithoutGil = py::call_guard<Unlocked>;

template <std::size_t Width>
py::array array_of(const std::vector<std::array<double, Width>>& rows) {
  return py::array_t<double>({rows.size(), Width}, rows.empty() ? nullptr : rows.front().data());
}

py::array array_of(const std::vector<std::uint8_t>& flags) {
  return {py::dtype::of<bool>(), {flags.size()}, flags.data()};
}

py::tuple tuple_of(const Vec3& v) { return py::make_tuple(v[0], v[1], v[2]); }

py::tuple tuple_of(const Bodies& bodies) {
  return py::make_tuple(array_of(bodies.positions), array_of(bodies.rotations), array_of(bodies.velocities),
                        array_of(bodies.angular_velocities), array_of(bodies.asleep), array_of(bodies.present));
}

py::tuple tuple_of(const Event& event) {
  return py::make_tuple(event.kind, event.time, event.body, event.other, event.joint, tuple_of(event.point),
                        tuple_of(event.normal), event.impulse, event.speed);
}

py::tuple tuple_of(const Contact& contact) {
  return py::make_tuple(contact.a, contact.b, tuple_of(contact.point), tuple_of(contact.normal),
                        tuple_of(contact.velocity), tuple_of(contact.force), contact.gap);
}

py::tuple tuple_of(const Result& result) { return py::make_tuple(result.failures, result.warnings, result.report); }

py::object tuple_of(const std::optional<Hit>& hit) {
  if (!hit) return py::none();
  return py::make_tuple(hit->body, hit->distance, tuple_of(hit->point), tuple_of(hit->normal));
}

template <class Item>
py::list list_of(const std::vector<Item>& items) {
  py::list list;
  for (const Item& item : items) list.append(tuple_of(item));
  return list;
}

py::dict dict_of(const Points& points) {
  py::dict dict;
  for (const auto& [name, own] : points) dict[py::str(name)] = array_of(own);
  return dict;
}

template <class Work>
decltype(auto) unlocked(const Work& work) {
  const Unlocked scope;
  return work();
}

// `progress` is a callable or None, and must outlive the job.
std::function<void(double)> progress_to(const py::handle progress) {
  return [progress, poll = SignalPoll()](double fraction) mutable {
    poll();
    if (progress.is_none()) return;
    const py::gil_scoped_acquire lock;
    progress(fraction);
  };
}

// Gives the world a Python callable, or None, as its contact filter for one call.
class FilterScope {
 public:
  FilterScope(World& world, const py::handle filter) : world_(world), is_set_(!filter.is_none()) {
    if (!is_set_) return;
    world.set_contact_filter([filter](const Contact& contact) {
      const py::gil_scoped_acquire lock;
      return filter(tuple_of(contact)).cast<bool>();
    });
  }
  ~FilterScope() {
    if (is_set_) world_.set_contact_filter(nullptr);
  }
  FilterScope(const FilterScope&) = delete;
  FilterScope& operator=(const FilterScope&) = delete;

 private:
  World& world_;
  bool is_set_;
};

// Likewise, it has the callable that applies inputs only during a call.
struct Game {
  Game(World& played, const LockstepOptions& options)
      : world(played),
        lockstep(
            played, [this](World&, auto tick, const auto& inputs) { call(tick, inputs); }, options) {}

  void call(std::int64_t tick, const std::vector<std::string>& inputs) const {
    const py::gil_scoped_acquire lock;
    py::list list;
    for (const std::string& input : inputs) list.append(py::bytes(input));
    apply(tick, list);
  }

  template <class Work>
  decltype(auto) with_callbacks(const py::handle applies, const py::handle filter, const Work& work) {
    if (apply) throw InputError("a tick is being played, so a callback cannot use the lockstep game");
    const FilterScope scope(world, filter);
    apply = applies;
    const std::unique_ptr<py::handle, void (*)(py::handle*)> forget(&apply, [](py::handle* own) { *own = {}; });
    return unlocked(work);
  }

  World& world;
  py::handle apply;
  Lockstep lockstep;
};

void bind_scenes(py::module_& module) {
  py::class_<Scene>(module, "Scene").def("names", &Scene::names).def("warnings", &Scene::warnings);
  module.def(
      "load",
      [](const std::filesystem::path& file, const Settings& set, const std::string& state) {
        return load(file, {set, state});
      },
      WithoutGil());
  module.def(
      "from_json",
      [](const std::string& json, const std::filesystem::path& folder, const Settings& set, const std::string& state) {
        return Scene::from_json(json, folder, {set, state});
      },
      WithoutGil());
  module.def("bake", [](const Scene& scene, const Paths& outputs, const Settings& format, int threads,
                        py::handle progress, const std::string& inputs, bool resume) {
    return tuple_of(unlocked([&] {
      return bake(scene, outputs, {{format, threads, progress_to(progress)}, inputs, resume});
    }));
  });
  module.def(
      "settle", [](const Scene& scene, const Paths& outputs, const Settings& format, int threads, py::handle progress) {
        return tuple_of(unlocked([&] { return settle(scene, outputs, {format, threads, progress_to(progress)}); }));
      });
}

void bind_cache(py::module_& module) {
  py::class_<Cache>(module, "Cache")
      .def(py::init([](const std::filesystem::path& file) { return unlocked([&] { return Cache(file); }); }))
      .def("names", &Cache::names)
      .def("first_frame", &Cache::first_frame)
      .def("last_frame", &Cache::last_frame)
      .def("fps", &Cache::fps)
      .def("frame",
           [](Cache& cache, double number) {
             const Frame frame = unlocked([&] { return cache.frame(number); });
             return py::make_tuple(tuple_of(frame), frame.time, dict_of(frame.points), list_of(frame.events));
           })
      .def("export",
           [](const Cache& cache, const Paths& outputs, const Settings& format, int threads, py::handle progress) {
             return unlocked([&] { return cache.export_to(outputs, {format, threads, progress_to(progress)}); });
           });
}

void bind_world(py::module_& module) {
  using Names = std::vector<std::string>;
  py::class_<World>(module, "World")
      .def(py::init([](const Scene& scene, int threads, bool record) {
        return unlocked([&] { return World(scene, {threads, record, progress_to(Py_None)}); });
      }))
      .def("step",
           [](World& world, std::int64_t count, py::handle filter) {
             const FilterScope scope(world, filter);
             unlocked([&] { world.step(count, SignalPoll()); });
           })
      .def("steps", &World::steps)
      .def("step_rate", &World::step_rate)
      .def("names", &World::names)
      .def("bodies", [](World& world) { return tuple_of(unlocked([&]() -> const Bodies& { return world.bodies(); })); })
      .def("points", [](World& world) { return dict_of(unlocked([&] { return world.points(); })); })
      .def("contacts", [](World& world) { return list_of(world.contacts()); })
      .def("events", [](World& world) { return list_of(world.events()); })
      .def("warnings", &World::warnings)
      .def("apply_impulse", &World::apply_impulse)
      .def("apply_force", &World::apply_force)
      .def("move_to", &World::move_to)
      .def("set_motor", &World::set_motor)
      .def("add", &World::add, WithoutGil())
      .def("remove", &World::remove)
      .def("place",
           [](World& world, const std::string& body, const std::optional<Vec3>& position,
              const std::optional<Quat>& rotation, const Vec3& velocity, const Vec3& spin) {
             world.place(body, {position, rotation, velocity, spin});
           })
      .def("cast_ray",
           [](World& world, const Vec3& origin, const Vec3& direction, double reach, const Names& ignored) {
             return tuple_of(unlocked([&] { return world.cast_ray(origin, direction, reach, ignored); }));
           })
      .def("sweep",
           [](World& world, const std::string& shape, const Vec3& position, const Quat& rotation, const Vec3& direction,
              double reach, const Names& ignored) {
             return tuple_of(
                 unlocked([&] { return world.sweep(shape, position, rotation, direction, reach, ignored); }));
           })
      .def("user_data", [](const World& world) { return py::bytes(world.user_data()); })
      .def("set_user_data", &World::set_user_data)
      .def("save", [](World& world) { return py::bytes(unlocked([&] { return world.save(); })); })
      .def("restore", &World::restore, WithoutGil())
      .def("digest", &World::digest, WithoutGil())
      .def("write_inputs", &World::write_inputs, WithoutGil());
}

void bind_lockstep(py::module_& module) {
  py::class_<Game>(module, "Lockstep")
      .def(py::init([](World& world, int players, int player, int steps_per_tick, int input_delay, int max_prediction) {
             return std::make_unique<Game>(
                 world, LockstepOptions{players, player, steps_per_tick, input_delay, max_prediction});
           }),
           py::keep_alive<1, 2>())
      .def("advance",
           [](Game& game, const std::string& input, py::handle apply, py::handle filter) {
             return game.with_callbacks(apply, filter, [&] { return game.lockstep.advance(input); });
           })
      .def("reconcile",
           [](Game& game, py::handle apply, py::handle filter) {
             game.with_callbacks(apply, filter, [&] { game.lockstep.reconcile(); });
           })
      .def("packet_for", [](const Game& game, int player) { return py::bytes(game.lockstep.packet_for(player)); })
      .def("receive", [](Game& game, const std::string& packet) { return game.lockstep.receive(packet); })
      .def("counts",
           [](const Game& game) {
             const Lockstep& own = game.lockstep;
             return py::make_tuple(own.ticks(), own.confirmed_ticks(), own.agreed_ticks(), own.rollbacks());
           })
      .def("desync", [](const Game& game) -> py::object {
        const std::optional<Desync> desync = game.lockstep.desync();
        if (!desync) return py::none();
        return py::make_tuple(desync->tick, desync->player, desync->body);
      });
}

}  // namespace
}  // namespace kiln::python

PYBIND11_MODULE(_kiln, module) {
  using namespace kiln::python;
  pybind11::register_exception<kiln::InputError>(module, "InputError", PyExc_ValueError);
  pybind11::register_exception<kiln::RunError>(module, "RunError", PyExc_RuntimeError);
  module.def("version", &kiln::version);
  module.def("wait_for_unlocked_threads", &wait_for_unlocked_threads);
  module.def("forget_other_threads", &forget_other_threads);
  bind_scenes(module);
  bind_cache(module);
  bind_world(module);
  bind_lockstep(module);
}
