// Any game's outcome as facts and tables, with players' names in place of seats.
import { TEAMS } from "../games/outpost/teams";
import { el } from "../shared/dom";
import { words } from "./format";
import { Table } from "./table";

const NO_SEAT = 65535;

type Fields = Record<string, unknown>;

const isRecord = (value: unknown): value is Fields =>
    typeof value === "object" && value !== null && !Array.isArray(value);

const titleOf = (field: string) => words(field).replace(/^./, (first) => first.toUpperCase());

export interface Naming {
    game: string;
    /** The fields that are seats, as "standings.seat". */
    seatFields: string[];
    /** By seat, whoever had it last. */
    players: Map<number, string>;
}

function seatText(seat: number, { players }: Naming): string {
    if (seat === NO_SEAT) {
        return "nobody";
    }
    return players.has(seat) ? `${players.get(seat)} (seat ${seat})` : `seat ${seat}`;
}

/** What the bundled games' numbers mean, where their types do not say. */
const BUNDLED: Record<string, (value: unknown, naming: Naming) => string> = {
    "outpost winner": (team) => TEAMS[(team as number) - 1]?.name ?? "nobody",
    "outpost points": (points) =>
        TEAMS.map(({ name }, index) => `${name}: ${(points as number[])[index]}`).join(", "),
    "duel wins": (wins, naming) =>
        (wins as number[])
            .map((count, seat) => ({ count, seat }))
            .filter(({ count, seat }) => count > 0 || naming.players.has(seat))
            .map(({ count, seat }) => `${seatText(seat, naming)}: ${count}`)
            .join(", ") || "none",
};

function textOf(value: unknown, path: string, naming: Naming): string {
    const bundled = BUNDLED[`${naming.game} ${path}`];
    if (bundled) {
        return bundled(value, naming);
    }
    if (Array.isArray(value)) {
        return value.map((element) => textOf(element, path, naming)).join(", ") || "none";
    }
    if (isRecord(value)) {
        const members = Object.entries(value).map(
            ([name, member]) => `${words(name)} ${textOf(member, `${path}.${name}`, naming)}`,
        );
        return `(${members.join(", ")})`;
    }
    if (typeof value === "number") {
        return naming.seatFields.includes(path) ? seatText(value, naming) : `${value}`;
    }
    if (typeof value === "boolean") {
        return value ? "yes" : "no";
    }
    return typeof value === "string" ? value : "none";
}

function tableOf(rows: Fields[], path: string, naming: Naming): HTMLElement {
    const columns = Object.entries(rows[0]!).map(([name, first]) => {
        const inner = `${path}.${name}`;
        const isNumber = typeof first === "number" && !naming.seatFields.includes(inner);
        return {
            title: titleOf(name),
            text: (row: Fields) => textOf(row[name], inner, naming),
            className: isNumber ? "number" : "name",
        };
    });
    const table = new Table<Fields>((row) => `${rows.indexOf(row)}`, columns, "");
    table.show(rows);
    return table.element;
}

/** As the terms and details of a <dl>. */
export function outcomeFacts(outcome: unknown, naming: Naming): Node[] {
    return Object.entries(isRecord(outcome) ? outcome : {}).flatMap(([name, value]) => {
        const isTable = Array.isArray(value) && value.length > 0 && value.every(isRecord);
        const detail = isTable ? tableOf(value, name, naming) : textOf(value, name, naming);
        return [el("dt", {}, titleOf(name)), el("dd", isTable ? "wide" : "", detail)];
    });
}
