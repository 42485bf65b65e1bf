// The numbers of a glTF accessor, whichever way they are stored. Every failure is an InputError.
#pragma once

#include <tiny_gltf.h>

#include <tactus/control/support/input_error.hpp>

namespace tactus::detail {

template <class Item>
const Item& gltf_item(const std::vector<Item>& items, int index, const std::string& what) {
    if (index < 0 || index >= std::ssize(items)) {
        throw InputError("refers to " + what + " " + std::to_string(index) +
                         ", which it does not have");
    }
    return items[index];
}

/// `parts` numbers for each element.
std::vector<double> read_accessor(const tinygltf::Model& model, int index, std::size_t parts);

}  // namespace tactus::detail
