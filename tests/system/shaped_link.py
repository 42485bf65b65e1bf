"""Plays over real sockets through shaped links. Usage: shaped_link.py SERVER CHATTER CLIENT..."""
import collections
import contextlib
import json
import os
import pathlib
import subprocess
import sys
import tempfile
import time
import urllib.request

from shaper import Shaper

PLAYERS = 16
KEY = os.environ["TACTUS_API_KEY"] = "sesame"
failures = []


def expect(what, value, holds):
    print(f"  {what}: {value:.4g}{'' if holds(value) else '  FAILED'}", flush=True)
    if not holds(value):
        failures.append(what)


def percentile(values, share):
    return sorted(values)[int(share * (len(values) - 1))]


class Server:
    def __init__(self, url):
        self.url = url

    def text(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, data, headers)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.read().decode()

    def call(self, path, body=None):
        return json.loads(self.text(path, body))

    def counter(self, name):
        lines = self.text("/metrics").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"tactus_{name}_total"))


@contextlib.contextmanager
def serve(program, link, *flags):
    with link, tempfile.TemporaryDirectory() as folder:
        process = subprocess.Popen(
            ["timeout", "200", program, "serve", "--udp", "127.0.0.1:0", "--http", "127.0.0.1:0",
             "--shards", "1", "--advertise", f"127.0.0.1:{link.port}", "--data-dir", folder,
             "--log-level", "error", *flags], stdout=subprocess.DEVNULL)
        try:
            file = pathlib.Path(folder, "addresses.json")
            while not file.exists():
                assert process.poll() is None, "the server did not start"
                time.sleep(0.05)
            addresses = json.loads(file.read_text())
            link.server = ("127.0.0.1", int(addresses["udp"].rpartition(":")[2]))
            yield Server(addresses["http"])
        finally:
            process.terminate()
            process.wait()


@contextlib.contextmanager
def arena(program, client, link, seconds):
    """Bots play for that long. It is entered as the first of them is answered."""
    with serve(program, link) as server:
        bots = subprocess.Popen(
            ["timeout", "100", client, "loadgen", "--url", server.url, "--map", "arena", "--matches",
             "1", "--players", str(PLAYERS), "--seconds", str(seconds), "--json"],
            stdout=subprocess.PIPE)
        while not link.sent_down:
            assert bots.poll() is None, "the bots did not start"
            time.sleep(0.01)
        yield server
        report = json.loads(bots.communicate()[0])
        expect("players connected", report["players_connected"], lambda count: count == PLAYERS)
        expect("reconnections", server.counter("reconnections"), lambda count: count == 0)
        expect("decode errors and desyncs", report["decode_errors"] + report["desyncs"], lambda n: n == 0)


class Watch:
    """What happens in the next seconds."""

    def __init__(self, server, link, seconds):
        names = ["snapshots", "snapshots_skipped", "snapshots_throttled", "inputs", "inputs_missed"]
        first, before = len(link.sent_down), [server.counter(name) for name in names]
        time.sleep(seconds)
        packets = link.sent_down[first:]
        count = {name: server.counter(name) - was for name, was in zip(names, before)}
        self.sent_share = count["snapshots"] / (count["snapshots"] + count["snapshots_skipped"])
        self.throttled_share = count["snapshots_throttled"] / count["snapshots"]
        self.missed_share = count["inputs_missed"] / (count["inputs"] + count["inputs_missed"])
        self.queue_ms = 1000 * percentile([packet[3] for packet in packets], 0.95)
        self.kbit = collections.Counter()
        for _, client, size, _ in packets:
            self.kbit[client] += size / 125 / seconds


def measure_need(program, client):
    link = Shaper(0.06)
    with arena(program, client, link, 13) as server:
        time.sleep(3)
        need = max(Watch(server, link, 9).kbit.values())
    print(f"  the game needs {need:.1f} kbit/s")
    return need


def enough_rate(program, client, need):
    link = Shaper(0.06, down_kbit=1.5 * need)
    with arena(program, client, link, 25) as server:
        for after in ["a join", "a stall of 2 s"]:
            time.sleep(5)
            seen = Watch(server, link, 5)
            expect(f"1.5 times that, 5 s after {after}: queueing, ms", seen.queue_ms, lambda ms: ms < 100)
            expect("share of snapshots sent", seen.sent_share, lambda share: share > 0.99)
            link.stall(2)
            time.sleep(2)


def half_rate(program, client, need):
    link = Shaper(0.06, down_kbit=need / 2)
    with arena(program, client, link, 28) as server:
        time.sleep(12)
        seen = Watch(server, link, 15)
        expect("half the need: queueing, ms", seen.queue_ms, lambda ms: ms < 300)
        expect("share of inputs missed", seen.missed_share, lambda share: share < 0.02)
        match = server.call("/v1/matches")["matches"][0]["id"]
        players = server.call(f"/v1/matches/{match}/players")["players"]
        throttled = sum(player["throttled"] for player in players)
        expect("players that the API calls throttled", throttled, lambda count: count > PLAYERS / 2)


def random_loss(program, client):
    link = Shaper(0.06, loss=0.1)
    with arena(program, client, link, 16) as server:
        time.sleep(3)
        seen = Watch(server, link, 12)
        expect("10% loss: share throttled", seen.throttled_share, lambda share: share == 0)
        expect("share of snapshots sent", seen.sent_share, lambda share: share > 0.99)


def commands_and_a_large_map(chatter):
    size, pace, lines, round_trip_s = 10_000_000, 512 << 10, 1000, 0.13
    with tempfile.TemporaryDirectory() as maps:
        pathlib.Path(maps, "mesh.bin").write_bytes(os.urandom(size))
        pathlib.Path(maps, "chatter.toml").write_text(
            "game = 'chatter'\nmax_players = 2\nlevel.files.mesh = 'mesh.bin'\n")
        with serve(chatter, Shaper(round_trip_s, loss=0.03), "--maps", maps) as server:
            match = server.call("/v1/matches", {"map": "chatter"})["id"]
            ticket = server.call(f"/v1/matches/{match}/tickets", {"player": "ann"})["ticket"]
            report = json.loads(subprocess.check_output([chatter, "play", ticket, str(lines)]))
    expect("10 MB map, over its time at the pace", report["loading_s"] * pace / size, lambda ratio: ratio <= 1.3)
    in_order = sum(echo["number"] == index for index, echo in enumerate(report["echoes"]))
    expect("commands that came back in order", in_order, lambda count: count == lines)
    # The clocks differ by a constant. The quickest command took one way, and waited for no tick.
    delays = [echo["ran_at_step"] / 60 - echo["sent_s"] for echo in report["echoes"]]
    slow_ms = 1000 * (percentile(delays, 0.99) - min(delays) + round_trip_s / 2)
    expect("99% of commands ran within, ms", slow_ms, lambda ms: ms < 400)


def main(program, chatter, *clients):
    for client in clients:
        print(f"bots of {client}")
        need = measure_need(program, client)
        enough_rate(program, client, need)
        half_rate(program, client, need)
        random_loss(program, client)
    print("130 ms and 3% loss")
    commands_and_a_large_map(chatter)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
