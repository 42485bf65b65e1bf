#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/replay/reports.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

double seconds_in(const Recording& recording) {
    return to_seconds(StepRate{recording.title().steps_per_second}.length(recording.last_step() -
                                                                          recording.first_step()));
}

Figures outline_of(const Recording& recording) {
    const RecordingTitle& title = recording.title();
    Figures report;
    report.heading(printable(recording.name()));
    report.add("file", recording.name());
    report.add("match", to_string(title.match));
    report.add("game", title.game);
    report.add("map", title.map);
    report.add("first_step", recording.first_step().number);
    report.add("last_step", recording.last_step().number);
    report.add("seconds", seconds_in(recording));
    report.add("end", std::string(recording_end_names[static_cast<int>(recording.end())]));
    report.add("signer", to_hex(title.signer));
    return report;
}

void print_all(const std::vector<Figures>& reports, bool json) {
    if (reports.size() == 1) {
        reports.front().print(json);
    } else if (json) {
        std::vector<nlohmann::ordered_json> objects(reports.size());
        std::ranges::transform(reports, objects.begin(), &Figures::json);
        fmt::print("{}\n", dump_json({{"recordings", objects}}, 2));
    } else {
        std::vector<std::string> texts(reports.size());
        std::ranges::transform(reports, texts.begin(), &Figures::to_text);
        fmt::print("{}", fmt::join(texts, "\n"));
    }
}

}  // namespace tactus::detail
