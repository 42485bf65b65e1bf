#include <tactus/sim/replication/snapshot/splices.hpp>

namespace tactus::detail {
namespace {

/// Bounds the search in a list that has changed all over.
constexpr std::size_t comparisons_per_element = 8;

/// Removes `count` elements at `place`, or inserts that many if it is negative. Places that fall
/// empty take their defaults.
void splice(const Projection& projection, const ListColumns& list, std::size_t place, int count,
            Code* row) {
    const std::size_t from = list.first + place * list.width;
    const std::size_t end = list.first + list.elements * list.width;
    const std::size_t moved_by = static_cast<std::size_t>(std::abs(count)) * list.width;
    if (count > 0) {
        std::copy(row + from + moved_by, row + end, row + from);
    } else {
        std::copy_backward(row + from, row + end - moved_by, row + end);
    }
    const std::size_t emptied = count > 0 ? end - moved_by : from;
    std::copy_n(&projection.defaults[emptied], moved_by, row + emptied);
}

class SpliceFinder {
public:
    SpliceFinder(const Projection& projection, const ListColumns& list, const Code* row,
                 const Code* baseline)
        : list_(list),
          row_(row),
          baseline_(baseline),
          defaults_(projection.defaults.data()),
          comparisons_left_(comparisons_per_element * list.elements) {}

    /// The count to splice at that place; zero for none.
    int count_at(std::size_t place) {
        const bool only_it_changed = place + 1 < list_.elements && !is_empty(row_, place + 1) &&
                                     matches(place + 1, place + 1);
        // An element that is added at the end moves nothing.
        if (matches(place, place) || only_it_changed || is_empty(baseline_, place)) {
            return 0;
        }
        for (std::size_t ahead = place + 1; ahead < list_.elements && comparisons_left_ > 0;
             ++ahead, --comparisons_left_) {
            if (matches(place, ahead)) {
                return static_cast<int>(ahead - place);
            }
            if (matches(ahead, place)) {
                return -static_cast<int>(ahead - place);
            }
        }
        // A full list that has lost its end.
        return is_empty(row_, place) && is_empty(row_, list_.elements - 1)
                   ? static_cast<int>(list_.elements - place)
                   : 0;
    }

private:
    bool are_equal(const Code* a, std::size_t in_a, const Code* b, std::size_t in_b) const {
        const Code* const first = a + list_.first + in_a * list_.width;
        return std::equal(first, first + list_.width, b + list_.first + in_b * list_.width);
    }

    bool matches(std::size_t in_row, std::size_t in_baseline) const {
        return are_equal(row_, in_row, baseline_, in_baseline);
    }

    bool is_empty(const Code* codes, std::size_t place) const {
        return are_equal(codes, place, defaults_, place);
    }

    const ListColumns& list_;
    const Code* row_;
    const Code* baseline_;
    const Code* defaults_;
    std::size_t comparisons_left_;
};

}  // namespace

std::uint8_t* put_splices(const Projection& projection, const Code* row, Code* baseline,
                          std::uint8_t* out) {
    if (projection.lists.empty()) {
        return out;
    }
    RecordBits bits(out);
    for (std::size_t number = 0; number < projection.lists.size(); ++number) {
        const ListColumns& list = projection.lists[number];
        SpliceFinder finder(projection, list, row, baseline);
        int left = max_splices;
        for (std::size_t place = 0; place < list.elements && left > 0; ++place) {
            if (const int count = finder.count_at(place)) {
                bits.put(gamma_code(static_cast<std::uint32_t>(number + 1)));
                bits.put(length_code(static_cast<std::uint32_t>(place)));
                bits.put(length_code(zigzag(count)));
                splice(projection, list, place, count, baseline);
                --left;
            }
        }
    }
    return bits.finish();
}

void decode_splices(const Projection& projection, ByteReader& in, Code* row) {
    if (projection.lists.empty()) {
        return;
    }
    BitReader bits(in);
    std::size_t left = max_splices * projection.lists.size();
    while (const std::uint32_t number = bits.gamma()) {
        const std::uint64_t place = bits.with_length();
        const std::int64_t count = unzigzag(bits.with_length());
        if (number > projection.lists.size() || left-- == 0 || count == 0 ||
            place + std::abs(count) > projection.lists[number - 1].elements) {
            bits.fail();
            break;
        }
        splice(projection, projection.lists[number - 1], place, static_cast<int>(count), row);
    }
    bits.align();
}

}  // namespace tactus::detail
