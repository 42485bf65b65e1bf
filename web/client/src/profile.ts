// A client's profile: where its bytes go, and what it predicts wrongly.
import type { GameModule } from "./module";

/** Each bit of a packet is in exactly one of these. */
export interface Traffic {
    direction: "down" | "up";
    category: "entity" | "event" | "input" | "command" | "protocol";
    name: string;
    /** Of an entity or the input, and otherwise empty. */
    field: string;
    bytes: number;
    /** How many times it was sent. */
    count: number;
}

export interface Misprediction {
    kind: string;
    /** Its slot, which is the low 16 bits of its id. */
    entity: number;
    field: string;
    /** False if only the server changes this field. */
    isPredicted: boolean;
    count: number;
    /** In the field's declared unit. */
    meanSize: number;
    maxSize: number;
    firstStep: number;
}

export interface Profile {
    /** How long the client has played while it was profiling. */
    seconds: number;
    /** The most bytes first. */
    traffic: Traffic[];
    /** Predicted fields first, and then the most frequent. */
    mispredictions: Misprediction[];
}

// Where the members of the C API's structs are.
const TRAFFIC = { count: 8, direction: 16, category: 20, name: 24, field: 28, whole: 32 };
const MISPREDICTION = {
    meanSize: 8,
    maxSize: 16,
    firstStep: 24,
    entity: 32,
    isPredicted: 36,
    kind: 40,
    field: 44,
    whole: 48,
};

export function readProfile(module: GameModule, handle: number): Profile {
    const { api } = module;
    const textAt = (view: DataView, offset: number) => module.text(view.getUint32(offset, true));
    const traffic = module.list(
        TRAFFIC.whole,
        (out, room) => api.tactus_client_traffic(handle, out, room),
        (view) => ({
            direction: textAt(view, TRAFFIC.direction) as Traffic["direction"],
            category: textAt(view, TRAFFIC.category) as Traffic["category"],
            name: textAt(view, TRAFFIC.name),
            field: textAt(view, TRAFFIC.field),
            bytes: view.getFloat64(0, true),
            count: view.getFloat64(TRAFFIC.count, true),
        }),
    );
    const mispredictions = module.list(
        MISPREDICTION.whole,
        (out, room) => api.tactus_client_mispredictions(handle, out, room),
        (view) => ({
            kind: textAt(view, MISPREDICTION.kind),
            entity: view.getInt32(MISPREDICTION.entity, true),
            field: textAt(view, MISPREDICTION.field),
            isPredicted: view.getInt32(MISPREDICTION.isPredicted, true) !== 0,
            count: view.getFloat64(0, true),
            meanSize: view.getFloat64(MISPREDICTION.meanSize, true),
            maxSize: view.getFloat64(MISPREDICTION.maxSize, true),
            firstStep: view.getFloat64(MISPREDICTION.firstStep, true),
        }),
    );
    return { seconds: api.tactus_client_profiled_seconds(handle), traffic, mispredictions };
}
