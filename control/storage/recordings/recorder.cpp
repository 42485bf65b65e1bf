#include <fstream>

#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/control/support/keys.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {

Recorder::Recorder(const RecordingSettings& settings, const std::filesystem::path& data_dir,
                   std::string host_id, int threads)
    : shared_{settings, std::move(host_id)}, folder_(data_dir / "recordings", settings) {
    if (settings.is_enabled) {
        const std::string public_key =
            to_hex(shared_.key.emplace(load_or_create_signing_seed(data_dir)).public_key());
        std::ofstream(data_dir / "signing-key.pub") << public_key << '\n';
        log(LogLevel::info, "recordings are signed with the public key " + public_key);
    }
    for (int index = 0; index < (settings.is_enabled ? threads : 1); ++index) {
        threads_.emplace_back(shared_, folder_);
    }
}

RecordingThread& Recorder::thread_of(MatchId match) {
    return threads_[(mix(match.value) >> 32) % threads_.size()];
}

RecorderFigures Recorder::figures() const {
    RecorderFigures total{.bytes_kept = folder_.bytes()};
    for (const RecordingThread& thread : threads_) {
        const RecorderFigures own = thread.figures();
        total.bytes_written += own.bytes_written;
        total.files_expired += own.files_expired;
        total.failures += own.failures;
    }
    return total;
}

}  // namespace tactus::detail
