#include <cerrno>
#include <map>
#include <unordered_map>

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <tactus/control/storage/sql/postgres.hpp>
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

class PostgresConnection final : public Connection {
public:
    PostgresConnection(const std::string& url, CircuitBreaker* breaker)
        : name_(describe_postgres(url)), breaker_(breaker) {
        // The URL overrides what comes before it.
        const std::array<const char*, 5> keys{"connect_timeout", "application_name", "dbname",
                                              "client_encoding"};
        const std::array<const char*, 5> values{"3", "tactus", url.c_str(), "UTF8"};
        // Only libpq's blocking call goes on to the next of several hosts when one is silent.
        if (RequestDeadline::is_set() && name_.find(',') == std::string::npos) {
            link_.reset(PQconnectStartParams(keys.data(), values.data(), 1));
            finish_connecting();
        } else {
            link_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
        }
        check(PQstatus(link_.get()) == CONNECTION_OK && PQsetnonblocking(link_.get(), 1) == 0);
        PQsetNoticeProcessor(link_.get(), [](void*, const char*) {}, nullptr);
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

    void finish_connecting() {
        check(PQstatus(link_.get()) != CONNECTION_BAD);
        const Wait waiting(statement_patience);
        for (auto state = PGRES_POLLING_WRITING; state != PGRES_POLLING_OK;
             state = PQconnectPoll(link_.get())) {
            check(state != PGRES_POLLING_FAILED);
            wait_for_socket(state == PGRES_POLLING_READING ? POLLIN : POLLOUT, waiting);
        }
    }

    Answer run_once(const std::string& statement, std::span<const Value> values) override {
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
        const int sent = PQsendQueryPrepared(link_.get(), prepare(statement).c_str(),
                                             static_cast<int>(data.size()), data.data(),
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

    void wait(short events, const Wait& waiting) {
        wait_for_socket(events, waiting);
        check(PQconsumeInput(link_.get()) == 1);
    }

    void wait_for_socket(short events, const Wait& waiting) {
        pollfd watched{.fd = PQsocket(link_.get()), .events = events};
        while (::poll(&watched, 1, static_cast<int>(wait_slice / 1ms)) <= 0) {
            const Instant now = SystemClock{}.now();
            const bool is_long = breaker_ != nullptr && now - waiting.began >= suspicious_wait;
            if (is_long) {
                breaker_->suspect();
            }
            if (now >= waiting.deadline ||
                (is_long && RequestDeadline::is_set() && breaker_->outage())) {
                fail(DatabaseError::Kind::unavailable, "it did not answer in time");
            }
        }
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

    void check_reply(const PGresult* reply) const {
        if (PQresultStatus(reply) == PGRES_COMMAND_OK || PQresultStatus(reply) == PGRES_TUPLES_OK) {
            return;
        }
        const char* code = PQresultErrorField(reply, PG_DIAG_SQLSTATE);
        const char* message = PQresultErrorField(reply, PG_DIAG_MESSAGE_PRIMARY);
        check(code != nullptr && message != nullptr);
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
    std::unique_ptr<PGconn, void (*)(PGconn*)> link_{nullptr, PQfinish};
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
    const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
        PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
    std::map<std::string, std::string> parts;
    for (const auto* option = options.get(); option && option->keyword != nullptr; ++option) {
        parts[option->keyword] = option->val != nullptr ? option->val : "";
    }
    // A password with a bare @ or / spills into the other parts, and from there into messages.
    const std::string place =
        parts["host"] + (parts["port"].empty() ? "" : ":" + parts["port"]) + "/" + parts["dbname"];
    if (!options || place.find('@') != std::string::npos ||
        parts["port"].find_first_not_of("0123456789,") != std::string::npos) {
        throw InputError(
            "the database URL is malformed; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
            "with any of @ / : ? % in the password percent-encoded");
    }
    return "PostgreSQL at " + printable(place);
}

}  // namespace tactus::detail::sql
