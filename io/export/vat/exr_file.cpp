#include "io/export/vat/exr_file.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

namespace kiln {

void write_exr(AtomicFile& file, std::span<const Rgba> texels, std::size_t width) {
  const auto height = static_cast<int>(texels.size() / width);
  Imf::Header header(static_cast<int>(width), height);
  header.compression() = Imf::ZIP_COMPRESSION;
  Imf::FrameBuffer buffer;
  const float* first = texels.front().data();
  for (const char* channel : {"R", "G", "B", "A"}) {
    header.channels().insert(channel, Imf::Channel(Imf::FLOAT));
    buffer.insert(channel, Imf::Slice::Make(Imf::FLOAT, first++, header.dataWindow(), sizeof(Rgba)));
  }
  Imf::StdOSStream stream;  // the library goes back to fill in its index, which an output that is a pipe cannot do
  {
    Imf::OutputFile image(stream, header, 0);
    image.setFrameBuffer(buffer);
    image.writePixels(height);
  }
  file.write(stream.str());
}

}  // namespace kiln
