// The lists of running and of past matches.
import { el } from "../shared/dom";
import type { Match, PastMatch } from "./api";
import { Table, pageThrough } from "./table";
import { type View, matchLink, section } from "./view";

export function endButton(view: View, id: string, then?: () => void): HTMLElement {
    const end = async () => {
        await view.api.call("DELETE", `matches/${id}`);
        then?.();
        return `Match ${id} has ended.`;
    };
    return view.action("End", end, `End match ${id}? Its players are disconnected.`);
}

export function rateOf({ tick_ms, tick_reason }: Match): string | null {
    return tick_ms === null ? null : `${tick_ms} ms · ${tick_reason?.replace("_", " ")}`;
}

function finder(view: View): HTMLElement {
    const input = el("input", { type: "text", placeholder: "Match id or player", required: true });
    const find = async () => {
        const wanted = input.value.trim();
        const { seats } = /^[0-9a-f]{16}$/.test(wanted)
            ? { seats: [{ match: { id: wanted } }] }
            : await view.api.get<{ seats: { match: Match }[] }>(
                  `players/${encodeURIComponent(wanted)}`,
              );
        if (!seats[0]) {
            throw new Error(`No player named "${wanted}" has a seat.`);
        }
        location.hash = `match/${seats[0].match.id}/${encodeURIComponent(wanted)}`;
        return "";
    };
    const form = el("form", "actions", input, el("button", {}, "Find"));
    form.onsubmit = (event) => {
        event.preventDefault();
        view.attempt(find);
    };
    return form;
}

function creator(view: View, then: () => void): HTMLElement {
    const choice = el("select", { ariaLabel: "Map" });
    view.attempt(async () => {
        const { maps } = await view.api.get<{ maps: { name: string }[] }>("maps");
        const names = new Set(maps.map(({ name }) => name));
        choice.append(...[...names].map((name) => el("option", {}, name)));
        return "";
    });
    const create = view.action("Create", async () => {
        const { id } = await view.api.call<Match>("POST", "matches", { map: choice.value });
        then();
        return `Created match ${id}.`;
    });
    create.className = "primary";
    return el("div", "actions", choice, create);
}

export function matchesView(view: View): Node[] {
    const table: Table<Match> = new Table<Match>(
        ({ id }) => id,
        [
            { title: "Match", make: ({ id }) => matchLink(id) },
            { title: "Map", text: (match) => match.map },
            { title: "Status", text: (match) => match.status, className: "status" },
            {
                title: "Players",
                text: (match) => `${match.players} / ${match.max_players ?? "?"}`,
                className: "number",
            },
            { title: "Tick and reason", text: rateOf },
            { title: "Host", text: (match) => match.host, className: "id" },
            { title: "Shard", text: (match) => match.shard, className: "number" },
            { title: "", make: ({ id }) => el("div", "actions", endButton(view, id, refresh)) },
        ],
        "No match is running.",
    );
    const { buttons, refresh } = pageThrough(view, "matches", table, 1000);
    const tools = [finder(view), creator(view, refresh), ...buttons];
    return [section("Matches", tools, table.element)];
}

export function historyView(view: View): Node[] {
    const table = new Table<PastMatch>(
        ({ id }) => id,
        [
            { title: "Match and recordings", make: ({ id }) => matchLink(id) },
            { title: "Map", text: (match) => match.map },
            { title: "Created", text: (match) => new Date(match.created_at).toLocaleString() },
            { title: "Status", text: (match) => match.status, className: "status" },
            { title: "Ended by", text: (match) => match.end_reason?.replace("_", " ") },
            { title: "Steps", text: (match) => match.step, className: "number" },
        ],
        "The history has no match yet.",
    );
    return [section("History", pageThrough(view, "history", table, 5000).buttons, table.element)];
}
