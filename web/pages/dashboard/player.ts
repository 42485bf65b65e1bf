// One player: every seat that they have now, and the matches that they have played in.
import type { Match, Player } from "./api";
import { finder, pastMatchTable } from "./matches";
import { Table, pagedSection } from "./table";
import { type View, matchLink, section } from "./view";

type Seat = Player & { match: Match };

/** Where they are playing comes before where they merely have a ticket. */
const STATUSES = ["connected", "held", "reserved"];

export function playerView(view: View, name: string): Node[] {
    const seats = new Table<Seat>(
        ({ match }) => match.id,
        [
            { title: "Match", make: ({ match }) => matchLink(match.id, name) },
            { title: "Status", text: (row) => row.status, className: "status" },
            { title: "Map", text: (row) => row.match.map },
            { title: "Seat", text: (row) => row.seat, className: "number" },
            { title: "Host", text: (row) => row.match.host, className: "id" },
        ],
        "They have no seat now.",
    );
    const now = section(`Seats of ${name}`, [finder(view)], seats.element);
    const encoded = encodeURIComponent(name);
    view.fill([now], 2000, async () => {
        const found = await view.api.get<{ seats: Seat[] }>(`players/${encoded}`);
        const rank = ({ status }: Seat) => STATUSES.indexOf(status);
        seats.show(found.seats.toSorted((one, other) => rank(one) - rank(other)));
    });

    const list = { title: "Matches played", path: `history?player=${encoded}`, pauseMs: 5000 };
    const played = pastMatchTable("The history has no match that they joined.", name);
    return [now, pagedSection(view, list, played).element];
}
