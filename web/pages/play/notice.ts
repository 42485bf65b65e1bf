// What is said in the middle of the page while nobody is playing, and the ways on from there.
import { button, el, setText } from "../shared/dom";
import { LimitedText } from "../shared/limited_text";
import { NAME_BYTES, problemWithName } from "../shared/player_name";

/** One that loading the page again would not cure. */
export class LastingProblem extends Error {}

const wayHome = () => el("a", { href: "./", className: "button" }, "Choose a game");

export class Notice {
    readonly element = el(
        "div",
        { className: "panel notice", role: "status", tabIndex: -1 },
        "Connecting…",
    );
    private hasEnded = false;

    /** "" hides it. */
    say(text: string): void {
        if (!this.hasEnded) {
            this.element.hidden = text === "";
            setText(this.element, text);
        }
    }

    /** The last that is said. `again` labels a button that loads the page again. */
    end(text: string, { headline, again }: { headline?: string; again?: string } = {}): void {
        if (this.hasEnded) {
            return;
        }
        this.hasEnded = true;
        this.element.hidden = false;
        this.element.classList.add("last");
        this.element.replaceChildren(
            ...(headline ? [el("h2", {}, headline)] : []),
            el("p", {}, text),
            el(
                "div",
                "actions",
                again !== undefined && button(again, () => location.reload(), "primary"),
                wayHome(),
            ),
        );
        if (document.pointerLockElement) {
            document.exitPointerLock();
        }
        document.querySelector("dialog")?.close();
        // Not the button, which a player who is still jumping would press with Space.
        this.element.focus();
    }

    /** Resolves once it is given one that the game can take. */
    askForName(refused: string, game: string): Promise<string> {
        const field = new LimitedText(
            { ariaLabel: "Your name", required: true },
            NAME_BYTES[game]!,
        );
        field.text = refused;
        const problem = el("p", {}, problemWithName(refused, [game]));
        const actions = el("div", "actions", el("button", "primary", "Play"), wayHome());
        const form = el("form", {}, problem, field.element, actions);
        this.element.replaceChildren(form);
        field.input.focus();
        field.input.select();
        return new Promise((resolve) => {
            form.onsubmit = (event) => {
                event.preventDefault();
                setText(problem, problemWithName(field.text, [game]));
                if (problem.textContent === "") {
                    this.say("Connecting…");
                    resolve(field.text);
                }
            };
        });
    }
}
