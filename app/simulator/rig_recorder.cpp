#include <tactus/app/simulator/rig_recorder.hpp>

namespace tactus::detail {

std::string RigRecorder::take() {
    for (ByteReader in(Bytes(recording_).first(match_.recorder().take(recording_)));
         !in.at_end();) {
        const RecordingSection section = RecordingSection::read(in);
        if (!writer_) {
            RecordingTitle title = RecordingTitle::of(match_.map());
            title.match = match_.plan().id;
            title.epoch = match_.plan().epoch;
            title.host = "simulator";
            writer_.emplace(std::move(title), key_, section);
        } else if (section.kind == RecordingSection::Kind::opening) {
            throw std::runtime_error(
                "the match's steps outgrew its buffer, so the recording broke off");
        } else {
            writer_->add(section);
        }
    }
    return writer_->take();
}

std::string RigRecorder::finish() {
    match_.recorder().close();
    const std::string rest = take();
    writer_->finish(RecordingEnd::match_ended);
    return rest + writer_->take();
}

}  // namespace tactus::detail
