// How the dashboard and the netcode panel word a profile's rows.
import type { Traffic } from "@tactus/client";

export const trafficName = ({ name, field }: Traffic) => (field ? `${name}.${field}` : name);

/** Three digits are enough to tell a rounding error from a jump. */
export const sizeText = (size: number) => String(Number(size.toPrecision(3)));

export function rateText(total: number, seconds: number): string {
    const rate = seconds > 0 ? total / seconds : 0;
    return rate.toFixed(rate < 100 ? 1 : 0);
}

export const bytesIn = (rows: Traffic[]) => rows.reduce((sum, { bytes }) => sum + bytes, 0);

/** A row for each kind of entity, with the most bytes first. Its count is of records. */
export function sumByKind(traffic: Traffic[]): Traffic[] {
    const kinds = new Map<string, Traffic>();
    for (const row of traffic.filter(({ category }) => category === "entity")) {
        const { bytes = 0, count = 0 } = kinds.get(row.name) ?? {};
        const sums = { bytes: bytes + row.bytes, count: Math.max(count, row.count) };
        kinds.set(row.name, { ...row, ...sums, field: "" });
    }
    return [...kinds.values()].sort((one, other) => other.bytes - one.bytes);
}
