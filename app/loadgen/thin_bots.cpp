#include <tactus/app/loadgen/thin_bots.hpp>

namespace tactus {
namespace {

/// As a Client does, a packet carries the fresh inputs and this many before them.
constexpr int repeated_inputs = 2;
constexpr int most_fresh_inputs = InputBatch::max_inputs - repeated_inputs;
constexpr std::int64_t encoded_steps = std::bit_ceil(InputBatch::max_inputs);

/// When snapshots are further apart than this, bots think in between as well.
constexpr int most_steps_without_thought = 4;

}  // namespace

ThinBots::Member::Member(BotServices& services, ThinClient& client)
    : line(services.board, {.thin = &client}), bot(services.game.make_bot(services.seeds.next())) {}

ThinBots::ThinBots(BotServices& services, int count)
    : services_(services),
      input_bytes_((services.game.input.layout().size() + 7) / 8 * 8),
      encoded_bytes_(encoded_input_bytes(services.game.input)),
      clients_(count),
      members_(count),
      seats_(count),
      inputs_(count * input_bytes_),
      encoded_(encoded_steps * count * encoded_bytes_) {
    for (int index = 0; index < count; ++index) {
        std::ranges::copy(services.game.input.layout().defaults, input_of(index));
    }
}

void ThinBots::admit(int index, std::string_view ticket, Instant now) {
    dismiss(index, now);
    clients_[index].emplace(services_.game, ticket, services_.options, services_.ledger, now);
    members_[index].emplace(services_, *clients_[index]);
}

void ThinBots::restart(int index, Instant now) {
    if (members_[index]) {
        clients_[index]->restart(now);
        members_[index]->line.redial();
    }
}

void ThinBots::dismiss(int index, Instant now) {
    if (members_[index]) {
        clients_[index]->leave(members_[index]->line, now);
        members_[index].reset();
        clients_[index].reset();
        seats_[index] = {};
    }
}

void ThinBots::listen() {
    for (std::optional<Member>& member : members_) {
        if (member) {
            member->line.expect();
        }
    }
}

void ThinBots::run_frame(Client& scout, Instant now) {
    if (const int fresh = scout.state() == ClientState::playing ? run_due_steps(scout) : 0) {
        send_inputs(fresh, now);
        return;
    }
    for (int index = 0; index < size(); ++index) {
        if (members_[index]) {
            clients_[index]->tend(members_[index]->line, now);
        }
    }
}

int ThinBots::run_due_steps(Client& scout) {
    const Step due = scout.drawn().step();
    if (due < newest_ || due - newest_ > most_fresh_inputs) {
        oldest_ = due;
        newest_ = due - 1;
    }
    const auto fresh = static_cast<int>(due - newest_);
    while (newest_ < due) {
        // After a hitch the older steps may be too late, so a press goes into the newest.
        if (++newest_ == due) {
            think(scout, due);
        }
        encode_inputs(newest_, scout.view());
    }
    return fresh;
}

void ThinBots::think(Client& scout, Step step) {
    const Step latest = scout.received().latest().step();
    if (latest == thought_about_ && step - thought_at_ < most_steps_without_thought) {
        return;
    }
    thought_about_ = latest;
    thought_at_ = step;
    if (!scene_ || &scene_->map() != &scout.drawn().map()) {
        scene_.emplace(scout);
    }
    scene_->begin(scout, step - 1);
    BotTotals& totals = services_.ledger.totals;
    for (int index = 0; index < size(); ++index) {
        if (seats_[index]) {
            const bool sees = scene_->lend(*members_[index]->bot, seats_[index], input_of(index));
            ++totals.thoughts;
            totals.blind_thoughts += sees ? 0 : 1;
        }
    }
}

std::uint8_t* ThinBots::encoded(Step step, int index) {
    return &encoded_[((step.number & (encoded_steps - 1)) * size() + index) * encoded_bytes_];
}

void ThinBots::encode_inputs(Step step, const View& view) {
    const MessageType& type = services_.game.input;
    for (int index = 0; index < size(); ++index) {
        const EncodedInput input = encode_input(type, step, input_of(index), view);
        std::memcpy(encoded(step, index), input.data(), encoded_bytes_);
        if (step == thought_at_) {
            type.release_presses(input_of(index));
        }
    }
}

void ThinBots::send_inputs(int fresh, Instant now) {
    const Step oldest = std::max(oldest_, newest_ + 1 - (fresh + repeated_inputs));
    const auto client_at = [&](int index) {
        return index >= 0 && index < size() && members_[index] ? &*clients_[index] : nullptr;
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
        const auto write_inputs = [&](ByteWriter& out) {
            InputBatch::begin(newest_, out);
            for (Step step = newest_; step >= oldest; step = step - 1) {
                out.bytes({encoded(step, index), encoded_bytes_});
            }
        };
        client->play(members_[index]->line, write_inputs, now);
        seats_[index] = client->is_playing() ? client->seat() : Seat{};
    }
}

}  // namespace tactus
