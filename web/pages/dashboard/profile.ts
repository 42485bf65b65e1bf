// A running match's profile: where its bytes go, and what its clients mispredict.
import type { Traffic } from "@tactus/client";
import { el, setText } from "../shared/dom";
import { bytesIn, rateText, sizeText, sumByKind, trafficName } from "../shared/profile_text";
import type { Misprediction, Profile } from "./api";
import { type Column, Table } from "./table";
import { type View, percent, section } from "./view";

const SECONDS = 60;
const MOST_ROWS = 100;

/** A row with all that its cells need. */
type Measured = Traffic & { seconds: number; whole: number };

const numberColumn = <Row>(title: string, text: Column<Row>["text"]): Column<Row> => ({
    title,
    text,
    className: "number",
});

function trafficTable(title: string): Table<Measured> {
    return new Table<Measured>(
        (row) => `${row.category} ${trafficName(row)}`,
        [
            { title, text: trafficName },
            numberColumn("Bytes/s", (row) => rateText(row.bytes, row.seconds)),
            numberColumn("Share", (row) => percent(row.bytes / row.whole)),
            numberColumn("Sent/s", (row) => rateText(row.count, row.seconds)),
        ],
        "None.",
    );
}

function mispredictionTable(title: string, nameOf: (row: Misprediction) => string, seat: string) {
    return new Table<Misprediction>(
        (row) => `${row.seat} ${nameOf(row)}`,
        [
            { title, text: nameOf },
            numberColumn("Times", (row) => row.count),
            numberColumn("Mean size", (row) => sizeText(row.mean_size)),
            numberColumn("Max size", (row) => sizeText(row.max_size)),
            numberColumn("First step", (row) => row.first_step),
            numberColumn(seat, (row) => row.seat),
        ],
        "None.",
    );
}

function summaryOf(profile: Profile): string {
    if (profile.status === "none") {
        return `Counts bytes and mispredictions for ${SECONDS} s. It costs nothing until then.`;
    }
    const rate = (bytes: number) => rateText(bytes, profile.player_seconds);
    return [
        profile.status,
        `${profile.seconds.toFixed(0)} s`,
        `${rate(profile.bytes_down)} bytes/s to each player, and ${rate(profile.bytes_up)} from`,
        `${profile.players_reporting} reporting mispredictions`,
    ].join("  ·  ");
}

class ProfileTables {
    private readonly kinds = trafficTable("Kind");
    private readonly fields = trafficTable("Field");
    private readonly events = trafficTable("Event");
    private readonly protocol = trafficTable("Protocol");
    private readonly sent = trafficTable("From each player");
    private readonly wrongFields = mispredictionTable(
        "Mispredicted field",
        (row) => `${row.kind}.${row.field}`,
        "First seat",
    );
    private readonly wrongEntities = mispredictionTable(
        "Entity and field",
        (row) => `${row.kind} ${row.entity}, ${row.field}`,
        "Seat",
    );
    private readonly unpredicted = mispredictionTable(
        "Changed by the server alone",
        (row) => `${row.kind}.${row.field}`,
        "First seat",
    );

    readonly element = el(
        "div",
        { className: "profile", hidden: true },
        ...[this.kinds, this.fields, this.events, this.protocol, this.sent].map(
            (table) => table.element,
        ),
        ...[this.wrongFields, this.wrongEntities, this.unpredicted].map((table) => table.element),
    );

    show(profile: Profile): void {
        const down = profile.traffic.filter(({ direction }) => direction === "down");
        const up = profile.traffic.filter(({ direction }) => direction === "up");
        const measured = (rows: Traffic[], among: Traffic[]) => {
            const scale = { seconds: profile.player_seconds, whole: bytesIn(among) };
            return rows.slice(0, MOST_ROWS).map((row) => ({ ...row, ...scale }));
        };
        const only = (wanted: Traffic["category"]) => down.filter((row) => row.category === wanted);
        this.kinds.show(measured(sumByKind(down), down));
        this.fields.show(measured(only("entity"), down));
        this.events.show(measured(only("event"), down));
        this.protocol.show(measured(only("protocol"), down));
        this.sent.show(measured(up, up));

        const those = (rows: Misprediction[], predicted: boolean) =>
            rows.filter((row) => row.predicted === predicted).slice(0, MOST_ROWS);
        this.wrongFields.show(those(profile.mispredicted_fields, true));
        this.wrongEntities.show(those(profile.mispredictions, true));
        this.unpredicted.show(those(profile.mispredicted_fields, false));
        this.element.hidden = profile.status === "none";
    }
}

/** `path` is the match's. */
export function profileSection(view: View, path: string, isRunning: () => boolean): HTMLElement {
    const summary = el("p", "facts");
    const tables = new ProfileTables();
    const call = async (method: string, body?: object) => {
        const profile = await view.api.call<Profile>(method, `${path}/profile`, body);
        setText(summary, summaryOf(profile));
        tables.show(profile);
        stop.hidden = profile.status !== "running";
        return "";
    };
    const start = view.action("Start profile", () => call("POST", { seconds: SECONDS }));
    const stop = view.action("Stop profile", () => call("DELETE"));
    stop.hidden = true;
    view.poll(1000, async () => {
        if (isRunning()) {
            await call("GET");
        }
    });
    return section("Profile", [start, stop], summary, tables.element);
}
