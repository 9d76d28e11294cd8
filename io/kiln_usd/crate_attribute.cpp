#include "io/kiln_usd/crate_attribute.h"

#include <pxr/base/gf/half.h>

#include <charconv>
#include <cstring>

namespace kiln::usd {
namespace {

// Reads one number after another, past any brackets and commas.
class NumberText {
 public:
  explicit NumberText(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  bool has_more() {
    const auto is_between = [](char c) { return c == ' ' || c == ',' || c == '(' || c == ')' || c == '[' || c == ']'; };
    while (at_ != end_ && is_between(*at_)) ++at_;
    return at_ != end_;
  }

  template <class Number>
  Number next() {
    Number number = 0;
    const auto [end, error] = std::from_chars(at_, end_, number);
    if (error != std::errc()) throw std::runtime_error("a value has something other than numbers");
    at_ = end;
    return number;
  }

 private:
  const char *at_, *end_;
};

template <class Number>
void append_bytes(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

CrateAttribute::CrateAttribute(CrateFile& crate, pxr::SdfPath attribute, const pxr::SdfValueTypeName& type)
    : crate_(crate), attribute_(std::move(attribute)), layout_(layout_of(type)), is_array_(type.IsArray()) {}

CrateAttribute::Layout CrateAttribute::layout_of(const pxr::SdfValueTypeName& type) {
  static const std::map<std::string, Layout> kLayouts{{"bool", {1, Scalar::kBool}},
                                                      {"int", {3, Scalar::kInt}},
                                                      {"int64_t", {5, Scalar::kInt64}},
                                                      {"float", {8, Scalar::kFloat}},
                                                      {"double", {9, Scalar::kDouble}},
                                                      {"GfMatrix4d", {15, Scalar::kDouble, 16}},
                                                      {"GfQuatd", {16, Scalar::kDouble, 4, true}},
                                                      {"GfQuatf", {17, Scalar::kFloat, 4, true}},
                                                      {"GfQuath", {18, Scalar::kHalf, 4, true}},
                                                      {"GfVec2f", {20, Scalar::kFloat, 2}},
                                                      {"GfVec3d", {23, Scalar::kDouble, 3}},
                                                      {"GfVec3f", {24, Scalar::kFloat, 3}},
                                                      {"GfVec3h", {25, Scalar::kHalf, 3}},
                                                      {"GfVec4f", {28, Scalar::kFloat, 4}}};
  const auto found = kLayouts.find(type.GetScalarType().GetCPPTypeName());
  if (found != kLayouts.end()) return found->second;
  throw std::runtime_error("cannot write values of the type " + type.GetAsToken().GetString());
}

// OpenUSD's own parser also narrows from a double.
void CrateAttribute::add_number(double number) {
  switch (layout_.scalar) {
    case Scalar::kBool: return append_bytes(value_, number != 0);
    case Scalar::kInt: return append_bytes(value_, static_cast<std::int32_t>(number));
    case Scalar::kInt64: return append_bytes(value_, static_cast<std::int64_t>(number));
    case Scalar::kHalf: return append_bytes(value_, pxr::GfHalf(static_cast<float>(number)).bits());
    case Scalar::kFloat: return append_bytes(value_, static_cast<float>(number));
    case Scalar::kDouble: return append_bytes(value_, number);
  }
}

void CrateAttribute::add_text(std::string_view text) {
  add_sample(NumberText(text).next<double>(), rep_of_text(text.substr(text.find(' '))));
}

void CrateAttribute::add_sample(double time, ValueRep value) {
  if (!times_.empty() && time <= times_.back())
    throw std::runtime_error("the time samples of " + attribute_.GetAsString() + " are out of order");
  times_.push_back(time);
  values_.push_back(value);
}

ValueRep CrateAttribute::rep_of_text(std::string_view text) {
  NumberText numbers(text);
  std::size_t count = 0;
  for (; numbers.has_more(); ++count) {
    if (layout_.scalar == Scalar::kInt64) {
      append_bytes(value_, numbers.next<std::int64_t>());  // an id may have more digits than a double
    } else {
      add_number(numbers.next<double>());
    }
  }
  return end_value(count);
}

void CrateAttribute::add_tuples(std::span<const double> numbers) {
  for (; numbers.size() > layout_.width; numbers = numbers.subspan(1 + layout_.width)) {
    for (const double number : numbers.subspan(1, layout_.width)) add_number(number);
    add_sample(numbers[0], end_value(layout_.width));
  }
}

ValueRep CrateAttribute::end_value(std::size_t numbers) {
  const std::size_t items = numbers / layout_.width;
  if (numbers % layout_.width != 0 || (!is_array_ && items != 1))
    throw std::runtime_error("a value of " + attribute_.GetAsString() + " makes no sense");
  if (layout_.is_rotation && items > 0) {
    const std::size_t size = value_.size() / items;
    for (char* item = value_.data(); item != value_.data() + value_.size(); item += size)
      std::rotate(item, item + size / layout_.width, item + size);
  }
  ValueRep rep = rep_of_type(layout_.type);
  if (!values_.empty() && value_ == latest_value_) {
    rep = values_.back();
  } else if (is_array_) {
    rep |= kArrayRep | (items == 0 ? 0 : crate_.append_array(items, value_));
  } else if (std::uint32_t small = 0; value_.size() <= sizeof small) {
    std::memcpy(&small, value_.data(), value_.size());
    rep |= kInlinedRep | small;
  } else {
    rep |= crate_.append(value_);
  }
  latest_value_.swap(value_);
  value_.clear();
  return rep;
}

}  // namespace kiln::usd
