// outpost: in the first person, or from behind a truck.
import { type Entity, NOBODY } from "@tactus/client";
import * as three from "three";
import { type Game, type Soldier, build } from "../../generated/outpost";
import { type GamePage, type Stage, type StageParts, shown } from "../../play/stage";
import { Aim } from "../three/aim";
import { Cast } from "../three/cast";
import { makeGhost } from "../three/markings";
import { Screen } from "../three/screen";
import { place } from "../three/space";
import { Traces } from "../three/traces";
import { buildLevel } from "./level";
import { TruckFigure, makeGrenade, makeLift } from "./machines";
import { BLAST, DUST, IMPACT, MUZZLE_FLASH, Particles, WOUND } from "./particles";
import { type ScenePose, confirmedPose, eyeOf, facing, shownPose, yawOf } from "./poses";
import { Raiders } from "./raiders";
import { buildSky } from "./sky";
import { SoldierFigure } from "./soldier";
import { Status } from "./status";
import { teamOf } from "./teams";
import { View } from "./view";

const TRACER_COLOUR = "#ffe28a";
/** Where another's shot ended is not sent, so its tracer is this long. */
const TRACER_M = 70;
const DUST_PUFFS_PER_METRE = 1.2;

function put<Figure extends three.Object3D>(figure: Figure, pose?: ScenePose): Figure {
    figure.visible = pose !== undefined;
    if (pose) {
        figure.position.copy(pose.position);
        figure.quaternion.copy(pose.quaternion);
    }
    return figure;
}

class OutpostStage implements Stage {
    private readonly scene = new three.Scene();
    private readonly screen: Screen;
    private readonly sky: three.Object3D;
    private readonly aim: Aim;
    private readonly view: View;
    private readonly status: Status;
    private readonly soldiers = new Cast<SoldierFigure>(this.scene);
    private readonly trucks = new Cast<TruckFigure>(this.scene);
    private readonly props = new Cast(this.scene);
    private readonly ghosts = new Cast(this.scene);
    private readonly raiders = new Raiders(this.scene);
    private readonly particles = new Particles(this.scene);
    private readonly traces = new Traces(this.scene);
    private shotCounts = new Map<number, number>();
    private age = 0;

    constructor(private readonly parts: StageParts<Game>) {
        const { canvas, client, keys } = parts;
        this.screen = new Screen(canvas);
        this.sky = buildSky(this.scene, this.screen.isStrong);
        this.aim = new Aim(canvas, keys, !client.isSpectator);
        const solids = buildLevel(this.scene, client, this.screen.isStrong);
        this.view = new View(this.aim, solids, client.isSpectator);
        this.status = new Status(parts);
        this.scene.add(this.view.camera);
        canvas.oncontextmenu = (event) => event.preventDefault();
        document.body.classList.add("first-person");
    }

    steer(): void {
        const { client, keys, lens } = this.parts;
        const fire = keys.isHeld("Mouse0", "KeyF");
        client.setInput({
            forward: keys.axis(["KeyS"], ["KeyW"]),
            right: keys.axis(["KeyA"], ["KeyD"]),
            yaw: this.aim.yaw,
            pitch: this.aim.pitch,
            crouch: keys.isHeld("KeyC", "ShiftLeft"),
            jump: keys.wasPressed("Space"),
            fire,
            lob: keys.wasPressed("Mouse2", "KeyG"),
            use: keys.wasPressed("KeyE"),
        });
        // A press is judged against this scene, and the next update moves it on.
        if (fire && lens.showsHitboxes) {
            const others = [...client.all("soldier"), ...client.all("raider")].filter(
                ({ id }) => id !== client.avatar,
            );
            this.traces.remember(others.map(({ id }) => ({ id, shapes: client.hitboxes(id) })));
        }
    }

    draw(seconds: number): void {
        const { client } = this.parts;
        this.age += seconds;
        const soldiers = shown(this.parts, "soldier");
        const self = soldiers.find(({ id }) => id === client.avatar);
        const pose = self && shownPose(this.parts, self);

        this.aim.turnByKeys(seconds);
        if (pose) {
            this.view.follow(self, pose, seconds);
        }
        this.sky.position.copy(this.view.camera.position);
        document.body.classList.toggle("driving", this.view.isChasing);
        this.status.show(self, this.aim.hint);

        this.takeEvents();
        this.traceShots(soldiers);
        this.drawSoldiers(soldiers, self?.team, seconds);
        this.drawMachines(seconds);
        this.raiders.draw(client.all("raider"), this.age);
        this.particles.draw(seconds);
        this.traces.fade(seconds);
        this.screen.show(this.scene, this.view.camera, seconds);
    }

    private takeEvents(): void {
        const { client, hud, lens } = this.parts;
        for (const { name, data } of client.events()) {
            if (name === "tracer") {
                lens.shots++;
                this.traces.addTracer(this.view.fire(), place(data.to), TRACER_COLOUR);
                this.particles.add(IMPACT, place(data.to));
                if (lens.showsHitboxes) {
                    this.traces.showRewound(place(data.from), place(data.to));
                }
            } else if (name === "hit" && data.victim === client.avatar) {
                hud.flash("wounded");
            } else if (name === "hit" && data.attacker === client.avatar) {
                lens.hits++;
                this.confirmHit(data.victim);
            } else if (name === "blast") {
                this.particles.add(BLAST, place(data.position));
                this.view.feelBlast(place(data.position));
            } else if (name === "death" && data.killer === NOBODY) {
                hud.announce(data.victim, " died");
            } else if (name === "death") {
                hud.announce(data.killer, " killed ", data.victim);
            }
        }
    }

    private confirmHit(victim: number): void {
        this.traces.confirm(victim);
        this.parts.hud.flash("struck");
        const feet = this.parts.client.pose(victim)?.position;
        if (feet) {
            this.particles.add(WOUND, place({ ...feet, y: feet.y + 1.1 }));
        }
    }

    /** The player's own shots come as effects instead. */
    private traceShots(soldiers: Entity<Soldier>[]): void {
        const { client } = this.parts;
        for (const soldier of soldiers) {
            const { id, state } = soldier;
            const hasFired = state.shots !== (this.shotCounts.get(id) ?? state.shots);
            const isOwn = id === client.avatar;
            const pose =
                hasFired && (!isOwn || client.isSpectator) && shownPose(this.parts, soldier);
            if (pose) {
                const [eye, aim] = [eyeOf(state, pose), facing(yawOf(pose), state.pitch)];
                const ahead = (x: number, y: number, metres: number) =>
                    new three.Vector3(x, y, -metres).applyQuaternion(aim).add(eye);
                const muzzle = isOwn ? this.view.fire() : ahead(0.14, -0.25, 1);
                this.traces.addTracer(muzzle, ahead(0, 0, TRACER_M), TRACER_COLOUR);
                this.particles.add(isOwn ? [] : MUZZLE_FLASH, muzzle);
            }
        }
        this.shotCounts = new Map(soldiers.map(({ id, state }) => [id, state.shots]));
    }

    private drawSoldiers(
        soldiers: Entity<Soldier>[],
        ownTeam: number | undefined,
        seconds: number,
    ): void {
        const { client, hud, lens } = this.parts;
        for (const soldier of soldiers.filter(({ state }) => state.alive)) {
            const { id, owner, team, state } = soldier;
            const isOwn = id === client.avatar;
            if (!isOwn || this.view.isChasing) {
                const isNamed = team === ownTeam && !isOwn;
                const name = isNamed
                    ? hud.roster.find(({ seat }) => seat === owner)?.name
                    : undefined;
                // A seat can change hands, and with that its name and its team.
                const figure = this.soldiers.get(
                    `${id} ${team} ${name}`,
                    () => new SoldierFigure(teamOf(soldier).colour, name),
                );
                put(figure, shownPose(this.parts, soldier)).act(state, seconds);
                figure.showNameTo(this.view.camera);
            }
            if (lens.showsGhosts) {
                put(this.ghosts.get(id, makeGhost), confirmedPose(client, id));
            }
        }
        this.soldiers.dismissUnused();
        this.ghosts.dismissUnused();
    }

    private drawMachines(seconds: number): void {
        const { client } = this.parts;
        for (const truck of client.all("truck")) {
            const figure = this.trucks.get(truck.id, () => new TruckFigure());
            put(figure, shownPose(this.parts, truck)).roll(seconds);
            if (Math.random() < DUST_PUFFS_PER_METRE * figure.speed * seconds) {
                const wheel = new three.Vector3(Math.random() < 0.5 ? -1 : 1, 0.2, 1.9);
                this.particles.add(DUST, figure.localToWorld(wheel));
            }
        }
        for (const lift of client.all("lift")) {
            put(this.props.get(lift.id, makeLift), shownPose(this.parts, lift));
        }
        for (const { id, state } of client.all("grenade")) {
            const figure = this.props.get(id, makeGrenade);
            figure.position.copy(place(state.position));
            figure.rotation.set(2 * state.position.z, 0, 2 * state.position.x);
        }
        this.trucks.dismissUnused();
        this.props.dismissUnused();
    }
}

export const page: GamePage<Game> = {
    build,
    controls: [
        ["W A S D", "move, drive"],
        ["Mouse, arrows", "aim"],
        ["Click, F", "fire"],
        ["Right click, G", "grenade"],
        ["Space", "jump"],
        ["C, Shift", "crouch"],
        ["E", "get in or out"],
        ["Esc", "free the mouse"],
    ],
    touch: {
        moves: "stick",
        buttons: [
            ["KeyF", "Fire"],
            ["Space", "Jump"],
            ["KeyC", "Crouch"],
            ["KeyG", "Grenade"],
            ["KeyE", "Use"],
        ],
    },
    chatBytes: 0,
    needsWebGl: true,
    makeStage: (parts) => new OutpostStage(parts),
};
