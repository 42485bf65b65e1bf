// The players of a running match.
import { el } from "../shared/dom";
import type { Player } from "./api";
import { percent } from "./format";
import { Table } from "./table";
import type { View } from "./view";

/** A world may have thousands. The finder reaches any of them. */
export const MOST_PLAYERS_LISTED = 256;

export function playerLink(name: string): HTMLElement {
    return el("a", { href: `#player/${encodeURIComponent(name)}` }, name);
}

/** `path` is the match's. */
export function playerTable(view: View, path: string): Table<Player> {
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
            { title: "Player", make: (row) => playerLink(row.player), className: "player" },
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
