// The real `tactus` program as a child process.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "support/work_folder.hpp"

namespace tactus::detail {

using Words = std::vector<std::string>;

/// It inherits no TACTUS_* variable, and never outlives the test.
class Child {
public:
    /// Each of `variables` is NAME=VALUE. Another `program` is looked for on the PATH.
    Child(const WorkFolder& folder, Words arguments, Words variables = {},
          const std::string& program = {});
    Child(const Child&) = delete;
    ~Child();

    pid_t pid() const { return pid_; }
    void signal(int number) const;
    bool has_ended();

    /// Waits for the end. It is 128 plus the number if a signal killed it, and -1 if it runs on.
    int status();

    // What it has written so far.
    std::string out() const { return streams_.read("out"); }
    std::string err() const { return streams_.read("err"); }

private:
    WorkFolder streams_;
    pid_t pid_ = 0;
    std::optional<int> status_;
};

}  // namespace tactus::detail
