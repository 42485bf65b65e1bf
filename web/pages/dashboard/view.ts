// What each view of the dashboard is given: the API, polling that ends with the view and dims what
// it could not refresh, and buttons.
import { el, messageOf, setText } from "../shared/dom";
import { type Api, NoAnswer } from "./api";
import { ago } from "./format";
import type { Health } from "./health";
import { Poll } from "./poll";

export { percent } from "./format";

/** How long "Created match ..." and the like stay. An error stays until the next action. */
const NEWS_MS = 15_000;

/** A part of the page, and the poll that fills it. */
interface Panel {
    element: HTMLElement;
    note: HTMLElement;
    poll: Poll;
    asOf?: () => number | undefined;
}

export class View {
    private isOpen = true;
    private readonly polls: Poll[] = [];
    private readonly panels: Panel[] = [];
    private readonly timer = setInterval(() => this.markStale(), 250);
    private newsTimer?: ReturnType<typeof setTimeout>;

    constructor(
        readonly api: Api,
        readonly health: Health,
        private readonly status: HTMLElement,
    ) {}

    close(): void {
        this.tell("");
        this.isOpen = false;
        clearInterval(this.timer);
        this.polls.forEach((poll) => poll.stop());
    }

    /** Runs `work` now, and again after each pause. Gives a function that cuts the pause short. */
    poll(pauseMs: number, work: () => Promise<void>): () => void {
        let told = "";
        const poll: Poll = new Poll(pauseMs, work, () => {
            const problem = this.problemOf(poll);
            if (problem !== told && (problem !== "" || this.status.textContent === told)) {
                this.tell(problem, true);
            }
            told = problem;
        });
        this.polls.push(poll);
        return poll.refresh;
    }

    /**
     * As `poll`, for work that fills `elements`. While it fails they are dimmed, and give their age
     * and the reason. `asOf` gives a time if the server's own answer is known to be old.
     */
    fill(
        elements: HTMLElement[],
        pauseMs: number,
        work: () => Promise<void>,
        asOf?: () => number | undefined,
    ): () => void {
        const poll = new Poll(pauseMs, work, () => this.markStale());
        this.polls.push(poll);
        for (const element of elements) {
            const note = el("p", { className: "age", hidden: true });
            element.insertBefore(note, element.querySelector(":scope > :not(header)"));
            this.panels.push({ element, note, poll, asOf });
        }
        return poll.refresh;
    }

    /**
     * Shows what `work` says, or why it failed. With a `question`, it asks first. It takes no more
     * clicks until `work` is done, and a double click is one.
     */
    action(label: string, work: () => Promise<string>, question?: string): HTMLButtonElement {
        const className = question === undefined ? "" : "danger";
        const element = el("button", { type: "button", className }, label);
        element.onclick = ({ detail: clicks }) => {
            const isBusy = element.ariaBusy === "true";
            if (!isBusy && clicks <= 1 && (question === undefined || confirm(question))) {
                element.ariaBusy = "true";
                this.attempt(() => work().finally(() => (element.ariaBusy = "false")));
            }
        };
        return element;
    }

    attempt(work: () => Promise<string>): void {
        this.tell("");
        work().then(
            (done) => this.tell(done),
            (error: unknown) => this.tell(messageOf(error), true),
        );
    }

    /** The banner tells of a server that is silent. */
    private problemOf({ failure }: Poll): string {
        return failure === undefined || failure instanceof NoAnswer ? "" : messageOf(failure);
    }

    private markStale(): void {
        for (const { element, note, poll, asOf } of this.panels) {
            const old = asOf?.();
            const isStale =
                poll.isFailing || poll.isOld || this.health.isSilent || old !== undefined;
            element.classList.toggle("stale", isStale);
            note.hidden = !isStale;
            const time = poll.answeredAt && Math.min(poll.answeredAt, old ?? Infinity);
            const age = time === undefined ? "Not loaded." : `Last updated ${ago(time)}.`;
            setText(note, isStale ? `${age} ${this.problemOf(poll)}`.trim() : "");
        }
    }

    private tell(text: string, isError = false): void {
        if (this.isOpen) {
            setText(this.status, text);
            this.status.classList.toggle("error", isError);
            clearTimeout(this.newsTimer);
            if (text !== "" && !isError) {
                this.newsTimer = setTimeout(() => this.tell(""), NEWS_MS);
            }
        }
    }
}

export function section(title: string, tools: Node[], ...content: Node[]): HTMLElement {
    const header = el("header", {}, el("h2", {}, title), el("div", "actions", ...tools));
    return el("section", "card", header, ...content);
}

/** The match's page lists `player` first. */
export function matchLink(id: string, player?: string): HTMLElement {
    const sought = player === undefined ? "" : `/${encodeURIComponent(player)}`;
    return el("a", { href: `#match/${id}${sought}`, className: "id" }, id);
}
