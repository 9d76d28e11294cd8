#pragma once

#include <cstdint>
#include <deque>
#include <vector>

namespace kiln::api {

// A value for each tick below `end`, of which the oldest can be forgotten.
template <class Value>
class TickList {
 public:
  std::int64_t first() const { return first_; }
  std::int64_t end() const { return first_ + static_cast<std::int64_t>(values_.size()); }
  bool has(std::int64_t tick) const { return tick >= first_ && tick < end(); }

  Value& operator[](std::int64_t tick) { return values_[tick - first_]; }
  const Value& operator[](std::int64_t tick) const { return values_[tick - first_]; }

  void push_back(Value value) { values_.push_back(std::move(value)); }

  // Takes those that follow on from its own and lie below `limit`. The first of `values` is that of `tick`.
  void extend(std::int64_t tick, const std::vector<Value>& values, std::int64_t limit) {
    while (tick <= end() && end() < limit && end() - tick < std::ssize(values)) push_back(values[end() - tick]);
  }

  void forget_before(std::int64_t tick) {
    for (; first_ < tick && !values_.empty(); ++first_) values_.pop_front();
  }
  void cut_at(std::int64_t tick) { values_.resize(tick - first_); }

 private:
  std::int64_t first_ = 0;
  std::deque<Value> values_;
};

}  // namespace kiln::api
