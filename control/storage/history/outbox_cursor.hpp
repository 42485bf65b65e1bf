// Reading the outbox from a cursor. A cursor names a message as well as its position, so one from
// before the database was emptied or restored is not taken for a place in the new past.
#pragma once

#include <stdexcept>

#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

struct OutboxCursor {
    std::int64_t position = 0;

    /// A hash of the message at that position, and of the stamp that it was numbered with. None
    /// at the start, and in the bare positions that release 0.1 gave out.
    std::optional<std::int64_t> mark{};

    static OutboxCursor at(const Delivery& delivery);

    // A cursor is written as one positive 64-bit number. So it fits wherever a backend kept those
    // of release 0.1, and a coordinator of that release answers it with an empty page, not an
    // error.
    static OutboxCursor from_number(std::int64_t number);
    std::int64_t number() const;
};

/// The cursor is from a past that this database does not have.
class ForeignCursor : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct OutboxPage {
    std::vector<Delivery> deliveries;
    OutboxCursor next;
    std::int64_t expired = 0;  ///< Messages between the cursor and `next` that retention deleted.
};

/// Throws a ForeignCursor or a DatabaseError.
OutboxPage read_outbox(HistoryStore& store, const OutboxCursor& after, std::size_t limit);

}  // namespace tactus::detail
