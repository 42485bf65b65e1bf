#include <condition_variable>
#include <thread>

#include <fmt/core.h>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/maintenance.hpp>
#include <tactus/control/storage/history/outbox_cursor.hpp>
#include <tactus/control/storage/history/record_json.hpp>
#include <tactus/control/storage/history/retention.hpp>
#include <tactus/control/storage/history/tables.hpp>
#include <tactus/control/storage/history/webhook.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/core/counter.hpp>
#include <tactus/core/hash.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

constexpr Duration sweep_interval = 10min;
constexpr Duration outbox_poll_interval = 250ms;
constexpr std::size_t messages_in_a_post = 100;

void rest_for(Duration duration, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

WallTime wall_time_in(Duration duration) {
    return wall_time_now() + std::chrono::floor<std::chrono::milliseconds>(duration);
}

/// Sends the outbox in order, and moves the shared cursor only after a 2xx. A lease keeps other
/// processes from sending the same messages; if it fails to, they are merely sent twice.
class WebhookSender {
public:
    WebhookSender(HistoryStore& store, const WebhookSettings& settings)
        : store_(store), settings_(settings), client_(settings) {}

    void run(const std::stop_token& stop) {
        Duration retry = settings_.first_retry;
        while (!stop.stop_requested()) {
            try {
                const bool has_more = send_some(retry, stop);
                retry = settings_.first_retry;
                rest_for(has_more ? 0s : outbox_poll_interval, stop);
            } catch (const DatabaseError&) {
                rest_for(settings_.first_retry, stop);
            } catch (const std::runtime_error& error) {
                failures.add();
                log(LogLevel::warning, fmt::format("the webhook failed: {}; trying again in {} s",
                                                   error.what(), to_seconds(retry)));
                rest_for(retry, stop);
                retry = std::min(retry * 2, settings_.longest_retry);
            }
        }
        give_up_lease();
    }

    Counter deliveries;
    Counter failures;
    Counter stuck_since_ms;  ///< The time of the first message of a post that has not succeeded.

private:
    bool send_some(Duration retry, const std::stop_token& stop) {
        const std::optional<std::int64_t> after = take_lease(settings_.timeout + retry + 1s);
        const std::optional<std::int64_t> end = after ? end_of_post(*after) : std::nullopt;
        if (end) {
            std::vector<Delivery> page = store_.deliveries(*after, messages_in_a_post);
            std::erase_if(page, [&](const Delivery& one) { return one.position > *end; });
            if (!page.empty()) {
                post(page, stop);
            }
            store_.connections().borrow()->run(
                "UPDATE outbox_state SET webhook_position = $1 WHERE webhook_position = $2",
                {*end, *after});
        }
        stuck_since_ms.set(0);
        return end && *end - *after >= std::int64_t{messages_in_a_post};
    }

    /// The id follows from the body, so every sender gives a retry the same one, and other messages
    /// at the same positions get another.
    void post(const std::vector<Delivery>& page, const std::stop_token& stop) {
        stuck_since_ms.set(page.front().time.time_since_epoch().count());
        const std::string body = deliveries_json(page, OutboxCursor::at(page.back()).number());
        client_.post(fmt::format("outbox_{}_{}_{:016x}", page.front().position,
                                 page.back().position, hash_bytes(bytes_of(body))),
                     body, stop);
        deliveries.add(page.size());
    }

    /// The last position of the post that follows `after`. It is stored before the first attempt,
    /// so that newer messages do not join a retry. None if there is nothing to send.
    std::optional<std::int64_t> end_of_post(std::int64_t after) {
        const auto database = store_.connections().borrow();
        number_deliveries(*database);
        const sql::Answer fixed = database->run(
            "UPDATE outbox_state SET webhook_post_end = CASE WHEN webhook_post_end > $1 THEN "
            "webhook_post_end ELSE (SELECT coalesce(max(position), 0) FROM (SELECT position FROM "
            "outbox WHERE position > $1 ORDER BY position LIMIT $2) AS oldest) END "
            "WHERE webhook_position = $1 RETURNING webhook_post_end",
            {after, messages_in_a_post});
        const std::int64_t end = fixed.rows.empty() ? 0 : fixed.rows[0][0].integer();
        return end > after ? std::optional(end) : std::nullopt;
    }

    /// The cursor, if there is something after it and no other process is sending.
    std::optional<std::int64_t> take_lease(Duration length) {
        const auto database = store_.connections().borrow();
        const sql::Answer waiting = database->run(
            "SELECT 1 FROM outbox_state WHERE webhook_position < last_position OR "
            "EXISTS (SELECT 1 FROM outbox WHERE position IS NULL)");
        if (waiting.rows.empty()) {
            return std::nullopt;
        }
        const sql::Answer taken = database->run(
            "UPDATE outbox_state SET webhook_sender = $1, webhook_lease_ends = $2 "
            "WHERE webhook_sender IS NULL OR webhook_sender = $1 OR webhook_lease_ends < $3 "
            "RETURNING webhook_position",
            {id_, wall_time_in(length), wall_time_now()});
        has_had_lease_ = has_had_lease_ || !taken.rows.empty();
        return taken.rows.empty() ? std::nullopt : std::optional(taken.rows[0][0].integer());
    }

    void give_up_lease() {
        try {
            if (has_had_lease_) {
                store_.connections().borrow()->run(
                    "UPDATE outbox_state SET webhook_sender = NULL WHERE webhook_sender = $1",
                    {id_});
            }
        } catch (const DatabaseError& error) {
            log(LogLevel::debug, fmt::format("the webhook's lease must lapse: {}", error.what()));
        }
    }

    HistoryStore& store_;
    WebhookSettings settings_;
    WebhookClient client_;
    std::int64_t id_ = secure_random<std::int64_t>();
    bool has_had_lease_ = false;
};

}  // namespace

struct HistoryMaintenance::Threads {
    std::optional<WebhookSender> sender;
    Counter rows_expired;
    std::jthread sending;
    std::jthread sweeping;

    void sweep(HistoryStore& store, Duration retention, const std::stop_token& stop) {
        for (; !stop.stop_requested(); rest_for(sweep_interval, stop)) {
            try {
                rows_expired.add(
                    expire_history(store, wall_time_in(-retention), sender.has_value(), stop));
            } catch (const DatabaseError& error) {
                log(LogLevel::warning, fmt::format("old history stays for now: {}", error.what()));
            }
        }
    }
};

HistoryMaintenance::HistoryMaintenance(HistoryStore& store, const HistorySettings& history,
                                       const WebhookSettings& webhook)
    : threads_(std::make_unique<Threads>()) {
    Threads& threads = *threads_;
    if (!webhook.url.empty()) {
        threads.sender.emplace(store, webhook);
        threads.sending =
            std::jthread([&threads](const std::stop_token& stop) { threads.sender->run(stop); });
    }
    if (const Duration retention = history.retention; retention > 0s) {
        threads.sweeping = std::jthread([&threads, &store, retention](const std::stop_token& stop) {
            threads.sweep(store, retention, stop);
        });
    }
}

HistoryMaintenance::~HistoryMaintenance() = default;

MaintenanceFigures HistoryMaintenance::figures() const {
    MaintenanceFigures figures{.rows_expired = threads_->rows_expired.value()};
    if (const std::optional<WebhookSender>& sender = threads_->sender) {
        figures.webhook_deliveries = sender->deliveries.value();
        figures.webhook_failures = sender->failures.value();
        if (const auto since = static_cast<std::int64_t>(sender->stuck_since_ms.value())) {
            figures.webhook_lag = std::max(wall_time_now().time_since_epoch() - since * 1ms, 0ms);
        }
    }
    return figures;
}

}  // namespace tactus::detail
