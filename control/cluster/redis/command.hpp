// What is sent to Redis, and what comes back.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace tactus::detail {

/// The message holds no password. The commands may or may not have been carried out.
class RedisError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Each word may hold any bytes.
using RedisCommand = std::vector<std::string>;

struct RedisReply {
    bool is_nil = false;
    bool is_error = false;  ///< Redis::pipeline throws instead.
    std::int64_t number = 0;
    std::string text;
    std::vector<RedisReply> items;
};

}  // namespace tactus::detail
