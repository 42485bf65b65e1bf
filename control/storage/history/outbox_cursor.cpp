#include <fmt/core.h>

#include <tactus/control/storage/history/connection_pool.hpp>
#include <tactus/control/storage/history/outbox_cursor.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

// A marked cursor is a flag, 40 bits of position, and the mark. It rises with its position.
constexpr std::int64_t marked_flag = std::int64_t{1} << 62;
constexpr std::int64_t mark_values = std::int64_t{1} << 22;

}  // namespace

OutboxCursor OutboxCursor::at(const Delivery& delivery) {
    Hasher hasher;
    hasher.add(delivery.stamp);
    hasher.add(delivery.match.value);
    hasher.add(delivery.sequence);
    hasher.add(delivery.time.time_since_epoch().count());
    return {delivery.position, static_cast<std::int64_t>(hasher.value() % mark_values)};
}

OutboxCursor OutboxCursor::from_number(std::int64_t number) {
    if (number < marked_flag) {
        return {std::max<std::int64_t>(number, 0)};
    }
    return {(number - marked_flag) / mark_values, number % mark_values};
}

std::int64_t OutboxCursor::number() const {
    return mark && position < marked_flag / mark_values
               ? marked_flag + position * mark_values + *mark
               : position;
}

OutboxPage read_outbox(HistoryStore& store, const OutboxCursor& after, std::size_t limit) {
    // Read before the messages, so that any position up to `last` that they lack was deleted.
    const sql::Answer state = store.connections().borrow()->run(
        "SELECT last_position, expired_position, expired_mark FROM outbox_state");
    const std::int64_t last = state.rows[0][0].integer();
    const OutboxCursor last_expired{state.rows[0][1].integer(), state.rows[0][2].integer()};
    if (after.position > last) {
        throw ForeignCursor(fmt::format("it is at message {}, and the outbox has had only {}",
                                        after.position, last));
    }
    const auto without_message = [&](std::int64_t position) {
        return position > 0 && position == last_expired.position ? last_expired
                                                                 : OutboxCursor{position};
    };

    OutboxPage page{store.deliveries(after.position - 1, limit + 1),
                    without_message(after.position)};
    std::vector<Delivery>& found = page.deliveries;
    if (!found.empty() && found.front().position == after.position) {
        page.next = OutboxCursor::at(found.front());
        found.erase(found.begin());
    }
    if (after.mark && page.next.mark && after.mark != page.next.mark) {
        throw ForeignCursor(
            fmt::format("message {} is not the one that it was given for", after.position));
    }
    page.next = after.mark ? after : page.next;

    found.resize(std::min(found.size(), limit));
    if (!found.empty()) {
        page.next = OutboxCursor::at(found.back());
    } else if (last > after.position) {
        page.next = without_message(last);
    }
    page.expired = page.next.position - after.position - std::ssize(found);
    return page;
}

}  // namespace tactus::detail
