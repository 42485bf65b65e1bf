// A queue of bytes that lie side by side, for a buffer that is seldom more than a little full.
#pragma once

#include <vector>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// It never allocates after it is made.
class SpillBuffer {
public:
    explicit SpillBuffer(std::size_t capacity) : SpillBuffer(capacity, {}) {}

    /// While it holds more than `usual` bytes they are in `spill`, which must outlive it, and whose
    /// size is its capacity.
    SpillBuffer(std::size_t usual, MutableBytes spill)
        : usual_(spill.empty() ? usual : std::min(usual, spill.size())),
          spill_(spill),
          data_(usual_.data()) {}

    SpillBuffer(SpillBuffer&&) = default;
    SpillBuffer& operator=(SpillBuffer&&) = default;

    Bytes bytes() const { return {data_, size_}; }
    bool empty() const { return size_ == 0; }
    std::size_t size() const { return size_; }
    std::size_t capacity() const { return std::max(usual_.size(), spill_.size()); }
    std::size_t room() const { return capacity() - size_; }
    Bytes usual_room() const { return usual_; }

    /// They must fit.
    void append(Bytes more) {
        if (size_ + more.size() > usual_.size() && data_ != spill_.data()) [[unlikely]] {
            std::ranges::copy(bytes(), spill_.begin());
            data_ = spill_.data();
        }
        std::ranges::copy(more, data_ + size_);
        size_ += more.size();
    }

    void drop_front(std::size_t count) {
        if (count > 0) {
            const Bytes rest = bytes().subspan(count);
            data_ = rest.size() <= usual_.size() ? usual_.data() : data_;
            size_ = rest.size();
            std::ranges::copy(rest, data_);
        }
    }

    void clear() { drop_front(size_); }

private:
    std::vector<std::uint8_t> usual_;
    MutableBytes spill_;
    std::uint8_t* data_;
    std::size_t size_ = 0;
};

}  // namespace tactus::detail
