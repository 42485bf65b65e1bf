// Chat. A game cuts a line that is too long and drops one that comes too soon, and tells nobody. So
// a line is sent only if it fits, and waits for its turn.
import { el, setText } from "../shared/dom";
import { LimitedText } from "../shared/limited_text";
import { addFadingLine } from "./fading_lines";
import { isForThePage } from "./keys";
import { isTouchScreen } from "./touch";

/** The games take a line each 500 ms. Counted from the last one's echo, this holds on any link. */
const PAUSE_MS = 600;
const ECHO_PATIENCE_MS = 10_000;
const MOST_WAITING = 5;

export class Chat {
    readonly element: HTMLElement;
    private readonly lines = el("ul", "chat");
    private readonly field = new LimitedText(
        {
            ariaLabel: "Chat",
            placeholder: isTouchScreen() ? "Chat" : "Enter to chat",
            enterKeyHint: "send",
        },
        0,
    );
    private readonly backlog = el("small", { className: "backlog", ariaLive: "polite" });
    private readonly form = el("form", { hidden: true }, this.backlog, this.field.element);
    private readonly waiting: string[] = [];
    private awaited?: { text: string; until: number };
    private maySendAt = 0;

    constructor() {
        this.element = el("div", "talk", this.lines, this.form);
        this.form.onsubmit = (event) => {
            event.preventDefault();
            if (this.field.fits && this.waiting.length < MOST_WAITING) {
                if (this.field.text !== "") {
                    this.waiting.push(this.field.text);
                }
                this.leaveField();
            }
        };
        addEventListener("keydown", (event) => {
            if (event.key === "Enter" && !isForThePage(event) && !this.form.hidden) {
                event.preventDefault();
                this.field.input.focus();
            } else if (event.key === "Escape" && event.target === this.field.input) {
                this.leaveField();
            }
        });
    }

    /** Zero for one who cannot talk. */
    allow(mostBytes: number): void {
        this.form.hidden = mostBytes === 0;
        this.field.mostBytes = mostBytes;
        this.field.text = this.field.input.value;
    }

    hear(speaker: HTMLElement, text: string, isOwn: boolean): void {
        addFadingLine(this.lines, speaker, el("bdi", {}, text));
        if (isOwn) {
            this.awaited = undefined;
            this.maySendAt = performance.now() + PAUSE_MS;
        }
    }

    /** Once a frame. `send` is false if the line cannot go yet. */
    sendNext(send: (text: string) => boolean): void {
        const now = performance.now();
        if (this.awaited && now > this.awaited.until) {
            const doubt = el("span", "error", "May not have arrived: ");
            addFadingLine(this.lines, doubt, el("bdi", {}, this.awaited.text));
            this.awaited = undefined;
        }
        const [text] = this.waiting;
        if (text !== undefined && !this.awaited && now >= this.maySendAt && send(text)) {
            this.waiting.shift();
            this.awaited = { text, until: now + ECHO_PATIENCE_MS };
        }
        const { length } = this.waiting;
        const advice =
            length < MOST_WAITING ? "half a second between lines" : "no room for more yet";
        setText(this.backlog, length > 0 ? `${length} waiting: ${advice}` : "");
    }

    private leaveField(): void {
        this.field.text = "";
        this.field.input.blur();
    }
}
