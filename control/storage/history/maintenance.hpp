// The history's work in the background: retention and the webhook. A lone host does it, and in a
// cluster every coordinator.
#pragma once

#include <tactus/control/storage/history/settings.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

struct MaintenanceFigures {
    std::uint64_t rows_expired = 0;
    std::uint64_t webhook_deliveries = 0;
    std::uint64_t webhook_failures = 0;
    Duration webhook_lag{};  ///< The age of the oldest message that this process failed to send.
};

class HistoryMaintenance {
public:
    /// Throws an InputError if the webhook's URL or secret will not do.
    HistoryMaintenance(HistoryStore& store, const HistorySettings& history,
                       const WebhookSettings& webhook);
    ~HistoryMaintenance();

    MaintenanceFigures figures() const;

private:
    struct Threads;
    std::unique_ptr<Threads> threads_;
};

}  // namespace tactus::detail
