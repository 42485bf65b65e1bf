// The recent states of one slot, as a client received them.
#pragma once

#include <vector>

#include <tactus/core/time.hpp>
#include <tactus/sim/snapshot/format.hpp>

namespace tactus {

class Track {
public:
    /// What the slot held from a step on.
    struct Version {
        Step step;
        std::optional<Absence> absence;
        Detail detail = Detail::everyone;
    };

    struct State {
        const Version* version = nullptr;
        const Code* row = nullptr;  ///< Null if the slot was empty.
    };

    /// The newest version at or before `step`.
    State at(Step step) const {
        for (std::size_t index = versions_.size(); index-- > 0;) {
            if (const Version& version = versions_[index]; version.step <= step) {
                return {&version, version.absence ? nullptr : rows_.data() + index * width_};
            }
        }
        return {};
    }

    /// `width` is that of the kind's widest row, and the same in every call.
    void add(const Version& version, std::span<const Code> row, std::size_t width) {
        width_ = width;
        versions_.push_back(version);
        rows_.resize(versions_.size() * width_);
        std::ranges::copy(row, rows_.end() - static_cast<std::ptrdiff_t>(width_));
    }

    /// Forgets what `at` would give only for steps before `step`.
    void forget_before(Step step) {
        std::ptrdiff_t count = 0;
        while (count + 1 < std::ssize(versions_) && versions_[count + 1].step <= step) {
            ++count;
        }
        versions_.erase(versions_.begin(), versions_.begin() + count);
        rows_.erase(rows_.begin(), rows_.begin() + count * static_cast<std::ptrdiff_t>(width_));
    }

    /// Adds to one column of every version, as a bug or a bad memory chip might.
    void corrupt(std::size_t column, Code error) {
        for (std::size_t index = column; index < rows_.size(); index += width_) {
            rows_[index] = static_cast<Code>(std::int64_t{rows_[index]} + error);
        }
    }

private:
    std::vector<Version> versions_;
    std::vector<Code> rows_;
    std::size_t width_ = 0;
};

}  // namespace tactus
