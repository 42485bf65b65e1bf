// The lists of running and of past matches.
import { el } from "../shared/dom";
import { type Match, type PastMatch, isNotFound, isOver } from "./api";
import { dateAndTime, words } from "./format";
import { Table, pagedSection } from "./table";
import { type View, matchLink } from "./view";

export function endButton(view: View, id: string, then: () => void): HTMLElement {
    const end = async () => {
        await view.api.call("DELETE", `matches/${encodeURIComponent(id)}`);
        then();
        return `Match ${id} has ended.`;
    };
    return view.action("End", end, `End match ${id}? Its players are disconnected.`);
}

/** The API gives a match that no host answers for as the database last had it: often "active". */
export const isRunning = (match: Match) => !isOver(match) && match.shard !== null;

export const statusOf = (match: Match) =>
    isOver(match) || isRunning(match) ? match.status : "no host answers";

export function rateOf({ tick_ms, tick_reason }: Match): string | null {
    return tick_ms === null ? null : `${tick_ms} ms · ${words(tick_reason ?? "")}`;
}

export function finder(view: View): HTMLElement {
    const label = "Match id or player";
    const input = el("input", {
        type: "text",
        placeholder: label,
        ariaLabel: label,
        required: true,
    });
    // A player's name may look like a match's id.
    const isMatch = async (id: string) =>
        /^[0-9a-f]{16}$/.test(id) &&
        view.api.get(`matches/${id}`).then(
            () => true,
            (error: unknown) => !isNotFound(error),
        );
    const find = async () => {
        const wanted = input.value.trim() || input.value;
        const id = wanted.toLowerCase();
        location.hash = (await isMatch(id))
            ? `match/${id}`
            : `player/${encodeURIComponent(wanted)}`;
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
    /** Kept while it is not known whether the match was made, so that trying again makes no other. */
    let attempt: string | undefined;
    const create = view.action("Create", async () => {
        attempt ??= crypto.getRandomValues(new BigUint64Array(2)).join("-");
        const map = choice.value;
        const headers = { "Idempotency-Key": `${attempt}-${encodeURIComponent(map)}` };
        const { id } = await view.api.call<Match>("POST", "matches", { map }, headers);
        attempt = undefined;
        then();
        return `Created match ${id}.`;
    });
    create.className = "primary";
    create.disabled = true;
    view.poll(2000, async () => {
        const { maps } = await view.api.get<{ maps: { name: string }[] }>("maps");
        const names = [...new Set(maps.map(({ name }) => name))];
        if (names.join("/") !== [...choice.options].map(({ value }) => value).join("/")) {
            const chosen = choice.value;
            const option = (value: string) =>
                el("option", { value, selected: value === chosen }, value);
            choice.replaceChildren(...names.map(option));
        }
        create.disabled = names.length === 0;
    });
    return el("div", "actions", choice, create);
}

export function matchesView(view: View): Node[] {
    const then = () => refresh();
    const table = new Table<Match>(
        ({ id }) => id,
        [
            { title: "Match", make: ({ id }) => matchLink(id) },
            { title: "Status", text: statusOf, className: "status" },
            { title: "Map", text: (match) => match.map },
            {
                title: "Players",
                text: (match) =>
                    isRunning(match) ? `${match.players} / ${match.max_players}` : null,
                className: "number",
            },
            { title: "Tick and reason", text: rateOf },
            { title: "Host", text: (match) => match.host, className: "id" },
            { title: "Shard", text: (match) => match.shard, className: "number" },
            { title: "", make: ({ id }) => el("div", "actions", endButton(view, id, then)) },
        ],
        "No match is running.",
    );
    const list = { title: "Matches", path: "matches", pauseMs: 1000 };
    const { element, refresh } = pagedSection(view, list, table, [
        finder(view),
        creator(view, then),
    ]);
    return [element];
}

/** Their links lead to `player`. */
export function pastMatchTable(whenEmpty: string, player?: string): Table<PastMatch> {
    // The history does not know whether a match's host still answers.
    const status = (match: PastMatch) =>
        isOver(match) ? match.status : match.waiting ? "waiting" : "not ended";
    return new Table<PastMatch>(
        ({ id }) => id,
        [
            { title: "Match and recordings", make: ({ id }) => matchLink(id, player) },
            { title: "Status", text: status, className: "status" },
            { title: "Map", text: (match) => match.map },
            { title: "Created", text: (match) => dateAndTime(match.created_at) },
            { title: "Ended by", text: ({ end_reason }) => end_reason && words(end_reason) },
            { title: "Steps", text: (match) => match.step, className: "number" },
        ],
        whenEmpty,
    );
}

export function historyView(view: View): Node[] {
    const list = { title: "History", path: "history", pauseMs: 5000 };
    const table = pastMatchTable("The history has no match yet.");
    return [pagedSection(view, list, table, [finder(view)]).element];
}
