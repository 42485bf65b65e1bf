#include <fmt/core.h>

#include <tactus/control/host/matches/match_log.hpp>
#include <tactus/control/host/matches/shutdown.hpp>

namespace tactus::detail {

void Shutdown::save_world(const MatchLock& world) {
    FrozenMatch frozen = lifecycle_.freeze(world, Checkpoint::recovery);
    if (!frozen.capture().is_taken()) {
        return;  // It has just ended.
    }
    const SaveResult saved = frozen.commit_for_stop();
    if (saved.checkpoint == StoreResult::failed && saved.copy == StoreResult::failed) {
        losses_.push_back(fmt::format(
            "match {}: the world could not be saved at step {}, so its latest play is lost; "
            "it will go on from its last checkpoint or durable copy",
            to_string(world->id), frozen.capture().step().number));
    } else {
        saved_worlds_.insert(world->id);
    }
    if (saved.checkpoint == StoreResult::stored && saved.copy == StoreResult::failed) {
        log_match(LogLevel::warning, world->id,
                  "the world has its checkpoint, but the database took no copy of it");
    }
    lifecycle_.stop_and_redirect(world, keep_trying(world->shard, world->epoch));
}

void Shutdown::flush_history() {
    const std::uint64_t dropped_before = writer_.figures().rows_dropped;
    writer_.flush();
    for (const auto& [match, history] : writer_.unsaved()) {
        // A saved world's checkpoint carries its messages.
        if (!saved_worlds_.contains(match)) {
            losses_.push_back(fmt::format(
                "match {}: neither the database nor the spool took {}{} outbox message(s)",
                to_string(match), history.has_result ? "its result and " : "its ",
                history.messages));
        }
    }
    const WriterFigures figures = writer_.figures();
    if (figures.rows_dropped > dropped_before) {
        losses_.push_back(
            fmt::format("neither the database nor the spool took {} row(s) of events and sessions",
                        figures.rows_dropped - dropped_before));
    }
    if (figures.spool_bytes > 0) {
        log(LogLevel::warning,
            fmt::format("{} bytes of history are in the spool, until the next start on this folder",
                        figures.spool_bytes));
    }
}

std::vector<std::string> Shutdown::run() {
    const auto attempt = [&](const std::string& subject, const auto& work) {
        try {
            work();
        } catch (const std::exception& error) {
            losses_.push_back(subject + " could not be stopped cleanly: " + error.what());
        }
    };
    for (const std::shared_ptr<MatchEntry>& entry : registry_.live()) {
        if (const MatchLock match(entry); match && match->is_persistent) {
            attempt("match " + to_string(match->id), [&] { save_world(match); });
        }
    }
    attempt("some matches", [&] {
        lifecycle_.end_all_but_worlds(DisconnectReason::server_shutdown);
        shard_pool_.stop();
        lifecycle_.collect_retired();
    });
    flush_history();
    return std::move(losses_);
}

}  // namespace tactus::detail
