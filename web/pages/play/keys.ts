// The keyboard, by the place of each key and not its letter. Mouse buttons may be added as keys.

const SCROLLS = /^(Space|Arrow)/;

export function isTyping({ target }: Event): boolean {
    return target instanceof HTMLInputElement && target.type === "text";
}

export class Keys {
    private readonly held = new Set<string>();
    private readonly pressed = new Set<string>();

    constructor() {
        addEventListener("keydown", (event) => {
            if (isTyping(event) || event.ctrlKey || event.metaKey) {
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
