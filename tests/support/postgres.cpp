#include "support/postgres.hpp"

#include <algorithm>
#include <csignal>
#include <fstream>
#include <sstream>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <grp.h>
#include <libpq-fe.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/port.hpp"

namespace tactus::detail {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

const std::string programs = TACTUS_POSTGRES_BIN;

struct Account {
    uid_t user = getuid();
    gid_t group = getgid();
};

/// PostgreSQL will not run as root.
Account server_account() {
    const passwd* entry = getuid() == 0 ? getpwnam("postgres") : nullptr;
    return entry != nullptr ? Account{entry->pw_uid, entry->pw_gid} : Account{};
}

/// Its output goes to the folder's log.
pid_t spawn(const fs::path& folder, std::vector<std::string> words) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    const Account account = server_account();
    const fs::path log = folder / "log";
    const pid_t pid = fork();
    if (pid == 0) {
        const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0644);
        const bool is_self = account.user == getuid();
        // A change of user clears the death signal, so that is set last.
        if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0 &&
            close_range(3, ~0U, 0) == 0 && chdir(folder.c_str()) == 0 &&
            (is_self || (setgroups(0, nullptr) == 0 && setgid(account.group) == 0 &&
                         setuid(account.user) == 0)) &&
            prctl(PR_SET_PDEATHSIG, SIGQUIT) == 0) {
            execv(arguments[0], arguments.data());
        }
        _exit(127);
    }
    if (pid < 0) {
        throw std::system_error(errno, std::generic_category(), "fork");
    }
    return pid;
}

[[noreturn]] void fail_with_log(const fs::path& folder, const std::string& what) {
    std::ostringstream log;
    log << std::ifstream(folder / "log").rdbuf();
    throw std::runtime_error(what + " failed:\n" + log.str());
}

void run_to_end(const fs::path& folder, const std::vector<std::string>& words) {
    int status = 0;
    if (waitpid(spawn(folder, words), &status, 0) < 0 || status != 0) {
        fail_with_log(folder, words.front());
    }
}

fs::path make_folder() {
    std::string name = fs::temp_directory_path() / "tactus-postgres-XXXXXX";
    const Account account = server_account();
    if (mkdtemp(name.data()) == nullptr || chown(name.c_str(), account.user, account.group) != 0) {
        throw std::system_error(errno, std::generic_category(), name);
    }
    return name;
}

/// initdb takes most of a second, so the tests of one build share what it made.
fs::path pristine_data() {
    const fs::path kept = TACTUS_POSTGRES_TEMPLATE;
    if (!fs::exists(kept)) {
        const fs::path folder = make_folder();
        run_to_end(folder, {programs + "/initdb", "--no-sync", "--auth=trust", "--username=tactus",
                            "--encoding=UTF8", "--locale=C", "--wal-segsize=4", "--pgdata=data"});
        // No test connects to the two template databases, and they are two thirds of the files.
        fs::remove_all(folder / "data/base/1");
        fs::remove_all(folder / "data/base/4");
        const fs::path draft = kept.string() + std::to_string(getpid());
        fs::copy(folder / "data", draft, fs::copy_options::recursive);
        std::error_code another_test_was_first;
        fs::rename(draft, kept, another_test_was_first);
        fs::remove_all(draft);
        fs::remove_all(folder);
    }
    return kept;
}

}  // namespace

TestPostgres::TestPostgres(bool durable) : folder_(make_folder()), durable_(durable) {
    port_holder_ = reserve_port(port_);
    fs::copy(pristine_data(), folder_ / "data", fs::copy_options::recursive);
    const Account account = server_account();
    for (const fs::path& file : fs::recursive_directory_iterator(folder_)) {
        if (chown(file.c_str(), account.user, account.group) != 0) {
            throw std::system_error(errno, std::generic_category(), file);
        }
    }
    start();
}

TestPostgres::~TestPostgres() {
    kill();
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string TestPostgres::url() const {
    return "postgresql://tactus@127.0.0.1:" + std::to_string(port_) +
           "/postgres?sslmode=disable&gssencmode=disable";
}

void TestPostgres::follow(const TestPostgres& primary) {
    kill();
    fs::remove_all(folder_ / "data");
    run_to_end(folder_, {programs + "/pg_basebackup", "--no-sync", "--checkpoint=fast",
                         "--write-recovery-conf", "--pgdata=data", "--dbname=" + primary.url()});
    start();
}

void TestPostgres::promote() const {
    run_to_end(folder_, {programs + "/pg_ctl", "promote", "--wait", "--pgdata=data"});
}

void TestPostgres::kill() {
    // On SIGQUIT every process exits where it stands, and the next start is a crash recovery.
    if (pid_ > 0) {
        ::kill(pid_, SIGQUIT);
        waitpid(std::exchange(pid_, 0), nullptr, 0);
    }
}

void TestPostgres::start() {
    pid_ = spawn(folder_, {programs + "/postgres", "-D", "data", "-h", "127.0.0.1", "-p",
                           std::to_string(port_),
                           "--unix_socket_directories=", "--dynamic_shared_memory_type=mmap",
                           durable_ ? "--fsync=on" : "--fsync=off"});
    const auto deadline = std::chrono::steady_clock::now() + 120s;
    while (PQping(url().c_str()) != PQPING_OK) {
        pid_ = waitpid(pid_, nullptr, WNOHANG) == 0 ? pid_ : 0;
        if (pid_ == 0 || std::chrono::steady_clock::now() > deadline) {
            kill();
            fail_with_log(folder_, "starting PostgreSQL");
        }
        std::this_thread::sleep_for(10ms);
    }
}

}  // namespace tactus::detail
