#include <csignal>

#include <fmt/core.h>
#include <unistd.h>

#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/storage/checkpoints/crash_record.hpp>

namespace tactus::detail {
namespace {

constexpr Duration look_interval = 100ms;
constexpr Duration callback_time = 2s;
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
struct CrashHandlerState {
    std::string host;
    std::string file;
    std::array<struct sigaction, fatal_signals.size()> former_actions{};

    /// For a game that has used up its own. A thread may need one until it ends, so none is freed.
    std::list<std::vector<std::uint8_t>> stacks;

    std::atomic<bool> has_begun{false};
    std::atomic<std::uint64_t> crashed_match{0};
    std::atomic<bool> awaits_callback{false};
} crash_state;

thread_local const PlayCounters* this_shard = nullptr;
thread_local CrashRecord this_context;

CrashRecord context_of(const PlayCounters& shard) {
    return {.match = {shard.running_match.value()},
            .step = {static_cast<std::int64_t>(shard.running_step.value())}};
}

void unblock_signal(int number) {
    sigset_t set{};
    sigemptyset(&set);
    sigaddset(&set, number);
    ::pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
}

/// The kernel drops a signal that would kill process 1 of a container, unless a fault caused it.
/// That process exits instead, with the status that a shell gives for the signal.
[[noreturn]] void die_by(int number) {
    unblock_signal(number);
    ::raise(number);
    ::_exit(128 + number);
}

void die_after(Duration delay) {
    struct sigaction action{};
    action.sa_handler = die_by;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    ::sigaction(SIGALRM, &action, nullptr);
    unblock_signal(SIGALRM);
    ::alarm(static_cast<unsigned>(delay / 1s));
}

/// False if another thread has died first.
bool record_death(CrashRecord record, std::string_view cause) {
    if (crash_state.has_begun.exchange(true)) {
        return false;
    }
    // The last words may need a lock that a stuck thread holds, or room in a pipe that nobody
    // reads.
    die_after(callback_time + 1s);
    record.host = crash_state.host;
    record.cause = cause;
    record.write(crash_state.file.c_str());
    crash_state.crashed_match = record.match.value;
    return true;
}

void restore_former_actions() {
    for (std::size_t index = 0; index < fatal_signals.size(); ++index) {
        ::sigaction(fatal_signals[index].number, &crash_state.former_actions[index], nullptr);
    }
}

void on_fatal_signal(int number, siginfo_t* info, void* /*context*/) {
    const bool is_first =
        record_death(this_shard != nullptr ? context_of(*this_shard) : this_context,
                     std::ranges::find(fatal_signals, number, &FatalSignal::number)->name);
    if (is_first) {
        crash_state.awaits_callback = true;
    }
    // A handler may not use the network's libraries, so it waits for a thread that may.
    constexpr timespec nap{0, Duration{10ms}.count()};
    for (Duration waited{}; waited < callback_time && (crash_state.awaits_callback || !is_first);
         waited += 10ms) {
        ::nanosleep(&nap, nullptr);
    }
    if (is_first) {
        ::alarm(0);  // A sanitizer's report may take longer.
    }
    restore_former_actions();
    // A fault comes again when this returns, so that a core file or a sanitizer shows its place.
    if (info->si_code <= 0 || number == SIGTRAP) {
        die_by(number);
    }
}

}  // namespace

CrashContext::CrashContext(MatchId match, Step step) {
    this_context = {.match = match, .step = step};
}

CrashContext::~CrashContext() {
    this_context = {};
}

Watchdog::Watchdog(ShardPool& shard_pool, const std::string& host_id,
                   const std::filesystem::path& crash_folder, Duration patience,
                   CrashCallback on_crash)
    : shard_pool_(shard_pool),
      patience_(patience),
      on_crash_(std::move(on_crash)),
      progress_(shard_pool.shards()) {
    crash_state.host = host_id;
    crash_state.file = new_crash_file(crash_folder);
    for (int index = 0; index < shard_pool.shards(); ++index) {
        const stack_t stack{.ss_sp = crash_state.stacks.emplace_back(handler_stack_bytes).data(),
                            .ss_size = handler_stack_bytes};
        shard_pool.call(index, [&](Shard&) {
            this_shard = &shard_pool.metrics(index).play;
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
        ::sigaction(fatal_signals[index].number, &action, &crash_state.former_actions[index]);
    }
    thread_.emplace("watchdog", look_interval, [this] { watch(); });
}

Watchdog::~Watchdog() {
    thread_.reset();
    restore_former_actions();
}

void Watchdog::watch() {
    if (crash_state.awaits_callback) {
        on_crash_({crash_state.crashed_match});
        crash_state.awaits_callback = false;
    } else if (!crash_state.has_begun) {
        look_at_shards();
    }
}

void Watchdog::look_at_shards() {
    int stuck = 0;
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        // Looks are counted, not time, so a process that was suspended as a whole is not at fault.
        Progress& shard_progress = progress_[index];
        const ShardMetrics& metrics = shard_pool_.metrics(index);
        const std::uint64_t wakes = metrics.wakes.value();
        shard_progress = {wakes,
                          wakes == shard_progress.wakes ? shard_progress.silent_looks + 1 : 0};
        const Duration silence = shard_progress.silent_looks * look_interval;
        stuck += silence >= 1s ? 1 : 0;
        if (patience_ > Duration{} && silence >= patience_ &&
            record_death(context_of(metrics.play), "stuck")) {
            log(LogLevel::error, fmt::format("shard {} has been stuck for {} s, so this host stops",
                                             index, to_seconds(silence)));
            on_crash_({crash_state.crashed_match});
            restore_former_actions();
            die_by(SIGABRT);
        }
    }
    stuck_shards_ = stuck;
}

}  // namespace tactus::detail
