#include <cmath>
#include <cstdint>

#include <nlohmann/json.hpp>

#include <tactus/control/support/json.hpp>

namespace tactus::detail {

std::string dump_json(const nlohmann::ordered_json& value, int indent) {
    return value.dump(indent, ' ', false, nlohmann::ordered_json::error_handler_t::replace);
}

nlohmann::ordered_json json_number(double number) {
    if (number == std::trunc(number) && std::abs(number) < 0x1p63) {
        return static_cast<std::int64_t>(number);
    }
    return number;
}

}  // namespace tactus::detail
