#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>

namespace tactus::detail {
namespace {

constexpr Duration look_interval = 100ms;
constexpr Duration last_words_time = 2s;
constexpr std::size_t handler_stack_bytes = 256 << 10;

struct FatalSignal {
    int number;
    std::string_view name;
};

constexpr auto fatal_signals = std::to_array<FatalSignal>({{SIGSEGV, "SIGSEGV"},
                                                           {SIGBUS, "SIGBUS"},
                                                           {SIGFPE, "SIGFPE"},
                                                           {SIGILL, "SIGILL"},
                                                           {SIGTRAP, "SIGTRAP"},
                                                           {SIGABRT, "SIGABRT"}});

/// What the handler needs. All but the atomics is set before it is installed.
struct Deathbed {
    std::string host;
    std::string file;
    std::array<struct sigaction, fatal_signals.size()> former_actions{};

    /// For a game that has used up its own. A thread may need one until it ends, so none is freed.
    std::list<std::vector<std::uint8_t>> stacks;

    std::atomic<bool> has_begun{false};
    std::atomic<std::uint64_t> culprit{0};
    std::atomic<bool> awaits_last_words{false};
} deathbed;

thread_local const PlayCounters* this_shard = nullptr;
thread_local CrashRecord this_suspect;

CrashRecord suspect_on(const PlayCounters& shard) {
    return {.match = {shard.running_match.value()},
            .step = {static_cast<std::int64_t>(shard.running_step.value())}};
}

/// False if another thread has died first.
bool record_death(CrashRecord record, std::string_view cause) {
    if (deathbed.has_begun.exchange(true)) {
        return false;
    }
    record.host = deathbed.host;
    record.cause = cause;
    record.write(deathbed.file.c_str());
    deathbed.culprit = record.match.value;
    return true;
}

void restore_former_actions() {
    for (std::size_t index = 0; index < fatal_signals.size(); ++index) {
        ::sigaction(fatal_signals[index].number, &deathbed.former_actions[index], nullptr);
    }
}

void on_fatal_signal(int number, siginfo_t* info, void* /*context*/) {
    const bool is_first =
        record_death(this_shard != nullptr ? suspect_on(*this_shard) : this_suspect,
                     std::ranges::find(fatal_signals, number, &FatalSignal::number)->name);
    if (is_first) {
        deathbed.awaits_last_words = true;
    }
    // A handler may not use the network's libraries, so it waits for a thread that may.
    constexpr timespec nap{0, Duration{10ms}.count()};
    for (Duration waited{}; waited < last_words_time && (deathbed.awaits_last_words || !is_first);
         waited += 10ms) {
        ::nanosleep(&nap, nullptr);
    }
    restore_former_actions();
    // A fault comes again when this returns, so that a core file or a sanitizer shows its place.
    if (info->si_code <= 0 || number == SIGTRAP) {
        ::raise(number);
    }
}

}  // namespace

Suspect::Suspect(MatchId match, Step step) {
    this_suspect = {.match = match, .step = step};
}

Suspect::~Suspect() {
    this_suspect = {};
}

Watchdog::Watchdog(Host& host, const std::string& host_id,
                   const std::filesystem::path& crash_folder, Duration patience,
                   LastWords last_words)
    : host_(host), patience_(patience), last_words_(std::move(last_words)), pulses_(host.shards()) {
    deathbed.host = host_id;
    deathbed.file = new_crash_file(crash_folder);
    for (int index = 0; index < host.shards(); ++index) {
        const stack_t stack{.ss_sp = deathbed.stacks.emplace_back(handler_stack_bytes).data(),
                            .ss_size = handler_stack_bytes};
        host.call(index, [&](Shard&) {
            this_shard = &host.metrics(index).play;
            // A sanitizer has given the thread one, and will free it.
            if (stack_t own{};
                ::sigaltstack(nullptr, &own) == 0 && (own.ss_flags & SS_DISABLE) != 0) {
                ::sigaltstack(&stack, nullptr);
            }
        });
    }
    struct sigaction action{};
    action.sa_sigaction = on_fatal_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (std::size_t index = 0; index < fatal_signals.size(); ++index) {
        ::sigaction(fatal_signals[index].number, &action, &deathbed.former_actions[index]);
    }
    thread_.emplace("watchdog", look_interval, [this] { watch(); });
}

Watchdog::~Watchdog() {
    thread_.reset();
    restore_former_actions();
}

void Watchdog::watch() {
    if (deathbed.awaits_last_words) {
        last_words_({deathbed.culprit});
        deathbed.awaits_last_words = false;
    } else if (!deathbed.has_begun) {
        look_at_shards();
    }
}

void Watchdog::look_at_shards() {
    int stuck = 0;
    for (int index = 0; index < host_.shards(); ++index) {
        // Looks are counted, not time, so a process that was suspended as a whole is not at fault.
        Pulse& pulse = pulses_[index];
        const ShardMetrics& metrics = host_.metrics(index);
        const std::uint64_t wakes = metrics.wakes.value();
        pulse = {wakes, wakes == pulse.wakes ? pulse.silent_looks + 1 : 0};
        const Duration silence = pulse.silent_looks * look_interval;
        stuck += silence >= 1s ? 1 : 0;
        if (patience_ > Duration{} && silence >= patience_ &&
            record_death(suspect_on(metrics.play), "stuck")) {
            // The stuck thread may hold a lock that the last words need.
            ::alarm(static_cast<unsigned>(last_words_time / 1s));
            log(LogLevel::error, fmt::format("shard {} has been stuck for {} s, so this host stops",
                                             index, to_seconds(silence)));
            last_words_({deathbed.culprit});
            restore_former_actions();
            std::abort();
        }
    }
    stuck_shards_ = stuck;
}

}  // namespace tactus::detail
