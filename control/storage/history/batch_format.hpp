// Batches as bytes, for the spool and to go with a checkpoint.
#pragma once

#include <span>

#include <tactus/control/storage/history/records.hpp>

namespace tactus::detail {

/// "THST", a 16-bit version, a 64-bit XXH3 of the rest, then the batches. No batches are no bytes.
std::string pack_batches(std::span<const HistoryBatch* const> batches);

/// Throws a std::runtime_error that says whether the bytes are corrupt or of a newer version.
std::vector<HistoryBatch> unpack_batches(std::string_view packed);

}  // namespace tactus::detail
