// `tactus replay verify`.
#include <map>

#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/replay/reports.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/replay/replayer.hpp>

namespace tactus::detail {
namespace {

/// Reads a key from its 64 hex digits, or a file that holds them.
Key trusted_key(const std::string& given) {
    std::error_code ignored;
    std::string text = key_from_hex(given) || !std::filesystem::exists(given, ignored)
                           ? given
                           : read_text_file(given, 4096);
    std::erase_if(text, [](char letter) {
        return std::string_view(" \t\r\n").find(letter) != std::string_view::npos;
    });
    const std::optional<Key> key = key_from_hex(text);
    if (!key) {
        throw InputError("--key: \"" + excerpt(given) +
                         "\" is neither 64 hex digits nor a file that holds them, such as a host's "
                         "signing-key.pub");
    }
    return *key;
}

/// Verifies files in turn, each also against those before it.
class Verifier {
public:
    Verifier(std::vector<Key> trusted, std::optional<Games> games)
        : trusted_(std::move(trusted)), games_(games) {}

    /// False if there is a fault.
    bool verify(const Recording& recording, Figures& report) {
        faults_.clear();
        const bool is_trusted = std::ranges::count(trusted_, recording.title().signer) > 0;
        report.add("signer_checked", is_trusted);
        if (!trusted_.empty() && !is_trusted) {
            faults_.emplace_back("it is signed with another key than any that was given");
        }
        check_chain(recording, report);
        End end{recording.name(), recording.last_step()};
        if (games_) {
            end.world_hash = replay(recording, report);
        }
        ends_[recording.title().match] = end;
        report.add("verified", faults_.empty());
        report.add("faults", faults_);
        return faults_.empty();
    }

private:
    /// Where the last file of a match left off.
    struct End {
        std::string file;
        Step step;
        std::optional<std::uint64_t> world_hash{};
    };

    /// Null if this is the first file of its match. Every simulated match has the same id.
    const End* end_before(const Recording& recording) const {
        const auto found = ends_.find(recording.title().match);
        return found == ends_.end() || recording.title().unix_ms == 0 ? nullptr : &found->second;
    }

    void check_chain(const Recording& recording, Figures& report) {
        const std::vector<Recording::Link> links = recording.links();
        report.add("links_checked", links.size());
        const auto parent = places_.find(links.front().previous);
        if (parent != places_.end()) {
            report.add("chains_from", parent->second);
        }
        if (const End* before = end_before(recording);
            before != nullptr && before->step < recording.first_step()) {
            faults_.push_back(fmt::format("no file has the steps from {} to {}, after {}",
                                          before->step.number, recording.first_step().number,
                                          before->file));
        } else if (before != nullptr && parent == places_.end()) {
            faults_.push_back("its chain does not follow on from " + before->file);
        }
        for (const Recording::Link& link : links) {
            places_[link.digest] = fmt::format("{} at step {}", recording.name(), link.step.number);
        }
    }

    std::uint64_t replay(const Recording& recording, Figures& report) {
        const Instant start = SystemClock().now();
        Replayer replayer(recording, recording.game_among(*games_));
        if (const End* before = end_before(recording);
            before != nullptr && before->step == recording.first_step() &&
            before->world_hash != replayer.world().hash()) {
            faults_.push_back("it starts with another world than " + before->file + " ends with");
        }
        while (replayer.advance() && !(replayer.mismatch() && replayer.mismatch()->difference)) {
        }
        report.add("hashes_checked", replayer.hashes_checked());
        report.add("world_hash", fmt::format("{:016x}", replayer.world().hash()));
        report.add_ratio("times_real_time", seconds_in(recording),
                         to_seconds(SystemClock().now() - start));
        if (replayer.mismatch()) {
            faults_.push_back("the replay is not the match that was recorded: " +
                              replayer.mismatch()->text());
        }
        return replayer.world().hash();
    }

    std::vector<Key> trusted_;
    std::optional<Games> games_;
    std::map<Digest, std::string> places_;  ///< The file and step of each link so far.
    std::map<MatchId, End> ends_;
    Figures::Texts faults_;
};

}  // namespace

int VerifyCommand::run(Games games) const {
    std::vector<Key> trusted(keys.size());
    std::ranges::transform(keys, trusted.begin(), trusted_key);
    Verifier verifier(trusted, skips_replay ? std::nullopt : std::optional(games));
    std::vector<Figures> reports;
    int status = 0;
    for (const std::string& file : files) {
        try {
            const Recording recording = Recording::load(file);
            Figures report = outline_of(recording);
            status = std::max(status, verifier.verify(recording, report) ? 0 : 1);
            reports.push_back(std::move(report));
            if (recording.end() == RecordingEnd::cut_short) {
                fmt::print(stderr,
                           "{}: has no end, so it was cut short or is still being written; it is "
                           "checked up to step {}\n",
                           printable(file), recording.last_step().number);
            }
        } catch (const BadRecording& refusal) {
            fmt::print(stderr, "tactus: {}\n", printable(refusal.what()));
            status = 2;
        }
    }
    if (!reports.empty()) {
        if (trusted.empty()) {
            fmt::print(stderr,
                       "Without --key this shows that a file is as its signer wrote it, and not "
                       "who that was.\n");
        }
        print_all(reports, json);
    }
    return status;
}

}  // namespace tactus::detail
