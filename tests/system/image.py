"""Builds deploy/Dockerfile and runs what comes of it. Usage: image.py PACKAGES|compile"""
import json
import os
import pathlib
import re
import signal
import sys

from dockerfile import Builder, Image
from processes import Api, Processes, as_user, check, free_port, processes, run, wait_for

GAMES = ["arena", "duel", "outpost", "realm"]


def container(image: Image, volume: pathlib.Path, *arguments: str) -> list[str | pathlib.Path]:
    """As the manifests run it: as process 1, with no capabilities, and writing only to its volume."""
    sandbox = image.sandbox("--as-pid-1", "--bind", volume, image.folder, "--remount-ro", "/")
    return [*sandbox, *as_user(image.user, image.user), *image.entrypoint, *arguments]


def expect_pages(api: Api) -> None:
    for page in "/", "/play", "/dashboard":
        parts = re.findall(r'(?:src|href)="/?([^":]+\.(?:js|css))"', api.fetch(page).decode())
        check(parts and all(api.fetch(f"/{part}") for part in parts), f"it serves {page}, with {parts}")
    check(all(api.fetch(f"/{game}.wasm").startswith(b"\0asm") for game in GAMES), "it serves each game's client")


def try_image(group: Processes, image: Image) -> None:
    # A new volume starts as a copy of the image's folder, with its owner.
    volume = group.folder / "volume"
    run("cp", "-a", image.path(image.folder), volume)
    address = f"127.0.0.1:{free_port()}"
    serve = container(image, volume, *image.command, "--udp", address, "--http", address, "--shards", "1")
    worlds = []
    for life in "first", "second":
        sandbox = group.start(life, serve).child
        wait_for("the host", lambda: Api(f"http://{address}").fetch("/readyz") is not None)
        api = Api(f"http://{address}", key=(volume / "api.key").read_text().strip())
        host = int(run("pgrep", "--parent", str(sandbox.pid)))
        if life == "first":
            status = pathlib.Path(f"/proc/{host}/status").read_text()
            check(image.user != 0 and f"Uid:\t{image.user}\t{image.user}" in status
                  and re.search(r"CapEff:\s0+\n", status), f"it runs as user {image.user}", status)
            expect_pages(api)
            for game in GAMES:
                report = json.loads(run(*container(image, volume, "loadgen", "--url", api.url, "--map", game,
                                                   "--matches", "1", "--players", "2", "--seconds", "2", "--json")))
                check(report["players_connected"] == 2 and report["snapshots_received"] > 0, f"bots play {game}", report)
            api.call("/v1/matches", {"map": "realm"})
        worlds.append([match["id"] for match in api.call("/v1/matches?map=realm")["matches"]])
        os.kill(host, signal.SIGTERM)
        check(sandbox.wait(60) == 0, "it ends cleanly at SIGTERM")
    check(worlds[0] and worlds[0] == worlds[1], "a world outlives its container, on the volume", worlds)


with processes() as started:
    given = {} if sys.argv[1] == "compile" else {"packages": pathlib.Path(sys.argv[1]).resolve(strict=True)}
    try_image(started, Builder(pathlib.Path("deploy/Dockerfile"), pathlib.Path.cwd(), started.folder, given).stage())
