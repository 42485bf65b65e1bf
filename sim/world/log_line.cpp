#include <cstdio>

#include <tactus/sim/world/log_line.hpp>

namespace tactus::detail {
namespace {

/// Keeps one byte past the limit, by which Text can tell whether it cuts a character.
class LogLineWriter {
public:
    std::string_view view() const { return {bytes_.begin(), bytes_.size()}; }

    void operator()(std::string_view text) {
        for (const char byte : text.substr(0, max_game_log_bytes + 1)) {
            bytes_.push_back(byte);
        }
    }

    void operator()(bool value) { (*this)(std::string_view(value ? "true" : "false")); }
    void operator()(std::int64_t value) { print("%lld", static_cast<long long>(value)); }
    void operator()(std::uint64_t value) { print("%llu", static_cast<unsigned long long>(value)); }
    void operator()(double value) { print("%g", value); }

    void operator()(Vec3 value) {
        print("(%g, %g, %g)", value.x.to_double(), value.y.to_double(), value.z.to_double());
    }

    void operator()(Seat seat) {
        seat ? print("%d", int{seat.index}) : (*this)(std::string_view("nobody"));
    }

    void operator()(EntityId id) {
        id ? print("%d:%d", int{id.slot}, int{id.generation}) : (*this)(std::string_view("none"));
    }

private:
    void print(const char* format, auto... numbers) {
        std::array<char, 64> digits{};
        std::snprintf(digits.data(), digits.size(), format, numbers...);
        (*this)(std::string_view(digits.data()));
    }

    List<char, max_game_log_bytes + 1> bytes_;
};

}  // namespace

Text<max_game_log_bytes> LogLine::text() const {
    LogLineWriter write;
    std::string_view rest = format;
    for (const LogValue& value : values) {
        const std::size_t place = rest.find("{}");
        write(rest.substr(0, place));
        if (place == std::string_view::npos) {
            write(std::string_view(" "));
        }
        rest = place == std::string_view::npos ? std::string_view() : rest.substr(place + 2);
        std::visit(write, value);
    }
    write(rest);
    return write.view();
}

}  // namespace tactus::detail
