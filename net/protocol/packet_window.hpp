// Which of the last 64 packet numbers have been seen: the replay window, and what is acknowledged.
#pragma once

#include <cstdint>

namespace tactus::detail {

class PacketWindow {
public:
    static constexpr std::uint64_t span = 64;

    /// Nothing seen yet; numbers will start at `first`.
    explicit PacketWindow(std::uint64_t first = 0) : end_(first) {}

    /// One more than the highest number seen.
    std::uint64_t end() const { return end_; }
    bool empty() const { return bits_ == 0; }

    /// Bit n is set if `end() - 1 - n` was seen.
    std::uint64_t bits() const { return bits_; }

    bool contains(std::uint64_t number) const {
        return number < end_ && end_ - number <= span && (bits_ >> (end_ - 1 - number) & 1) != 0;
    }

    /// False for a number that was seen, or is too old to tell.
    bool is_fresh(std::uint64_t number) const {
        return number >= end_ || (end_ - number <= span && !contains(number));
    }

    /// Bit n is set if `newest - n` is fresh.
    std::uint64_t fresh_up_to(std::uint64_t newest) const {
        if (newest >= end_) {
            return newest + 1 - end_ < span ? ~(bits_ << (newest + 1 - end_)) : ~std::uint64_t{0};
        }
        return end_ - newest <= span ? ~bits_ >> (end_ - 1 - newest) : 0;
    }

    /// Marks `newest`, and the numbers before it as the higher bits of `marks` say.
    void add(std::uint64_t newest, std::uint64_t marks = 1) {
        if (newest == end_) {
            bits_ = bits_ << 1 | marks;
            ++end_;
            return;
        }
        if (newest > end_) {
            bits_ = newest + 1 - end_ < span ? bits_ << (newest + 1 - end_) : 0;
            end_ = newest + 1;
        }
        bits_ |= end_ - newest <= span ? marks << (end_ - 1 - newest) : 0;
    }

private:
    std::uint64_t end_;
    std::uint64_t bits_ = 0;
};

}  // namespace tactus::detail
