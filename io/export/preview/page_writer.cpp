#include "io/export/preview/page_writer.h"

#include "io/platform/encoding.h"

namespace kiln {
namespace {

constexpr std::string_view kStyleMark = "<!-- style -->", kDataMark = "<!-- data -->";
constexpr std::string_view kOwnScriptTag = R"(<script type="module">)";

void write_script(AtomicFile& file, std::string_view tag, std::string_view content) {
  file.write(tag);
  file.write(content);
  file.write("</script>\n");
}

std::string data_tag(std::string_view type, std::string_view class_name) {
  return std::string("<script type=\"").append(type).append("\" class=\"").append(class_name).append("\">");
}

// With no "<" in it, no name can end the script element or open a comment.
std::string safe_in_script(std::string_view json) {
  std::string text;
  for (const char c : json) text += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
  return text;
}

}  // namespace

void write_page_start(AtomicFile& file, const PageSource& source) {
  const std::string_view start = source.markup.substr(0, source.markup.find(kDataMark));
  const std::size_t style = start.find(kStyleMark);
  file.write(start.substr(0, style));
  file.write("<style>" + std::string(source.style) + "</style>");
  file.write(start.substr(style + kStyleMark.size()));
  write_script(file, "<script>", kThreeScript);
}

void write_page_end(AtomicFile& file, const PageSource& source) {
  write_script(file, kOwnScriptTag, source.script);
  file.write(source.markup.substr(source.markup.find(kDataMark) + kDataMark.size()));
}

void write_page_bytes(AtomicFile& file, std::string_view class_name, std::string_view bytes) {
  write_script(file, data_tag("text/plain", class_name), base64(bytes));
}

void write_page_json(AtomicFile& file, std::string_view class_name, const JsonLine& json) {
  write_script(file, data_tag("application/json", class_name), safe_in_script(json.str()));
}

std::string_view preview_data(std::string_view page) {
  const std::size_t first = page.find("<script type="), end = page.find(kOwnScriptTag);
  return end == std::string_view::npos ? std::string_view() : page.substr(first, end - first);
}

}  // namespace kiln
