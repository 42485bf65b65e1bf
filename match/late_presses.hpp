// Presses that came after their step had run. Each waits for its player's next step that has no
// press of its own, so a player never gets more than one in a step.
#pragma once

#include <tactus/core/bounded.hpp>
#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

class LatePresses {
public:
    struct Press {
        Step step;  ///< The one that it was for.
        View view;
    };

    explicit LatePresses(const Map& map)
        : type_(&map.game().input),
          waiting_(map.seats()),
          inputs_((map.seats() * most_waiting + 1) * stride()) {}

    bool empty() const { return count_ == 0; }

    // The seat's oldest.
    std::optional<Press> of(Seat seat) const {
        return waiting_[seat.index].empty() ? std::nullopt : std::optional(waiting_[seat.index][0]);
    }
    const void* input(Seat seat) const { return &inputs_[offset(seat, 0)]; }

    /// Room to decode an input in, before `keep_draft`.
    void* draft() { return &inputs_[inputs_.size() - stride()]; }

    /// One too many is merged into the last, whose aim and view stay.
    void keep_draft(Seat seat, const Press& press) {
        const std::size_t place = waiting_[seat.index].size();
        if (place == most_waiting) {
            type_->merge_presses(draft(), &inputs_[offset(seat, place - 1)]);
            return;
        }
        std::memcpy(&inputs_[offset(seat, place)], draft(), type_->layout().size());
        waiting_[seat.index].push_back(press);
        ++count_;
    }

    /// The seat must have one.
    void pop(Seat seat) {
        waiting_[seat.index].erase(0);
        std::memmove(&inputs_[offset(seat, 0)], &inputs_[offset(seat, 1)],
                     (most_waiting - 1) * stride());
        --count_;
    }

    void forget(Seat seat) {
        count_ -= waiting_[seat.index].size();
        waiting_[seat.index] = {};
    }

private:
    static constexpr std::size_t most_waiting = 3;

    std::size_t stride() const { return type_->layout().size() / 8 * 8 + 8; }
    std::size_t offset(Seat seat, std::size_t place) const {
        return (seat.index * most_waiting + place) * stride();
    }

    const MessageType* type_;
    std::size_t count_ = 0;
    std::vector<List<Press, most_waiting>> waiting_;  ///< By seat, oldest first.
    std::vector<std::uint8_t> inputs_;                ///< In the same order, and then the draft.
};

}  // namespace tactus::detail
