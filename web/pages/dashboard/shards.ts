// The shards of one host, with rates worked out from their counters.
import { colourOf, el, setText } from "../shared/dom";
import { Graph } from "../shared/graph";
import type { Host, Shard } from "./api";
import { count, percent } from "./format";
import { Table } from "./table";
import { type View, section } from "./view";

const TICK_PHASES = ["open", "simulate", "capture", "send"];
/** A shard goes through these at every wake, whether or not a tick is due. */
const WAKE_PHASES = ["receive", "flush"];

/** After a longer gap the host may have restarted and counted past where it was. */
const LONGEST_GAP_S = 10;

interface Reading {
    clock_s: number;
    shards: Shard[];
}

interface Rates {
    packetsIn: number;
    packetsOut: number;
    bytesOut: number;
    /** For one tick, by phase. Absent if there was no tick. */
    microseconds?: number[];
    /** The share of the time spent in WAKE_PHASES. */
    wakeShare: number;
}

type Row = Shard & { rates?: Rates };

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const countersOf = (shard: Shard) => [
    shard.ticks,
    shard.packets_received,
    shard.packets_sent,
    shard.bytes_sent,
    ...Object.values(shard.phase_seconds),
];

/** Whether both readings are of one run of the host, whose counters start from zero. */
function follows(now: Reading, before: Reading): boolean {
    const seconds = now.clock_s - before.clock_s;
    const [counters, old] = [now.shards.flatMap(countersOf), before.shards.flatMap(countersOf)];
    return (
        seconds > 0 &&
        seconds <= LONGEST_GAP_S &&
        counters.length === old.length &&
        counters.every((value, index) => value >= old[index]!)
    );
}

function ratesOf(shard: Shard, old: Shard, seconds: number): Rates {
    const ticks = shard.ticks - old.ticks;
    const spent = (phase: string) => shard.phase_seconds[phase]! - old.phase_seconds[phase]!;
    return {
        packetsIn: (shard.packets_received - old.packets_received) / seconds,
        packetsOut: (shard.packets_sent - old.packets_sent) / seconds,
        bytesOut: (shard.bytes_sent - old.bytes_sent) / seconds,
        microseconds: ticks > 0 ? TICK_PHASES.map((one) => (1e6 * spent(one)) / ticks) : undefined,
        wakeShare: sum(WAKE_PHASES.map(spent)) / seconds,
    };
}

function swatch(index: number): HTMLElement {
    const element = el("i");
    element.style.background = colourOf(index);
    return element;
}

function shardTable(): Table<Row> {
    const showPhases = (cell: HTMLElement, { rates }: Row) =>
        cell.querySelectorAll("i").forEach((part, index) => {
            const microseconds = rates?.microseconds?.[index] ?? 0;
            part.style.flexGrow = `${microseconds}`;
            part.title = `${TICK_PHASES[index]}: ${microseconds.toFixed(0)} µs`;
        });
    const rate = (title: string, text: (rates: Rates) => string | undefined) => ({
        title,
        text: ({ rates }: Row) => rates && text(rates),
        className: "number",
    });
    return new Table<Row>(
        ({ shard }) => `${shard}`,
        [
            { title: "Shard", text: (row) => row.shard },
            { title: "Matches", text: (row) => row.matches, className: "number" },
            { title: "Players", text: (row) => row.players, className: "number" },
            { title: "Load", text: (row) => percent(row.load), className: "number" },
            { title: "Stretch", text: (row) => row.stretch_level, className: "number" },
            rate("Packets in/s", ({ packetsIn }) => count(packetsIn)),
            rate("Packets out/s", ({ packetsOut }) => count(packetsOut)),
            rate("Receive and flush", ({ wakeShare }) => percent(wakeShare)),
            rate(
                "Tick",
                ({ microseconds }) => microseconds && `${sum(microseconds).toFixed(0)} µs`,
            ),
            {
                title: "Tick by phase",
                make: () => el("div", "phases", ...TICK_PHASES.map((_, index) => swatch(index))),
                update: showPhases,
            },
        ],
        "No host is running.",
    );
}

export class Shards {
    private readonly packets = new Graph(
        "Packets, this host",
        (rate) => `${count(rate)}/s`,
        "#b48cff",
    );
    private readonly bytes = new Graph(
        "Sent, this host",
        (rate) => `${(rate / 125e3).toFixed(1)} Mbit/s`,
        "#ffb547",
    );
    private readonly graphs = [this.packets, this.bytes];
    private readonly table = shardTable();
    private readonly legend = TICK_PHASES.map((one, index) =>
        el("span", "legend", swatch(index), one),
    );
    readonly tiles = this.graphs.map(({ element }) => el("div", "card", element));
    readonly element = section("Shards", this.legend, this.table.element);

    /** Null once it is known that there is none. */
    host?: Host | null;
    private last?: Reading;
    private readonly refresh: () => void;

    constructor(private readonly view: View) {
        this.refresh = view.fill([this.element, ...this.tiles], 1000, () => this.read());
    }

    choose(host: Host | null): void {
        if (this.host === undefined || host?.id !== this.host?.id) {
            this.last = undefined;
            this.graphs.forEach((graph) => graph.clear());
            this.table.clear();
            this.refresh();
        }
        this.host = host;
        setText(this.element.querySelector("h2")!, host ? `Shards of ${host.address}` : "Shards");
    }

    private async read(): Promise<void> {
        const id = this.host?.id;
        if (id === undefined) {
            return this.host === null ? this.table.show([]) : undefined;
        }
        const now = await this.view.api.get<Reading>(`hosts/${encodeURIComponent(id)}/shards`);
        if (id !== this.host?.id) {
            return;
        }
        const before = this.last;
        const seconds = now.clock_s - (before ?? now).clock_s;
        this.last = now;
        if (!before || !follows(now, before)) {
            this.table.show(now.shards);
            this.graphs.forEach((graph) => graph.skip(Math.max(1, Math.round(seconds))));
            return;
        }
        const rates = now.shards.map((shard, at) => ratesOf(shard, before.shards[at]!, seconds));
        this.table.show(now.shards.map((shard, at) => ({ ...shard, rates: rates[at] })));
        this.graphs.forEach((graph) => graph.skip(Math.floor(seconds) - 1));
        this.packets.add(sum(rates.map((one) => one.packetsIn + one.packetsOut)));
        this.bytes.add(sum(rates.map((one) => one.bytesOut)));
    }
}
