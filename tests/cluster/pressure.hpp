// What the tests of hosts under pressure share.
#pragma once

#include "cluster/rig.hpp"
#include "control/failure.hpp"

namespace tactus::detail {

inline const std::string one_shard = "[shards]\ncount = 1\npin = false\n";

/// A program that runs `tactus` after a line of shell.
inline std::string wrapper(const WorkFolder& folder, const std::string& line) {
    folder.write("wrapper", "#!/bin/bash\n" + line + "\nexec " TACTUS_PROGRAM " \"$@\"\n");
    std::filesystem::permissions(folder.path() / "wrapper", std::filesystem::perms::owner_all);
    return folder.path() / "wrapper";
}

inline ApiAnswer create(const Member& api, const std::string& map, HttpHeaders headers = {}) {
    return api.call("POST", "/v1/matches", {{"map", map}}, std::move(headers));
}

inline std::string path_of(const ApiAnswer& created) {
    return "/v1/matches/" + created.json.at("id").get<std::string>();
}

}  // namespace tactus::detail
