// Locks on any number of names, within one process.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Any thread may call it.
class NameLocks {
public:
    /// Takes all the names at once, so two threads cannot deadlock over them. It is false if some
    /// were still taken after `patience`.
    class Lock {
    public:
        Lock(NameLocks& locks, std::vector<std::string> names, Duration patience)
            : locks_(locks), names_(std::move(names)) {
            std::unique_lock guard(locks.mutex_);
            is_held_ = locks.freed_.wait_for(guard, patience, [&] { return are_free(); });
            if (is_held_) {
                locks.taken_.insert(names_.begin(), names_.end());
            }
        }
        Lock(const Lock&) = delete;

        ~Lock() {
            if (is_held_) {
                const std::scoped_lock guard(locks_.mutex_);
                for (const std::string& name : names_) {
                    locks_.taken_.erase(name);
                }
                locks_.freed_.notify_all();
            }
        }

        explicit operator bool() const { return is_held_; }

    private:
        bool are_free() const {
            return std::ranges::none_of(
                names_, [&](const std::string& name) { return locks_.taken_.contains(name); });
        }

        NameLocks& locks_;
        std::vector<std::string> names_;
        bool is_held_ = false;
    };

private:
    std::mutex mutex_;
    std::condition_variable freed_;
    std::set<std::string> taken_;
};

}  // namespace tactus::detail
