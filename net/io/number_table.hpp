// Gives each value a small number that stands for it for good. Threads share a table, and no call
// locks or allocates.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tactus::detail {

template <class Value, std::size_t Capacity>
class NumberTable {
public:
    static_assert(Capacity <= 0xffff);

    /// From 1 to `Capacity`, or 0 if the value is new and there is no room for it.
    std::uint16_t number_of(const Value& value, std::uint64_t hash) {
        for (std::size_t step = 0; step < max_slots_searched; ++step) {
            const std::size_t index = (hash + step) % Capacity;
            Slot& slot = slots_[index];
            State state = slot.state.load(std::memory_order_acquire);
            if (state == State::empty &&
                slot.state.compare_exchange_strong(state, State::being_written)) {
                slot.value = value;
                state = State::ready;
                slot.state.store(state, std::memory_order_release);
            }
            // A slot that another thread is writing is passed over, not waited for. A value may so
            // get a second number, which stands for it as well as the first.
            if (state == State::ready && slot.value == value) {
                return static_cast<std::uint16_t>(index + 1);
            }
        }
        return 0;
    }

    /// For a number, other than 0, that `number_of` gave.
    const Value& operator[](std::size_t number) const { return slots_[number - 1].value; }

private:
    /// Bounds what a call costs once there are more values than slots.
    static constexpr std::size_t max_slots_searched = 32;

    enum class State : std::uint8_t { empty, being_written, ready };

    /// Written once, and then only read.
    struct Slot {
        std::atomic<State> state{State::empty};
        Value value;
    };

    std::array<Slot, Capacity> slots_;
};

}  // namespace tactus::detail
