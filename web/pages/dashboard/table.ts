// A table that is refreshed in place, so that a button is not replaced under the pointer.
import { button, el, setText } from "../shared/dom";
import { type View, section } from "./view";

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

    /** Until the next `show`, it does not claim that there are no rows. */
    clear(): void {
        this.show([]);
        this.nothing.hidden = true;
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

interface Page<Row> {
    matches: Row[];
    next: string | null;
}

/** A section that shows one page of a list of matches at a time, however long the list is. */
export function pagedSection<Row>(
    view: View,
    { title, path, pauseMs }: { title: string; path: string; pauseMs: number },
    table: Table<Row>,
    tools: Node[] = [],
): { element: HTMLElement; refresh: () => void } {
    /** Where each page after the first starts, up to the one that is shown. */
    let trail: string[] = [];
    let next: string | null = null;
    const number = el("span", "page");
    const turn = (label: string, to: () => string[]) =>
        button(label, () => {
            trail = to();
            forward.disabled = true;
            refresh();
        });
    const back = turn("Previous", () => trail.slice(0, -1));
    const forward = turn("Next", () => [...trail, next ?? ""]);
    back.disabled = forward.disabled = true;

    /** The server may give an empty page before the end of the list. */
    const read = async (after?: string): Promise<Page<Row>> => {
        const query = after === undefined ? "" : `&after=${encodeURIComponent(after)}`;
        const page = await view.api.get<Page<Row>>(
            `${path}${path.includes("?") ? "&" : "?"}limit=${PAGE}${query}`,
        );
        return page.matches.length === 0 && page.next !== null ? read(page.next) : page;
    };
    const element = section(
        title,
        [...tools, el("div", "actions", back, number, forward)],
        table.element,
    );
    const refresh = view.fill([element], pauseMs, async () => {
        const asked = trail;
        const page = await read(asked.at(-1));
        if (asked !== trail) {
            return;
        }
        if (page.matches.length === 0 && trail.length > 0) {
            trail = trail.slice(0, -1);
            return refresh();
        }
        table.show(page.matches);
        next = page.next;
        back.disabled = trail.length === 0;
        forward.disabled = next === null;
        setText(number, `Page ${trail.length + 1}`);
    });
    return { element, refresh };
}
