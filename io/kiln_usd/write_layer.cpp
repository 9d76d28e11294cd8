#include "io/kiln_usd/write_layer.h"

#include <pxr/usd/sdf/schema.h>

#include "io/kiln_usd/crate_attribute.h"
#include "io/usd/protocol.h"

namespace kiln::usd {
namespace {

class RecordReader {
 public:
  explicit RecordReader(std::FILE* input) : input_(input) {}

  UsdRecord next() {
    UsdRecordHead head;
    fill(&head, sizeof head);
    size_ = head.bytes;
    if (size_ >= record_.size() * sizeof(double)) record_.resize(size_ / sizeof(double) + 1);
    fill(record_.data(), size_);
    return static_cast<UsdRecord>(head.kind);
  }

  std::string_view text() const { return bytes_in(record_).substr(0, size_); }
  std::span<const double> numbers() const { return {record_.data(), size_ / sizeof(double)}; }

 private:
  void fill(void* into, std::size_t bytes) {
    if (std::fread(into, 1, bytes, input_) != bytes) throw std::runtime_error("the layer ends too soon");
  }

  std::FILE* input_;
  std::vector<double> record_;  // so that it is aligned for them
  std::size_t size_ = 0;
};

}  // namespace

void write_layer(std::FILE* input, const std::string& file) {
  CrateFile crate(file);
  RecordReader records(input);
  pxr::SdfPath prim = pxr::SdfPath::AbsoluteRootPath();
  std::unique_ptr<CrateAttribute> attribute;
  for (UsdRecord kind = records.next();; kind = records.next()) {
    if (attribute && kind == UsdRecord::kValue) {
      attribute->set_value(records.text());
    } else if (attribute && kind == UsdRecord::kTextSample) {
      attribute->add_text(records.text());
    } else if (attribute && kind == UsdRecord::kTuples) {
      attribute->add_tuples(records.numbers());
    } else if (attribute) {
      std::exchange(attribute, nullptr)->finish();
    }
    if (kind == UsdRecord::kLayer) break;
    if (kind == UsdRecord::kOpenPrim) prim = prim.AppendChild(pxr::TfToken(std::string(records.text())));
    if (kind == UsdRecord::kClosePrim) prim = prim.GetParentPath();
    if (kind == UsdRecord::kAttribute) {
      const std::vector<std::string> words = pxr::TfStringTokenize(std::string(records.text()));
      const pxr::SdfValueTypeName type = pxr::SdfSchema::GetInstance().FindType(words.at(words.size() - 2));
      attribute = std::make_unique<CrateAttribute>(crate, prim.AppendProperty(pxr::TfToken(words.back())), type);
    }
  }
  const pxr::SdfLayerRefPtr rest = pxr::SdfLayer::CreateAnonymous(".usda");
  if (!rest->ImportFromString(std::string(records.text()))) throw std::runtime_error("OpenUSD cannot parse the layer");
  crate.finish(rest);
}

}  // namespace kiln::usd
