#!/usr/bin/env bash
# Sourced by the tests that use Tactus as a studio would. It unpacks the packages in a new folder
# outside the checkout, and goes there.
set -euo pipefail
checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

work=$(mktemp -d)
chmod 755 "$work"
server=
trap '[[ -z $server ]] || kill "$server"; rm -rf "$work"' EXIT
cd "$work"
for package in "$checkout"/build/package/*.deb; do
    dpkg -x "$package" root
done
export PATH=$work/root/usr/bin:$PATH CMAKE_PREFIX_PATH=$work/root/usr TACTUS_API_KEY=sesame

# build FOLDER CMAKE_ARGUMENT...: unoptimised, which is quicker.
build() {
    cmake -S "$1" -B "$1/build" -G Ninja -DCMAKE_BUILD_TYPE=None --log-level=WARNING \
        -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wno-missing-field-initializers -Werror' "${@:2}"
    cmake --build "$1/build" --parallel "$(nproc)"
}

# serve PROGRAM ARGUMENT...: on free ports, until `stop`.
serve() {
    : >server.log
    timeout 600 "$1" serve --udp 127.0.0.1:0 --http 127.0.0.1:0 --shards 1 "${@:2}" 2>server.log &
    server=$!
    until url=$(grep -o 'http://[0-9.:]*' server.log); do
        kill -0 "$server" || { cat server.log; return 1; }
        sleep 0.1
    done
}

stop() {
    kill "$server"
    wait "$server"
    server=
}

# api PATH [BODY]
api() {
    curl -sS --fail-with-body -H "Authorization: Bearer $TACTUS_API_KEY" "$url/v1/$1" ${2:+-d "$2"}
}

# expect WHAT ACTUAL WANTED
expect() {
    [[ $2 == "$3" ]] || { echo "$1 is <$2>, and should be <$3>"; return 1; }
}

# first_ticket MAP PLAYER_JSON: to a new match.
first_ticket() {
    api matches "{\"map\": \"$1\", \"roster\": [$2]}" | jq -r '.tickets[0].ticket'
}

# The player whom the C# tests of the game `relic` expect.
relic_player() {
    echo '{"player": "bob", "team": 3,
        "data": {"shards": 40, "charms": [{"label": "été", "runes": [1, -5]}]}}'
}
