#!/usr/bin/env bash
# A kit goes in on a ticket, and the loot comes out of the outbox once. Usage: SERVER PLAYER MAPS
set -euo pipefail
server=$1 player=$2 maps=$3
data=$(mktemp -d)
export TACTUS_API_KEY=sesame

touch "$data/log"
"$server" serve --udp 127.0.0.1:0 --http 127.0.0.1:0 --shards 1 --maps "$maps" \
    --data-dir "$data" 2>>"$data/log" &
pid=$!
trap 'kill "$pid" || true; wait "$pid" || true; cat "$data/log"; rm -rf "$data"' EXIT

await() {
    until "$@"; do
        if ((SECONDS >= 120)) || ! kill -0 "$pid"; then
            echo "gave up on: $*" >&2
            exit 1
        fi
        sleep 0.05
    done
}

api() {
    curl -sS --fail-with-body --noproxy '*' --max-time 30 \
        -H "Authorization: Bearer $TACTUS_API_KEY" "$url$1" "${@:2}"
}

outbox_has() {
    api /v1/outbox | jq -e ".messages | $1" >/dev/null
}

await test -f "$data/addresses.json"
url=$(jq -r .http "$data/addresses.json")
match=$(api /v1/matches -d '{"map": "heist",
    "roster": [{"player": "ada", "team": 2, "data": {"lockpicks": 1, "bag": 35}}]}')
timeout 120 "$player" "$(jq -r '.tickets[0].ticket' <<<"$match")"

# The result is a match's last message, so no second banking can follow it.
api "/v1/matches/$(jq -r .id <<<"$match")" -X DELETE >/dev/null
await outbox_has 'any(.type == "result")'
api /v1/outbox
outbox_has 'map(.type) == ["banked", "result"] and .[0].player == "ada"
    and .[0].body == {team: 2, loot: 35, lockpicks_left: 0}
    and .[1].body.outcome == {winner: 2, loot: [0, 35]}'
