#include <tactus/app/loadgen/switchboard.hpp>

namespace tactus::detail {
namespace {

/// Bounds one call, so that frames still run while packets pour in.
constexpr std::size_t most_packets_at_once = 16384;

}  // namespace

int Switchboard::open(Party party) {
    if (free_lines_.empty()) {
        free_lines_.push_back(static_cast<int>(parties_.size()));
        parties_.emplace_back();
    }
    const int line = free_lines_.front();
    free_lines_.pop_front();
    parties_[line] = party;
    return line;
}

void Switchboard::close(int line) {
    network_.close(line);
    parties_[line] = {};
    free_lines_.push_back(line);
}

void Switchboard::deliver(Instant now) {
    for (std::size_t count = 0; count < most_packets_at_once;) {
        const std::span<const Arrival> batch = network_.receive();
        if (batch.empty()) {
            return;
        }
        deliver_batch(batch, now);
        count += batch.size();
    }
}

void Switchboard::deliver_batch(std::span<const Arrival> batch, Instant now) {
    // A pipeline, as in a shard: a bot's keys have long since left the cache.
    constexpr std::ptrdiff_t far = 4;
    constexpr std::ptrdiff_t near = 2;
    const auto thin_at = [&](std::ptrdiff_t index) {
        return index >= 0 && index < std::ssize(batch) ? party_of(batch[index].line).thin : nullptr;
    };
    for (std::ptrdiff_t index = -far; index < std::ssize(batch); ++index) {
        if (const ThinClient* coming = thin_at(index + far)) {
            coming->prefetch_for_receive();
        }
        if (const ThinClient* next = thin_at(index + near)) {
            next->prefetch_send_time();
        }
        if (index < 0) {
            continue;
        }
        const Arrival& arrival = batch[index];
        if (const Party party = party_of(arrival.line); party.thin != nullptr) {
            party.thin->receive(arrival.bytes, now);
        } else if (party.inbox != nullptr) {
            party.inbox->emplace_back(arrival.bytes.begin(), arrival.bytes.end());
        }
    }
}

}  // namespace tactus::detail
