// The maps that new matches are made from. A reload replaces them all at once, or not at all.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include <tactus/match/settings.hpp>

namespace tactus::detail {

using MapsByName = std::map<std::string, HostedMap>;

/// Any thread may call it.
class HostedMaps {
public:
    /// Reads the files again, and throws an InputError if one is bad.
    using Loader = std::function<MapsByName()>;

    HostedMaps(MapsByName maps, Loader loader)
        : current_(std::make_shared<const MapsByName>(std::move(maps))),
          loader_(std::move(loader)) {}

    std::shared_ptr<const MapsByName> current() const {
        const std::scoped_lock lock(reading_);
        return current_;
    }

    /// Versions that reloads have replaced, latest first. Matches that began on one still need it
    /// to move or recover.
    std::vector<HostedMap> replaced() const {
        const std::scoped_lock lock(reading_);
        return replaced_;
    }

    /// `apply` is given the new maps once they are current. Reloads do not overlap.
    void reload(const std::function<void(const MapsByName&)>& apply) {
        const std::scoped_lock one_at_a_time(reloading_);
        if (loader_) {
            auto loaded = std::make_shared<const MapsByName>(loader_());
            const std::scoped_lock lock(reading_);
            current_.swap(loaded);
            for (const auto& [name, old] : *loaded) {
                const auto now = current_->find(name);
                if (now == current_->end() || now->second.map->hash() != old.map->hash()) {
                    replaced_.insert(replaced_.begin(), old);
                }
            }
            replaced_.resize(std::min(replaced_.size(), replaced_kept));
        }
        apply(*current());
    }

private:
    static constexpr std::size_t replaced_kept = 16;

    std::mutex reloading_;
    mutable std::mutex reading_;
    std::shared_ptr<const MapsByName> current_;
    std::vector<HostedMap> replaced_;
    Loader loader_;
};

}  // namespace tactus::detail
