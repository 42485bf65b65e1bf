// All that lies over a game's picture. Each part has a place in the style sheet's grid, so that none
// covers another.
import type { Client } from "@tactus/client";
import { colourOf, el, setText } from "../shared/dom";
import { isFromTheDemo } from "./admission";
import { Chat } from "./chat";
import { addFadingLine } from "./fading_lines";
import type { Keys } from "./keys";
import { Notice } from "./notice";
import type { GamePage, Talkative } from "./stage";
import { isTouchScreen, touchControls } from "./touch";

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

export class Hud {
    roster: Standing[] = [];
    readonly element: HTMLElement;
    readonly chat = new Chat();
    readonly notice = new Notice();

    private readonly title = el("b");
    private readonly lag = el("span", "lag");
    private readonly scores = el("ol", "scores");
    private readonly round = el("div", "panel round");
    private readonly feed = el("ul", "feed");
    private readonly banner = el("p", "banner");
    private readonly reading = el("div", "reading");
    private readonly promptKey = el("kbd");
    private readonly action = el("span");
    private readonly prompt = el("div", "panel prompt", this.promptKey, this.action);
    private readonly health = el("meter", { ariaLabel: "Health", low: 0.3, optimum: 1 });
    private readonly healthText = el("b");
    private readonly supplies = el("span");
    private readonly vitals = el("div", { className: "panel vitals", hidden: true });
    private readonly controls = el("dl", "panel controls");
    private readonly moves = el("div", "pad moves");
    private readonly buttons = el("div", "pad buttons");
    private readonly right = el("div", "column right", this.controls, this.buttons);
    private shownScores = "";
    private ownSeat = -1;
    private result?: string;

    constructor() {
        this.vitals.append(this.healthText, this.health, this.supplies);
        this.prompt.hidden = true;
        const header = el("header", {}, el("a", { href: "./" }, "Tactus"), this.title, this.lag);
        const side = el("div", "panel side", header, this.scores);
        const middle = el("div", "middle", this.feed, this.banner, this.notice.element);
        middle.append(this.reading, this.prompt);
        this.element = el(
            "div",
            "hud",
            el("div", "column left", side, this.chat.element, this.moves),
            el("div", "column centre", this.round, middle, this.vitals),
            this.right,
        );
    }

    addPanels(netcode: HTMLElement, spectatorBar: HTMLElement): void {
        this.right.prepend(netcode);
        this.element.append(spectatorBar);
    }

    /** For a player. A spectator has no controls, and cannot talk. */
    offerControls({ controls, touch, chatBytes }: GamePage<Talkative>, keys: Keys): void {
        this.chat.allow(chatBytes);
        this.controls.replaceChildren(
            ...controls.flatMap(([names, meaning]) => [
                el("dt", {}, el("kbd", {}, names)),
                el("dd", {}, meaning),
            ]),
        );
        const { moves, buttons } = touchControls(touch, keys);
        this.moves.replaceChildren(moves);
        this.buttons.replaceChildren(...buttons);
    }

    setMapName(name: string): void {
        setText(this.title, name);
    }

    /** What stands at the top: the clock, and what it takes to win. */
    setRound(content: HTMLElement[] | string): void {
        if (typeof content === "string") {
            setText(this.round, content);
        } else {
            this.round.replaceChildren(...content);
        }
    }

    /** For what is written on something that the player stands at. The game shows and hides it. */
    setReading(content: HTMLElement): void {
        this.reading.replaceChildren(content);
    }

    /** What E, or the Use button, would do now. "" for nothing. */
    setPrompt(action: string): void {
        this.prompt.hidden = action === "";
        setText(this.promptKey, isTouchScreen() ? "Use" : "E");
        setText(this.action, action);
    }

    /** Who has won the match. It stays, whatever the game says next. */
    setResult(text: string): void {
        this.result ??= text;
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
        this.ownSeat = ownSeat;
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
        setText(this.banner, this.result ?? text);
    }

    /** A number among the parts is a seat, and is shown as that player's name. */
    announce(...parts: (string | number)[]): void {
        const shown = parts.map((part) => (typeof part === "number" ? this.nameOf(part) : part));
        addFadingLine(this.feed, ...shown);
    }

    addChat(seat: number, text: string): void {
        this.chat.hear(this.nameOf(seat), text, seat === this.ownSeat);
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
            setText(this.lag, "closed");
            this.showEnd(client);
        } else if (client.state === "reconnecting") {
            this.notice.say(`Reconnecting…${client.isSpectator ? "" : " your seat is held."}`);
        } else {
            this.notice.say(client.state === "playing" ? "" : "Connecting…");
        }
    }

    private showEnd({ reason, isSpectator }: Client<Talkative>): void {
        const text =
            reason.name === "match_ended" ? "The match is over." : `Disconnected: ${reason.text}.`;
        const again = isSpectator ? "Watch another" : "Play again";
        // Only the demo has another ticket to give.
        this.notice.end(text, {
            headline: this.result,
            again: isFromTheDemo() ? again : undefined,
        });
    }

    private nameOf(seat: number): HTMLElement {
        const standing = this.roster.find((one) => one.seat === seat);
        const element = el("bdi", "name", standing?.name ?? "someone");
        element.style.color = standing?.colour ?? colourOf(seat, 72);
        return element;
    }
}
