// A match that is over: how it ended, its outcome, and who played in it.
import { el, setText } from "../shared/dom";
import { type Api, type PastMatch, type Session, isOver } from "./api";
import { dateAndTime, words } from "./format";
import { outcomeFacts } from "./outcome";
import { MOST_PLAYERS_LISTED, playerLink } from "./players";
import { Table } from "./table";
import { type View, section } from "./view";

/** Of 1,000 rows each. A world that ran for weeks has far more. */
const MOST_SESSION_PAGES = 20;

/** Each player's last change, in the order of those changes. */
async function readSessions(api: Api, path: string) {
    const last = new Map<string, Session>();
    let next: string | null = "";
    for (let pages = 0; next !== null && pages < MOST_SESSION_PAGES; pages++) {
        const page: { sessions: Session[]; next: string | null } = await api.get(
            `${path}/sessions?limit=1000${next === "" ? "" : `&after=${next}`}`,
        );
        for (const session of page.sessions) {
            last.delete(session.player);
            last.set(session.player, session);
        }
        next = page.next;
    }
    return { sessions: [...last.values()], isWhole: next === null };
}

/** Another player, or a server bot, may have played on in the seat of one who left. */
function nameOf({ player, change, reason }: Session): string {
    const hasStayed = change !== "left" || reason === "match_ended" || reason === "match_crashed";
    return hasStayed ? player : `${player}, who had left`;
}

export class Result {
    private readonly facts = el("dl", "result");
    private readonly share = el("span", "page");
    private readonly players = new Table<Session>(
        ({ player }) => player,
        [
            { title: "Seat", text: (row) => row.seat, className: "number" },
            { title: "Player", make: (row) => playerLink(row.player), className: "player" },
            {
                title: "Last seen",
                text: ({ change, reason }) => (reason ? `${change}: ${words(reason)}` : change),
            },
            { title: "At", text: (row) => dateAndTime(row.time) },
        ],
        "Nobody joined it.",
    );
    private readonly parts = [
        section("Result", [], this.facts),
        section("Who played", [this.share], this.players.element),
    ];
    readonly element = el("div", { className: "live", hidden: true }, ...this.parts);
    private isShown = false;
    private readonly refresh: () => void;

    /** `path` is the match's. `sought` is a player to list first. */
    constructor(
        private readonly view: View,
        private readonly path: string,
        private readonly sought: string,
    ) {
        this.refresh = view.fill(this.parts, 1000, () => this.read());
    }

    set isWanted(isWanted: boolean) {
        if (this.element.hidden === isWanted) {
            this.element.hidden = !isWanted;
            this.refresh();
        }
    }

    private async read(): Promise<void> {
        if (this.element.hidden || this.isShown) {
            return;
        }
        const { api } = this.view;
        const match = await api.get<PastMatch>(`${this.path}/history`);
        if (!isOver(match)) {
            return setText(this.facts, "It is on its way to the database.");
        }
        const [{ games }, { sessions, isWhole }] = await Promise.all([
            api.get<{ games: { name: string; outcome_seats: string[] }[] }>("games"),
            readSessions(api, this.path),
        ]);
        const game = games.find(({ name }) => name === match.game);
        const naming = {
            game: match.game,
            seatFields: game?.outcome_seats ?? [],
            players: new Map(isWhole ? sessions.map((one) => [one.seat, nameOf(one)]) : []),
        };
        const fact = (term: string, detail: string) => [el("dt", {}, term), el("dd", {}, detail)];
        this.facts.replaceChildren(
            ...fact("Ended", dateAndTime(match.ended_at ?? "")),
            ...fact("Reason", words(match.end_reason ?? "")),
            ...outcomeFacts(match.outcome, naming),
        );

        const place = ({ player, seat }: Session) => (player === this.sought ? -1 : seat);
        const listed = sessions
            .toSorted((one, other) => place(one) - place(other))
            .slice(0, MOST_PLAYERS_LISTED);
        this.players.show(listed);
        const all = `${isWhole ? "" : "at least "}${sessions.length}`;
        const isPart = !isWhole || listed.length < sessions.length;
        setText(this.share, isPart ? `${listed.length} of ${all}` : "");
        this.isShown = true;
    }
}
