// The real `tactus` program as a child process, and a folder for it to work in.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace tactus {

using Words = std::vector<std::string>;

/// A new, empty folder, removed with all that it holds.
class WorkFolder {
public:
    WorkFolder();
    WorkFolder(const WorkFolder&) = delete;
    ~WorkFolder();

    const std::filesystem::path& path() const { return path_; }
    void write(const std::string& name, std::string_view text) const;
    std::string read(const std::string& name) const;

private:
    std::filesystem::path path_;
};

/// It inherits no TACTUS_* variable, and never outlives the test.
class Child {
public:
    /// Each of `variables` is NAME=VALUE.
    Child(const WorkFolder& folder, Words arguments, Words variables = {});
    Child(const Child&) = delete;
    ~Child();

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

}  // namespace tactus
