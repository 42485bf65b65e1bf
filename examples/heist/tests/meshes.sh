#!/usr/bin/env bash
# An odd mesh file loads, and a bad one is refused with its reason. Usage: SERVER MAPS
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

for end in '\n' '\r\n' '\r'; do
    corners="v -99 0 -99${end}v 99 0 -99${end}v 0 0 99${end}"
    check "\xEF\xBB\xBF${corners}f 1/1 2//1 -1" 0
    check "${corners}f 1 2 4" 2 'line 4: there is no vertex 4'
done
for index in 0 -4 99999999999 3x; do
    check "${corners}f 1 2 $index" 2 "there is no vertex $index"
done
check "${corners}f 1 2" 2 'three vertices'
check "$corners" 2 'no faces'
check "${corners}f 1 1 1" 2 'no ground'
check 'v 0 nan 0' 2 'three numbers'
check '\xFF\xFEv\x00' 2 'UTF-8'
check '' 2 'not empty'
