// The HTTP API, as far as the dashboard uses it. docs/openapi.json has the whole.
import type { Traffic } from "@tactus/client";
import { HttpFailure, request } from "../shared/http";

export interface Status {
    outages: { of: string; detail: string }[];
    hosts_age_s: number | null;
    lost_hosts: { id: string; address: string; zone: string; age_s: number }[];
}

export interface Host {
    id: string;
    address: string;
    zone: string;
    status: string;
    shards: number;
    matches: number;
    players: number;
    load: number;
    loss: number;
}

export interface Shard {
    shard: number;
    matches: number;
    players: number;
    load: number;
    stretch_level: number;
    packets_received: number;
    packets_sent: number;
    bytes_sent: number;
    ticks: number;
    phase_seconds: Record<string, number>;
}

export interface Match {
    id: string;
    map: string;
    game: string;
    status: string;
    host: string | null;
    epoch: number;
    /** Null if no host answers for the match. */
    shard: number | null;
    players: number;
    max_players: number | null;
    spectators: number | null;
    step: number;
    tick_ms: number | null;
    tick_reason: string | null;
}

export interface PastMatch {
    id: string;
    map: string;
    game: string;
    status: string;
    step: number;
    created_at: string;
    ended_at: string | null;
    end_reason: string | null;
    outcome: unknown;
    waiting: string | null;
}

export interface Session {
    time: string;
    change: string;
    player: string;
    seat: number;
    reason: string | null;
}

export interface Player {
    player: string;
    seat: number;
    team: number;
    status: string;
    flagged: boolean;
    rtt_ms?: number;
    loss?: number;
    down_kbit?: number;
    throttled?: boolean;
}

export interface Recording {
    name: string;
    first_step: number;
    bytes: number;
    growing: boolean;
}

export type Point = [x: number, y: number, z: number];

export interface Level {
    solids: { from: Point; to: Point }[];
    surfaces: { from: Point; to: Point }[];
    /** Nine numbers for each of the largest. A host of an older release sends none. */
    triangles?: number[];
}

export interface WorldEntity {
    id: string;
    owner: number | null;
    team: number;
    position: Point | null;
    fields: Record<string, unknown>;
}

export interface World {
    step: number;
    kinds: { name: string; count: number; entities: WorldEntity[] }[];
}

export interface Misprediction {
    kind: string;
    field: string;
    entity: number;
    seat: number;
    predicted: boolean;
    count: number;
    mean_size: number;
    max_size: number;
    first_step: number;
}

export interface Profile {
    status: "none" | "running" | "stopped";
    seconds: number;
    player_seconds: number;
    players_reporting: number;
    bytes_down: number;
    bytes_up: number;
    traffic: Traffic[];
    mispredicted_fields: Misprediction[];
    mispredictions: Misprediction[];
}

/** Well past the server's own deadline for a request, unless that has been raised. */
const PATIENCE_MS = 15_000;
const UNAUTHORISED = 401;

export const isOver = ({ status }: { status: string }) => ["ended", "crashed"].includes(status);

export const isNotFound = (error: unknown) => error instanceof HttpFailure && error.status === 404;

export const isWrongKey = (error: unknown) =>
    error instanceof HttpFailure && error.status === UNAUTHORISED;

export class NoAnswer extends Error {}

export class Api {
    /** Called whenever the server refuses the key. */
    onWrongKey?: () => void;

    constructor(private readonly key: string) {}

    /** `path` is what follows /v1/. */
    call<Answer>(method: string, path: string, body?: object, headers = {}): Promise<Answer> {
        return this.explain(method, async () => {
            const response = await request(method, `v1/${path}`, body, {
                headers: { ...headers, ...this.authorization },
                signal: AbortSignal.timeout(PATIENCE_MS),
            });
            return (await response.json()) as Answer;
        });
    }

    get<Answer>(path: string): Promise<Answer> {
        return this.call("GET", path);
    }

    download(path: string): Promise<Blob> {
        const more = { headers: this.authorization };
        return this.explain("GET", async () =>
            (await request("GET", `v1/${path}`, undefined, more)).blob(),
        );
    }

    private get authorization() {
        return { Authorization: `Bearer ${this.key}` };
    }

    /** Throws an HttpFailure or a NoAnswer. */
    private async explain<Answer>(method: string, ask: () => Promise<Answer>): Promise<Answer> {
        try {
            return await ask();
        } catch (error) {
            if (isWrongKey(error)) {
                this.onWrongKey?.();
            }
            if (error instanceof HttpFailure) {
                throw error;
            }
            const doubt = method === "GET" ? "" : ", so this may or may not have been done";
            throw new NoAnswer(`The server did not answer${doubt}.`, { cause: error });
        }
    }
}
