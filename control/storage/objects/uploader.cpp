#include <fmt/core.h>

#include <tactus/control/storage/objects/uploader.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration upload_round_interval = 250ms;

/// After a round in which nothing could be sent, the pause doubles up to this.
constexpr Duration longest_upload_pause = 8s;

/// So many in a row end a round: the fault is the store's, and not one file's.
constexpr int failures_that_end_a_round = 4;

constexpr Duration upload_warning_interval = 1min;

}  // namespace

Uploader::Uploader(std::string what, Waiting waiting, Duration interval, int threads)
    : what_(std::move(what)), waiting_(std::move(waiting)), interval_(interval) {
    for (int index = 0; index < threads; ++index) {
        senders_.emplace_back("uploads");
    }
    thread_.emplace("uploads", upload_round_interval, [this] { run_round(); });
}

void Uploader::hurry() {
    hurried_at_ = SystemClock().now();
}

std::vector<Upload> Uploader::due_by(Instant time) const {
    std::vector<Upload> due = waiting_();
    std::erase_if(due, [&](const Upload& one) { return !one.is_finished && one.since > time; });
    return due;
}

void Uploader::run_round() {
    const Instant began = SystemClock().now();
    if (began < next_round_ && is_stuck()) {
        return;
    }
    std::vector<Upload> due = due_by(std::max(began - interval_, hurried_at_.load()));
    if (due.empty()) {
        return;
    }
    // The oldest are the first to be lost at the folder's limit. But a few files that the store
    // will never take must not stand in front of the rest.
    if (is_failing_) {
        std::ranges::shuffle(due, shuffler_);
    } else {
        std::ranges::sort(due, {}, &Upload::since);
    }
    const std::uint64_t uploads_before = uploads_;
    const std::optional<std::string> failure = send_all(due);
    if (stop_.stop_requested()) {
        return;
    }
    const Instant now = SystemClock().now();
    if (failure && now >= next_warning_) {
        next_warning_ = now + upload_warning_interval;
        log(LogLevel::warning, fmt::format("{} wait on the disk: {}", what_, *failure));
    }
    if (uploads_ == uploads_before) {
        is_failing_ = true;
        last_failed_round_ = began;
        pause_ = std::clamp(2 * pause_, upload_round_interval, longest_upload_pause);
        next_round_ = now + pause_;
    } else if (is_failing_.exchange(false)) {
        last_failed_round_ = Instant{};
        pause_ = {};
        log(LogLevel::info, fmt::format("the object store takes {} again", what_));
    }
}

std::optional<std::string> Uploader::send_all(const std::vector<Upload>& due) {
    std::atomic<std::size_t> next{0};
    std::atomic<int> failures_in_a_row{0};
    const auto send_some = [&] {
        std::optional<std::string> failure;
        for (std::size_t index = next++; index < due.size() && !stop_.stop_requested() &&
                                         failures_in_a_row < failures_that_end_a_round;
             index = next++) {
            try {
                bytes_sent_ += due[index].send(stop_.get_token());
                ++uploads_;
                failures_in_a_row = 0;
            } catch (const std::exception& error) {
                ++failures_;
                ++failures_in_a_row;
                failure = error.what();
            }
        }
        return failure;
    };
    std::vector<std::future<std::optional<std::string>>> outcomes;
    outcomes.reserve(senders_.size());
    for (WorkerThread& sender : senders_) {
        outcomes.push_back(sender.post(send_some));
    }
    std::optional<std::string> last_failure;
    for (auto& outcome : outcomes) {
        if (std::optional<std::string> failure = outcome.get()) {
            last_failure = std::move(failure);
        }
    }
    return last_failure;
}

UploadFigures Uploader::figures() const {
    UploadFigures figures{is_failing_, uploads_, bytes_sent_, failures_};
    const Instant now = SystemClock().now();
    for (const Upload& upload : waiting_()) {
        figures.bytes_waiting += upload.bytes;
        figures.longest_wait = std::max(figures.longest_wait, now - upload.since);
    }
    return figures;
}

}  // namespace tactus::detail
