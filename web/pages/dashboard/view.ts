// What each view of the dashboard is given: the API, polling that ends with the view, and buttons.
import { button, el, messageOf, setText } from "../shared/dom";
import type { Api } from "./api";

export class View {
    private isOpen = true;

    constructor(
        readonly api: Api,
        private readonly status: HTMLElement,
    ) {}

    close(): void {
        this.isOpen = false;
    }

    /** Runs `work` now, and again after each pause. Gives a function that runs it once more. */
    poll(pauseMs: number, work: () => Promise<void>): () => void {
        let hasFailed = false;
        const once = async () => {
            try {
                await work();
                if (hasFailed) {
                    this.tell("");
                }
                hasFailed = false;
            } catch (error) {
                hasFailed = true;
                this.tell(messageOf(error), true);
            }
        };
        const loop = async () => {
            while (this.isOpen) {
                if (!document.hidden) {
                    await once();
                }
                await new Promise((resolve) => setTimeout(resolve, pauseMs));
            }
        };
        void loop();
        return () => void once();
    }

    /** Shows what `work` says, or why it failed. With a `question`, it asks first. */
    action(label: string, work: () => Promise<string>, question?: string): HTMLButtonElement {
        const act = () => {
            if (question === undefined || confirm(question)) {
                this.attempt(work);
            }
        };
        return button(label, act, question === undefined ? "" : "danger");
    }

    attempt(work: () => Promise<string>): void {
        work().then(
            (done) => this.tell(done),
            (error: unknown) => this.tell(messageOf(error), true),
        );
    }

    private tell(text: string, isError = false): void {
        if (this.isOpen) {
            setText(this.status, text);
            this.status.classList.toggle("error", isError);
        }
    }
}

export function section(title: string, tools: Node[], ...content: Node[]): HTMLElement {
    const header = el("header", {}, el("h2", {}, title), el("div", "actions", ...tools));
    return el("section", "card", header, ...content);
}

export function matchLink(id: string): HTMLElement {
    return el("a", { href: `#match/${id}`, className: "id" }, id);
}

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value: number) => compact.format(value);
export const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
