#include <tactus/control/storage/worlds/newest_save.hpp>

namespace tactus::detail {

Save unpack_save(MatchId match, std::string packed) {
    Save save{SavedMatch::unpack(packed), {}};
    if (save.saved.match != match) {
        throw BadCheckpoint("the checkpoint is corrupt: it is of another match");
    }
    save.packed = std::move(packed);
    save.last_epoch = save.saved.epoch;
    return save;
}

Save newest_save(MatchId match, const std::optional<std::string>& checkpoint, WorldCopies& copies) {
    std::optional<Save> own;
    std::string fault;
    try {
        own = checkpoint ? std::optional(unpack_save(match, *checkpoint)) : std::nullopt;
    } catch (const UnfitCheckpoint&) {
        throw;
    } catch (const BadCheckpoint& error) {
        fault = error.what();
    }
    if (own && !own->saved.is_persistent) {
        return std::move(*own);
    }
    // The loop repeats only if a host that still runs the world has just replaced that copy.
    while (const std::optional<CopyLabel> label = copies.latest(match)) {
        if (own && !label->supersedes({own->saved.epoch, own->saved.step}, own->saved.time)) {
            break;
        }
        if (std::optional<std::string> packed = copies.read(match, label->number)) {
            Save copy = unpack_save(match, std::move(*packed));
            copy.copy = label->number;
            copy.last_epoch = std::max(copy.last_epoch, own ? own->last_epoch : 0);
            copy.checkpoint_fault = fault;
            return copy;
        }
    }
    if (!own) {
        throw BadCheckpoint(fault.empty() ? "the match has no checkpoint" : fault);
    }
    return std::move(*own);
}

}  // namespace tactus::detail
