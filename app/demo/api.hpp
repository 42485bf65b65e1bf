// The demo's calls to its own server, by the API that any backend uses.
#pragma once

#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/control/api/body.hpp>

namespace tactus::detail {

/// For one thread at a time. A call that the server refuses throws an ApiRefusal.
class DemoApi : public ApiClient {
public:
    DemoApi(std::string server_url, std::string api_key)
        : ApiClient(server_url, api_key),
          url(std::move(server_url)),
          key(std::move(api_key)),
          connection_(url, key) {}

    /// For the calls that the load generator does not make. `route` is what follows "/v1/".
    Json get(const std::string& route);
    Json post(const std::string& route, const Json& body);

    const std::string url;
    const std::string key;

private:
    HttpClient connection_;
};

}  // namespace tactus::detail
