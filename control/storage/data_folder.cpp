#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <tactus/control/storage/data_folder.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t folder_name_length = 16;

[[noreturn]] void cannot_use(const std::filesystem::path& folder, std::error_code error) {
    throw InputError(fmt::format("cannot use the folder {}: {}; choose another --data-dir",
                                 printable(folder.string()), error.message()));
}

void check_call(bool succeeded, const std::filesystem::path& folder) {
    if (!succeeded) {
        cannot_use(folder, {errno, std::generic_category()});
    }
}

}  // namespace

DataFolder::DataFolder(const std::filesystem::path& root) : is_temporary_(root.empty()) {
    std::string first =
        is_temporary_ ? std::filesystem::temp_directory_path() / "tactus-XXXXXX" : root;
    check_call(!is_temporary_ || ::mkdtemp(first.data()) != nullptr, first);
    path_ = first;
    for (int number = 2; !take(path_); ++number) {
        path_ = root / std::to_string(number);
    }
}

DataFolder::~DataFolder() {
    if (std::error_code ignored; is_temporary_) {
        std::filesystem::remove_all(path_, ignored);
    }
}

std::string DataFolder::name_of(const std::filesystem::path& folder) {
    std::string name;
    std::ifstream(folder / "host.id") >> name;
    return name.substr(0, folder_name_length);
}

bool DataFolder::take(const std::filesystem::path& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) {
        cannot_use(folder, error);
    }
    lock_ = Descriptor(::open((folder / "host.id").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
    check_call(static_cast<bool>(lock_), folder);
    if (::flock(lock_.number(), LOCK_EX | LOCK_NB) != 0) {
        check_call(errno == EWOULDBLOCK, folder);
        return false;
    }
    name_.resize(folder_name_length);
    if (::pread(lock_.number(), name_.data(), name_.size(), 0) != std::ssize(name_) ||
        !parse_unsigned(name_, 16)) {
        is_new_ = true;
        name_ = fmt::format("{:016x}", secure_random<std::uint64_t>());
        check_call(::pwrite(lock_.number(), name_.data(), name_.size(), 0) == std::ssize(name_) &&
                       ::fsync(lock_.number()) == 0,
                   folder);
    }
    return true;
}

}  // namespace tactus::detail
