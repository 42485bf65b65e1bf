// All that lies over a game's picture: health, scores, the feed, chat, and the connection.
import type { Client } from "@tactus/client";
import { button, colourOf, el, setText } from "../shared/dom";
import { isFromTheDemo } from "./admission";
import { isTyping } from "./keys";
import type { Talkative } from "./stage";

export interface Standing {
    seat: number;
    name: string;
    score?: number;
    /** Shown beside the score. */
    note?: string;
    /** Of the name. By default each seat has its own. */
    colour?: string;
}

const SHOWN_STANDINGS = 6;
const LINES = 5;

export class Hud {
    onChat: (text: string) => void = () => undefined;
    roster: Standing[] = [];
    readonly element: HTMLElement;

    private readonly title = el("b");
    private readonly lag = el("span", "lag");
    private readonly scores = el("ol", "scores");
    private readonly feed = el("ul", "feed");
    private readonly chat = el("ul", "chat");
    private readonly entry = el("input", { type: "text", placeholder: "Enter to chat" });
    private readonly health = el("meter", { ariaLabel: "Health", low: 0.3, optimum: 1 });
    private readonly healthText = el("b");
    private readonly supplies = el("span");
    private readonly vitals = el("div", { className: "panel vitals", hidden: true });
    private readonly controls = el("dl", { className: "panel controls", hidden: true });
    private readonly banner = el("p", "banner");
    private readonly notice = el(
        "div",
        { className: "panel notice", role: "status" },
        "Connecting…",
    );
    private shownScores = "";
    private hasEnded = false;

    constructor() {
        this.vitals.append(this.healthText, this.health, this.supplies);
        const home = el("a", { href: "./" }, "Tactus");
        const header = el("header", {}, home, this.title, this.lag);
        this.element = el(
            "div",
            "hud",
            el("div", "side", el("div", "panel", header, this.scores), this.controls),
            el("div", "talk", this.chat, this.entry),
            this.feed,
            this.vitals,
            this.banner,
            this.notice,
        );
        addEventListener("keydown", (event) => {
            if (event.key === "Enter" && !isTyping(event)) {
                event.preventDefault();
                this.entry.focus();
            } else if (event.key === "Enter" || event.key === "Escape") {
                if (event.key === "Enter" && this.entry.value.trim() !== "") {
                    this.onChat(this.entry.value);
                }
                this.entry.value = "";
                this.entry.blur();
            }
        });
    }

    /** With no controls it is a spectator's, who cannot talk either. */
    introduce(map: string, controls: [string, string][], hasChat: boolean): void {
        setText(this.title, map);
        this.controls.hidden = controls.length === 0;
        this.entry.hidden = this.controls.hidden || !hasChat;
        this.controls.replaceChildren(
            ...controls.flatMap(([keys, meaning]) => [
                el("dt", {}, el("kbd", {}, keys)),
                el("dd", {}, meaning),
            ]),
        );
    }

    setVitals(vitals?: { health: number; full: number; supplies: string }): void {
        this.vitals.hidden = !vitals;
        if (vitals) {
            this.health.value = vitals.health / vitals.full;
            setText(this.healthText, `${vitals.health}`);
            setText(this.supplies, vitals.supplies);
        }
    }

    /** The best, and the player's own. */
    setScores(roster: Standing[], ownSeat: number): void {
        this.roster = roster;
        const listed = roster
            .toSorted((one, other) => (other.score ?? -1) - (one.score ?? -1))
            .map((standing, index) => ({ ...standing, rank: index + 1 }))
            .filter(({ seat, rank }) => rank <= SHOWN_STANDINGS || seat === ownSeat);
        const state = JSON.stringify([listed, ownSeat]);
        if (state === this.shownScores) {
            return;
        }
        this.shownScores = state;
        this.scores.replaceChildren(
            ...listed.map(({ seat, score, note, rank }) =>
                el(
                    "li",
                    seat === ownSeat ? "own" : "",
                    el("i", {}, `${rank}`),
                    this.nameOf(seat),
                    el("i", {}, note),
                    el("b", {}, `${score ?? ""}`),
                ),
            ),
        );
    }

    setBanner(text: string): void {
        setText(this.banner, text);
    }

    /** A number among the parts is a seat, and is shown as that player's name. */
    announce(...parts: (string | number)[]): void {
        const shown = parts.map((part) => (typeof part === "number" ? this.nameOf(part) : part));
        addLine(this.feed, el("li", {}, ...shown));
    }

    addChat(seat: number, text: string): void {
        addLine(this.chat, el("li", {}, this.nameOf(seat), el("bdi", {}, text)));
    }

    /** Plays one of the style sheet's flashes over the picture. */
    flash(name: "struck" | "wounded"): void {
        const flash = el("div", `flash ${name}`);
        flash.onanimationend = () => flash.remove();
        this.element.querySelector(`.${name}`)?.remove();
        this.element.prepend(flash);
    }

    showConnection(client: Client<Talkative>): void {
        const roundTrip = client.statistic("round_trip_ms");
        const isLagging = client.statistic("lagging") > 0 || client.state !== "playing";
        setText(this.lag, isLagging ? "lagging" : `${Math.round(roundTrip)} ms`);
        this.lag.dataset.grade = isLagging ? "bad" : roundTrip > 120 ? "poor" : "good";
        if (client.state === "closed") {
            this.showEnd(`Disconnected: ${client.reason.text}.`);
            return;
        }
        this.notice.hidden = client.state === "playing";
        const isAgain = client.state === "reconnecting";
        setText(this.notice, isAgain ? "Reconnecting… your seat is held." : "Connecting…");
    }

    showEnd(why: string): void {
        if (!this.hasEnded) {
            this.hasEnded = true;
            this.notice.hidden = false;
            const again = button("Play again", () => location.reload(), "primary");
            again.hidden = !isFromTheDemo();
            this.notice.replaceChildren(el("p", {}, why), again);
            document.exitPointerLock();
        }
    }

    private nameOf(seat: number): HTMLElement {
        const standing = this.roster.find((one) => one.seat === seat);
        const element = el("bdi", "name", standing?.name ?? "someone");
        element.style.color = standing?.colour ?? colourOf(seat, 72);
        return element;
    }
}

function addLine(list: HTMLElement, line: HTMLElement): void {
    line.onanimationend = () => line.remove();
    list.append(line);
    if (list.childElementCount > LINES) {
        list.firstElementChild?.remove();
    }
}
