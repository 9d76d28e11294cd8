// The value or the time samples of one attribute, as kiln sends them and as a crate holds them.
#pragma once

#include <span>

#include "io/kiln_usd/crate_file.h"

namespace kiln::usd {

class CrateAttribute {
 public:
  // Throws unless the type is made of numbers.
  CrateAttribute(CrateFile& crate, pxr::SdfPath attribute, const pxr::SdfValueTypeName& type);

  // These take what UsdRecord::kValue, kTextSample and kTuples hold.
  void set_value(std::string_view text) { crate_.add_value(attribute_, rep_of_text(text)); }
  void add_text(std::string_view text);
  void add_tuples(std::span<const double> numbers);

  void finish() { crate_.add_samples(attribute_, times_, values_); }

 private:
  enum class Scalar : std::uint8_t { kBool, kInt, kInt64, kHalf, kFloat, kDouble };
  struct Layout {
    int type = 0;  // its number in a crate
    Scalar scalar = Scalar::kDouble;
    std::size_t width = 1;
    bool is_rotation = false;  // its first number in text is its last in a crate
  };

  static Layout layout_of(const pxr::SdfValueTypeName& type);
  void add_number(double number);
  ValueRep rep_of_text(std::string_view text);
  ValueRep end_value(std::size_t numbers);
  void add_sample(double time, ValueRep value);

  CrateFile& crate_;
  pxr::SdfPath attribute_;
  Layout layout_;
  bool is_array_;
  std::string value_, latest_value_;
  std::vector<double> times_;
  std::vector<ValueRep> values_;
};

}  // namespace kiln::usd
