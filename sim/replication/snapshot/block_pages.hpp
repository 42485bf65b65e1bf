// The recent states of one block, as a client received them: a page for each snapshot that changed
// it. A page holds the rows of all its entities side by side, so decoding a snapshot or drawing the
// scene reads two or three runs of memory.
#pragma once

#include <vector>

#include <tactus/core/prefetch.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus::detail {

/// One slot at one step.
struct ReceivedState {
    const Code* row = nullptr;  ///< Null if the slot was empty.
    Detail detail = Detail::everyone;
    Step sent_at;  ///< The snapshot that brought this state.
};

class Page {
public:
    Step step() const { return step_; }
    std::uint64_t present() const { return present_; }

    ReceivedState at(int index) const {
        if ((present_ & bit_at(index)) == 0) {
            return {};
        }
        const Entry& entry = entries_[index];
        return {codes_.data() + entry.offset, entry.detail,
                step_ - std::uint32_t{static_cast<std::uint32_t>(step_.number) - entry.sent_at}};
    }

    void prefetch_all() const {
        prefetch(&entries_, sizeof entries_);
        prefetch(codes_.data(), codes_.size() * sizeof(Code));
    }

    /// Empties it, and keeps its memory.
    void begin(Step step) {
        prefetch_all();
        step_ = step;
        present_ = 0;
        codes_.clear();
    }

    /// Copies a row of `width` codes into an empty slot, and returns the copy.
    Code* put(int index, const ReceivedState& state, std::size_t width) {
        present_ |= bit_at(index);
        entries_[index] = {static_cast<std::uint32_t>(state.sent_at.number),
                           static_cast<std::uint32_t>(codes_.size()) & 0xffffff, state.detail};
        return &*codes_.insert(codes_.end(), state.row, state.row + width);
    }

    /// The row of a slot that is present.
    Code* row(int index) { return codes_.data() + entries_[index].offset; }

private:
    struct Entry {
        std::uint32_t sent_at;  ///< Low bits.
        std::uint32_t offset : 24;
        Detail detail : 8;
    };

    Step step_;
    std::uint64_t present_ = 0;
    std::vector<Code> codes_;
    std::array<Entry, block_slots> entries_{};
};

class BlockPages {
public:
    /// The newest page at or before `step`; an empty one if there is none.
    const Page& at(Step step) const {
        static const Page empty;
        for (std::size_t index = pages_.size(); index-- > 0;) {
            if (pages_[index].step <= step) {
                return *pages_[index].page;
            }
        }
        return empty;
    }

    /// An empty page for a step after all others. `at` does not see it until `commit`.
    Page& draft(Step step) {
        if (!draft_) {
            draft_ = std::make_unique<Page>();
        }
        draft_->begin(step);
        return *draft_;
    }

    Page& draft() { return *draft_; }

    /// Keeps the draft, and forgets what `at` would give only for steps before `keep_from`.
    void commit(Step keep_from) {
        pages_.push_back({draft_->step(), std::move(draft_)});
        while (pages_.size() > 1 && pages_[1].step <= keep_from) {
            draft_ = std::move(pages_.front().page);
            pages_.erase(pages_.begin());
        }
    }

    /// Frees everything if the block has been empty since before `keep_from`.
    void forget_if_empty(Step keep_from) {
        if (!pages_.empty() && pages_.back().step <= keep_from &&
            pages_.back().page->present() == 0) {
            *this = {};
        }
    }

    template <class Visit>
    void each_page(Visit visit) {
        for (Dated& dated : pages_) {
            visit(*dated.page);
        }
    }

private:
    struct Dated {
        Step step;
        std::unique_ptr<Page> page;
    };

    std::vector<Dated> pages_;  ///< Oldest first.
    std::unique_ptr<Page> draft_;
};

}  // namespace tactus::detail
