// A table that is refreshed in place, so that a button is not replaced under the pointer.
import { button, el, setText } from "../shared/dom";
import type { View } from "./view";

export interface Column<Row> {
    title: string;
    /** Made once for each row. */
    make?: (row: Row) => Node;
    /** At every refresh. A text is also put in `data-value`, for the style sheet. */
    text?: (row: Row) => string | number | null | undefined;
    update?: (cell: HTMLElement, row: Row) => void;
    className?: string;
}

export class Table<Row> {
    readonly element: HTMLElement;
    private readonly body = el("tbody");
    private readonly nothing: HTMLElement;
    private rows = new Map<string, HTMLTableRowElement>();

    constructor(
        private readonly keyOf: (row: Row) => string,
        private readonly columns: Column<Row>[],
        whenEmpty: string,
    ) {
        const titles = columns.map(({ title, className }) => el("th", className, title));
        const table = el("table", {}, el("thead", {}, el("tr", {}, ...titles)), this.body);
        this.nothing = el("p", { className: "nothing", hidden: true }, whenEmpty);
        this.element = el("div", "table", table, this.nothing);
    }

    show(rows: Row[]): void {
        const kept = new Map(rows.map((row) => [this.keyOf(row), this.refresh(row)]));
        const wanted = [...kept.values()];
        if (kept.size !== this.rows.size || wanted.some((row, at) => this.body.rows[at] !== row)) {
            this.body.replaceChildren(...wanted);
        }
        this.rows = kept;
        this.nothing.hidden = rows.length > 0;
    }

    private refresh(row: Row): HTMLTableRowElement {
        const cellFor = ({ className, make }: Column<Row>) => el("td", className, make?.(row));
        const line = this.rows.get(this.keyOf(row)) ?? el("tr", {}, ...this.columns.map(cellFor));
        this.columns.forEach(({ text, update }, index) => {
            const cell = line.cells[index]!;
            if (text) {
                setText(cell, (cell.dataset.value = String(text(row) ?? "–")));
            }
            update?.(cell, row);
        });
        return line;
    }
}

const PAGE = 50;

/** Shows one page of a list of matches at a time, however long it is. Gives the page's buttons. */
export function pageThrough<Row>(view: View, path: string, table: Table<Row>, pauseMs: number) {
    const trail: string[] = [];
    let next: string | null = null;
    const number = el("span", "page");
    const turn = (label: string, move: () => void) =>
        button(label, () => {
            move();
            forward.disabled = true;
            refresh();
        });
    const back = turn("Previous", () => trail.pop());
    const forward = turn("Next", () => trail.push(next ?? ""));

    const refresh = view.poll(pauseMs, async () => {
        const after = trail.at(-1);
        const query = after === undefined ? "" : `&after=${encodeURIComponent(after)}`;
        const page = await view.api.get<{ matches: Row[]; next: string | null }>(
            `${path}${path.includes("?") ? "&" : "?"}limit=${PAGE}${query}`,
        );
        if (after === trail.at(-1)) {
            table.show(page.matches);
            next = page.next;
            back.disabled = trail.length === 0;
            forward.disabled = next === null;
            setText(number, `Page ${trail.length + 1}`);
        }
    });
    return { buttons: [back, number, forward], refresh };
}
