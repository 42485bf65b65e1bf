"""Follows the upgrade in docs/backups.md with real processes. Usage: upgrade.py RELEASED TODAYS"""
import json
import os
import signal
import sys
from typing import Any

from processes import API_KEY, Api, Process, Processes, check, free_port, processes, run, wait_for

RELEASED, TODAYS = sys.argv[1:]
# For each map: matches, and the players in each. Every sync model is among them.
LOAD = {"arena": (2, 6), "duel": (1, 2), "duel-lockstep": (1, 2), "realm": (1, 6)}
GOLD = 500_000  # Far more than any bot finds.


class Member:
    def __init__(self, group: Processes, name: str, program: str, command: str,
                 variables: dict[str, str]):
        self.group, self.name, self.command = group, name, command
        self.variables = os.environ | variables
        self.address = f"127.0.0.1:{free_port()}"  # For both UDP and HTTP.
        self.api = Api(f"http://{self.address}")
        self.start(program)

    def start(self, program: str) -> None:
        flags = ["--shards", "1"] if self.command == "serve" else []
        self.process = self.group.start(
            self.name, [program, self.command, "--udp", self.address, "--http", self.address,
                        "--data-dir", self.group.folder / self.name, *flags], env=self.variables)
        wait_for(self.name, lambda: self.api.fetch("/readyz") is not None)

    def stop(self) -> None:
        check(self.process.stop() == 0, f"{self.name} ends cleanly at SIGTERM")


def start_players(group: Processes, name: str, api: Api, map_name: str, matches: int,
                  players: int) -> Process:
    """Bots on the released client, which play until they are signalled."""
    return group.start(
        name, [RELEASED, "loadgen", "--url", api.url, "--map", map_name, "--matches", str(matches),
               "--players", str(players), "--seconds", "800", "--json"],
        env=os.environ | {"TACTUS_API_KEY": API_KEY})


def running_matches(api: Api) -> dict[str, Any]:
    return {match["id"]: match for match in api.call("/v1/matches")["matches"]}


def connected_players(api: Api) -> set[tuple[str, str, int]]:
    """Each with their match and seat, but for realm's: those may walk through a portal."""
    return {("realm", player["player"], 0) if match["game"] == "realm"
            else (id, player["player"], player["seat"])
            for id, match in running_matches(api).items()
            for player in api.call(f"/v1/matches/{id}/players")["players"]
            if player["status"] == "connected"}


def play_ticket(ticket: str) -> Any:
    return json.loads(run(TODAYS, "bot", "--ticket", ticket, "--seconds", "2", "--json"))


class Cluster:
    """Starts on the released program, and is playing once it is made."""

    def __init__(self, group: Processes):
        self.group = group
        self.variables = group.start_cluster_services()
        self.coordinators = [self.add(f"coordinator-{n}", RELEASED, "coordinator") for n in (1, 2)]
        self.api = self.coordinators[0].api
        self.old_hosts = self.add_hosts("old", RELEASED, 3)
        self.loads = {name: start_players(group, f"players-{name}", self.api, name, *size)
                      for name, size in LOAD.items()}
        everyone = sum(matches * players for matches, players in LOAD.values())
        wait_for("all to join", lambda: len(connected_players(self.api)) == everyone)
        self.players = connected_players(self.api)
        self.matches = running_matches(self.api)
        self.world = next(id for id, match in self.matches.items() if match["map"] == "realm")

    def add(self, name: str, program: str, command: str) -> Member:
        return Member(self.group, name, program, command, self.variables)

    def add_hosts(self, prefix: str, program: str, count: int) -> list[Member]:
        hosts = [self.add(f"{prefix}-host-{n}", program, "serve") for n in range(1, count + 1)]
        for coordinator in self.coordinators:
            wait_for("their leases", lambda: {host.address for host in hosts} <= {
                lease["address"] for lease in coordinator.api.call("/v1/hosts")["hosts"]})
        return hosts

    def host_of(self, match: str, hosts: list[Member]) -> Member:
        address = self.api.call(f"/v1/matches/{match}")["host"]
        return next(host for host in hosts if host.address == address)

    def expect_everyone(self, when: str) -> None:
        wait_for(f"every player {when}", lambda: connected_players(self.api) >= self.players)
        print(f"  all {len(self.players)} players are in their own seats {when}", flush=True)

    def upgrade_coordinators(self) -> None:
        for coordinator in self.coordinators:
            coordinator.stop()
            coordinator.start(TODAYS)
            self.expect_everyone(f"once {coordinator.name} is upgraded")

    def move(self, match: str, host: Member) -> None:
        self.api.call(f"/v1/matches/{match}/move", {"host": host.address})

    def end_play(self) -> None:
        """The bots' own word that they never lost their game."""
        for name, load in self.loads.items():
            status = load.stop(signal.SIGINT)
            report = json.loads(load.output.read_text())
            faults = sum(report[key] for key in ("disconnects", "join_failures", "decode_errors", "desyncs"))
            matches, players = LOAD[name]
            check(status == 0 and faults == 0 and report["players_connected"] == matches * players
                  and report["reconnects"] >= matches * players,
                  f"{name}'s players followed their match, and none was lost", report)


def by_draining(group: Processes) -> None:
    cluster = Cluster(group)
    api, world = cluster.api, f"/v1/matches/{cluster.world}"
    late = api.call(f"{world}/tickets", {"player": "late", "data": {"gold": GOLD}})
    ended = api.call("/v1/matches", {"map": "arena"})["id"]
    api.call(f"/v1/matches/{ended}", method="DELETE")
    cursor = wait_for("a result", lambda: (page := api.call("/v1/outbox"))["messages"] and page["next"])

    cluster.upgrade_coordinators()
    made = api.call("/v1/matches", {"map": "arena", "roster": [{"player": "newcomer"}]})
    check(play_ticket(made["tickets"][0]["ticket"])["joined"],
          "a new coordinator places a match on an old host, and today's client plays it")

    new_hosts = cluster.add_hosts("new", TODAYS, 2)
    for host in cluster.old_hosts:
        api.call("/v1/cordon", {"host": host.address, "cordoned": True})
    # The world goes first, so that it is in its new form while old hosts are still about.
    first = cluster.host_of(cluster.world, cluster.old_hosts)
    cluster.old_hosts.remove(first)
    first.stop()
    cluster.expect_everyone(f"once {first.name} has drained")
    check(play_ticket(late["ticket"])["seat"] == late["seat"], "a ticket from before is still good")
    for host in cluster.old_hosts:
        api.call("/v1/drain", {"host": host.address})
        check(host.process.child.wait(90) == 0, f"{host.name} ends cleanly when it is told to drain")
        cluster.expect_everyone(f"once {host.name} has drained")

    now = running_matches(api)
    for id, before in cluster.matches.items():
        check(now[id]["host"] in [host.address for host in new_hosts] and now[id]["step"] > before["step"],
              f"{before['map']} {id} plays on, on a new host", now[id])
        epochs = api.call(f"/v1/matches/{id}/history")["epochs"]
        check([epoch["cause"] for epoch in epochs] == ["migration"],
              "it moved once, with no play undone", epochs)
    copies = run(TODAYS, "worlds", "list", cluster.world, "--json", env=os.environ | cluster.variables)
    check("takeover" in copies, "the world now has durable copies", copies)

    cluster.end_play()

    def results() -> list[Any] | None:
        messages = api.call(f"/v1/outbox?after={cursor}&limit=1000")["messages"]
        ended = {message["match"] for message in messages if message["type"] == "result"}
        return messages if ended >= cluster.matches.keys() else None

    messages = wait_for("each match's result, after a cursor from before", results)
    check(len({message["key"] for message in messages}) == len(messages)
          and all(message["match"] != ended for message in messages)
          and all(message["body"]["status"] == "ended" for message in messages if message["type"] == "result"),
          "the outbox goes on from the old cursor, and has each result once", messages)
    check(sum(message["body"].get("gold", 0) > GOLD / 10 for message in messages) == 1,
          "the gold that the world held for a seat was banked once", messages)


def with_mishaps(group: Processes) -> None:
    """Nothing is cordoned, and hosts of each release die while the other's are about."""
    cluster = Cluster(group)
    cluster.upgrade_coordinators()
    new_hosts = cluster.add_hosts("new", TODAYS, 2)
    for match in cluster.matches:
        cluster.move(match, new_hosts[0])
    cluster.expect_everyone("once all are moved to a new host")

    for match in cluster.matches.keys() - {cluster.world}:
        cluster.move(match, cluster.old_hosts[0])
    refusal = ""
    try:
        cluster.move(cluster.world, cluster.old_hosts[0])
    except OSError as error:
        refusal = str(error)
    check("409" in refusal and "of release 0.1" in refusal, "the world cannot go back, and says so", refusal)
    cluster.expect_everyone("once the other matches have gone back")

    cluster.old_hosts[0].process.stop(signal.SIGKILL)
    cluster.expect_everyone("after an old host is killed")
    for match in cluster.matches:
        if cluster.api.call(f"/v1/matches/{match}")["host"] != new_hosts[0].address:
            cluster.move(match, new_hosts[0])
    cluster.expect_everyone("once all are on a new host again")
    new_hosts[0].process.stop(signal.SIGKILL)
    cluster.expect_everyone("after that is killed")
    cluster.end_play()


def alone(group: Processes) -> None:
    host = Member(group, "lone-host", RELEASED, "serve", {"TACTUS_API_KEY": API_KEY})
    world = host.api.call("/v1/matches", {"map": "realm"})["id"]
    seat = host.api.call(f"/v1/matches/{world}/tickets", {"player": "ada", "data": {"gold": GOLD}})
    host.stop()
    host.start(TODAYS)
    check(play_ticket(seat["ticket"])["seat"] == seat["seat"], "its world goes on, with the old ticket")
    wait_for("the seat's gold to be banked", lambda: any(
        message["body"].get("gold", 0) > GOLD / 10 for message in host.api.call("/v1/outbox")["messages"]))


for upgrade in by_draining, with_mishaps, alone:
    print(f"An upgrade {upgrade.__name__.replace('_', ' ')}:", flush=True)
    with processes() as started:
        upgrade(started)
