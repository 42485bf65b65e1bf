#!/usr/bin/env bash
# Sourced by the system tests that need a program as it was released.

declare -A release_commits=([0.1]=27d1c55)

# released_program VERSION: builds that release's `tactus`, once, and prints its path.
released_program() {
    local folder=$PWD/build/released/$1
    if [[ ! -x $folder/build/release/tactus ]]; then
        mkdir -p "$folder"
        git archive "${release_commits[$1]}" | tar -x -C "$folder" || return
        "$folder/scripts/build" || return
    fi
    echo "$folder/build/release/tactus"
}
