"""Recordings and events against a real S3-compatible store. Usage: object_storage.py TACTUS WEED"""
import collections
import gzip
import json
import pathlib
import shutil
import signal
import subprocess
import sys
import time
from typing import Any

from object_storage_rig import BUCKET, SECRET, Member, Store
from processes import API_KEY, PATIENCE_S, Processes, check, processes, wait_for

TACTUS, WEED = (str(pathlib.Path(path).absolute()) for path in sys.argv[1:])
SERVE = [TACTUS, "serve", "--config", "cluster.toml"]
MATCHES = 8
PLAYERS = 32
OUTAGE_S = 60
HUNG_S = 25  # For this much of the outage the store is silent, and for the rest it refuses.
PREFIX = "live games/"

CONFIG = f"""
[shards]
count = 1
pin = false
watchdog_s = 0
[cluster]
lease_ms = 8000
[storage]
bucket = "{BUCKET}"
prefix = "{PREFIX}"
events = true
upload_s = 5
"""


class Load:
    def __init__(self, group: Processes, name: str, api: Member, matches: int, players: int, seconds: int) -> None:
        self.players = matches * players
        started = group.start(
            name, [TACTUS, "loadgen", "--url", api.url, "--map", "arena", "--thin", "--json",
                   "--matches", str(matches), "--players", str(players), "--seconds", str(seconds)],
            env={"TACTUS_API_KEY": API_KEY})
        self.process, self.output = started.child, started.output

    def expect_nobody_lost(self) -> None:
        self.process.wait(PATIENCE_S)
        report = json.loads(self.output.read_text())
        check(report["players_connected"] == self.players and self.process.returncode == 0,
              f"{report['players_connected']} of {self.players} players played to the end, "
              f"for {report['seconds']:.0f} s")


def verify_recordings(group: Processes, api: Member, match: str) -> list[str]:
    """Replays the match's files as one chain with no step missing, and gives how each ends."""
    listed = json.loads(api.get(f"/v1/matches/{match}/recordings"))["recordings"]
    assert listed, f"match {match} has no recording"
    files = [group.folder / one["name"] for one in listed]
    for one, file in zip(listed, files):
        assert file.write_bytes(api.get(one["url"])) == one["bytes"]
    done = subprocess.run([TACTUS, "replay", "verify", "--json", *files], capture_output=True, check=False)
    assert done.returncode == 0, done
    output = json.loads(done.stdout)
    reports = output["recordings"] if len(files) > 1 else [output]
    assert reports[0]["first_step"] == 0
    return [report["end"] for report in reports]


def results_of(api: Member) -> list[str]:
    return [one["match"] for one in api.get_all("/v1/outbox", "messages")
            if one["type"] == "result" and one["body"]["status"] == "ended"]


def query(database: str, statement: str) -> list[list[str]]:
    text = subprocess.check_output(["psql", "-XAtc", statement, database], text=True)
    return [line.split("|") for line in text.splitlines()]


def verify_events(store: Store, api: Member, database: str, match: Any) -> int:
    """A host numbers an epoch's events and sessions together, so a lost one leaves a gap."""
    keys = store.keys(f"{PREFIX}events/v1/day={match['created_at'][:10]}/match={match['id']}/")
    lines = [json.loads(line) for key in keys for line in gzip.decompress(store.get(key)).splitlines()]
    events = {(line["step"], line["epoch"], line["ordinal"]): line for line in lines}
    ordinals = collections.defaultdict(list)
    sessions = query(database, "SELECT step, epoch, ordinal FROM player_sessions "
                               f"WHERE lpad(to_hex(match_id), 16, '0') = '{match['id']}'")
    for _, epoch, ordinal in [*events, *sessions]:
        ordinals[int(epoch)].append(int(ordinal))
    assert events and all(sorted(used) == list(range(len(used))) for used in ordinals.values())
    assert max(events)[0] > match["step"] - 120, "the last events are missing"

    fields = ("step", "epoch", "time", "type", "actor", "target", "metadata")
    expected = [[events[key][field] for field in fields] for key in sorted(events)]
    served = api.get_all(f"/v1/matches/{match['id']}/events", "events")
    assert [[event[field] for field in fields] for event in served] == expected
    return len(events)


def lone_host(group: Processes, store: Store) -> None:
    print("A lone host, over TLS, with the bucket in the store's name", flush=True)
    (group.folder / "lone.toml").write_text(
        f'{CONFIG}endpoint = "{store.tls_url}"\npath_style = false\nca_file = "store.pem"\n')
    words = [TACTUS, "serve", "--config", "lone.toml"]
    host = Member(group, "lone", words, {"AWS_SECRET_ACCESS_KEY": "wrong" + SECRET})
    check("SignatureDoesNotMatch" in host.log(), "the store refuses a wrong secret")
    Load(group, "lone-load", host, 1, PLAYERS, 3).expect_nobody_lost()
    wait_for("a failed upload", lambda: host.metric("tactus_storage_up") == 0)
    host.process.terminate()
    check(host.process.wait(PATIENCE_S) == 0 and "bytes wait for the object store" in host.log(),
          "it stops, and says what waits")

    host = Member(group, "lone", words, {})
    wait_for("the uploads", lambda: host.metric("tactus_storage_backlog_bytes") == 0)
    [match] = host.get_all("/v1/history", "matches")
    check(not any((host.folder / "recordings").iterdir())
          and verify_recordings(group, host, match["id"]) == ["match_ended"]
          and host.get_all(f"/v1/matches/{match['id']}/events", "events"),
          "the next process uploads it, and serves it from the store")
    host.process.terminate()
    host.process.wait(PATIENCE_S)


def retire(host: Member) -> None:
    check(host.process.wait(PATIENCE_S) == 0
          and not [*host.folder.glob("recordings/*"), *host.folder.glob("events/*")],
          f"{host.name} exits with nothing left on its disk, which is then wiped")
    shutil.rmtree(host.folder)


def outage(group: Processes, store: Store, api: Member, cluster: dict[str, str]) -> int:
    """Returns how many matches were played."""
    print(f"A cluster, and {OUTAGE_S} s without the store", flush=True)
    first = Member(group, "host-1", SERVE, cluster)
    wait_for("a host", lambda: api.metric("tactus_cluster_hosts_open") == 1)
    load = Load(group, "load", api, MATCHES, PLAYERS, 600)
    wait_for("uploads", lambda: first.metric("tactus_storage_uploads_total") >= 4 * MATCHES)
    second = Member(group, "host-2", SERVE, cluster)
    running = api.get_all("/v1/history", "matches")[0]["id"]

    store.process.send_signal(signal.SIGSTOP)
    began = time.monotonic()
    brief = Load(group, "brief-load", api, 2, PLAYERS, 5)
    refusal = api.refusal_of(f"/v1/matches/{running}/recordings")
    check(": 503 " in refusal and "object store" in refusal, "the API says that the store is away")
    brief.expect_nobody_lost()
    wait_for("their results, without the store", lambda: len(results_of(api)) == 2)

    time.sleep(max(0.0, began + HUNG_S - time.monotonic()))
    store.process.kill()
    store.process.wait()
    first.process.terminate()
    wait_for("the drain", lambda: "the drain waits for the object store" in first.log())
    first.process.kill()
    first.process.wait()
    first = Member(group, "host-1", SERVE, cluster)
    first.process.terminate()
    wait_for("the drain", lambda: "the drain waits for the object store" in first.log())
    time.sleep(max(0.0, began + OUTAGE_S - time.monotonic()))
    check(first.process.poll() is None and first.metric("tactus_storage_backlog_bytes") > 0,
          "a drain waits, after a kill and a restart too")
    store.start()
    print(f"  the store is started again after {time.monotonic() - began:.0f} s", flush=True)

    retire(first)
    wait_for("uploads", lambda: second.metric("tactus_storage_up") == 1)
    check(load.process.poll() is None, "the load has run throughout")
    load.process.terminate()
    load.expect_nobody_lost()
    check(second.metric("tactus_recording_failures_total") == 0
          and second.metric("tactus_storage_events_dropped_total") == 0,
          "no part of a recording, and no event, was dropped")
    second.process.terminate()
    retire(second)
    return MATCHES + 2


def expect_nothing_lost(group: Processes, store: Store, api: Member, database: str, played: int) -> None:
    matches = api.get_all("/v1/history", "matches")
    check(len(matches) == played and sorted(results_of(api)) == sorted(match["id"] for match in matches),
          f"each of {played} matches has one result")
    for match in matches:
        ends = verify_recordings(group, api, match["id"])
        assert ends == ["match_left"] * (match["epoch"] - 1) + ["match_ended"], ends
    files = store.keys(f"{PREFIX}recordings/v1/")
    check(not any(".part-" in key for key in files),
          "their recordings replay from first step to last, and no parts are left")
    events = sum(verify_events(store, api, database, match) for match in matches)
    check(query(database, "SELECT count(*) FROM match_events") == [["0"]],
          f"their {events} events are all in the store's files, and none in the database")


def lost_host(group: Processes, store: Store, api: Member, cluster: dict[str, str]) -> None:
    print("A host that is lost with its disk", flush=True)
    host = Member(group, "host-3", SERVE, cluster)
    wait_for("a host", lambda: api.metric("tactus_cluster_hosts_open") == 1)
    load = Load(group, "last-load", api, 1, PLAYERS, 600)
    wait_for("parts", lambda: sum(".part-" in key for key in store.keys(f"{PREFIX}recordings/v1/")) >= 3)
    for process in (host.process, load.process):
        process.kill()
        process.wait()
    shutil.rmtree(host.folder)
    match = api.get_all("/v1/history", "matches")[0]["id"]
    check(verify_recordings(group, api, match) == ["cut_short"]
          and api.get_all(f"/v1/matches/{match}/events", "events"),
          "what it had uploaded is served, and replays")


def main(group: Processes) -> None:
    store = Store(group, WEED)
    lone_host(group, store)
    (group.folder / "cluster.toml").write_text(f'{CONFIG}endpoint = "{store.url}"\n')
    cluster = group.start_cluster_services()
    api = Member(group, "coordinator", [TACTUS, "coordinator", "--config", "cluster.toml"], cluster)
    expect_nothing_lost(group, store, api, cluster["TACTUS_DATABASE"], outage(group, store, api, cluster))
    lost_host(group, store, api, cluster)
    check(not any(SECRET in log.read_text() for log in group.folder.glob("*.log") if log.stem != "weed"),
          "no log has the secret")


with processes() as started:
    main(started)
