// The HTTP API, as far as the dashboard uses it. docs/openapi.json has the whole.
import type { Traffic } from "@tactus/client";
import { request } from "../shared/http";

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
    status: string;
    step: number;
    created_at: string;
    end_reason: string | null;
    outcome: unknown;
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

export class Api {
    constructor(private readonly key: string) {}

    /** `path` is what follows /v1/. */
    async call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
        return (await (await request(method, `v1/${path}`, body, this.key)).json()) as Answer;
    }

    get<Answer>(path: string): Promise<Answer> {
        return this.call("GET", path);
    }

    async download(path: string): Promise<Blob> {
        return (await request("GET", `v1/${path}`, undefined, this.key)).blob();
    }
}
