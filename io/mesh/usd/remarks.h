// What a stage's reader left out or assumed. A set has thousands of prims, so each remark is made once.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace kiln::usd {

class Remarks {
 public:
  void add(const std::string& prim, const std::string& remark) { prims_[remark].insert(prim); }

  // Each with the first few of its prims.
  std::vector<std::string> notes() const;

 private:
  std::map<std::string, std::set<std::string>> prims_;  // by remark
};

}  // namespace kiln::usd
