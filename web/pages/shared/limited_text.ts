// A text field whose limit is in bytes of UTF-8, as a game's Text<N> is. The game would cut what is
// longer without a word, so the field counts, and says when there is too much.
import { el, setText } from "./dom";

export function bytesOf(text: string): number {
    return new TextEncoder().encode(text).length;
}

export class LimitedText {
    readonly input: HTMLInputElement;
    readonly element: HTMLElement;
    private readonly count = el("small", "count");

    constructor(
        properties: Partial<HTMLInputElement>,
        public mostBytes: number,
    ) {
        this.input = el("input", { type: "text", autocomplete: "off", ...properties });
        this.element = el("span", "limited", this.input, this.count);
        this.input.addEventListener("input", () => this.recount());
        this.recount();
    }

    get text(): string {
        return this.input.value.trim();
    }

    set text(text: string) {
        this.input.value = text;
        this.recount();
    }

    get fits(): boolean {
        return bytesOf(this.text) <= this.mostBytes;
    }

    private recount(): void {
        const count = `${bytesOf(this.text)} of ${this.mostBytes} bytes`;
        setText(this.count, this.fits ? count : `Too long: ${count}`);
        this.count.classList.toggle("error", !this.fits);
        this.input.ariaInvalid = `${!this.fits}`;
    }
}
