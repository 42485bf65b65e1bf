// `tactus bot`: the game's bot on the client that a studio ships, in the one seat of a ticket.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/client/socket_client.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/net/protocol/ticket.hpp>
#include <tactus/sim/game/scene.hpp>

namespace tactus::detail {
namespace {

class TicketBot {
public:
    TicketBot(const GameType& game, const BotCommand& command)
        : game_(game),
          command_(command),
          client_(game, command.ticket, {}),
          bot_(game.make_bot(command.seed.value_or(secure_random<std::uint64_t>()))),
          input_(game.input.layout().defaults) {}

    /// Until the seat is lost, the time is up or a signal comes.
    void play(const Signals& signals) {
        // Twice in a step at the highest rate.
        constexpr Duration update_interval = 4ms;
        while (client_.state() != ClientState::closed && !is_time_up() &&
               !signals.wait(update_interval)) {
            update();
        }
    }

    bool has_the_wrong_game() const {
        return !began_at_ && client_.state() == ClientState::closed &&
               client_.reason() == DisconnectReason::wrong_build;
    }

    /// Reports, gives up the seat, and returns the exit status.
    int finish() {
        const bool is_closed = client_.state() == ClientState::closed;
        const DisconnectReason reason = client_.reason();
        const bool has_played_out =
            began_at_ && is_closed &&
            (reason == DisconnectReason::match_ended || reason == DisconnectReason::eliminated);
        const bool is_well = (client_.state() == ClientState::playing || has_played_out) &&
                             client_.stats().decode_errors == 0;
        if (is_closed) {
            fmt::print(stderr, "{}: {}\n", name_of(reason), explain(reason));
        } else if (client_.state() != ClientState::playing) {
            fmt::print(stderr, "stopped while {}\n", began_at_ ? "reconnecting" : "connecting");
        }
        if (!is_well && !client_.problem().empty()) {
            fmt::print(stderr, "{}\n", printable(client_.problem()));
        }
        const Figures figures = report();
        if (!command_.keeps_seat && !is_closed) {
            client_.leave();
        }
        figures.print(command_.json);
        return is_well ? 0 : 1;
    }

private:
    Duration played() const { return began_at_ ? SystemClock().now() - *began_at_ : Duration{}; }
    bool is_time_up() const {
        return command_.seconds > 0 && played() >= from_seconds(command_.seconds);
    }

    void update() {
        if (client_.state() == ClientState::playing) {
            SceneSource& scene = *client_.scene();
            note_place(scene);
            bot_->think(scene, input_.data());
            client_.set_input(input_.data());
        }
        client_.update();
        while (const std::optional<AnyEvent> event = client_.poll_event()) {
            events_ += event->is_effect ? 0 : 1;
        }
    }

    void note_place(const SceneSource& scene) {
        began_at_ = began_at_.value_or(SystemClock().now());
        if (scene.seat() != seat_ || scene.drawn().map().name() != map_) {
            seat_ = scene.seat();
            map_ = scene.drawn().map().name();
            fmt::print(
                stderr, "playing {} on {}, {}\n", game_.name, printable(map_),
                is_spectator(seat_) ? "as a spectator" : fmt::format("in seat {}", seat_.index));
        }
    }

    Figures report() const {
        const ClientStats& stats = client_.stats();
        Figures figures;
        figures.heading("Bot");
        figures.add("joined", began_at_.has_value());
        if (began_at_) {
            figures.add("game", game_.name);
            figures.add("map", map_);
        }
        if (began_at_ && !is_spectator(seat_)) {
            figures.add("seat", seat_.index);
        }
        figures.add("seconds", to_seconds(played()));
        if (client_.state() == ClientState::closed) {
            figures.add("disconnect_reason", std::string(name_of(client_.reason())));
        }
        figures.add("reconnects", stats.reconnects);
        figures.add("inputs_sent", stats.input_packets_sent);
        figures.add("snapshots_received", stats.snapshots_received);
        figures.add_ratio("snapshot_bytes_mean", stats.snapshot_bytes_received,
                          stats.snapshots_received);
        figures.add("events_received", events_);
        figures.add("rtt_ms", to_milliseconds(stats.round_trip));
        figures.add_ratio("corrections_share", stats.corrections, stats.snapshots_received);
        figures.add("decode_errors", stats.decode_errors);
        figures.add("desyncs", stats.desyncs);
        return figures;
    }

    const GameType& game_;
    const BotCommand& command_;
    SocketClient client_;
    std::unique_ptr<AnyBot> bot_;
    std::vector<std::uint8_t> input_;
    std::optional<Instant> began_at_;
    Seat seat_;
    std::string map_;
    std::int64_t events_ = 0;
};

}  // namespace

int BotCommand::run(Games games) const {
    if (!Ticket::from_text(ticket)) {
        throw InputError(
            "--ticket: that is not a ticket; give the whole of the API's \"ticket\" value, "
            "without its quotes");
    }
    std::vector<const GameType*> candidates(games.begin(), games.end());
    if (!game.empty()) {
        candidates = {find_game(games, game)};
    }
    if (candidates.front() == nullptr) {
        std::vector<std::string_view> names(games.size());
        std::ranges::transform(games, names.begin(), &GameType::name);
        throw InputError(fmt::format("--game: this program has no game \"{}\"; choose among {}",
                                     excerpt(game), fmt::join(names, ", ")));
    }
    const Signals signals;
    // A ticket does not name its game, and a server refuses a client of any other.
    for (std::size_t index = 0;; ++index) {
        TicketBot bot(*candidates[index], *this);
        bot.play(signals);
        if (!bot.has_the_wrong_game() || index + 1 == candidates.size()) {
            return bot.finish();
        }
    }
}

}  // namespace tactus::detail
