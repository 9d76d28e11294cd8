#include "io/jobs/wedge/results.h"

#include "core/text/text.h"
#include "io/export/csv.h"
#include "io/export/preview/page_writer.h"
#include "io/json/json_document.h"
#include "io/json/json_text.h"
#include "io/platform/input_file.h"

namespace kiln {
namespace {

constexpr int kWedgePageVersion = 1;

// A wedge's numbers and truth values are meant as such.
std::string value_field(const std::string& value) {
  const std::optional<double> number = parse_number<double>(value);
  return (number && std::isfinite(*number)) || value == "true" || value == "false" ? value : csv_field(value);
}

JsonLine describe_variation(const Wedge& wedge, std::size_t index, const VariationResult& result) {
  JsonList values;
  for (std::size_t axis = 0; axis < wedge.axes.size(); ++axis) values.add(wedge.value(index, axis));
  JsonLine line;
  line.number("index", static_cast<double>(index)).text("folder", wedge.name(index)).list("values", values);
  line.text("status", result.word()).text("note", result.note).boolean("baked", result.is_baked());
  if (!result.is_baked()) return line;
  return line.number("outcomes", static_cast<double>(result.outcomes))
      .number("outcomes_met", static_cast<double>(result.outcomes_met))
      .number("warnings", static_cast<double>(result.warnings))
      .number("awake_at_end", result.awake_at_end)
      .number("deepest_overlap", result.deepest_overlap)
      .text("units", result.units);
}

JsonLine describe_wedge(const Wedge& wedge, std::span<const VariationResult> results) {
  JsonList axes, variations;
  for (std::size_t axis = 0; axis < wedge.axes.size(); ++axis) {
    JsonList values;
    for (const std::string& value : wedge.axes[axis].values) values.add(value);
    axes.add(JsonLine().text("path", wedge.axes[axis].path).text("label", wedge.label(axis)).list("values", values));
  }
  for (std::size_t i = 0; i < results.size(); ++i) variations.add(describe_variation(wedge, i, results[i]));
  return JsonLine()
      .number("kiln_wedge_page", kWedgePageVersion)
      .text("scene", wedge.scene.filename().string())
      .list("axes", axes)
      .list("variations", variations);
}

}  // namespace

VariationResult read_variation_result(const std::filesystem::path& report) {
  const JsonDocument document(report);
  const JsonValue root = document.root(), warnings = root.at("warnings");
  VariationResult result{.status = VariationStatus::kDone,
                         .outcomes = root.at("outcomes").size(),
                         .warnings = warnings.size(),
                         .awake_at_end = root.at("awake_at_end").number(),
                         .deepest_overlap = root.at("overlap").at("deepest").at("value").number(),
                         .units = root.at("units").text()};
  for (const JsonValue& outcome : root.at("outcomes").items()) {
    if (outcome.at("met").boolean()) {
      ++result.outcomes_met;
      continue;
    }
    result.status = VariationStatus::kMissed;
    result.note += (result.note.empty() ? "" : "; ") + outcome.at("miss").text();
  }
  if (result.note.empty() && warnings.size() > 0) result.note = warnings.item(0).at("message").text();
  return result;
}

std::string wedge_csv(const Wedge& wedge, std::span<const VariationResult> results) {
  std::string text = "index,folder";
  for (const WedgeAxis& axis : wedge.axes) text += "," + csv_field(axis.path);
  text += ",status,outcomes,outcomes_met,warnings,awake_at_end,deepest_overlap,note\n";
  for (std::size_t index = 0; index < results.size(); ++index) {
    const VariationResult& result = results[index];
    text += std::to_string(index) + "," + csv_field(wedge.name(index));
    for (std::size_t axis = 0; axis < wedge.axes.size(); ++axis) text += "," + value_field(wedge.value(index, axis));
    text.append(",").append(result.word());
    if (result.is_baked()) {
      append_csv_numbers(text, {static_cast<double>(result.outcomes), static_cast<double>(result.outcomes_met),
                                static_cast<double>(result.warnings), result.awake_at_end, result.deepest_overlap});
    } else {
      text += ",,,,,";
    }
    text += "," + csv_field(result.note) + "\n";
  }
  return text;
}

std::size_t write_wedge_page(AtomicFile& file, const Wedge& wedge, std::span<const VariationResult> results,
                             std::size_t most_bytes) {
  write_page_start(file, kWedgeSource);
  std::size_t left_out = 0, room = most_bytes;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (!results[index].is_baked()) continue;
    const std::filesystem::path path = wedge.folder_of(index) / kVariationPreview;
    if (std::filesystem::file_size(path) > room) {
      ++left_out;
      continue;
    }
    const std::string preview = read_input(path, most_bytes);
    const std::string_view bake = preview_data(preview);
    room -= std::min(room, bake.size());
    file.write("<template id=\"bake-" + std::to_string(index) + "\">\n");
    file.write(bake);
    file.write("</template>\n");
  }
  write_page_json(file, "wedge", describe_wedge(wedge, results));
  write_page_end(file, kWedgeSource);
  return left_out;
}

}  // namespace kiln
