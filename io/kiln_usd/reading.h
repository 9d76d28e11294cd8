// One reading of a stage, and the parts that its reply is made of.
#pragma once

#include <pxr/base/tf/errorMark.h>
#include <pxr/usd/usd/attribute.h>
#include <pxr/usd/usd/prim.h>
#include <pxr/usd/usd/stage.h>

#include <nlohmann/json.hpp>
#include <set>
#include <span>

namespace kiln::usd {

using Json = nlohmann::json;

// The message gives the cause and the fix. kiln puts the file's name before it.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void refuse_if_any(const pxr::TfErrorMark& errors, const std::string& what);

// The bytes of an array of plain numbers, or of vectors of them.
template <class Array>
Json packed(const Array& items) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(items.data());
  return Json::binary({bytes, bytes + items.size() * sizeof(typename Array::value_type)});
}

// The fallback serves if the attribute is missing, or has no value of that type.
template <class T>
T value_of(const pxr::UsdAttribute& attribute, pxr::UsdTimeCode time, T fallback = {}) {
  pxr::VtValue value;
  if (!attribute || !attribute.Get(&value, time) || value.Cast<T>().IsEmpty()) return fallback;
  return value.UncheckedGet<T>();
}

// A list in the reply, which holds equal items once.
class Table {
 public:
  Table() = default;
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  std::size_t add(Json item);  // returns its index
  const Json& operator[](std::size_t index) const { return items_[index]; }
  Json take() { return std::move(items_); }

 private:
  Json items_ = Json::array();
  std::multimap<std::size_t, std::size_t> by_hash_;
};

class Reading {
 public:
  Reading(const pxr::UsdStageRefPtr& opened, const pxr::TfToken& wanted);

  const pxr::UsdStageRefPtr stage;
  const pxr::TfToken purpose;
  const double start;  // the time code that is time 0. Whatever is not played is read there.
  Table meshes, materials, images, surfaces;

  double seconds(double time_code) const { return (time_code - start) / stage->GetTimeCodesPerSecond(); }
  Json packed_seconds(std::vector<double> time_codes) const;

  // Of an attribute's samples; none unless it may change.
  std::vector<double> time_codes_of(const pxr::UsdAttribute& attribute);

  // `remark` says what was left out or assumed. kiln gives each remark once, with the first few of its prims.
  void note(const pxr::SdfPath& prim, const std::string& remark) { notes_[remark].insert(prim.GetAsString()); }
  void note(const pxr::UsdPrim& prim, const std::string& remark) { note(prim.GetPath(), remark); }

  void move_tables_to(Json& reply);

 private:
  std::map<std::string, std::set<std::string>> notes_;
};

// The stage's unit, up axis and start.
Json conventions_of(Reading& reading);

// The same for all the instances that share the prim.
pxr::SdfPath shared_path(const pxr::UsdPrim& prim);

std::vector<double> united(const std::vector<double>& rising, const std::vector<double>& others);

}  // namespace kiln::usd
