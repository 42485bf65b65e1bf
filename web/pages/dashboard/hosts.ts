// Every host, and the shards of the one that is chosen.
import { button, el } from "../shared/dom";
import { Graph } from "../shared/graph";
import type { Host } from "./api";
import { duration, percent } from "./format";
import { Shards, sum } from "./shards";
import { Table } from "./table";
import { type View, section } from "./view";

/** Of a host that has lost its lease, little is known. */
type Row = Pick<Host, "id" | "address" | "zone" | "status"> & { live?: Host };

/** By the status that the host answers with, which may not be the one that was asked for. */
const NEWS: Record<string, string> = {
    open: "takes matches",
    cordoned: "takes no new matches",
    draining: "is draining, which cannot be undone",
};

function hostTable(view: View, choose: (id: string) => void, then: () => void): Table<Row> {
    const tell =
        (route: string, { id, address }: Row, more = {}) =>
        async () => {
            const { status } = await view.api.call<Host>("POST", route, { host: id, ...more });
            then();
            return `${address} ${NEWS[status] ?? `is not cordoned, but ${status}`}.`;
        };
    const actions = (row: Row) =>
        el(
            "div",
            "actions",
            button("Shards", () => choose(row.id)),
            view.action("Cordon", tell("cordon", row)),
            view.action("Open", tell("cordon", row, { cordoned: false })),
            view.action(
                "Drain",
                tell("drain", row),
                `Drain ${row.address}? It hands its matches on or lets them end, then exits. ` +
                    "This cannot be undone.",
            ),
        );
    const offerWhatApplies = (cell: HTMLElement, { status, live }: Row) => {
        const [shards, cordon, open, drain] = cell.querySelectorAll("button");
        shards!.disabled = !live;
        drain!.disabled = !live || status === "draining";
        cordon!.disabled = drain!.disabled || status === "cordoned";
        open!.disabled = status !== "cordoned";
    };
    const figure = (title: string, text: (host: Host) => string | number) => ({
        title,
        text: ({ live }: Row) => live && text(live),
        className: "number",
    });
    return new Table<Row>(
        ({ id }) => id,
        [
            { title: "Address", text: (row) => row.address, className: "id" },
            { title: "Status", text: (row) => row.status, className: "status" },
            { title: "Zone", text: (row) => row.zone },
            figure("Shards", (host) => host.shards),
            figure("Matches", (host) => host.matches),
            figure("Players", (host) => host.players),
            figure("Load", (host) => percent(host.load)),
            figure("Loss", (host) => percent(host.loss)),
            { title: "", make: actions, update: offerWhatApplies },
        ],
        "No host is running.",
    );
}

export function hostsView(view: View): Node[] {
    let hosts: Host[] = [];
    let graphedAt = Date.now();
    const matches = new Graph("Matches", (value) => value.toLocaleString("en"));
    const players = new Graph("Players", (value) => value.toLocaleString("en"), "#57e389");
    const tiles = [matches, players].map(({ element }) => el("div", "card", element));
    const shards = new Shards(view);
    const choose = (id?: string) =>
        shards.choose(hosts.find((host) => host.id === id) ?? hosts[0] ?? null);
    const table = hostTable(view, choose, () => refresh());
    const reload = view.action("Reload maps and keys", async () => {
        type Reloaded = { maps: number; matches_retuned: number };
        const { maps, matches_retuned } = await view.api.call<Reloaded>("POST", "reload");
        return `Reloaded ${maps} maps, and retuned ${matches_retuned} matches.`;
    });
    const list = section("Hosts", [reload], table.element);

    const read = async () => {
        if (view.health.status?.hosts_age_s === null) {
            throw new Error("This coordinator knows of no host until Redis is back.");
        }
        hosts = (await view.api.get<{ hosts: Host[] }>("hosts")).hosts;
        const lost = (view.health.status?.lost_hosts ?? [])
            .filter(({ address }) => !hosts.some((host) => host.address === address))
            .map((host) => ({ ...host, status: `gone for ${duration(host.age_s)}` }));
        table.show([...lost, ...hosts.map((host) => ({ ...host, live: host }))]);
        choose(shards.host?.id);
        if (view.health.hostsHeardAt === undefined) {
            const missed = Math.floor((Date.now() - graphedAt) / 1000) - 1;
            graphedAt = Date.now();
            [matches, players].forEach((graph) => graph.skip(missed));
            matches.add(sum(hosts.map((host) => host.matches)));
            players.add(sum(hosts.map((host) => host.players)));
        }
    };
    const refresh = view.fill([list, ...tiles], 1000, read, () => view.health.hostsHeardAt);
    return [el("div", "tiles", ...tiles, ...shards.tiles), list, shards.element];
}
