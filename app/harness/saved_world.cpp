#include <fstream>

#include <tactus/app/harness/error.hpp>
#include <tactus/app/harness/saved_world.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_json.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>

namespace tactus_testing {

namespace detail = tactus::detail;

SavedWorld::SavedWorld(detail::SavedMatch saved)
    : saved_(std::make_shared<detail::SavedMatch>(std::move(saved))) {}

SavedWorld SavedWorld::read(const std::filesystem::path& file) {
    constexpr std::size_t max_file_bytes = std::size_t{1} << 30;
    std::string place;  // An error in reading names the file itself.
    try {
        const std::string text = detail::read_text_file(file, max_file_bytes);
        place = detail::printable(file.string()) + ": ";
        return SavedWorld(detail::checkpoint_from_json(text).saved);
    } catch (const detail::InputError& error) {
        throw Error(place + error.what());
    }
}

void SavedWorld::write(const std::filesystem::path& file) const {
    if (!saved_->is_persistent) {
        throw Error("only a persistent world can be written to a file; give the map \"" +
                    saved_->map + "\" empty_timeout_s = 0");
    }
    std::string json;
    try {
        json = detail::checkpoint_to_json(*saved_);
    } catch (const detail::InputError& error) {
        throw Error(error.what());
    }
    if (!(std::ofstream(file, std::ios::binary) << json << std::flush)) {
        throw Error("cannot write " + detail::printable(file.string()) + ": " +
                    std::generic_category().message(errno));
    }
}

}  // namespace tactus_testing
