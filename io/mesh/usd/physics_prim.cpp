#include "io/mesh/usd/physics_prim.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/text/text.h"
#include "io/mesh/read_mesh_file.h"

namespace kiln::usd {
namespace {

template <std::size_t Count>
bool is_numbers(const Reply& value) {
  return value.is_array() && value.size() == Count && value[0].is_number();
}

// These attributes are floats, and 0.1 was meant for 0.100000001.
double meant(const Reply& number) {
  const double value = number.get<double>();
  constexpr double kSentinel = 0.5e38;  // beyond it, OpenUSD takes a limit for none
  if (std::abs(value) > kSentinel) return std::copysign(kInfinity, value);
  return static_cast<float>(value) == value ? widened(static_cast<float>(value)) : value;
}

}  // namespace

void PhysicsPrim::fail(const std::string& message) const { throw InputError("prim " + path() + ": " + message); }

bool PhysicsPrim::has(const std::string& schema) {
  asked_.insert(schema);
  const Reply& schemas = given_.at("schemas");
  return std::find(schemas.begin(), schemas.end(), schema) != schemas.end();
}

const Reply* PhysicsPrim::find(const std::string& name, bool (*is_right)(const Reply&), const char* expected) {
  asked_.insert(name);
  const auto found = given_.at("values").find(name);
  if (found == given_.at("values").end()) return nullptr;
  if (!is_right(*found)) fail(name + " must be " + expected + "; mend it");
  return &*found;
}

bool PhysicsPrim::flag(const std::string& name, bool fallback) {
  const Reply* value = find(
      name, [](const Reply& each) { return each.is_boolean(); }, "a bool");
  return value == nullptr ? fallback : value->get<bool>();
}

double PhysicsPrim::number(const std::string& name, double fallback, const Range& range) {
  const Reply* value = find(
      name, [](const Reply& each) { return each.is_number(); }, "a number");
  if (value == nullptr) return fallback;
  const double number = meant(*value);
  if (!(number >= range.low && number <= range.high))
    fail(name + " is " + number_text(number) + "; make it " + wanted_instead_of(number, range));
  return number;
}

std::string PhysicsPrim::token(const std::string& name, const std::string& fallback) {
  const Reply* value = find(
      name, [](const Reply& each) { return each.is_string(); }, "a token");
  return value == nullptr ? fallback : value->get<std::string>();
}

int PhysicsPrim::axis(const std::string& name) {
  const std::string word = token(name, "X");
  if (word != "X" && word != "Y" && word != "Z") fail(name + " is " + in_quotes(word) + "; make it X, Y or Z");
  return word[0] - 'X';
}

std::optional<Vec3> PhysicsPrim::vector(const std::string& name) {
  const Reply* value = find(name, is_numbers<3>, "three numbers");
  if (value == nullptr) return std::nullopt;
  const Vec3 vector{meant(value->at(0)), meant(value->at(1)), meant(value->at(2))};
  if (std::isnan(length(vector))) fail(name + " is not a number; mend it");
  return is_finite(vector) ? std::optional(vector) : std::nullopt;
}

Quat PhysicsPrim::rotation(const std::string& name) {
  const Reply* value = find(name, is_numbers<4>, "a quaternion");
  if (value == nullptr) return {};
  const Quat turn{value->at(0), value->at(1), value->at(2), value->at(3)};
  if (!is_finite(turn)) fail(name + " is not finite; mend it");
  return dot(turn, turn) > 0 ? normalized(turn) : Quat{};  // all zeros stand for unset
}

std::vector<std::string> PhysicsPrim::targets(const std::string& name) {
  const auto is_paths = [](const Reply& each) { return each.is_array() && (each.empty() || each[0].is_string()); };
  const Reply* value = find(name, is_paths, "a relationship");
  return value == nullptr ? std::vector<std::string>() : value->get<std::vector<std::string>>();
}

std::vector<std::string> PhysicsPrim::remarks() const {
  std::vector<std::string> remarks;
  const auto is_foreign = [](const std::string& name) { return name.find("physics:") == std::string::npos; };
  bool has_foreign_values = false;
  for (const auto& value : given_.at("values").items()) {
    const std::string& name = value.key();
    has_foreign_values = has_foreign_values || is_foreign(name);
    if (is_foreign(name) && !asked_.contains(name))
      remarks.push_back("settings under " + name.substr(0, name.find(':')) + ": are left out");
  }
  for (const std::string schema : given_.at("schemas")) {
    // An engine's own schema mostly just marks the settings that were just named.
    if ((schema.starts_with("Physics") || !has_foreign_values) && !asked_.contains(schema))
      remarks.push_back("its " + schema.substr(0, schema.find(':')) + " is left out");
  }
  for (const std::string name : given_.at("animated")) {
    if (asked_.contains(name)) remarks.push_back("its " + name + " keeps its first value");
  }
  return remarks;
}

}  // namespace kiln::usd
