// Loading the DPDK module. It is a file apart, so that a server needs DPDK only if it uses it.
#pragma once

#include <tactus/net/io/nic.hpp>

namespace tactus::detail {

/// Loads the module for the life of the process, and returns its file. `named` is as
/// `NicOptions::module`. Throws std::runtime_error, saying what to install.
std::string load_dpdk_module(const std::string& named = {});

/// Throws std::runtime_error, with advice, if the module or the device cannot be had.
std::unique_ptr<Nic> open_nic(const NicOptions& options);

}  // namespace tactus::detail
