#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <zlib.h>

#include <tactus/control/storage/objects/event_lines.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr int gzip_window = MAX_WBITS + 16;

/// zlib's default, 6, takes about twice the time.
constexpr int gzip_level = 3;
constexpr int gzip_memory_level = 8;

/// Far more than a host writes in one file. It keeps a foreign object from using up the memory.
constexpr std::size_t max_event_lines_bytes = std::size_t{256} << 20;

z_stream stream_over(std::string_view input) {
    return {.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data())),
            .avail_in = static_cast<uInt>(input.size())};
}

std::string gzipped(std::string_view text) {
    z_stream stream = stream_over(text);
    if (deflateInit2(&stream, gzip_level, Z_DEFLATED, gzip_window, gzip_memory_level,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, deflateEnd);
    std::string file(deflateBound(&stream, text.size()), '\0');
    stream.next_out = reinterpret_cast<Bytef*>(file.data());
    stream.avail_out = static_cast<uInt>(file.size());
    if (deflate(&stream, Z_FINISH) != Z_STREAM_END) {
        throw std::runtime_error("zlib could not compress the events");
    }
    file.resize(stream.total_out);
    return file;
}

std::optional<std::string> gunzipped(std::string_view file) {
    z_stream stream = stream_over(file);
    int status = inflateInit2(&stream, gzip_window);
    const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
    std::string text;
    while (status == Z_OK && text.size() < max_event_lines_bytes) {
        text.resize(std::max<std::size_t>(2 * text.size(), 64 << 10));
        stream.next_out = reinterpret_cast<Bytef*>(text.data()) + stream.total_out;
        stream.avail_out = static_cast<uInt>(text.size() - stream.total_out);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    text.resize(stream.total_out);
    const bool is_whole = status == Z_STREAM_END && stream.avail_in == 0;
    return is_whole ? std::optional(std::move(text)) : std::nullopt;
}

std::string literal_or_null(const std::string& text) {
    return text.empty() ? "null" : string_literal(text);
}

/// Reads what `to_string` gives. Throws a std::logic_error for anything else.
WallTime parse_wall_time(const std::string& text) {
    const auto number = [&](std::size_t start, std::size_t digits) {
        return std::stoi(text.substr(start, digits));
    };
    const std::chrono::sys_days day{std::chrono::year{number(0, 4)} / number(5, 2) / number(8, 2)};
    return day + number(11, 2) * 1h + number(14, 2) * 1min + number(17, 2) * 1s +
           number(20, 3) * 1ms;
}

EventRow read_event_line(std::string_view line) {
    const auto json = nlohmann::ordered_json::parse(line);
    const auto text = [&](const char* name) {
        return json.at(name).is_null() ? std::string() : json.at(name).get<std::string>();
    };
    EventRow event{{{json.at("step").get<std::int64_t>()},
                    json.at("epoch").get<std::uint32_t>(),
                    json.at("ordinal").get<std::int64_t>()},
                   parse_wall_time(text("time")),
                   text("type"),
                   text("actor"),
                   text("target")};
    if (!json.at("x").is_null()) {
        event.position = {json.at("x").get<float>(), json.at("y").get<float>(),
                          json.at("z").get<float>()};
    }
    if (!json.at("metadata").is_null()) {
        event.metadata = dump_json(json.at("metadata"));
    }
    return event;
}

}  // namespace

std::string write_event_lines(MatchId match, std::span<const EventRow> events) {
    const std::string id = to_string(match);
    std::string text;
    const auto out = std::back_inserter(text);
    for (const EventRow& event : events) {
        fmt::format_to(out,
                       R"({{"match_id":"{}","step":{},"epoch":{},"ordinal":{},"time":"{}",)"
                       R"("type":{},"actor":{},"target":{},)",
                       id, event.key.step.number, event.key.epoch, event.key.ordinal,
                       to_string(event.time), string_literal(event.type),
                       literal_or_null(event.actor), literal_or_null(event.target));
        if (const auto& at = event.position) {
            // Always with a point, or a tool that samples the first lines might infer integers.
            fmt::format_to(out, R"("x":{:.5f},"y":{:.5f},"z":{:.5f},)", (*at)[0], (*at)[1],
                           (*at)[2]);
        } else {
            text += R"("x":null,"y":null,"z":null,)";
        }
        fmt::format_to(out, "\"metadata\":{}}}\n",
                       event.metadata.empty() ? "null" : valid_utf8(event.metadata));
    }
    return gzipped(text);
}

std::optional<std::vector<EventRow>> read_event_lines(std::string_view file) {
    const std::optional<std::string> text = gunzipped(file);
    if (!text) {
        return {};
    }
    std::vector<EventRow> events;
    try {
        for (std::string_view rest = *text; !rest.empty();) {
            const std::string_view line = rest.substr(0, rest.find('\n'));
            rest.remove_prefix(std::min(line.size() + 1, rest.size()));
            events.push_back(read_event_line(line));
        }
    } catch (const nlohmann::json::exception&) {
        return {};
    } catch (const std::logic_error&) {
        return {};
    }
    return events;
}

}  // namespace tactus::detail
