// One match: a live view and its players while it runs, its result afterwards, and its recordings.
import { el, setText } from "../shared/dom";
import { PLAYABLE } from "../shared/http";
import type { Level, Match, PastMatch, Player, Recording, World } from "./api";
import { endButton, rateOf } from "./matches";
import { Plan } from "./plan";
import { profileSection } from "./profile";
import { Table } from "./table";
import { type View, percent, section } from "./view";

/** A world may have thousands. The finder reaches any of them. */
const MOST_PLAYERS_LISTED = 256;

function playerTable(view: View, path: string): Table<Player> {
    const kick = ({ player }: Player) => {
        const work = async () => {
            await view.api.call("POST", `${path}/kick`, { player });
            return `${player} was kicked.`;
        };
        return el("div", "actions", view.action("Kick", work, `Kick ${player}?`));
    };
    return new Table<Player>(
        ({ player }) => player,
        [
            { title: "Seat", text: (row) => row.seat, className: "number" },
            { title: "Player", text: (row) => row.player, className: "player" },
            { title: "Status", text: (row) => row.status, className: "status" },
            {
                title: "Ping",
                text: ({ rtt_ms }) => (rtt_ms === undefined ? null : `${rtt_ms.toFixed(0)} ms`),
                className: "number",
            },
            {
                title: "Loss",
                text: ({ loss }) => (loss === undefined ? null : percent(loss)),
                className: "number",
            },
            {
                title: "Rate",
                text: ({ down_kbit, throttled }) =>
                    down_kbit === undefined
                        ? null
                        : `${down_kbit.toFixed(0)} kbit/s${throttled ? ", throttled" : ""}`,
                className: "number",
            },
            { title: "Flag", text: (row) => (row.flagged ? "flagged" : ""), className: "status" },
            { title: "", make: kick },
        ],
        "Nobody has a seat.",
    );
}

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
    return view.action("Watch in the game", async () => {
        const { ticket } = await view.api.call<{ ticket: string }>("POST", `${path}/spectators`);
        open(`play#${new URLSearchParams({ game: game(), ticket }).toString()}`);
        return "";
    });
}

/** `sought` is a player to list first, percent-encoded. */
export function matchView(view: View, id: string, sought: string): Node[] {
    const path = `matches/${encodeURIComponent(id)}`;
    let match: Match | undefined;
    const isRunning = () => match?.status === "lobby" || match?.status === "active";

    const facts = el("p", "facts");
    const result = el("pre", { hidden: true });
    const plan = new Plan();
    const share = el("span", "page");
    const players = playerTable(view, path);
    const recordings = recordingTable(view);
    const watch = watchButton(view, path, () => match?.game ?? "");
    const end = endButton(view, id);
    const live = el(
        "div",
        { className: "live", hidden: true },
        section("Live view", [plan.legend], plan.element),
        section("Players", [share], players.element),
    );

    const profile = profileSection(view, path, isRunning);
    profile.hidden = true;

    view.poll(1000, async () => {
        match = await view.api.get<Match>(path);
        const { map, status, host, step, spectators } = match;
        const watching = spectators ? `${spectators} watching` : null;
        const parts = [map, status, rateOf(match), host, `step ${step}`, watching];
        setText(facts, parts.filter((part) => part !== null).join("  ·  "));
        live.hidden = profile.hidden = end.hidden = !isRunning();
        watch.hidden = !isRunning() || !PLAYABLE.includes(match.game);
        if (isRunning()) {
            const seated = (await view.api.get<{ players: Player[] }>(`${path}/players`)).players;
            plan.names = new Map(seated.map(({ seat, player }) => [seat, player]));
            const interest = ({ player, flagged }: Player) =>
                encodeURIComponent(player) === sought ? 2 : Number(flagged);
            const listed = seated
                .toSorted((one, other) => interest(other) - interest(one))
                .slice(0, MOST_PLAYERS_LISTED);
            players.show(listed);
            setText(
                share,
                listed.length < seated.length
                    ? `${listed.length} of ${seated.length}; find any other by name`
                    : "",
            );
        } else {
            const { outcome } = await view.api.get<PastMatch>(`${path}/history`);
            result.hidden = !outcome;
            setText(result, JSON.stringify(outcome, null, 2));
        }
    });
    view.poll(100, async () => {
        if (isRunning()) {
            plan.level ??= await view.api.get<Level>(`${path}/level`);
            plan.show(await view.api.get<World>(`${path}/world`));
        }
    });
    view.poll(3000, async () => {
        const listed = await view.api.get<{ recordings: Recording[] }>(`${path}/recordings`);
        recordings.show(listed.recordings);
    });

    return [
        section(`Match ${id}`, [watch, end], facts, result),
        live,
        profile,
        section("Recordings", [], recordings.element),
    ];
}
