// The gold that realm's players have banked, added up from the outbox as a studio's backend would.
#pragma once

#include <map>
#include <set>

#include <tactus/app/demo/api.hpp>

namespace tactus::detail {

class DemoBank {
public:
    /// A deposit counts once it is in the outbox, a second or two after it was made.
    std::int64_t balance_of(const std::string& player, DemoApi& api);

private:
    void read_outbox(DemoApi& api);

    std::string cursor_;
    std::set<std::string> counted_keys_;  ///< A message may come twice.
    std::map<std::string, std::int64_t> balances_;
};

}  // namespace tactus::detail
