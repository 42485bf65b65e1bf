#include <tactus/app/demo/bank.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t messages_in_a_page = 1000;

}  // namespace

std::int64_t DemoBank::balance_of(const std::string& player, DemoApi& api) {
    read_outbox(api);
    const auto balance = balances_.find(player);
    return balance == balances_.end() ? 0 : balance->second;
}

void DemoBank::read_outbox(DemoApi& api) {
    for (bool has_more = true; has_more;) {
        const Json page = api.get("outbox?limit=" + std::to_string(messages_in_a_page) +
                                  (cursor_.empty() ? "" : "&after=" + cursor_));
        for (const Json& message : page.at("messages")) {
            if (message.at("type") == "banked" && message.at("player").is_string() &&
                counted_keys_.insert(message.at("key").get<std::string>()).second) {
                balances_[message.at("player").get<std::string>()] +=
                    message.at("body").value("gold", std::int64_t{0});
            }
        }
        cursor_ = page.at("next").get<std::string>();
        has_more = page.at("messages").size() == messages_in_a_page;
    }
}

}  // namespace tactus::detail
