#include "io/jobs/golden/failure_page.h"

#include "io/cache/cache_reader.h"
#include "io/export/preview/preview.h"

namespace kiln {
namespace {

void write_bake_into(AtomicFile& page, const std::filesystem::path& cache) {
  CacheReader reader(cache);
  const std::unique_ptr<FrameSink> sink = make_preview_data_sink(page, {});
  sink->begin(reader.shot());
  for (std::int64_t sample = 0; sample < reader.frame_count(); ++sample) sink->add(reader.read(sample));
  sink->finish();
}

}  // namespace

std::string write_failure_page(const std::filesystem::path& kept, const std::filesystem::path& golden,
                               std::span<const std::string> findings) {
  const bool has_old = golden.extension() == ".kiln" && std::filesystem::exists(golden);
  AtomicFile page(std::filesystem::path(kept).replace_extension(".html"));
  write_page_start(page, kPreviewSource);
  write_bake_into(page, kept);
  if (has_old) {
    page.write("<template id=\"golden\">\n");
    write_bake_into(page, golden);
    page.write("</template>\n");
  }
  JsonList lines;
  for (const std::string& finding : findings) lines.add(finding);
  write_page_json(page, "failure", JsonLine().text("test", kept.stem().string()).list("findings", lines));
  write_page_end(page, kPreviewSource);
  page.commit();
  return "the page " + page.path().filename().string() + " shows the new bake" + (has_old ? " and the golden" : "");
}

}  // namespace kiln
