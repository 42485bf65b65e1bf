#include <cerrno>
#include <map>
#include <unordered_map>

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <tactus/control/storage/sql/postgres.hpp>
#include <tactus/control/storage/sql/postgres_hosts.hpp>
#include <tactus/control/storage/sql/postgres_values.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail::sql {
namespace {

/// The server's own statement timeout comes first, so this is for a server that is frozen or cut
/// off.
constexpr Duration statement_patience = 7s;
constexpr Duration script_patience = 30min;

/// A statement that is slow and a server that is frozen look alike, so after this long the breaker
/// is asked to find out which it is.
constexpr Duration suspicious_wait = 300ms;
constexpr Duration wait_slice = 50ms;

/// A host that freezes inside a transaction keeps its matches' rows locked, which delays their
/// recovery, so the server ends such a session. Every statement here is written for an index, and
/// its plan may date from when the tables were empty, so sequential scans are turned off.
constexpr const char* session_settings =
    "SET statement_timeout = '6s'; SET idle_in_transaction_session_timeout = '2s';"
    "SET default_transaction_isolation = 'read committed'; SET client_min_messages = warning;"
    "SET enable_seqscan = off; SET jit = off";

/// A pooler may run each transaction on another of the server's connections, which other programs
/// share. So there a setting lasts for one transaction, and no statement is kept prepared.
constexpr const char* begin_behind_a_pooler =
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '6s';"
    "SET LOCAL idle_in_transaction_session_timeout = '2s'; SET LOCAL jit = off";

constexpr int usual_connect_seconds = 3;

class PostgresConnection final : public Connection {
public:
    PostgresConnection(const std::string& url, CircuitBreaker* breaker)
        : name_(describe_postgres(url)), breaker_(breaker), hosts_(PostgresHosts::of(url)) {
        connect_to_any(url);
        check(PQsetnonblocking(link_.get(), 1) == 0);
        PQsetNoticeProcessor(link_.get(), [](void*, const char*) {}, nullptr);
        // A pooler makes up the process id that it gives at the start.
        const Reply process =
            await(PQsendQuery(link_.get(), "SELECT pg_backend_pid()"), statement_patience);
        is_behind_a_pooler_ =
            std::to_string(PQbackendPID(link_.get())) != PQgetvalue(process.get(), 0, 0);
        if (is_behind_a_pooler_) {
            return;
        }
        std::string settings = session_settings;
        if (PQserverVersion(link_.get()) >= 14'00'00) {
            // Or a query whose request has given up would keep its process until it timed out.
            // A server on Windows or macOS may refuse the setting.
            settings +=
                "; DO $$ BEGIN SET client_connection_check_interval = '250ms'; "
                "EXCEPTION WHEN OTHERS THEN NULL; END $$";
        }
        await(PQsendQuery(link_.get(), settings.c_str()), statement_patience);
    }

    Answer run_for(const std::string& statement, std::span<const Column> columns,
                   std::span<const Value> values) override {
        if (values.empty()) {
            return {};
        }
        std::string rows = "SELECT ";
        std::vector<std::optional<std::string>> arrays;
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const Column& column = columns[index];
            rows += fmt::format("{}unnest(${}::{}[]) AS {}", index > 0 ? ", " : "", index + 1,
                                postgres_name(column.type), column.name);
            arrays.emplace_back(postgres_array(column.type, values.subspan(index), columns.size()));
        }
        return execute(replaced(statement, "{rows}", rows), arrays, binary);
    }

    void run_script(const std::string& statements) override {
        await(PQsendQuery(link_.get(), statements.c_str()), script_patience);
    }

    bool is_reusable() override {
        // After a failover the old primary may be frozen, and each use of it would have to time
        // out.
        if (is_read_only_ || hosts_.primary() != place_) {
            return false;
        }
        // An idle connection has something to read only if the server is closing it.
        pollfd watched{.fd = PQsocket(link_.get()), .events = POLLIN};
        return PQtransactionStatus(link_.get()) == PQTRANS_IDLE && ::poll(&watched, 1, 0) == 0;
    }

    Dialect dialect() const override { return Dialect::postgres; }

private:
    using Reply = std::unique_ptr<PGresult, void (*)(PGresult*)>;
    enum Format : int { text, binary };

    struct Wait {
        explicit Wait(Duration patience) : deadline(began + RequestDeadline::limit(patience)) {}

        Instant began = SystemClock{}.now();
        Instant deadline;
    };

    void connect_to_any(const std::string& url) {
        const std::vector<PostgresHost> hosts = hosts_.in_turn();
        // The last host may be a standby, whose refusal says nothing of what is wrong.
        std::string problems;
        for (const PostgresHost& host : hosts) {
            try {
                connect(url, host, hosts.size() > 1);
                hosts_.note_connected(host);
                place_ = host.place;
                return;
            } catch (const DatabaseError& error) {
                hosts_.note_failed(host);
                problems += problems.empty() ? "" : "; ";
                problems += std::string_view(error.what()).substr(name_.size() + 2);
            }
            if (RequestDeadline::has_passed()) {
                break;
            }
        }
        fail(DatabaseError::Kind::unavailable, problems);
    }

    void connect(const std::string& url, const PostgresHost& host, bool is_one_of_several) {
        // The URL overrides what comes before it.
        const std::string usual_timeout = std::to_string(usual_connect_seconds);
        std::vector<const char*> keys{"connect_timeout", "application_name", "target_session_attrs",
                                      "dbname", "client_encoding"};
        std::vector<const char*> values{usual_timeout.c_str(), "tactus",
                                        is_one_of_several ? "read-write" : "", url.c_str(), "UTF8"};
        for (const auto& [keyword, value] : host.options) {
            keys.push_back(keyword.c_str());
            values.push_back(value.c_str());
        }
        keys.push_back(nullptr);
        // Only libpq's blocking call goes on to the next address of a name when one is silent.
        if (RequestDeadline::is_set()) {
            link_.reset(PQconnectStartParams(keys.data(), values.data(), 1));
            finish_connecting(is_one_of_several ? usual_connect_seconds * 1s : statement_patience);
        } else {
            link_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
        }
        check(PQstatus(link_.get()) == CONNECTION_OK);
    }

    void finish_connecting(Duration patience) {
        check(PQstatus(link_.get()) != CONNECTION_BAD);
        const Wait waiting(patience);
        for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;
             state = PQconnectPoll(link_.get())) {
            check(state != PGRES_POLLING_FAILED);
            while (!wait_a_slice(state == PGRES_POLLING_READING ? POLLIN : POLLOUT, waiting)) {
            }
        }
    }

    Answer run_once(const std::string& statement, std::span<const Value> values) override {
        if (is_behind_a_pooler_ && statement == "BEGIN") {
            return read(
                await(PQsendQuery(link_.get(), begin_behind_a_pooler), statement_patience).get());
        }
        std::vector<std::optional<std::string>> texts(values.size());
        std::ranges::transform(values, texts.begin(), postgres_text);
        return execute(statement, texts, text);
    }

    Answer execute(const std::string& statement,
                   const std::vector<std::optional<std::string>>& parameters, Format format) {
        std::vector<const char*> data;
        std::vector<int> sizes;
        for (const std::optional<std::string>& parameter : parameters) {
            data.push_back(parameter ? parameter->c_str() : nullptr);
            sizes.push_back(parameter ? static_cast<int>(parameter->size()) : 0);
        }
        const std::vector<int> formats(data.size(), format);
        const auto count = static_cast<int>(data.size());
        const int sent =
            is_behind_a_pooler_
                ? PQsendQueryParams(link_.get(), statement.c_str(), count, nullptr, data.data(),
                                    sizes.data(), formats.data(), binary)
                : PQsendQueryPrepared(link_.get(), prepare(statement).c_str(), count, data.data(),
                                      sizes.data(), formats.data(), binary);
        return read(await(sent, statement_patience).get());
    }

    const std::string& prepare(const std::string& statement) {
        auto found = prepared_.find(statement);
        if (found == prepared_.end()) {
            const std::string name = fmt::format("s{}", prepared_.size());
            await(PQsendPrepare(link_.get(), name.c_str(), statement.c_str(), 0, nullptr),
                  statement_patience);
            found = prepared_.emplace(statement, name).first;
        }
        return found->second;
    }

    /// The last reply to what was sent. libpq's own blocking calls have no deadline.
    Reply await(int sent, Duration patience) {
        check(sent == 1);
        const Wait waiting(patience);
        for (int unsent = 0; (unsent = PQflush(link_.get())) != 0;) {
            check(unsent == 1);
            wait(POLLIN | POLLOUT, waiting);
        }
        for (Reply last{nullptr, PQclear};;) {
            while (PQisBusy(link_.get()) == 1) {
                wait(POLLIN, waiting);
            }
            PGresult* next = PQgetResult(link_.get());
            if (next == nullptr) {
                return last;
            }
            last.reset(next);
            check_reply(next);
        }
    }

    /// Under TLS, libpq may leave part of a record with OpenSSL, where `poll` does not see it. So
    /// it is asked to read before each wait, and after each slice of one.
    void wait(short events, const Wait& waiting) {
        if (PQsslInUse(link_.get()) == 1 && events == POLLIN) {
            pollfd watched{.fd = PQsocket(link_.get()), .events = POLLIN};
            const bool has_more = ::poll(&watched, 1, 0) > 0;
            check(PQconsumeInput(link_.get()) == 1);
            if (has_more || PQisBusy(link_.get()) == 0) {
                return;
            }
        }
        wait_a_slice(events, waiting);
        check(PQconsumeInput(link_.get()) == 1);
    }

    /// True if the socket is ready.
    bool wait_a_slice(short events, const Wait& waiting) {
        pollfd watched{.fd = PQsocket(link_.get()), .events = events};
        if (::poll(&watched, 1, static_cast<int>(wait_slice / 1ms)) > 0) {
            return true;
        }
        const Instant now = SystemClock{}.now();
        const bool is_long = breaker_ != nullptr && now - waiting.began >= suspicious_wait;
        if (is_long) {
            breaker_->suspect();
        }
        if (now >= waiting.deadline ||
            (is_long && RequestDeadline::is_set() && breaker_->outage())) {
            fail(DatabaseError::Kind::unavailable, "it did not answer in time");
        }
        return false;
    }

    static Answer read(PGresult* reply) {
        Answer answer{.changed = std::strtoll(PQcmdTuples(reply), nullptr, 10)};
        for (int row = 0; row < PQntuples(reply); ++row) {
            Row& cells = answer.rows.emplace_back(PQnfields(reply));
            for (int column = 0; column < PQnfields(reply); ++column) {
                if (PQgetisnull(reply, row, column) == 0) {
                    const std::string_view bytes(PQgetvalue(reply, row, column),
                                                 PQgetlength(reply, row, column));
                    cells[column] = postgres_cell(PQftype(reply, column), bytes);
                }
            }
        }
        return answer;
    }

    void check_reply(const PGresult* reply) {
        if (PQresultStatus(reply) == PGRES_COMMAND_OK || PQresultStatus(reply) == PGRES_TUPLES_OK) {
            return;
        }
        const char* code = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
        const char* message = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
        check(code != nullptr && message != nullptr);
        // It has become a standby, and a new connection may find the primary.
        is_read_only_ = is_read_only_ || std::string_view(code) == "25006";
        // The classes for a bad value, a broken constraint and a value that is too large.
        const std::string_view family(code, 2);
        const bool is_data = family == "22" || family == "23" || family == "54";
        fail(is_data ? DatabaseError::Kind::bad_data : DatabaseError::Kind::unavailable, message);
    }

    void check(bool succeeded) const {
        if (!succeeded) {
            const std::string_view message = PQerrorMessage(link_.get());
            fail(DatabaseError::Kind::unavailable, message.substr(0, message.find('\n')));
        }
    }

    [[noreturn]] void fail(DatabaseError::Kind kind, std::string_view message) const {
        throw DatabaseError(kind, fmt::format("{}: {}", name_, message));
    }

    std::string name_;
    CircuitBreaker* breaker_;  ///< May be null.
    PostgresHosts& hosts_;
    std::size_t place_ = 0;  ///< Of its host, among those.
    std::unique_ptr<PGconn, void (*)(PGconn*)> link_{nullptr, PQfinish};
    bool is_behind_a_pooler_ = false;
    bool is_read_only_ = false;
    std::unordered_map<std::string, std::string> prepared_;  ///< Their names.
};

}  // namespace

std::unique_ptr<Connection> open_postgres(const std::string& url) {
    return std::make_unique<PostgresConnection>(url, nullptr);
}

std::unique_ptr<Connection> open_postgres(const std::string& url, CircuitBreaker& breaker) {
    return std::make_unique<PostgresConnection>(url, &breaker);
}

std::string describe_postgres(const std::string& url) {
    std::map<std::string, std::string> parts = postgres_options(url);
    const bool is_parsed = !parts.empty();
    // A password with a bare @ or / spills into the other parts, and from there into messages.
    const std::string place =
        parts["host"] + (parts["port"].empty() ? "" : ":" + parts["port"]) + "/" + parts["dbname"];
    if (!is_parsed || place.find('@') != std::string::npos ||
        parts["port"].find_first_not_of("0123456789,") != std::string::npos) {
        throw InputError(
            "the database URL is malformed; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any of @ / : ? % in the password percent-encoded");
    }
    return "PostgreSQL at " + printable(place);
}

}  // namespace tactus::detail::sql
