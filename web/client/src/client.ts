// One player's or spectator's connection, and the scene that it keeps.
import { browserTransport } from "./browser_transport";
import * as geometry from "./geometry";
import {
    type Capsule,
    type Character,
    type Contact,
    type Pose,
    type TurnedHitbox,
    vectorAt,
} from "./geometry";
import type { Api, GameModule } from "./module";
import { type Profile, readProfile } from "./profile";
import { Records, Role } from "./records";
import { type Directions, addressText, directionsIn } from "./ticket";
import type { Transport, TransportKind, TransportMaker } from "./transport";
import type { Entity, GameEvent, GameTypes, Vector } from "./types";

/** The seat of no player. */
export const NOBODY = 65535;

const STATES = ["connecting", "loading", "playing", "reconnecting", "closed"] as const;
export type ClientState = (typeof STATES)[number];

export type Statistic =
    | `${"round_trip" | "tick_interval" | "render_delay" | "input_margin"}_ms`
    | ("loss" | "lagging" | "corrections" | "desyncs" | "reconnects" | "decode_errors")
    | ("packets_sent" | "packets_dropped" | "input_bytes_sent")
    | ("snapshots_received" | "snapshot_bytes_received" | "throttled_to_kbit")
    | ("input_packets_sent" | "longest_snapshot_gap_ms" | "steps_replayed")
    | ("guessed_steps" | "rollbacks" | "states_received" | "behind_s" | "kept_s");

export interface Shape {
    from: Vector;
    to: Vector;
    isSphere: boolean;
    part: number;
}

export interface Marker {
    position: Vector;
    yaw: number;
    type: string;
    name: string;
}

export interface ClientOptions {
    /** By default `browserTransport()`, which goes where the ticket says. */
    transport?: TransportMaker;
    /**
     * Asks your backend for another ticket to the same seat. It is called every few seconds while
     * nobody answers, as when neither the host nor any coordinator can be reached.
     */
    renewTicket?: () => Promise<string>;
}

/** A hidden tab draws no frames, so after this long an arriving datagram updates the client. */
const UNATTENDED_MS = 100;
const RENEW_MS = 4000;
const DATAGRAM = { port: 16, size: 20, bytes: 24, whole: 1224 };
const TRIANGLE_BYTES = 36;
const EFFECT = 2;

const recordsOf = new WeakMap<GameModule, Records>();
const seconds = () => performance.now() / 1000;

type Kind<Game extends GameTypes> = keyof Game["entities"];
type Of<Game extends GameTypes, Name extends Kind<Game>> = Entity<Game["entities"][Name]>;

export class Client<Game extends GameTypes> {
    private readonly api: Api;
    private readonly records: Records;
    private readonly transport: Transport;
    private readonly addedMaps = new Set<Uint8Array>();
    private handle: number;
    private directions: Directions;
    private updatedAt = performance.now();
    private heardAt = performance.now();
    private isProfiling = false;

    constructor(
        private readonly module: GameModule<Game>,
        ticket: string,
        private readonly options: ClientOptions = {},
    ) {
        this.api = module.api;
        this.records = recordsOf.get(module) ?? new Records(module);
        recordsOf.set(module, this.records);
        this.handle = this.api.tactus_client_open(module.lendText(ticket), seconds());
        this.directions = directionsIn(ticket);
        this.transport = (options.transport ?? browserTransport())(
            (bytes) => this.receive(bytes),
            () => this.directions,
        );
    }

    /** Once a frame: predicts, sends, and moves the scene on. */
    update(): void {
        this.updatedAt = performance.now();
        this.api.tactus_client_advance(this.handle, seconds());
        this.flush();
        if (this.state === "closed") {
            this.transport.close();
        } else if (this.options.renewTicket && this.updatedAt - this.heardAt > RENEW_MS) {
            this.renew(this.options.renewTicket);
        }
    }

    /** Gives up the seat. Without this it is held, and the same ticket gets it back. */
    leave(): void {
        this.api.tactus_client_leave(this.handle);
        this.flush();
    }

    /** Frees its memory. From then on it is closed and empty. */
    dispose(): void {
        this.transport.close();
        this.api.tactus_client_destroy(this.handle);
        this.handle = 0;
    }

    get state(): ClientState {
        return STATES[this.api.tactus_client_state(this.handle)]!;
    }

    /** Why it is closed or reconnecting: a name such as "kicked", and a sentence. */
    get reason(): { name: string; text: string } {
        return {
            name: this.module.text(this.api.tactus_client_reason(this.handle)),
            text: this.module.text(this.api.tactus_client_reason_text(this.handle)),
        };
    }

    /** For the log: why a map's file was refused. Usually empty. */
    get problem(): string {
        return this.module.text(this.api.tactus_client_problem(this.handle));
    }

    /** What the host's datagrams come by at present, if any has come. */
    get connectedBy(): TransportKind | undefined {
        return this.transport.kind;
    }

    /** It changes when the player travels. */
    get ticket(): string {
        return this.module.text(this.api.tactus_client_ticket(this.handle));
    }

    statistic(name: Statistic): number {
        return this.api.tactus_client_statistic(this.handle, this.module.lendText(name));
    }

    /** While it is on, the client counts its bytes and its mispredictions, from zero. */
    setProfiling(isOn: boolean): void {
        this.isProfiling = isOn;
        this.api.tactus_client_set_profiling(this.handle, Number(isOn));
    }

    profile(): Profile {
        return readProfile(this.module, this.handle);
    }

    // What the player does. Each is false if it was not taken.

    setInput(input: Partial<Game["input"]>): boolean {
        const record = this.records.write(this.records.typeOf(Role.input, "input"), input);
        return this.api.tactus_client_set_input(this.handle, record) !== 0;
    }

    send<Name extends keyof Game["commands"]>(name: Name, data: Game["commands"][Name]): boolean {
        const record = this.records.write(this.records.typeOf(Role.command, name), data);
        return this.api.tactus_client_send(this.handle, record) !== 0;
    }

    /** Sent once, for what is soon of no use, such as voice or a ping on the map. */
    sendUnreliably<Name extends keyof Game["commands"]>(
        name: Name,
        data: Game["commands"][Name],
    ): boolean {
        const record = this.records.write(this.records.typeOf(Role.command, name), data);
        return this.api.tactus_client_send_unreliably(this.handle, record) !== 0;
    }

    edit<Name extends Kind<Game>>(kind: Name, { id, state }: Of<Game, Name>): boolean {
        const record = this.records.write(this.records.typeOf(Role.entity, kind), state);
        return this.api.tactus_client_edit(this.handle, id, record) !== 0;
    }

    setInterpolation(isOn: boolean): void {
        this.api.tactus_client_set_interpolation(this.handle, Number(isOn));
    }

    /** Those that the scene has reached since the last call. */
    *events(): Generator<GameEvent<Game>> {
        const poll = () => this.api.tactus_client_poll_event(this.handle, this.records.handle);
        for (let source = poll(); source !== 0; source = poll()) {
            const { name, value } = this.records.read();
            yield { name, data: value, isEffect: source === EFFECT } as GameEvent<Game>;
        }
    }

    // The scene.

    get step(): number {
        return this.api.tactus_client_step(this.handle);
    }

    get seat(): number {
        return this.api.tactus_client_seat(this.handle);
    }

    /** The id of the player's own entity, or of the one that a spectator watches. Zero is none. */
    get avatar(): number {
        return this.api.tactus_client_avatar(this.handle) >>> 0;
    }

    all<Name extends Kind<Game>>(kind: Name): Of<Game, Name>[] {
        const type = this.records.typeOf(Role.entity, kind);
        const ids = this.module.list(
            4,
            (out, room) => this.api.tactus_client_entities(this.handle, type, out, room),
            (view) => view.getUint32(0, true),
        );
        return ids.flatMap((id) => this.find(kind, id) ?? []);
    }

    /** As it is to be drawn: predicted or interpolated. */
    find<Name extends Kind<Game>>(kind: Name, id: number): Of<Game, Name> | undefined {
        return this.entity(this.api.tactus_client_read, kind, id);
    }

    /** As the server last said that it was. */
    confirmed<Name extends Kind<Game>>(kind: Name, id: number): Of<Game, Name> | undefined {
        return this.entity(this.api.tactus_client_read_confirmed, kind, id);
    }

    hasLeftView(id: number): boolean {
        return this.api.tactus_client_has_left_view(this.handle, id) !== 0;
    }

    /** Where it is to be drawn, in the level's space. An attached entity's fields are relative. */
    pose(id: number): Pose | undefined {
        const out = this.module.scratch(geometry.POSE.whole);
        const isPlaced = this.api.tactus_client_pose(this.handle, id, out);
        return isPlaced ? geometry.poseIn(this.module.view(out)) : undefined;
    }

    /** The id of what it is attached to, as drawn. Zero is none. */
    parent(id: number): number {
        return this.api.tactus_client_parent(this.handle, id) >>> 0;
    }

    /**
     * As drawn, which is where the server rewinds them to for a shot fired now. They are in the
     * level's space. A capsule or a turned box is given as the box that encloses it.
     */
    hitboxes(id: number): Shape[] {
        return this.shapes((handle, out, room) =>
            this.api.tactus_client_hitboxes(handle, id, out, room),
        );
    }

    /** The same hitboxes in the same order, each in its exact shape. */
    turnedHitboxes(id: number): TurnedHitbox[] {
        return this.module.list(
            geometry.TURNED_HITBOX.whole,
            (out, room) => this.api.tactus_client_turned_hitboxes(this.handle, id, out, room),
            geometry.turnedHitboxIn,
        );
    }

    // The map.

    /**
     * Before the first update: a file from `pack MAP -o FOLDER` or from `mapFile`, which then needs
     * no download. False, with a `problem`, if it is no map of this build of the game.
     */
    addMap(file: Uint8Array): boolean {
        const address = this.api.malloc(file.length);
        this.module.bytes(address, file.length).set(file);
        const isAdded = this.api.tactus_client_add_map(this.handle, address, file.length) !== 0;
        this.api.free(address);
        if (isAdded) {
            this.addedMaps.add(file);
        }
        return isAdded;
    }

    /** The map that it is on, for a cache of your own. Empty until there is a scene. */
    mapFile(): Uint8Array {
        return this.module.copy(1, (out, room) =>
            this.api.tactus_client_map_file(this.handle, out, room),
        );
    }

    get mapName(): string {
        return this.module.text(this.api.tactus_client_map_name(this.handle));
    }

    get stepsPerSecond(): number {
        return this.api.tactus_client_steps_per_second(this.handle);
    }

    rules(): Game["rules"] | undefined {
        const isRead = this.api.tactus_client_read_rules(this.handle, this.records.handle);
        return isRead ? (this.records.read().value as Game["rules"]) : undefined;
    }

    solids(): Shape[] {
        return this.shapes(this.api.tactus_client_solids);
    }

    surfaces(): Shape[] {
        return this.shapes(this.api.tactus_client_surfaces);
    }

    /** Of all the level's meshes, as a vertex buffer takes them: nine numbers for each. */
    triangles(): Float32Array {
        const bytes = this.module.copy(TRIANGLE_BYTES, (out, room) =>
            this.api.tactus_client_triangles(this.handle, out, room),
        );
        return new Float32Array(bytes.buffer);
    }

    markers(): Marker[] {
        return this.module.list(
            24,
            (out, room) => this.api.tactus_client_markers(this.handle, out, room),
            (view) => ({
                position: vectorAt(view, 0),
                yaw: view.getFloat32(12, true),
                type: this.module.text(view.getUint32(16, true)),
                name: this.module.text(view.getUint32(20, true)),
            }),
        );
    }

    levelFile(name: string): Uint8Array {
        return this.module.copy(1, (out, room) =>
            this.api.tactus_client_level_file(this.handle, this.module.lendText(name), out, room),
        );
    }

    // These know the level's solids and meshes, and no entity.

    raycast(origin: Vector, direction: Vector, range: number): Contact | undefined {
        return geometry.raycast(this.module, this.handle, origin, direction, range);
    }

    /** What the capsule touches at the start stops it only if it would go deeper. */
    sweep(capsule: Capsule, displacement: Vector): Contact | undefined {
        return geometry.sweep(this.module, this.handle, capsule, displacement);
    }

    overlaps(capsule: Capsule): boolean {
        return geometry.overlaps(this.module, this.handle, capsule);
    }

    /** Moves it on, in place, by up to a second. False if it was left as it is. */
    walk(character: Character, elapsedSeconds: number): boolean {
        return geometry.walk(this.module, this.handle, character, elapsedSeconds);
    }

    // For a spectator.

    get isSpectator(): boolean {
        return this.statistic("kept_s") >= 0;
    }

    watch(seat: number): void {
        this.api.tactus_client_watch(this.handle, seat);
    }

    seek(secondsBehind: number): void {
        this.api.tactus_client_seek(this.handle, secondsBehind);
    }

    setSpeed(speed: number): void {
        this.api.tactus_client_set_speed(this.handle, speed);
    }

    private receive(bytes: Uint8Array): void {
        this.heardAt = performance.now();
        const address = this.module.lend(bytes);
        this.api.tactus_client_receive(this.handle, address, bytes.length, seconds());
        if (this.heardAt - this.updatedAt > UNATTENDED_MS) {
            this.update();
        }
    }

    private flush(): void {
        const out = this.module.scratch(DATAGRAM.whole);
        while (this.api.tactus_client_next_datagram(this.handle, out)) {
            const view = this.module.view(out);
            const size = view.getInt32(DATAGRAM.size, true);
            const bytes = this.module.bytes(out + DATAGRAM.bytes, size).slice();
            const port = view.getInt32(DATAGRAM.port, true);
            this.transport.send(addressText(view, port, this.directions.names), bytes);
        }
    }

    private renew(renewTicket: () => Promise<string>): void {
        const askedAt = (this.heardAt = performance.now());
        const reopen = (ticket: string) => {
            if (this.heardAt === askedAt && this.state !== "closed") {
                this.directions = directionsIn(ticket);
                this.api.tactus_client_destroy(this.handle);
                this.handle = this.api.tactus_client_open(this.module.lendText(ticket), seconds());
                this.setProfiling(this.isProfiling);
                this.addedMaps.forEach((file) => this.addMap(file));
            }
        };
        // A backend that cannot say yet is asked again.
        renewTicket().then(reopen, () => undefined);
    }

    private entity<State>(read: Api["tactus_client_read"], kind: PropertyKey, id: number) {
        const record = this.records.handle;
        const { name, value } = read(this.handle, id, record) ? this.records.read() : {};
        if (name !== kind) {
            return undefined;
        }
        const owner = this.api.tactus_record_owner(record);
        return { id, owner, team: this.api.tactus_record_team(record), state: value as State };
    }

    private shapes(list: (handle: number, out: number, room: number) => number): Shape[] {
        return this.module.list(
            32,
            (out, room) => list(this.handle, out, room),
            (view) => ({
                from: vectorAt(view, 0),
                to: vectorAt(view, 12),
                isSphere: view.getInt32(24, true) !== 0,
                part: view.getInt32(28, true),
            }),
        );
    }
}
