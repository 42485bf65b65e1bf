// A spectator's controls: whom to watch, and where in the last ten seconds.
import type { Client } from "@tactus/client";
import { button, el, setText } from "../shared/dom";
import type { Standing } from "./hud";
import type { Talkative } from "./stage";

const KEPT_S = 10;
const SLOW = 0.25;

export class SpectatorBar {
    readonly element: HTMLElement;
    private readonly watched = el("b", "watched");
    private readonly behind = el("span", "behind");
    private readonly scrubber = el("input", {
        type: "range",
        min: `${-KEPT_S}`,
        max: "0",
        step: "0.1",
        ariaLabel: "Time",
    });
    private readonly pause = button("Pause", () => this.setSpeed(this.speed === 0 ? 1 : 0));
    private readonly slow = button("Slow", () => this.setSpeed(this.speed === SLOW ? 1 : SLOW));
    private speed = 1;
    private roster: Standing[] = [];

    constructor(private readonly client: Client<Talkative>) {
        this.scrubber.oninput = () => client.seek(-this.scrubber.valueAsNumber);
        const live = () => {
            this.setSpeed(1);
            client.seek(0);
        };
        this.element = el(
            "div",
            { className: "panel spectator", hidden: true },
            el(
                "div",
                "whom",
                button("Previous", () => this.turn(-1)),
                this.watched,
                button("Next", () => this.turn(1)),
            ),
            el("div", "when", this.scrubber, this.behind),
            el("div", "speed", this.pause, this.slow, button("Live", live, "primary")),
        );
        this.slow.ariaPressed = "false";
    }

    refresh(roster: Standing[]): void {
        this.element.hidden = !this.client.isSpectator;
        if (this.element.hidden) {
            return;
        }
        this.roster = roster.toSorted((one, other) => one.seat - other.seat);
        const behind = this.client.statistic("behind_s");
        // At the oldest moment that is kept, the picture has to move at full speed.
        if (this.speed === SLOW && behind >= KEPT_S) {
            this.setSpeed(1);
        }
        this.scrubber.valueAsNumber = -behind;
        setText(this.behind, behind < 0.05 ? "live" : `−${behind.toFixed(1)} s`);
        setText(this.watched, roster.find(({ seat }) => seat === this.client.seat)?.name ?? "");
    }

    private setSpeed(speed: number): void {
        this.client.setSpeed((this.speed = speed));
        setText(this.pause, speed === 0 ? "Play" : "Pause");
        this.slow.ariaPressed = `${speed === SLOW}`;
    }

    private turn(by: number): void {
        const index = this.roster.findIndex(({ seat }) => seat === this.client.seat);
        const next = this.roster.at((index + by) % this.roster.length);
        if (next) {
            this.client.watch(next.seat);
        }
    }
}
