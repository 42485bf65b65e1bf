"""Sets a guest up by the manual's own commands, and plays against it. Run it in a network namespace
of its own. Usage: network_cards.py TACTUS IMAGE SCRATCH [NAME...]"""
import contextlib
import dataclasses
import json
import os
import pathlib
import re
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from typing import Any

from guest import PATIENCE_S, Guest, wait_for
from switch import Switch

KEY = os.environ["TACTUS_API_KEY"] = "sesame"
MANUAL = pathlib.Path("docs/bare-metal.md").read_text()
STARTED = time.monotonic()
MATCHES, PLAYERS = 2, 2

# The server's and its gateways' addresses are those of the manual's config.
API = "http://10.0.0.7:8080"
SERVER = {4: "203.0.113.7", 6: "2001:db8::7"}
PLAYER = {4: "198.51.100.9", 6: "2001:db8:1::9"}

# An emulated processor is slow, and may stall for seconds while the real one is busy.
SHARDS = "[shards]\nwake_us = 10000\nwatchdog_s = 0\n"
MAP = """extends = "arena"
steps_per_second = 20
connection.timeout_s = 120
recording.enabled = false
"""


@dataclasses.dataclass
class Card:
    name: str
    slot: int
    model: str
    tap_options: str

    @property
    def address(self) -> str:
        return f"0000:00:{self.slot:02x}.0"

    def arguments(self) -> list[str]:
        return ["-netdev", f"tap,id={self.name}-tap,ifname={self.name},script=no,downscript=no,"
                + self.tap_options,
                "-device", f"{self.model},id={self.name},netdev={self.name}-tap,"
                f"addr={self.slot:x},romfile="]


KERNELS_CARD = Card("api", 0x10, "virtio-net-pci", "vnet_hdr=off")
CARDS = [
    Card("virtio", 0x11, "virtio-net-pci,mq=on,vectors=6,disable-legacy=on,iommu_platform=on", "queues=2"),
    Card("e1000e", 0x12, "e1000e", "vnet_hdr=off"),
    Card("vmxnet3", 0x13, "vmxnet3", "vnet_hdr=off"),
]


def say(text: str) -> None:
    print(f"{time.monotonic() - STARTED:5.0f} s  {text}", flush=True)


def expect(holds: object, complaint: object) -> None:
    if not holds:
        raise AssertionError(complaint)


def shell(script: str) -> None:
    subprocess.run(["bash", "-ec", script], check=True, stdout=subprocess.DEVNULL)


def manual_blocks(heading: str) -> list[str]:
    section = MANUAL.split(f"### {heading}\n")[1].split("\n### ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)


def ask(path: str) -> str:
    request = urllib.request.Request(API + path, headers={"Authorization": f"Bearer {KEY}"})
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(request, timeout=PATIENCE_S) as answer:
        return answer.read().decode()


def host_status() -> str | None:
    try:
        return json.loads(ask("/v1/hosts"))["hosts"][0]["status"]
    except OSError:
        return None


def metric(name: str, label: str = "") -> list[float]:
    """The value of each series that has the name and the label."""
    pattern = rf"^{name}(?:{{[^}}]*{label}[^}}]*}})? (\S+)$"
    values = [float(value) for value in re.findall(pattern, ask("/metrics"), re.MULTILINE)]
    expect(values, f"there is no metric {name} {label}")
    return values


def wait_for_play() -> None:
    """Until every player is in, and every shard has since had many inputs."""
    wait_for("every player", lambda: sum(metric("tactus_players")) == MATCHES * PLAYERS)
    before = metric("tactus_inputs_total")
    wait_for("inputs on every shard", lambda: all(
        now > then + 80 for now, then in zip(metric("tactus_inputs_total"), before)))


@contextlib.contextmanager
def playing(tactus: str) -> Iterator[None]:
    """Bots play before, during and after the block, and must all be well at the end."""
    with subprocess.Popen([tactus, "loadgen", "--url", API, "--map", "emulated", "--json",
                           "--matches", str(MATCHES), "--players", str(PLAYERS),
                           "--seconds", str(4 * PATIENCE_S)], stdout=subprocess.PIPE) as bots:
        try:
            wait_for_play()
            yield
            wait_for_play()
        finally:
            bots.send_signal(signal.SIGINT)
            output = bots.communicate()[0]
    report: dict[str, Any] = json.loads(output)
    expect(bots.returncode == 0 and report["players_connected"] == MATCHES * PLAYERS
           and report["snapshots_decoded"] > 0 and report["desyncs"] == 0, report)
    say(f"    {report['snapshots_decoded']} snapshots, {report['reconnects']} reconnects")


@contextlib.contextmanager
def serving(guest: Guest, name: str, start: str, backend: str) -> Iterator[None]:
    """The instance must run through the block with no privilege and no restart, and stop cleanly."""
    unit = f"tactus@{name}"
    guest.run(start)
    wait_for("the API", host_status)
    yield
    state = guest.run(f"systemctl show -p NRestarts {unit}\n"
                      f"cat /proc/$(systemctl show -P MainPID {unit})/status\n"
                      f"journalctl -o cat _SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID {unit})")
    for wanted in "NRestarts=0", r"CapEff:\s+0+\n", r"Uid:\s+[1-9]", f"shard.s. on {backend}":
        expect(re.search(wanted, state), f"no {wanted} in:\n{state}")
    expect(backend != "dpdk" or re.search(r"HugetlbPages:\s+[1-9]", state), state)
    ending = guest.run(f"systemctl stop {unit}; systemctl show -P Result {unit}")
    expect(ending.strip() == "success", ending)


@contextlib.contextmanager
def cabled(card: Card, vlan: int) -> Iterator[Switch]:
    """This kernel becomes the server's gateway, with the players behind it."""
    switch = Switch(card.name, "uplink", vlan)
    shell("ip link set uplink up; ip address add 203.0.113.1/32 dev uplink\n"
          "ip address add fe80::1/64 nodad dev uplink")
    switch.start()
    try:
        yield switch
    finally:
        switch.close()


@contextlib.contextmanager
def routed(family: int) -> Iterator[None]:
    """Tickets name both of the server's addresses, and players have a route to only one."""
    route = f"{SERVER[family]} dev uplink src {PLAYER[family]}"
    shell(f"ip route add {route}; ip neighbour flush dev uplink\n"
          f"ping -c 1 -w {PATIENCE_S} {SERVER[family]}")
    yield
    shell(f"ip route del {route}")


def restore_link(guest: Guest, card: Card, switch: Switch) -> None:
    wait_for("the host to say that its link is down", lambda: host_status() == "link down")
    expect(metric("tactus_nic_link_up") == [0], "the metric says that the link is up")
    switch.announced.clear()
    guest.set_link(card.name, True)
    wait_for("both addresses to be announced", lambda: switch.announced == {4, 6})
    wait_for("the host to say that its link is up", lambda: host_status() != "link down")


def play_over(guest: Guest, tactus: str, card: Card, switch: Switch, shards: int) -> None:
    for family in 4, 6:
        say(f"  IPv{family}")
        switch.sources.clear()
        with routed(family), playing(tactus):
            if family == 4:
                guest.set_link(card.name, False)
                restore_link(guest, card, switch)
        wanted = {(family, 7777 + shard) for shard in range(shards)}
        expect(wanted <= switch.sources, f"datagrams came only from {switch.sources}")
    expect(switch.mistagged == 0, f"{switch.mistagged} frames had the wrong tag")
    for reason in "bad_checksum", "malformed":
        expect(sum(metric("tactus_frames_dropped_total", reason)) == 0, f"drops for {reason}")


def try_card(guest: Guest, tactus: str, card: Card) -> None:
    interface = guest.run(f"basename $(find /sys/bus/pci/devices/{card.address}/ -path '*/net/*' -prune)")
    bind, config, first_start = (
        block.replace("0000:3b:00.0", card.address).replace("ens1f0", interface.strip())
        .replace("main", card.name) for block in manual_blocks("Give it a card"))
    guest.run(bind)
    start = f"systemctl start tactus@{card.name}"
    runs = [(2, 0, first_start), (2, 5, start)]
    if card.name == "e1000e":
        runs.append((1, 5, start))  # Only with one queue does it make the checksums.
    for shards, vlan, command in runs:
        say(f"{card.name}: {shards} shard(s), " + (f"on VLAN {vlan}" if vlan else "untagged"))
        guest.write(f"/etc/tactus/{card.name}.toml",
                    f"{config}vlan = {vlan}\n{SHARDS}count = {shards}\n")
        guest.set_link(card.name, False)
        with cabled(card, vlan) as switch, serving(guest, card.name, command, "dpdk"):
            restore_link(guest, card, switch)
            play_over(guest, tactus, card, switch, shards)


def try_uring(guest: Guest, tactus: str) -> None:
    for address in "10.0.0.7:7777", "[2001:db8:2::7]:7777":
        say(f"io_uring: 2 shards, at {address}")
        guest.write("/etc/tactus/uring.toml",
                    f'backend = "uring"\nzero_copy = "on"\nudp = "{address}"\n'
                    f'http = "10.0.0.7:8080"\n{SHARDS}count = 2\n')
        with serving(guest, "uring", "systemctl start tactus@uring", "uring"), playing(tactus):
            expect(all(metric("tactus_zero_copy_sends_total")), "a shard copied all that it sent")


def set_up(guest: Guest) -> None:
    kernel = guest.run("uname -r").strip()
    expect(kernel.startswith("6.1."), kernel)
    say(f"booted Linux {kernel}")
    shell("ip link set lo up; ip link set api up\n"
          "ip address add 10.0.0.1/24 dev api; ip address add 2001:db8:2::1/64 nodad dev api\n"
          f"ip address add {PLAYER[4]} dev lo; ip address add {PLAYER[6]} dev lo")
    for card in CARDS:
        shell(f"echo 1 > /proc/sys/net/ipv6/conf/{card.name}/disable_ipv6\n"
              f"ip link set {card.name} arp off up")
    guest.run(f"""
        card=$(ls /sys/bus/pci/devices/{KERNELS_CARD.address}/virtio*/net)
        ip link set $card up
        ip address add 10.0.0.7/24 dev $card
        ip address add 2001:db8:2::7/64 nodad dev $card
        mount -t 9p -o trans=virtio,msize=512000 shared /mnt
        cd /mnt
        {manual_blocks("Install")[1]}
        echo TACTUS_API_KEY={KEY} > /etc/tactus/secrets.env""")
    guest.write("/usr/share/tactus/maps/emulated.toml", MAP)
    say("installed the packages")


def main(tactus: str, image: str, scratch: str, *names: str) -> None:
    known = [card.name for card in CARDS] + ["uring"]
    if not set(names) <= set(known):
        sys.exit(f"usage: network-cards [NAME...], among: {' '.join(known)}")
    devices = [word for card in [KERNELS_CARD, *CARDS] for word in card.arguments()]
    with contextlib.closing(Guest(pathlib.Path(image), pathlib.Path(scratch), devices)) as guest:
        guest.connect()
        set_up(guest)
        try:
            for card in CARDS:
                if card.name in (names or known):
                    try_card(guest, tactus, card)
            if "uring" in (names or known):
                try_uring(guest, tactus)
        except Exception:
            print(guest.run("journalctl -n 40 -u 'tactus@*' -u dpdk; dmesg | tail"))
            raise
    say("passed")


if __name__ == "__main__":
    main(*sys.argv[1:])
