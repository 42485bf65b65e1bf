#include <tactus/control/storage/history/records.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {

std::string Delivery::key() const {
    return to_string(match) + ":" +
           (sequence == result_sequence ? "result" : std::to_string(sequence));
}

}  // namespace tactus::detail
