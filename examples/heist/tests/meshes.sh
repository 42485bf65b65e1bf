#!/usr/bin/env bash
# A mesh loads only if there is ground under every marker. Usage: SERVER MAPS
set -euo pipefail
server=$1 maps=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cp "$maps/heist.toml" "$folder"

check() {
    local mesh=$1 status=$2 text=${3:-} got=0
    printf '%b' "$mesh" >"$folder/bank.obj"
    "$server" check "$folder/heist.toml" >"$folder/output" 2>&1 || got=$?
    if ((got != status)) || ! grep -qF "$text" "$folder/output"; then
        echo "$mesh: exit status $got: $(<"$folder/output")" >&2
        exit 1
    fi
}

corners='v -99 0 -99\nv 99 0 -99\nv 0 0 99\n'
check "${corners}f 1 2 3" 0
check "${corners}f 1 2 4" 2 'does not exist'
check 'v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3' 2 'has no ground under it'
