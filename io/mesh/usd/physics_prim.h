// One prim's physics schemas and their values. Getters give the fallback for what is not authored, and throw InputError
// for a value of the wrong type or out of range.
#pragma once

#include <set>

#include "core/base/range.h"
#include "core/math/quat.h"
#include "io/usd/reply.h"

namespace kiln::usd {

class PhysicsPrim {
 public:
  explicit PhysicsPrim(const Reply& given) : given_(given) {}

  const Reply& given() const { return given_; }
  std::string path() const { return given_.at("path"); }
  std::string type() const { return given_.at("type"); }
  bool has(const std::string& schema);

  bool flag(const std::string& name, bool fallback);
  double number(const std::string& name, double fallback, const Range& range = {-kInfinity, kInfinity});
  std::string token(const std::string& name, const std::string& fallback);
  int axis(const std::string& name);                    // x, y or z, and by default x
  std::optional<Vec3> vector(const std::string& name);  // nothing if it is infinite, which stands for unset
  Quat rotation(const std::string& name);
  std::vector<std::string> targets(const std::string& name);

  // Of what no getter was asked for.
  std::vector<std::string> remarks() const;

  [[noreturn]] void fail(const std::string& message) const;

 private:
  // Null if it is not authored.
  const Reply* find(const std::string& name, bool (*is_right)(const Reply&), const char* expected);

  const Reply& given_;
  std::set<std::string> asked_;
};

}  // namespace kiln::usd
