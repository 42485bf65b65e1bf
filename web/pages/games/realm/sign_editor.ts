// The form for writing on a sign.
import type { Client, Entity } from "@tactus/client";
import type { Game, Sign } from "../../generated/realm";
import { button, el, setText } from "../../shared/dom";
import { LimitedText } from "../../shared/limited_text";
import { inkOf, paperOf } from "./art";

const TITLE_BYTES = 24;
const BODY_BYTES = 96;
/** The game says nothing of an edit that it refuses, so one that has not shown by then was. */
const PATIENCE_MS = 5000;

type Writing = Pick<Sign, "title" | "body" | "ink" | "paper" | "locked">;

const colourSlider = () => el("input", { type: "range", max: "15" });

/** It opens as it is made, and is gone once it is closed. */
export class SignEditor {
    readonly dialog = el("dialog", {
        className: "card sign-editor",
        ariaLabel: "Write on the sign",
    });
    private readonly title = new LimitedText({ ariaLabel: "Title" }, TITLE_BYTES);
    private readonly body = new LimitedText({ ariaLabel: "Message" }, BODY_BYTES);
    private readonly ink = colourSlider();
    private readonly paper = colourSlider();
    private readonly lock = el("input", { type: "checkbox" });
    private readonly problem = el("p", { className: "error", ariaLive: "polite" });
    private awaited?: { changes: Partial<Writing>; until: number };

    constructor(
        private readonly client: Client<Game>,
        private readonly opened: Entity<Sign>,
    ) {
        const { title, body, ink, paper, locked } = opened.state;
        this.title.text = title;
        this.body.text = body;
        this.ink.valueAsNumber = ink;
        this.paper.valueAsNumber = paper;
        this.lock.checked = locked;
        const keepsAnother = client
            .all("sign")
            .some(({ id, state }) => id !== opened.id && state.keeper === client.seat);
        this.lock.disabled = keepsAnother;

        const form = el(
            "form",
            {},
            el("h2", {}, "Write on the sign"),
            el("label", {}, "Title", this.title.element),
            el("label", {}, "Message", this.body.element),
            el(
                "div",
                "colours",
                el("label", {}, "Ink", this.ink),
                el("label", {}, "Paper", this.paper),
            ),
            el(
                "label",
                "toggle",
                this.lock,
                keepsAnother ? "You have locked another sign" : "Lock it until you leave this map",
            ),
            this.problem,
            el(
                "div",
                "actions",
                el("button", "primary", "Save"),
                button("Cancel", () => this.dialog.close()),
            ),
        );
        form.oninput = () => this.showColours();
        form.onsubmit = (event) => {
            event.preventDefault();
            this.save();
        };
        this.showColours();
        this.dialog.append(form);
        this.dialog.onclose = () => this.dialog.remove();
        document.body.append(this.dialog);
        this.dialog.showModal();
    }

    /** Once a frame. It closes when the server's sign says what was saved. */
    update(): void {
        if (!this.awaited) {
            return;
        }
        const sign = this.client.confirmed("sign", this.opened.id)?.state;
        const changes = Object.entries(this.awaited.changes) as [keyof Writing, unknown][];
        if (changes.every(([field, value]) => sign?.[field] === value)) {
            this.awaited = undefined;
            this.dialog.close();
        } else if (performance.now() > this.awaited.until) {
            this.awaited = undefined;
            setText(this.problem, this.whyRefused(sign));
        }
    }

    private showColours(): void {
        for (const { input } of [this.title, this.body]) {
            input.style.color = inkOf(this.ink.valueAsNumber);
            input.style.background = paperOf(this.paper.valueAsNumber);
        }
    }

    private save(): void {
        const tooLong = [this.title, this.body].find(({ fits }) => !fits);
        if (tooLong) {
            tooLong.input.focus();
            return;
        }
        const written: Writing = {
            title: this.title.text,
            body: this.body.text,
            ink: this.ink.valueAsNumber,
            paper: this.paper.valueAsNumber,
            locked: this.lock.checked,
        };
        // Only what this player changed, so that what another has written meanwhile stays.
        const changes = Object.fromEntries(
            Object.entries(written).filter(
                ([field, value]) => this.opened.state[field as keyof Writing] !== value,
            ),
        );
        const sign = this.client.find("sign", this.opened.id);
        if (sign) {
            this.client.edit("sign", { ...sign, state: { ...sign.state, ...changes } });
        }
        this.awaited = { changes, until: performance.now() + (sign ? PATIENCE_MS : 0) };
        setText(this.problem, "");
    }

    private whyRefused(sign?: Sign): string {
        if (sign?.locked && sign.keeper !== this.client.seat) {
            return "Not saved: someone else has locked this sign.";
        }
        return "Not saved. You must stand at the sign, and may keep only one locked.";
    }
}
