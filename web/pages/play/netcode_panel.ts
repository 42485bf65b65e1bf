// The netcode at work: a network to spoil, switches for what hides it, and graphs.
import type { Client, Statistic } from "@tactus/client";
import { el, setText } from "../shared/dom";
import { Graph } from "../shared/graph";
import { isTyping } from "./keys";
import type { Faults } from "./link";
import { ProfilePanel } from "./profile_panel";
import type { Lens, Talkative } from "./stage";

const SAMPLE_MS = 250;
const TRANSPORT_NAMES = { webtransport: "WebTransport", websocket: "WebSocket" };
const milliseconds = (value: number) => `${Math.round(value)} ms`;

type Switch = "predicts" | "interpolates" | "showsGhosts" | "showsHitboxes";

export class NetcodePanel {
    readonly faults: Faults = { latencyMs: 0, jitterMs: 0, lossPercent: 0 };
    readonly lens: Lens = {
        predicts: true,
        interpolates: true,
        showsGhosts: false,
        showsHitboxes: true,
        shots: 0,
        hits: 0,
    };
    readonly element: HTMLDetailsElement;

    private readonly graphs = {
        roundTrip: new Graph("Round trip", milliseconds),
        bytes: new Graph(
            "Bytes in and out",
            (rate) => `${(rate / 1000).toFixed(1)} kB/s`,
            "#b48cff",
        ),
        buffer: new Graph("Buffer depth", milliseconds, "#57e389"),
        corrections: new Graph("Corrections", (rate) => `${rate.toFixed(0)}/s`, "#ffb547"),
        tick: new Graph("Tick interval", milliseconds, "#ff7a90"),
    };
    private readonly tally = el("p", "tally");
    private readonly connection = el("p", "connection");
    private readonly throttle = el("p", "throttle");
    private readonly profile = new ProfilePanel();
    private readonly totals = new Map<Statistic, number>();
    private sampledAt = 0;

    constructor() {
        this.element = el(
            "details",
            { className: "panel netcode", open: innerWidth > 900 },
            el("summary", {}, "Netcode", el("kbd", {}, "N")),
            this.slider("Added latency", "latencyMs", 400, 10, " ms"),
            this.slider("Jitter", "jitterMs", 100, 5, " ms"),
            this.slider("Loss", "lossPercent", 40, 1, "%"),
            this.toggle("Prediction", "predicts"),
            this.toggle("Interpolation", "interpolates"),
            this.toggle("Server's position, as a ghost", "showsGhosts"),
            this.toggle("Rewound hitbox of each shot", "showsHitboxes"),
            ...Object.values(this.graphs).map((graph) => graph.element),
            this.tally,
            this.connection,
            this.throttle,
            this.profile.element,
        );
        addEventListener("keydown", (event) => {
            if (event.code === "KeyN" && !isTyping(event)) {
                this.element.open = !this.element.open;
            }
        });
    }

    sample(client: Client<Talkative>, now: number): void {
        if (now - this.sampledAt < SAMPLE_MS) {
            return;
        }
        const seconds = (now - this.sampledAt) / 1000;
        this.sampledAt = now;
        const rate = (name: Statistic) => {
            const before = this.totals.get(name) ?? 0;
            this.totals.set(name, client.statistic(name));
            return Math.max(client.statistic(name) - before, 0) / seconds;
        };
        // Under rollback nothing is held back, and the depth is how far the client has guessed.
        const guessedMs = (1000 * client.statistic("guessed_steps")) / (client.stepsPerSecond || 1);
        this.graphs.roundTrip.add(client.statistic("round_trip_ms"));
        this.graphs.bytes.add(rate("snapshot_bytes_received") + rate("input_bytes_sent"));
        this.graphs.buffer.add(client.statistic("render_delay_ms") || guessedMs);
        this.graphs.corrections.add(rate("corrections"));
        this.graphs.tick.add(client.statistic("tick_interval_ms"));

        this.profile.sample(client, this.element.open);

        const kind = client.connectedBy;
        setText(this.connection, kind ? `Connected by ${TRANSPORT_NAMES[kind]}` : "");

        const limit = client.statistic("throttled_to_kbit");
        setText(this.throttle, limit > 0 ? `Slow link: throttled to ${limit} kbit/s` : "");

        const { shots, hits } = this.lens;
        const rollbacks = client.statistic("rollbacks");
        setText(
            this.tally,
            rollbacks > 0 ? `${rollbacks} rollbacks` : `Shots ${shots}, confirmed hits ${hits}`,
        );
    }

    private slider(label: string, key: keyof Faults, max: number, step: number, unit: string) {
        const value = el("b", {}, `0${unit}`);
        const input = el("input", { type: "range", max: `${max}`, step: `${step}`, value: "0" });
        input.oninput = () => {
            this.faults[key] = input.valueAsNumber;
            setText(value, input.value + unit);
        };
        return el("label", "slider", label, value, input);
    }

    private toggle(label: string, key: Switch) {
        const input = el("input", { type: "checkbox", checked: this.lens[key] });
        input.onchange = () => (this.lens[key] = input.checked);
        return el("label", "toggle", input, label);
    }
}
