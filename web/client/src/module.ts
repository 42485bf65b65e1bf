// A game's WebAssembly module: the C API of <tactus/client.h>, and the memory that it works in.
import { cryptoImports } from "./crypto";
import type { GameTypes } from "./types";

type Call =
    | `tactus_${"game_build" | "api_version"}`
    | `tactus_type_${"count" | "role" | "name"}`
    | `tactus_field_${"count" | "sort" | "path"}`
    | `tactus_record_${"create" | "reset" | "type" | "owner" | "team"}`
    | `tactus_record_${"number" | "set_number" | "text" | "set_text"}`
    | `tactus_client_${"open" | "receive" | "advance" | "next_datagram" | "leave" | "destroy"}`
    | `tactus_client_${"state" | "reason" | "reason_text" | "ticket" | "statistic"}`
    | `tactus_client_${"set_input" | "send" | "send_unreliably" | "edit"}`
    | `tactus_client_${"poll_event" | "set_interpolation"}`
    | `tactus_client_${"step" | "seat" | "avatar" | "entities" | "read" | "read_confirmed"}`
    | `tactus_client_${"has_left_view" | "pose" | "hitboxes" | "watch" | "seek" | "set_speed"}`
    | `tactus_client_${"map_name" | "steps_per_second" | "read_rules"}`
    | `tactus_client_${"solids" | "surfaces" | "triangles" | "markers" | "level_file"}`
    | `tactus_client_${"set_profiling" | "profiled_seconds" | "traffic" | "mispredictions"}`
    | `tactus_client_${"parent" | "turned_hitboxes" | "raycast" | "sweep" | "overlaps" | "walk"}`
    | `tactus_client_${"add_map" | "map_file" | "problem"}`
    | "malloc"
    | "free"
    | "_initialize";

export type Api = Record<Call, (...numbers: number[]) => number> & { memory: WebAssembly.Memory };

const encoder = new TextEncoder();
const decoder = new TextDecoder();

/** For the clients of one game. `Game` only gives them their types. */
export class GameModule<Game extends GameTypes = GameTypes> {
    declare readonly types: Game;
    private room = 0;
    private scratchAt = 0;

    constructor(readonly api: Api) {}

    /** Each view is good only until the next call into the module, which may grow its memory. */
    bytes(address: number, size: number): Uint8Array<ArrayBuffer> {
        return new Uint8Array(this.api.memory.buffer, address, size);
    }

    view(address: number): DataView {
        return new DataView(this.api.memory.buffer, address);
    }

    /** The address of room for one call's argument. The next use takes it over. */
    scratch(size: number): number {
        if (size > this.room) {
            this.api.free(this.scratchAt);
            this.room = Math.max(2 * size, 4096);
            this.scratchAt = this.api.malloc(this.room);
        }
        return this.scratchAt;
    }

    lend(bytes: Uint8Array): number {
        const address = this.scratch(bytes.length);
        this.bytes(address, bytes.length).set(bytes);
        return address;
    }

    lendText(text: string): number {
        return this.lend(encoder.encode(`${text}\0`));
    }

    /** With no size, up to its zero byte. */
    text(address: number, size?: number): string {
        const rest = new Uint8Array(this.api.memory.buffer, address);
        return decoder.decode(rest.subarray(0, size ?? rest.indexOf(0)));
    }

    /** As `list`, for what may be large: the items' bytes, with no memory kept in the module. */
    copy(stride: number, call: (out: number, room: number) => number): Uint8Array<ArrayBuffer> {
        const count = call(0, 0);
        const out = this.api.malloc(count * stride);
        call(out, count);
        const bytes = this.bytes(out, count * stride).slice();
        this.api.free(out);
        return bytes;
    }

    /** Calls one of those that give a count and copy what fits, with room for them all. */
    list<Item>(
        stride: number,
        call: (out: number, room: number) => number,
        read: (view: DataView) => Item,
    ): Item[] {
        const count = call(0, 0);
        const address = this.scratch(count * stride);
        call(address, count);
        return Array.from({ length: count }, (_, index) =>
            read(this.view(address + index * stride)),
        );
    }
}

/** The C library needs these to link. Only a failed assertion uses one, to say what failed. */
function systemImports(loaded: () => GameModule): WebAssembly.ModuleImports {
    const noSuchFile = 8;
    const write = (_file: number, parts: number, count: number, written: number) => {
        let text = "";
        let total = 0;
        for (let index = 0; index < count; index++) {
            const part = loaded().view(parts + 8 * index);
            text += loaded().text(part.getUint32(0, true), part.getUint32(4, true));
            total += part.getUint32(4, true);
        }
        console.error(text);
        loaded().view(written).setUint32(0, total, true);
        return 0;
    };
    return new Proxy({}, { get: (_, name) => (name === "fd_write" ? write : () => noSuchFile) });
}

/** `build` is the one in the game's generated bindings. Throws if the module is of another. */
export async function loadGame<Game extends GameTypes>(
    url: string | URL,
    build?: string,
): Promise<GameModule<Game>> {
    const response = await fetch(url);
    if (!response.ok) {
        throw new Error(`${String(url)} cannot be loaded: status ${response.status}`);
    }
    const { instance } = await WebAssembly.instantiate(await response.arrayBuffer(), {
        tactus: cryptoImports((address, size) => module.bytes(address, size)),
        wasi_snapshot_preview1: systemImports(() => module),
    });
    const module: GameModule<Game> = new GameModule(instance.exports as Api);
    module.api._initialize();
    const actual = module.text(module.api.tactus_game_build());
    if (build !== undefined && build !== actual) {
        throw new Error(`${String(url)} is of build ${actual}, and the bindings are of ${build}`);
    }
    return module;
}
