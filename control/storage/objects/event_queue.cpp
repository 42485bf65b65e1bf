#include <fstream>

#include <fmt/core.h>

#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/storage/objects/event_queue.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/replay/file_format.hpp>

namespace tactus::detail {
namespace {

constexpr Duration event_flush_interval = 500ms;
constexpr Duration event_warning_interval = 1min;

/// A file ends past this, which is about ten times as much in JSON.
constexpr std::uint64_t long_event_file_bytes = 1 << 20;

/// Past it the disk is not keeping up, and what comes is dropped.
constexpr std::size_t most_events_in_memory = 1'000'000;

struct EventFileContents {
    std::vector<EventRow> events;
    std::string damage;  ///< Why the rest could not be read. Empty if there is no more.
};

/// A file is a run of entries: a u32 length, and then a zstd frame of packed batches.
std::string event_file_entry(const HistoryBatch& batch) {
    const std::string frame = compressed(bytes_of(pack_batches(std::array{&batch})));
    std::array<std::uint8_t, 4> length{};
    ByteWriter(length).u32(static_cast<std::uint32_t>(frame.size()));
    return std::string(text_of(length)) + frame;
}

/// An entry that is cut short was never settled, or was counted as dropped, so it is no damage.
EventFileContents read_event_file(const std::filesystem::path& path) {
    const std::string bytes = read_file(path, max_block_bytes);
    EventFileContents contents;
    try {
        for (ByteReader in(bytes_of(bytes)); !in.at_end();) {
            const Bytes frame = in.bytes(in.u32());
            if (!in.ok()) {
                break;
            }
            const std::optional<std::string> packed = decompressed(frame);
            if (!packed) {
                throw std::runtime_error("it is corrupt");
            }
            for (HistoryBatch& batch : unpack_batches(*packed)) {
                std::ranges::move(batch.events, std::back_inserter(contents.events));
            }
        }
    } catch (const std::runtime_error& error) {
        contents.damage = error.what();
    }
    return contents;
}

}  // namespace

EventQueue::EventQueue(std::filesystem::path folder, std::uint64_t limit_bytes)
    : folder_(std::move(folder)), limit_bytes_(limit_bytes) {
    std::filesystem::create_directories(folder_);
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
        const std::string stem = entry.path().stem().string();
        const std::size_t dash = stem.find('-');
        const Name name{{parse_unsigned(stem.substr(0, dash), 16).value_or(0)},
                        parse_unsigned(stem.substr(dash + 1)).value_or(0)};
        next_number_ = std::max(next_number_, name.second + 1);
        if (entry.path() == path_of(name)) {
            files_[name] = {entry.file_size(), SystemClock().now()};
            bytes_ += files_[name].bytes;
        }
    }
    thread_.emplace("events", event_flush_interval, [this] { flush(); });
}

EventQueue::~EventQueue() {
    thread_.reset();
    flush();
}

std::filesystem::path EventQueue::path_of(const Name& name) const {
    return folder_ / fmt::format("{}-{}.events", to_string(name.first), name.second);
}

void EventQueue::add(std::shared_ptr<QueuedBatch> queued) {
    const HistoryBatch& batch = queued->batch;
    const std::scoped_lock lock(jobs_mutex_);
    if (events_in_jobs_ > most_events_in_memory) {
        drop(batch, "the disk is not keeping up");
        queued->is_settled = true;
        return;
    }
    events_in_jobs_ += batch.events.size();
    jobs_.push_back({batch.match, std::move(queued)});
}

void EventQueue::finish(MatchId match) {
    const std::scoped_lock lock(jobs_mutex_);
    jobs_.push_back({match});
}

void EventQueue::flush() {
    const std::scoped_lock flushing(flush_mutex_);
    std::unique_lock lock(jobs_mutex_);
    const std::vector<Job> jobs = std::exchange(jobs_, {});
    events_in_jobs_ = 0;
    lock.unlock();
    for (const auto& [match, queued] : jobs) {
        if (queued) {
            append(queued->batch);
            queued->is_settled = true;
            continue;
        }
        const std::scoped_lock files_lock(files_mutex_);
        if (const auto file = growing_file_of(match); file != files_.end()) {
            file->second.is_growing = false;
        }
    }
}

std::map<EventQueue::Name, EventQueue::File>::iterator EventQueue::growing_file_of(MatchId match) {
    const auto next = files_.upper_bound({match, UINT64_MAX});
    const auto last = next == files_.begin() ? files_.end() : std::prev(next);
    const bool is_found =
        last != files_.end() && last->first.first == match && last->second.is_growing;
    return is_found ? last : files_.end();
}

void EventQueue::append(const HistoryBatch& batch) {
    const std::string entry = event_file_entry(batch);
    const std::scoped_lock lock(files_mutex_);
    if (bytes_ + entry.size() > limit_bytes_) {
        drop(batch, "those that wait for the object store fill storage.events_limit_mib");
        return;
    }
    auto found = growing_file_of(batch.match);
    if (found == files_.end()) {
        found =
            files_.emplace(Name{batch.match, next_number_++}, File{0, SystemClock().now()}).first;
    }
    File& file = found->second;
    const std::filesystem::path path = path_of(found->first);
    std::ofstream out(path, std::ios::binary | std::ios::app);
    out << entry << std::flush;
    if (out.good()) {
        file.bytes += entry.size();
        bytes_ += entry.size();
        file.is_growing = file.bytes < long_event_file_bytes;
        return;
    }
    drop(batch, "cannot write " + path.string() + ": " + std::generic_category().message(errno));
    file.is_growing = false;  // Nothing could be read after part of an entry.
    if (std::error_code ignored; file.bytes == 0) {
        std::filesystem::remove(path, ignored);
        files_.erase(found);
    }
}

void EventQueue::drop(const HistoryBatch& batch, std::string_view cause) {
    dropped_ += batch.events.size();
    if (const Instant now = SystemClock().now(); now >= next_warning_.load()) {
        next_warning_ = now + event_warning_interval;
        log(LogLevel::error, "events are being dropped: " + std::string(cause));
    }
}

std::vector<EventRow> EventQueue::read(MatchId match) {
    flush();
    std::vector<std::filesystem::path> paths;
    std::unique_lock lock(files_mutex_);
    for (auto next = files_.lower_bound({match, 0});
         next != files_.end() && next->first.first == match; ++next) {
        paths.push_back(path_of(next->first));
    }
    lock.unlock();
    std::vector<EventRow> events;
    for (const std::filesystem::path& path : paths) {
        try {
            std::ranges::move(read_event_file(path).events, std::back_inserter(events));
        } catch (const std::runtime_error&) {
            if (std::filesystem::exists(path)) {  // If not, the store has it by now.
                throw;
            }
        }
    }
    return events;
}

std::vector<Upload> EventQueue::waiting(const Sender& send) {
    const std::scoped_lock lock(files_mutex_);
    std::vector<Upload> uploads;
    uploads.reserve(files_.size());
    for (const auto& entry : files_) {
        const File& file = entry.second;
        uploads.push_back({file.bytes, file.begun_at, !file.is_growing,
                           [this, name = entry.first, &send](const std::stop_token& stop) {
                               return upload(name, send, stop);
                           }});
    }
    return uploads;
}

std::uint64_t EventQueue::upload(const Name& name, const Sender& send,
                                 const std::stop_token& stop) {
    std::unique_lock lock(files_mutex_);
    files_.at(name).is_growing = false;
    lock.unlock();
    const std::filesystem::path path = path_of(name);
    auto [events, damage] =
        std::filesystem::exists(path) ? read_event_file(path) : EventFileContents{};
    const std::uint64_t sent = events.empty() ? 0 : send(name.first, std::move(events), stop);
    // If the file stays, the next process sends the same objects again, to no effect.
    if (std::error_code ignored; damage.empty()) {
        std::filesystem::remove(path, ignored);
    } else {
        const std::filesystem::path kept = std::filesystem::path(path).replace_extension("refused");
        std::filesystem::rename(path, kept, ignored);
        log(LogLevel::error, fmt::format("{} is set aside: {}", kept.string(), damage));
    }
    lock.lock();
    bytes_ -= files_.extract(name).mapped().bytes;
    return sent;
}

}  // namespace tactus::detail
