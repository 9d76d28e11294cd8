#include <algorithm>

#include "io/scene/form.h"
#include "io/scene/scene_schema.h"

namespace kiln {
namespace {

constexpr std::string_view kOpening = R"(# Scene keys

Every key of a [scene](scene.md). This page is generated from the declarations in `core/scene/spec`.

- `length` stands for the scene's `units`. All other units are SI, whatever the scene's.
- A vector is `[x, y, z]`. A range holds for each number in it. Where none is given, the limit is 10¹⁵ either way.
- A `position` that is left out is the origin, and a `rotation` none.
- A shape is one of the types that the scene's `shapes` lists.
- A name may be a pattern wherever it chooses several things: a `*` stands for any run of characters.
- Times are on the physics clock, which reads `pre_roll` at the first frame.
)";

std::string in_code(std::string_view text) { return "`" + std::string(text) + "`"; }

std::string series_of(const std::vector<std::string>& texts, std::string_view last_joint = "or") {
  return listed(std::vector<std::string_view>(texts.begin(), texts.end()), last_joint);
}

// As one would type it: 1e7, and not 10000000 or 1e+07.
std::string bound_text(double bound) {
  if (bound == 0 || (std::abs(bound) >= 1e-3 && std::abs(bound) < 1e6)) return number_text(bound);
  char digits[32];
  const std::string text(digits, std::to_chars(digits, std::end(digits), bound, std::chars_format::scientific, 1).ptr);
  const std::size_t exponent = text.find('e');
  return number_text(*parse_number<double>(text.substr(0, exponent))) + "e" +
         std::to_string(std::stoi(text.substr(exponent + 1)));
}

std::string range_text(const Range& range) {
  const bool has_low = range.low != Range().low, has_high = range.high != Range().high;
  const std::string low = bound_text(range.low), high = bound_text(range.high);
  if (range.low == range.high) return low;
  if (range.above_low) return "above " + low + (has_high ? ", up to " + high : "");
  return has_high ? low + " to " + high : has_low ? low + " or more" : "";
}

// A table for each object, in the order in which the scene's keys lead to them.
class PageWriter {
 public:
  std::string page() {
    std::string text(kOpening);
    std::vector<const Form*> waiting{&form_of<spec::Scene>()};
    while (!waiting.empty()) {
      const Form& form = *waiting.back();
      waiting.pop_back();
      if (std::ranges::count(written_, &form) > 0) continue;
      written_.push_back(&form);
      linked_.clear();
      text += table(form);
      waiting.insert(waiting.end(), linked_.rbegin(), linked_.rend());
    }
    return text;
  }

 private:
  std::string link(const Form& form, std::string_view text = {}) {
    linked_.push_back(&form);
    std::string anchor = lower_case(form.about->title);
    std::erase(anchor, ':');
    std::ranges::replace(anchor, ' ', '-');
    return "[" + (text.empty() ? lower_case(form.about->title) : in_code(text)) + "](#" + anchor + ")";
  }

  std::string form_text(const Form& form) {
    if (&form == &form_of<Vec3>()) return "vector";
    if (&form == &form_of<spec::Name>()) return "name";
    if (&form == &form_of<spec::FilePath>()) return "path";
    if (&form == &form_of<spec::Moment>()) return link(form_of<spec::FrameNumber>());
    if (&form == &form_of<spec::Shape>() && written_.size() > 1) return "shape";  // the types stand once
    std::vector<std::string> parts;
    switch (form.kind) {
      case Form::Kind::kBoolean: return "`true` or `false`";
      case Form::Kind::kNumber: return "number";
      case Form::Kind::kInteger: return "whole number";
      case Form::Kind::kText: return "text";
      case Form::Kind::kKeyword: std::ranges::transform(form.words, std::back_inserter(parts), in_code); break;
      case Form::Kind::kList:
        if (form.length != 0) return std::to_string(form.length) + " " + form_text(form.parts[0]()) + "s";
        return (form.may_be_bare ? "one or a list: " : "list: ") + form_text(form.parts[0]());
      case Form::Kind::kNamed: return "by name: " + form_text(form.parts[0]());
      case Form::Kind::kObject: return link(form, form.about->type);
      case Form::Kind::kChoice:
        for (const FormOf part : form.parts) parts.push_back(form_text(part()));
    }
    return series_of(parts);
  }

  void add_rows(const Form& form, std::string& rows, std::vector<std::string>& groups) {
    for (const auto& [key, part] : form.members) {
      if (key == nullptr && part().about->title.empty()) add_rows(part(), rows, groups);
      if (key == nullptr && !part().about->title.empty()) groups.push_back(link(part()));
      if (key == nullptr) continue;
      const std::string range = range_text(key->range);
      const bool has_syntax = !key->written.pattern.empty();  // then "text" would not say enough
      const std::string cells[] = {
          in_code(key->name) + (key->alias.empty() ? "" : " or " + in_code(key->alias)),
          has_syntax ? std::string(key->written.text) : form_text(part()) + (range.empty() ? "" : ", " + range),
          std::string(key->unit.symbol), key->required ? "required" : default_text(part(), *key),
          std::string(key->description)};
      for (const std::string& cell : cells) rows += "| " + cell + (cell.empty() ? "" : " ");
      rows += "|\n";
    }
  }

  std::string table(const Form& form) {
    std::string rows;
    std::vector<std::string> groups;
    add_rows(form, rows, groups);
    std::string about(form.about->description);
    if (!form.about->type.empty()) about = "`\"type\": " + in_quotes(form.about->type) + "`. " + about;
    if (!groups.empty()) about += " It also takes the keys of " + series_of(groups, "and") + ".";
    return "\n## " + std::string(form.about->title) + "\n" + (about.empty() ? "" : "\n" + about + "\n") +
           (rows.empty() ? ""
                         : "\n| key | value | unit | default | meaning |\n| --- | --- | --- | --- | --- |\n" + rows);
  }

  std::vector<const Form*> written_, linked_;
};

}  // namespace

std::string scene_keys_page() { return PageWriter().page(); }

}  // namespace kiln
