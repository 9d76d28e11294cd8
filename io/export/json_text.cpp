#include "io/export/json_text.h"

#include "io/base/text.h"

namespace kiln {
namespace {

std::string json_number(double number) { return std::isfinite(number) ? number_text(number) : "null"; }

}  // namespace

JsonArray::JsonArray(std::initializer_list<double> numbers) {
  for (const double number : numbers) add(number);
}

std::uint32_t JsonArray::add(double number) { return add_text(json_number(number)); }
std::uint32_t JsonArray::add(std::string_view string) { return add_text(in_quotes(string)); }
std::uint32_t JsonArray::add(const JsonObject& object) { return add_text(object.text()); }

std::uint32_t JsonArray::add_text(std::string_view json) {
  if (count_ > 0) items_ += ',';
  items_ += json;
  return count_++;
}

JsonObject& JsonObject::set(std::string_view key, double number) { return set_text(key, json_number(number)); }
JsonObject& JsonObject::set(std::string_view key, std::string_view string) { return set_text(key, in_quotes(string)); }

JsonObject& JsonObject::set_text(std::string_view key, std::string_view json) {
  if (!members_.empty()) members_ += ',';
  append_quoted(members_, key);
  members_.append(":").append(json);
  return *this;
}

}  // namespace kiln
