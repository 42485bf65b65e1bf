// The netcode panel's tables of this client's bytes and mispredictions. It counts while it is open.
import type { Client, Misprediction, Traffic } from "@tactus/client";
import { el } from "../shared/dom";
import { rateText, sizeText, sumByKind, trafficName } from "../shared/profile_text";
import type { Talkative } from "./stage";

const MOST_ROWS = 6;

function table(heads: string[], rows: string[][]): HTMLElement {
    const line = (tag: "th" | "td", cells: string[]) =>
        el("tr", {}, ...cells.map((cell) => el(tag, { title: cell }, cell)));
    const shown = rows.length > 0 ? rows.slice(0, MOST_ROWS) : [["none"]];
    return el(
        "table",
        { ariaLabel: heads[0] ?? null },
        el("thead", {}, line("th", heads)),
        el("tbody", {}, ...shown.map((cells) => line("td", cells))),
    );
}

function mispredictionCells(row: Misprediction): string[] {
    const name = `${row.kind} ${row.entity}, ${row.field}`;
    return [name, String(row.count), sizeText(row.meanSize), String(row.firstStep)];
}

export class ProfilePanel {
    private readonly tables = el("div");
    private isCounting = false;

    readonly element = el(
        "details",
        "profile",
        el("summary", {}, "Bytes and mispredictions"),
        this.tables,
    );

    /** `isShown` is whether the panel around it is open. */
    sample(client: Client<Talkative>, isShown: boolean): void {
        if (this.isCounting !== this.element.open) {
            this.isCounting = this.element.open;
            client.setProfiling(this.isCounting);
            this.tables.replaceChildren();
        } else if (this.isCounting && isShown) {
            this.show(client);
        }
    }

    private show(client: Client<Talkative>): void {
        const { seconds, traffic, mispredictions } = client.profile();
        const bytesTable = (head: string, rows: Traffic[]) =>
            table(
                [head, "B/s"],
                rows.map((row) => [trafficName(row), rateText(row.bytes, seconds)]),
            );
        const down = (wanted: Traffic["category"]) =>
            traffic.filter((row) => row.direction === "down" && row.category === wanted);
        this.tables.replaceChildren(
            table(
                ["Mispredicted", "Times", "Size", "First"],
                mispredictions.filter((row) => row.isPredicted).map(mispredictionCells),
            ),
            bytesTable("Kind", sumByKind(traffic)),
            bytesTable("Field", down("entity")),
            bytesTable("Event", down("event")),
            bytesTable("Protocol", down("protocol")),
            bytesTable(
                "Sent",
                traffic.filter((row) => row.direction === "up"),
            ),
        );
    }
}
