#include "io/state/deformable_entry.h"

#include <map>

#include "core/build/deformables/facts.h"
#include "core/text/text.h"

namespace kiln {
namespace {

void add_components(const Vec3& v, JsonList& list) { list.add(v.x), list.add(v.y), list.add(v.z); }
void add_components(const Quat& q, JsonList& list) { add_components(q.vector(), list), list.add(q.w); }
void add_components(const Mat3& m, JsonList& list) {
  for (int column = 0; column < 3; ++column) add_components(m.column(column), list);
}

template <class Value>
void add_flat_list(std::string_view key, const std::vector<Value>& values, JsonLine& line) {
  JsonList list;
  for (const Value& value : values) add_components(value, list);
  if (!list.empty()) line.list(key, list);
}

Vec3 three_from(const JsonValue& list, std::size_t first) {
  return {list.item(first).number(), list.item(first + 1).number(), list.item(first + 2).number()};
}

class EntryReader {
 public:
  EntryReader(const JsonValue& entry, const DeformableDescription& item) : entry_(entry), item_(item) {}

  StoredDeformable read() {
    stored_.asleep = entry_.boolean_or("asleep", false);
    if (const auto splits = entry_.find("splits")) read_splits(*splits);
    const std::size_t points = item_.points.size() + stored_.splits.size();
    check_length(entry_.at("points"), points, 3, "point", "points");
    stored_.points = read_stored_points(entry_);
    if (const auto* rope = std::get_if<Rope>(&item_.form)) check_segments(*rope);
    if (const auto list = entry_.find("velocities")) read_velocities(*list);
    if (const auto list = entry_.find("frames")) read_frames(*list);
    if (const auto list = entry_.find("plastic_forms")) read_plastic_forms(*list);
    return std::move(stored_);
  }

 private:
  [[noreturn]] static void refuse(const JsonValue& place, const std::string& fault) {
    place.fail(fault + "; settle this scene again");
  }

  void check_length(const JsonValue& list, std::size_t count, std::size_t each, std::string_view one,
                    std::string_view many) const {
    if (list.size() == count * each) return;
    refuse(list, in_quotes(item_.name) + " has " + counted(count, one, many) + ", which take " +
                     std::to_string(count * each) + " numbers, but here are " + std::to_string(list.size()));
  }

  // Each must take some of a point's triangles, and leave it some.
  void read_splits(const JsonValue& list) {
    const auto* cloth = std::get_if<Cloth>(&item_.form);
    if (list.size() == 0) return;
    if (cloth == nullptr) refuse(list, "only cloth tears, and " + in_quotes(item_.name) + " is none");
    std::vector<Triangle> triangles = cloth->triangles;
    std::vector<std::size_t> uses(item_.points.size());
    for (const Triangle& triangle : triangles) {
      for (const std::uint32_t point : triangle) ++uses[point];
    }
    for (const JsonValue& value : list.items()) {
      value.allow_keys({"from", "triangles"});
      Split& split = stored_.splits.emplace_back();
      split.from = value.at("from").integer(0, std::ssize(uses) - 1);
      for (const JsonValue& number : value.at("triangles").items()) {
        Triangle& triangle = triangles[split.triangles.emplace_back(number.integer(0, std::ssize(triangles) - 1))];
        auto* const corner = std::ranges::find(triangle, split.from);
        if (corner == triangle.end()) refuse(number, "this triangle does not have the point that is split");
        *corner = uses.size();
      }
      if (split.triangles.empty() || split.triangles.size() == uses[split.from])
        refuse(value, "a split must leave triangles on both sides");
      uses[split.from] -= split.triangles.size();
      uses.push_back(split.triangles.size());
    }
  }

  void check_segments(const Rope& rope) const {
    for (std::uint32_t i = 1; i < stored_.points.size(); ++i) {
      if (!std::ranges::binary_search(rope.strand_starts, i) && length(stored_.points[i] - stored_.points[i - 1]) == 0)
        refuse(entry_.at("points"), "point " + std::to_string(i) + " is at the same place as the one before");
    }
  }

  void read_velocities(const JsonValue& list) {
    check_length(list, stored_.points.size(), 3, "point", "points");
    for (std::size_t i = 0; i < list.size(); i += 3) {
      if (stored_.velocities.emplace_back(three_from(list, i)) != Vec3{} && stored_.asleep)
        list.fail("a deformable that is asleep cannot be moving; remove its velocities or asleep");
    }
  }

  void read_frames(const JsonValue& list) {
    check_length(list, segment_count(item_), 4, "segment", "segments");
    for (std::size_t i = 0; i < list.size(); i += 4) {
      const Quat q = make_quat(three_from(list, i), list.item(i + 3).number());
      if (dot(q, q) < 1e-24) refuse(list.item(i), "a segment's quaternion cannot be zero");
      stored_.frames.push_back(std::abs(dot(q, q) - 1) < 1e-9 ? q
                                                              : normalized(q));  // one that kiln wrote keeps its bits
    }
  }

  void read_plastic_forms(const JsonValue& list) {
    const auto* solid = std::get_if<SoftSolid>(&item_.form);
    const std::size_t tetrahedra = solid != nullptr ? solid->tetrahedra.size() : 0;
    // The forms of the cells that have several tetrahedra may follow.
    std::map<std::uint32_t, int> sizes;
    for (std::size_t t = 0; solid != nullptr && t < solid->cells.size(); ++t) ++sizes[solid->cells[t]];
    const auto cells = std::ranges::count_if(sizes, [](const auto& entry) { return entry.second > 1; });
    if (list.size() != 9 * (tetrahedra + cells)) check_length(list, tetrahedra, 9, "tetrahedron", "tetrahedra");
    for (std::size_t i = 0; i < list.size(); i += 9) {
      stored_.plastic_forms.push_back({three_from(list, i), three_from(list, i + 3), three_from(list, i + 6)});
      if (!(determinant(stored_.plastic_forms.back()) > 0))
        refuse(list.item(i), "this form is flat or inside out, which yielding cannot make it");
    }
  }

  const JsonValue& entry_;
  const DeformableDescription& item_;
  StoredDeformable stored_;
};

}  // namespace

void add_vectors(std::string_view key, const std::vector<Vec3>& vectors, JsonLine& line) {
  add_flat_list(key, vectors, line);
}

void add_deformable_lists(const StoredDeformable& stored, JsonLine& line) {
  add_flat_list("points", stored.points, line);
  add_flat_list("velocities", stored.velocities, line);
  add_flat_list("frames", stored.frames, line);
  add_flat_list("plastic_forms", stored.plastic_forms, line);
  JsonList splits;
  for (const Split& split : stored.splits) {
    JsonList triangles;
    for (const std::uint32_t triangle : split.triangles) triangles.add(triangle);
    splits.add(JsonLine().number("from", split.from).list("triangles", triangles));
  }
  if (!splits.empty()) line.list("splits", splits);
}

std::vector<Vec3> read_stored_points(const JsonValue& entry) {
  const JsonValue list = entry.at("points");
  std::vector<Vec3> points;
  for (std::size_t i = 0; i < list.size(); i += 3) points.push_back(three_from(list, i));
  return points;
}

StoredDeformable read_deformable_entry(const JsonValue& entry, const DeformableDescription& item) {
  return EntryReader(entry, item).read();
}

}  // namespace kiln
