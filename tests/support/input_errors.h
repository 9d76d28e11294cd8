#pragma once

#include <gtest/gtest.h>

#include <string>

#include "core/base/error.h"

namespace kiln {

// The message of the InputError that `work` throws, or "accepted".
template <class Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline testing::AssertionResult says(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "<" << text << "> does not hold <" << part << ">";
}

}  // namespace kiln
