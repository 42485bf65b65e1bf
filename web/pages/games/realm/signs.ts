// Reading the sign that the hero stands at, and offering to write on it.
import type { Entity, Vector } from "@tactus/client";
import type { Game, Sign } from "../../generated/realm";
import type { StageParts } from "../../play/stage";
import { el, setText } from "../../shared/dom";
import { inkOf, paperOf } from "./art";
import { SignEditor } from "./sign_editor";

/** Less than the game allows, so that an edit is not refused for a step taken meanwhile. */
const READING_M = 2.5;

export class Signs {
    private readonly title = el("b", { dir: "auto" });
    private readonly body = el("p", { dir: "auto" });
    private readonly card = el("div", { className: "sign", hidden: true }, this.title, this.body);
    private writable?: Entity<Sign>;
    private editor?: SignEditor;

    constructor(private readonly parts: StageParts<Game>) {
        parts.hud.setReading(this.card);
    }

    /** `mayWrite` is false for a spectator, and at a portal, which takes the same key. */
    show(hero: Vector | undefined, mayWrite: boolean): void {
        const { client, hud } = this.parts;
        const range = ({ state: { position } }: Entity<Sign>) =>
            hero ? Math.hypot(position.x - hero.x, position.y - hero.y) : Infinity;
        const [sign] = client
            .all("sign")
            .filter((one) => range(one) < READING_M)
            .sort((one, other) => range(one) - range(other));
        const isAnothers = sign?.state.locked === true && sign.state.keeper !== client.seat;
        this.writable = mayWrite && !isAnothers ? sign : undefined;
        hud.setPrompt(this.writable ? "Write on the sign" : "");
        this.card.hidden = !sign;
        if (sign) {
            const { title, body, ink, paper, locked } = sign.state;
            setText(this.title, `${title}${locked ? " (locked)" : ""}`);
            setText(this.body, body || "Nobody has left a message.");
            Object.assign(this.card.style, { color: inkOf(ink), background: paperOf(paper) });
        }
        this.editor?.update();
    }

    write(): void {
        if (this.writable && !this.editor?.dialog.open) {
            this.editor = new SignEditor(this.parts.client, this.writable);
        }
    }
}
