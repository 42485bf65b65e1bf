#include <fmt/core.h>

#include <tactus/control/host/host_uploads.hpp>
#include <tactus/control/storage/objects/stored_events.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// Within the 30 s that Kubernetes allows a process by default.
constexpr Duration last_uploads_patience = 20s;
constexpr Duration last_uploads_poll_interval = 20ms;

}  // namespace

HostUploads::HostUploads(ObjectStore& store, Recorder& recorder, EventQueue* events,
                         HistoryStore& history, HistoryWriter& writer, int threads)
    : store_(store),
      recorder_(recorder),
      events_(events),
      history_(history),
      writer_(writer),
      recordings_(recorder.folder(), store),
      event_sender_(std::bind_front(&HostUploads::send_events, this)) {
    const Duration interval = store.settings().upload_interval;
    uploaders_.emplace_back(
        "recordings", [this] { return recordings_.waiting(); }, interval, threads);
    if (events != nullptr) {
        uploaders_.emplace_back(
            "events", [this] { return events_->waiting(event_sender_); }, interval, threads);
    }
    log(LogLevel::info,
        fmt::format("recordings{} go to {}/{}", events != nullptr ? " and events" : "",
                    store.name(), store.settings().prefix));
}

std::uint64_t HostUploads::send_events(MatchId match, std::vector<EventRow> events,
                                       const std::stop_token& stop) {
    // Their key has the day in the match's row, which may itself be on its way.
    std::optional<MatchRecord> record = history_.find(match);
    if (!record) {
        if (!writer_.flush()) {
            throw std::runtime_error("the database does not have their match yet");
        }
        record = history_.find(match);
    }
    const WallTime created_at = record ? record->created_at : events.front().time;
    return put_events(store_, match, created_at, std::move(events), stop);
}

void HostUploads::flush() {
    recorder_.flush();
    if (events_ != nullptr) {
        events_->flush();
    }
}

bool HostUploads::are_done() {
    flush();
    if (!std::exchange(is_hurried_, true)) {
        std::ranges::for_each(uploaders_, &Uploader::hurry);
    }
    if (std::ranges::any_of(uploaders_, &Uploader::is_stuck) &&
        !std::exchange(has_logged_wait_, true)) {
        log(LogLevel::warning, "the drain waits for the object store " + store_.name());
    }
    return std::ranges::all_of(uploaders_, &Uploader::is_caught_up);
}

void HostUploads::finish() {
    flush();
    std::ranges::for_each(uploaders_, &Uploader::hurry);
    const Instant deadline = SystemClock().now() + last_uploads_patience;
    for (const Uploader& uploader : uploaders_) {
        while (!uploader.is_caught_up() && !uploader.is_stuck() && SystemClock().now() < deadline) {
            std::this_thread::sleep_for(last_uploads_poll_interval);
        }
    }
    if (const std::uint64_t left = figures().uploads.bytes_waiting; left > 0) {
        log(LogLevel::warning,
            fmt::format("{} bytes wait for the object store, until the next start on this folder",
                        left));
    }
}

StorageFigures HostUploads::figures() const {
    UploadFigures total;
    for (const Uploader& uploader : uploaders_) {
        const UploadFigures own = uploader.figures();
        total.is_failing = total.is_failing || own.is_failing;
        total.uploads += own.uploads;
        total.bytes_sent += own.bytes_sent;
        total.failures += own.failures;
        total.bytes_waiting += own.bytes_waiting;
        total.longest_wait = std::max(total.longest_wait, own.longest_wait);
    }
    return {total, events_ != nullptr ? events_->events_dropped() : 0};
}

}  // namespace tactus::detail
