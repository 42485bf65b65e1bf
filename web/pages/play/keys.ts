// The keyboard, by the place of each key and not its letter. Mouse buttons and touch controls may
// be added as keys.

const SCROLLS = /^(Space|Arrow)/;
const CLICKED = ":is(button, summary, [type=checkbox]):focus";

/** The keys that each sort of control needs while it has the focus. The game has the others. */
const CONTROL_KEYS: [selector: string, keys: RegExp][] = [
    ["button, summary", /^(Space|Enter|NumpadEnter)$/],
    ["a", /Enter$/],
    ["[type=checkbox]", /^Space$/],
    ["[type=range]", /^(Arrow|Page|Home|End)/],
];

export function isTyping({ target }: Event): boolean {
    return target instanceof Element && target.matches("input[type=text], dialog, dialog *");
}

/** True if the key is for a control of the page, and not for the game. */
export function isForThePage(event: KeyboardEvent): boolean {
    const { target, code } = event;
    const isNeeded = ([selector, keys]: [string, RegExp]) =>
        target instanceof Element && target.matches(selector) && keys.test(code);
    return isTyping(event) || CONTROL_KEYS.some(isNeeded);
}

/** Or Space, after a click on a switch, would work it again and not jump. */
export function dropFocusAfterClicks(): void {
    addEventListener("click", ({ detail, target }) => {
        const isByPointer = detail > 0 && target instanceof Element && !target.closest("dialog");
        // A click on a label gives its control the focus only after this.
        if (isByPointer) {
            setTimeout(() => document.querySelector<HTMLElement>(CLICKED)?.blur());
        }
    });
}

export class Keys {
    private readonly held = new Set<string>();
    private readonly pressed = new Set<string>();

    constructor() {
        addEventListener("keydown", (event) => {
            if (event.key === "Escape" && !isTyping(event)) {
                document.querySelector<HTMLElement>(":focus")?.blur();
            }
            if (isForThePage(event) || event.ctrlKey || event.metaKey) {
                return;
            }
            if (SCROLLS.test(event.code)) {
                event.preventDefault();
            }
            if (!event.repeat) {
                this.press(event.code);
            }
        });
        addEventListener("keyup", ({ code }) => this.release(code));
        addEventListener("blur", () => this.releaseAll());
    }

    press(code: string): void {
        this.held.add(code);
        this.pressed.add(code);
    }

    release(code: string): void {
        this.held.delete(code);
    }

    /** Holding what is held already is no new press. */
    hold(code: string, isDown: boolean): void {
        if (!isDown) {
            this.release(code);
        } else if (!this.held.has(code)) {
            this.press(code);
        }
    }

    releaseAll(): void {
        this.held.clear();
        this.pressed.clear();
    }

    /** A tap between two frames counts for one. */
    isHeld(...codes: string[]): boolean {
        return codes.some((code) => this.held.has(code)) || this.wasPressed(...codes);
    }

    wasPressed(...codes: string[]): boolean {
        return codes.some((code) => this.pressed.has(code));
    }

    /** -1, 0 or 1. */
    axis(less: string[], more: string[]): number {
        return Number(this.isHeld(...more)) - Number(this.isHeld(...less));
    }

    endFrame(): void {
        this.pressed.clear();
    }
}
