// The lists whose lines come and go: the feed, and chat.
import { type Child, el } from "../shared/dom";

const MOST_LINES = 5;

/** The style sheet says how long it stays. */
export function addFadingLine(list: HTMLElement, ...parts: Child[]): void {
    const line = el("li", {}, ...parts);
    line.onanimationend = () => line.remove();
    list.append(line);
    if (list.childElementCount > MOST_LINES) {
        list.firstElementChild?.remove();
    }
}
