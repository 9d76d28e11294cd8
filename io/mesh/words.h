// Lines, words and numbers in a text file.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

// Goes through the lines that have words, and leaves out comments that begin with #.
class WordLines {
 public:
  WordLines(std::string_view text, std::string file, std::string_view separators = " \t");

  bool next();  // false at the end
  const std::vector<std::string_view>& words() const { return words_; }
  std::string_view rest() const { return rest_; }  // the text after this line

  double number(std::size_t word) const;  // finite
  [[noreturn]] void fail(const std::string& message) const;

 private:
  void split(std::string_view line);

  std::string_view rest_;
  std::string file_;
  std::string_view separators_;
  std::size_t line_ = 0;
  std::vector<std::string_view> words_;
};

std::optional<double> parse_number(std::string_view word);

}  // namespace kiln
