#include <tactus/app/loadgen/thin_bots.hpp>
#include <tactus/sim/replication/input_batch.hpp>

namespace tactus::detail {
namespace {

/// As a Client does, a packet carries the fresh inputs and this many before them.
constexpr int repeated_inputs = 2;
constexpr int most_fresh_inputs = InputBatch::max_inputs - repeated_inputs;
constexpr std::int64_t encoded_steps = std::bit_ceil(InputBatch::max_inputs);

/// When snapshots are further apart than this, bots think in between as well.
constexpr int most_steps_without_thought = 4;

}  // namespace

ThinBots::ThinBots(BotServices& services, int count)
    : services_(services),
      input_bytes_((services.game.input.layout().size() + 7) / 8 * 8),
      encoded_bytes_(encoded_input_bytes(services.game.input)),
      clients_(count),
      sockets_(count),
      bots_(count),
      seats_(count),
      sending_(count),
      changed_(count, true),
      inputs_(count * input_bytes_),
      encoded_(encoded_steps * count * encoded_bytes_) {
    for (int index = 0; index < count; ++index) {
        std::ranges::copy(services.game.input.layout().defaults, input_of(index));
    }
}

void ThinBots::admit(int index, std::string_view ticket, Instant now) {
    dismiss(index, now);
    clients_[index].emplace(services_.game, ticket, services_.options, services_.statistics, now);
    sockets_[index].emplace(services_.sockets, BotSockets::Receiver{.thin = &*clients_[index]});
    bots_[index] = services_.game.make_bot(services_.seeds.next());
}

void ThinBots::restart(int index, Instant now) {
    if (sockets_[index]) {
        clients_[index]->restart(now);
        sockets_[index]->rebind();
    }
}

void ThinBots::dismiss(int index, Instant now) {
    if (sockets_[index]) {
        clients_[index]->leave(*sockets_[index], now);
        sockets_[index].reset();
        clients_[index].reset();
        seats_[index] = {};
    }
}

void ThinBots::listen() {
    for (std::optional<BotSocket>& socket : sockets_) {
        if (socket) {
            socket->expect();
        }
    }
}

void ThinBots::run_update(Client& scout, Instant now) {
    if (const int fresh = scout.state() == ClientState::playing ? run_due_steps(scout) : 0) {
        send_inputs(fresh, scout.lean_ticks(), now);
        return;
    }
    const std::optional<TickTimes> ticks =
        scout.state() == ClientState::playing ? scout.lean_ticks() : std::nullopt;
    for (int index = 0; index < size(); ++index) {
        if (sockets_[index]) {
            clients_[index]->tend(*sockets_[index], now, ticks ? ticks->interval : Duration{});
        }
    }
}

int ThinBots::run_due_steps(Client& scout) {
    const Step due = scout.input_step();
    if (due < newest_ || due - newest_ > most_fresh_inputs) {
        oldest_ = due;
        newest_ = due - 1;
        changed_.assign(changed_.size(), true);
    }
    const auto fresh = static_cast<int>(due - newest_);
    while (newest_ < due) {
        // After a hitch the older steps may be too late, so a press goes into the newest.
        ++newest_;
        if (newest_ == due && is_time_to_think(scout)) {
            think(scout);
            encode_inputs(scene_->view());
        } else {
            encode_inputs(scout.view());
        }
    }
    return fresh;
}

bool ThinBots::is_time_to_think(Client& scout) const {
    return !scene_ || scene_->view().to != scout.newest().step() ||
           newest_ - thought_at_ >= most_steps_without_thought;
}

void ThinBots::think(Client& scout) {
    thought_at_ = newest_;
    if (!scene_ || &scene_->map() != &scout.drawn().map()) {
        scene_.emplace(scout.drawn().map());
    }
    scene_->begin(scout, newest_ - 1);
    BotTotals& totals = services_.statistics.totals;
    for (int index = 0; index < size(); ++index) {
        if (index + 2 < size()) {
            prefetch(bots_[index + 2].get(), 2 * cache_line_bytes);
        }
        if (seats_[index]) {
            changed_[index] = true;
            const bool sees = scene_->lend(*bots_[index], seats_[index], input_of(index));
            ++totals.thoughts;
            totals.blind_thoughts += sees ? 0 : 1;
        }
    }
}

std::uint8_t* ThinBots::encoded(Step step, int index) {
    return &encoded_[((step.number & (encoded_steps - 1)) * size() + index) * encoded_bytes_];
}

void ThinBots::encode_inputs(const View& view) {
    const MessageType& type = services_.game.input;
    // An encoded input is its view and then its fields. Most have the fields of the step before.
    const EncodedInput at_rest = encode_input(type, newest_, type.layout().defaults.data(), view);
    const std::size_t view_bytes = encoded_bytes_ - type.max_bytes();
    std::copy_n(encoded(newest_ - 1, 0), size() * encoded_bytes_, encoded(newest_, 0));
    for (int index = 0; index < size(); ++index) {
        const MutableBytes bytes(encoded(newest_, index), encoded_bytes_);
        std::copy_n(at_rest.begin(), view_bytes, bytes.begin());
        if (changed_[index]) {
            ByteWriter fields(bytes.subspan(view_bytes));
            type.encode(input_of(index), fields);
            changed_[index] = type.has_press(input_of(index));
        }
        if (changed_[index]) {
            sending_[index].last_press = newest_;
            type.release_presses(input_of(index));
        }
    }
}

int ThinBots::take_lean_inputs(int index, int fresh, const TickTimes& ticks) {
    Sending& sending = sending_[index];
    const UnsentInputs unsent(ticks, newest_, sending.unsent += fresh);
    return sending.lean.are_due(unsent, sending.last_press)
               ? sending.lean.take(unsent, sending.last_press)
               : 0;
}

void ThinBots::send_inputs(int fresh, const std::optional<TickTimes>& lean_ticks, Instant now) {
    const auto client_at = [&](int index) {
        return index >= 0 && index < size() && sockets_[index] ? &*clients_[index] : nullptr;
    };
    constexpr int far = 4;
    constexpr int near = 2;
    for (int index = -far; index < size(); ++index) {
        if (const ThinClient* coming = client_at(index + far)) {
            coming->prefetch_for_play();
        }
        if (const ThinClient* next = client_at(index + near)) {
            next->prefetch_send_time();
        }
        ThinClient* client = client_at(index);
        if (client == nullptr) {
            continue;
        }
        const int count = lean_ticks && client->is_playing()
                              ? take_lean_inputs(index, fresh, *lean_ticks)
                              : std::min<int>(sending_[index].unsent + fresh + repeated_inputs,
                                              InputBatch::max_inputs);
        if (count == 0) {
            continue;
        }
        sending_[index].unsent = 0;
        const Step oldest = std::max(oldest_, newest_ + 1 - count);
        const auto write_inputs = [&](ByteWriter& out) {
            InputBatch::begin(newest_, out);
            for (Step step = newest_; step >= oldest; step = step - 1) {
                out.bytes({encoded(step, index), encoded_bytes_});
            }
        };
        client->play(*sockets_[index], write_inputs, now);
        seats_[index] = client->is_playing() ? client->seat() : Seat{};
    }
}

}  // namespace tactus::detail
