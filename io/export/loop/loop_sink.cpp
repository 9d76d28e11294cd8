#include "io/export/loop/loop_sink.h"

#include "io/export/loop/looped_shot.h"

namespace kiln {

void LoopSink::begin(const Shot& shot) {
  span_ = LoopSpan::cut_from(shot.timing, seconds_);
  looped_ = looped_shot(shot, span_);
  head_ = std::make_unique<FrameSpool>(output_, looped_);
  tail_ = std::make_unique<FrameSpool>(output_, looped_);
  mixer_ = std::make_unique<FrameMixer>(looped_, span_);
  for (FrameSink* sink : sinks_) sink->begin(looped_);
}

void LoopSink::add(const Frame& frame) {
  if (added_ <= span_.last()) head_->add(frame);
  if (added_ >= span_.last()) tail_->add(frame);
  mixer_->survey(added_++, frame);
}

void LoopSink::finish() {
  for (std::int64_t sample = 0; sample <= span_.last(); ++sample) {
    const Frame frame =
        mixer_->mix(sample, head_->take(), sample < span_.overlap ? std::optional(tail_->take()) : std::nullopt);
    for (FrameSink* sink : sinks_) sink->add(frame);
  }
  head_.reset();
  tail_.reset();
  for (FrameSink* sink : sinks_) sink->finish();
  for (const std::string& warning : mixer_->warnings()) warn_(warning);
}

}  // namespace kiln
