// Taking an element out of a list moves all those behind it. So a large record begins with splices,
// which move the baseline's elements in the same way, and only what then differs is sent.
#pragma once

#include <tactus/sim/replication/snapshot/record.hpp>

namespace tactus::detail {

/// Finds splices that bring `baseline` nearer to `row`, applies them to it, and writes them. `out`
/// needs the room that a RecordBits does. Returns where they end.
std::uint8_t* put_splices(const Projection& projection, const Code* row, Code* baseline,
                          std::uint8_t* out);

/// `row` holds the baseline, and is changed in place.
void decode_splices(const Projection& projection, ByteReader& in, Code* row);

}  // namespace tactus::detail
