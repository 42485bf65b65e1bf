// One match: a live view and its players while it runs, its result afterwards, and its recordings.
import { el, setText } from "../shared/dom";
import { PLAYABLE } from "../shared/http";
import type { Level, Match, PastMatch, Player, Recording, World } from "./api";
import { isNotFound, isOver } from "./api";
import { endButton, isRunning, rateOf, statusOf } from "./matches";
import { Plan } from "./plan";
import { MOST_PLAYERS_LISTED, playerTable } from "./players";
import { profileSection } from "./profile";
import { Result } from "./result";
import { Table } from "./table";
import { type View, section } from "./view";

function recordingTable(view: View): Table<Recording> {
    const save = ({ name }: Recording) =>
        view.action("Download", async () => {
            const href = URL.createObjectURL(await view.api.download(`recordings/${name}`));
            el("a", { href, download: name }).click();
            setTimeout(() => URL.revokeObjectURL(href), 60_000);
            return `Check it with: tactus replay verify ${name}`;
        });
    return new Table<Recording>(
        ({ name }) => name,
        [
            { title: "File", text: (row) => row.name, className: "id" },
            { title: "From step", text: (row) => row.first_step, className: "number" },
            {
                title: "Size",
                text: (row) => `${Math.ceil(row.bytes / 1e3)} kB`,
                className: "number",
            },
            { title: "State", text: (row) => (row.growing ? "being written" : "closed") },
            { title: "", make: (row) => el("div", "actions", save(row)) },
        ],
        "No running host has a recording of it.",
    );
}

function watchButton(view: View, path: string, game: () => string): HTMLElement {
    // A host of release 0.1 does not say how it can be reached.
    type Admission = { ticket: string; websocket?: boolean; webtransport?: boolean };
    return view.action("Watch in the game", async () => {
        const { ticket, websocket, webtransport } = await view.api.call<Admission>(
            "POST",
            `${path}/spectators`,
        );
        if (websocket === false && !(webtransport && "WebTransport" in window)) {
            throw new Error(
                "This browser cannot reach the match's host: set websocket.enabled in its config.",
            );
        }
        if (!open(`play#${new URLSearchParams({ game: game(), ticket }).toString()}`)) {
            throw new Error("The browser blocked the game's window. Allow pop-ups for this page.");
        }
        return "";
    });
}

function factsOf(match: Match): string {
    const { map, host, step, spectators } = match;
    const watching = spectators ? `${spectators} watching` : null;
    const parts = [map, statusOf(match), rateOf(match), host, `step ${step}`, watching];
    return parts.filter((part) => part !== null).join("  ·  ");
}

/** `sought` is a player to list first. */
export function matchView(view: View, id: string, sought: string): Node[] {
    const path = `matches/${encodeURIComponent(id)}`;
    /** Absent until it is read, and once the server does not know it. */
    let match: Match | undefined;
    const runs = () => match !== undefined && isRunning(match);

    const facts = el("p", "facts");
    const waiting = el("p", { className: "error", hidden: true });
    const watch = watchButton(view, path, () => match?.game ?? "");
    const end = endButton(view, id, () => refresh());
    const heading = section(`Match ${id}`, [watch, end], facts, waiting);

    const plan = new Plan();
    const share = el("span", "page");
    const players = playerTable(view, path);
    const planSection = section("Live view", [plan.legend], plan.element);
    const playerSection = section("Players", [share], players.element);
    const live = el("div", "live", planSection, playerSection);
    const profile = profileSection(view, path, runs);
    const result = new Result(view, path, sought);
    const recordings = recordingTable(view);
    const recordingSection = section("Recordings", [], recordings.element);

    const showWhatApplies = () => {
        live.hidden = profile.hidden = !runs();
        watch.hidden = !runs() || !PLAYABLE.includes(match!.game);
        end.hidden = !match || isOver(match);
        recordingSection.hidden = !match;
        result.isWanted = match !== undefined && isOver(match);
    };
    showWhatApplies();

    const refresh = view.fill([heading, profile], 1000, async () => {
        const before = match;
        match = await view.api.get<Match>(path).catch((error: unknown) => {
            if (!isNotFound(error)) {
                throw error;
            }
            return undefined;
        });
        setText(facts, match ? factsOf(match) : "The server knows no such match.");
        showWhatApplies();
        if (!before && match) {
            refreshers.forEach((one) => one());
        }
        const isAdrift = match && !runs() && !isOver(match);
        const reason = isAdrift ? (await view.api.get<PastMatch>(`${path}/history`)).waiting : null;
        waiting.hidden = !reason;
        setText(waiting, reason ? `It waits: ${reason}` : "");
    });

    const readPlayers = async () => {
        if (!runs()) {
            return;
        }
        const seated = (await view.api.get<{ players: Player[] }>(`${path}/players`)).players;
        plan.names = new Map(seated.map(({ seat, player }) => [seat, player]));
        const interest = ({ player, flagged }: Player) => (player === sought ? 2 : Number(flagged));
        const listed = seated
            .toSorted((one, other) => interest(other) - interest(one))
            .slice(0, MOST_PLAYERS_LISTED);
        players.show(listed);
        const isPart = listed.length < seated.length;
        setText(
            share,
            isPart ? `${listed.length} of ${seated.length}; find any other by name` : "",
        );
    };
    // A world that is resumed may have another build, and another level.
    let levelEpoch: number | undefined;
    const readWorld = async () => {
        const epoch = match?.epoch;
        if (runs() && levelEpoch !== epoch) {
            plan.startOn(await view.api.get<Level>(`${path}/level`));
            levelEpoch = epoch;
        }
        if (runs()) {
            plan.show(await view.api.get<World>(`${path}/world`));
        }
    };
    const readRecordings = async () => {
        if (match) {
            const listed = await view.api.get<{ recordings: Recording[] }>(`${path}/recordings`);
            recordings.show(listed.recordings);
        }
    };
    const refreshers = [
        view.fill([playerSection], 1000, readPlayers),
        view.fill([planSection], 100, readWorld),
        view.fill([recordingSection], 3000, readRecordings),
    ];
    return [heading, live, result.element, profile, recordingSection];
}
