// Every host, and the shards of the one that is chosen.
import { button, colourOf, el } from "../shared/dom";
import { Graph } from "../shared/graph";
import type { Host, Shard } from "./api";
import { Table } from "./table";
import { type View, count, percent, section } from "./view";

const PHASES = ["receive", "open", "simulate", "capture", "send", "flush"];

interface Reading {
    clock_s: number;
    shards: Shard[];
}

/** A shard, with its rates since the reading before. */
interface Busy extends Shard {
    packetsIn: number;
    packetsOut: number;
    bytesOut: number;
    /** For one tick, by phase. */
    microseconds: number[];
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

function ratesOf(now: Reading, before: Reading): Busy[] {
    return now.shards.map((shard, index) => {
        const old = before.shards[index] ?? shard;
        const rate = (key: "packets_received" | "packets_sent" | "bytes_sent") =>
            (shard[key] - old[key]) / (now.clock_s - before.clock_s) || 0;
        const ticks = shard.ticks - old.ticks;
        const spent = (phase: string) => shard.phase_seconds[phase]! - old.phase_seconds[phase]!;
        return {
            ...shard,
            packetsIn: rate("packets_received"),
            packetsOut: rate("packets_sent"),
            bytesOut: rate("bytes_sent"),
            microseconds: PHASES.map((phase) => (ticks > 0 ? (1e6 * spent(phase)) / ticks : 0)),
        };
    });
}

function swatch(index: number): HTMLElement {
    const element = el("i");
    element.style.background = colourOf(index);
    return element;
}

function shardTable(): Table<Busy> {
    const showPhases = (cell: HTMLElement, { microseconds }: Busy) =>
        cell.querySelectorAll("i").forEach((part, index) => {
            part.style.flexGrow = `${microseconds[index]}`;
            part.title = `${PHASES[index]}: ${microseconds[index]!.toFixed(0)} µs`;
        });
    return new Table<Busy>(
        ({ shard }) => `${shard}`,
        [
            { title: "Shard", text: (row) => row.shard },
            { title: "Matches", text: (row) => row.matches, className: "number" },
            { title: "Players", text: (row) => row.players, className: "number" },
            { title: "Load", text: (row) => percent(row.load), className: "number" },
            { title: "Stretch", text: (row) => row.stretch_level, className: "number" },
            { title: "Packets in/s", text: (row) => count(row.packetsIn), className: "number" },
            { title: "Packets out/s", text: (row) => count(row.packetsOut), className: "number" },
            {
                title: "Tick",
                text: (row) => `${sum(row.microseconds).toFixed(0)} µs`,
                className: "number",
            },
            {
                title: "By phase",
                make: () => el("div", "phases", ...PHASES.map((_, index) => swatch(index))),
                update: showPhases,
            },
        ],
        "No host is running.",
    );
}

function hostTable(view: View, choose: (host: Host) => void): Table<Host> {
    const tell =
        (route: string, host: Host, done: string, more = {}) =>
        async () => {
            await view.api.call("POST", route, { host: host.id, ...more });
            return `${host.address} ${done}.`;
        };
    const actions = (host: Host) =>
        el(
            "div",
            "actions",
            button("Shards", () => choose(host)),
            view.action("Cordon", tell("cordon", host, "takes no new matches")),
            view.action("Open", tell("cordon", host, "takes matches", { cordoned: false })),
            view.action(
                "Drain",
                tell("drain", host, "is draining"),
                `Drain ${host.address}? It hands its matches on or lets them end, then exits.`,
            ),
        );
    return new Table<Host>(
        ({ id }) => id,
        [
            { title: "Address", text: (host) => host.address, className: "id" },
            { title: "Zone", text: (host) => host.zone },
            { title: "Status", text: (host) => host.status, className: "status" },
            { title: "Shards", text: (host) => host.shards, className: "number" },
            { title: "Matches", text: (host) => host.matches, className: "number" },
            { title: "Players", text: (host) => host.players, className: "number" },
            { title: "Load", text: (host) => percent(host.load), className: "number" },
            { title: "Loss", text: (host) => percent(host.loss), className: "number" },
            { title: "", make: actions },
        ],
        "No host is running.",
    );
}

export function hostsView(view: View): Node[] {
    let chosen: Host | undefined;
    let last: Reading | undefined;
    const graphs = {
        matches: new Graph("Matches", (value) => value.toLocaleString("en")),
        players: new Graph("Players", (value) => value.toLocaleString("en"), "#57e389"),
        packets: new Graph("Packets, this host", (rate) => `${count(rate)}/s`, "#b48cff"),
        bytes: new Graph(
            "Sent, this host",
            (rate) => `${(rate / 125e3).toFixed(1)} Mbit/s`,
            "#ffb547",
        ),
    };
    const hosts = hostTable(view, (host) => ([chosen, last] = [host, undefined]));
    const shards = shardTable();
    const legend = PHASES.map((phase, index) => el("span", "legend", swatch(index), phase));
    const shardSection = section("Shards", legend, shards.element);

    view.poll(1000, async () => {
        const all = (await view.api.get<{ hosts: Host[] }>("hosts")).hosts;
        hosts.show(all);
        graphs.matches.add(sum(all.map((host) => host.matches)));
        graphs.players.add(sum(all.map((host) => host.players)));
        if (!all.some(({ id }) => id === chosen?.id)) {
            [chosen, last] = [all[0], undefined];
        }
        const host = chosen;
        const path = `hosts/${encodeURIComponent(host?.id ?? "")}/shards`;
        const now = host ? await view.api.get<Reading>(path) : { clock_s: 0, shards: [] };
        if (host !== chosen) {
            return;
        }
        const busy = ratesOf(now, last ?? now);
        shards.show(busy);
        shardSection.querySelector("h2")!.textContent = `Shards of ${host?.address ?? "no host"}`;
        if (last) {
            graphs.packets.add(sum(busy.map((shard) => shard.packetsIn + shard.packetsOut)));
            graphs.bytes.add(sum(busy.map((shard) => shard.bytesOut)));
        }
        last = now;
    });

    const reload = view.action("Reload maps and keys", async () => {
        type Reloaded = { maps: number; matches_retuned: number };
        const { maps, matches_retuned } = await view.api.call<Reloaded>("POST", "reload");
        return `Reloaded ${maps} maps, and retuned ${matches_retuned} matches.`;
    });
    const tiles = Object.values(graphs).map(({ element }) => el("div", "card", element));
    return [el("div", "tiles", ...tiles), section("Hosts", [reload], hosts.element), shardSection];
}
