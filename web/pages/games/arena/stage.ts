// arena, in the first person.
import { type Entity, NOBODY, type Vector } from "@tactus/client";
import * as three from "three";
import { type Game, type Player, build } from "../../generated/arena";
import { type GamePage, type Stage, type StageParts, shown } from "../../play/stage";
import { allConfirmed, timeUntil } from "../../play/stage";
import { colourOf } from "../../shared/dom";
import { Aim } from "../three/aim";
import { Cast } from "../three/cast";
import { makeGhost } from "../three/markings";
import { Screen } from "../three/screen";
import { place } from "../three/space";
import { Traces } from "../three/traces";
import { makePickup, makePlayer, makeRifle } from "./figures";
import { buildLevel } from "./level";

const EYE_HEIGHT = 1.62;
const { degToRad } = three.MathUtils;

class ArenaStage implements Stage {
    private readonly scene = new three.Scene();
    private readonly camera = new three.PerspectiveCamera(75, 1, 0.05, 400);
    private readonly screen: Screen;
    private readonly rifle = makeRifle();
    private readonly players = new Cast(this.scene);
    private readonly ghosts = new Cast(this.scene);
    private readonly pickups = new Cast(this.scene);
    private readonly traces = new Traces(this.scene);
    private readonly aim: Aim;
    private readonly shotCounts = new Map<number, number>();
    private wasAlive = false;
    private recoil = 0;
    private age = 0;

    constructor(private readonly parts: StageParts<Game>) {
        this.screen = new Screen(parts.canvas);
        this.aim = new Aim(parts.canvas, parts.keys, !parts.client.isSpectator);
        this.camera.rotation.order = "YXZ";
        this.scene.add(this.camera.add(this.rifle));
        buildLevel(this.scene, parts.client.solids(), this.screen.isStrong);
        document.body.classList.add("first-person");
    }

    steer(): void {
        const { client, keys } = this.parts;
        client.setInput({
            forward: keys.axis(["KeyS"], ["KeyW"]),
            right: keys.axis(["KeyA"], ["KeyD"]),
            yaw: this.aim.yaw,
            pitch: this.aim.pitch,
            jump: keys.wasPressed("Space"),
            fire: keys.isHeld("Mouse0", "KeyF"),
        });
        // A press is judged against this scene, and the next update moves it on.
        if (keys.isHeld("Mouse0", "KeyF")) {
            const others = client.all("player").filter(({ id }) => id !== client.avatar);
            this.traces.remember(others.map(({ id }) => ({ id, shapes: client.hitboxes(id) })));
        }
    }

    draw(seconds: number): void {
        const { client } = this.parts;
        this.age += seconds;
        const players = shown(this.parts, "player");
        const self = players.find(({ id }) => id === client.avatar)?.state;

        this.aim.turnByKeys(seconds);
        this.look(self, seconds);
        this.fillHud(self);
        this.takeEvents();
        this.drawPlayers(players);
        this.drawPickups();
        this.traces.fade(seconds);
        this.screen.show(this.scene, this.camera, seconds);
    }

    private look(self: Player | undefined, seconds: number): void {
        this.rifle.visible = self?.alive ?? false;
        if (!self) {
            return;
        }
        if (this.parts.client.isSpectator) {
            Object.assign(this.aim, { yaw: self.yaw, pitch: self.pitch });
        } else if (self.alive && !this.wasAlive) {
            // Towards the middle, where the fight is.
            const yaw = three.MathUtils.radToDeg(Math.atan2(-self.position.x, -self.position.z));
            Object.assign(this.aim, { yaw, pitch: 0 });
        }
        this.wasAlive = self.alive;
        this.camera.position.copy(place(self.position)).y += self.alive ? EYE_HEIGHT : 0.4;
        this.camera.rotation.set(degToRad(this.aim.pitch), -degToRad(this.aim.yaw), 0);
        this.recoil = Math.max(this.recoil - 6 * seconds, 0);
        this.rifle.position.z = -0.45 + 0.06 * this.recoil;
    }

    private fillHud(self: Player | undefined): void {
        const { client, hud } = this.parts;
        const standings = client.all("score").map(({ owner, state }) => ({
            seat: owner,
            name: state.name,
            score: state.kills,
            note: `${state.deaths} down`,
        }));
        hud.setScores(standings, client.seat);
        const round = allConfirmed(client, "round")[0]?.state;
        const winner = standings.find(({ seat }) => seat === round?.winner);
        if (winner) {
            hud.setResult(`${winner.name} wins`);
        } else if (round?.started) {
            const goal = `First to ${client.rules()?.score_limit}`;
            hud.setRound(`${goal} · ${timeUntil(client, round.ends_at)}`);
        }
        hud.setBanner(self && !self.alive ? "Respawning…" : this.aim.hint);
        const full = client.rules()?.max_health ?? 1;
        hud.setVitals(
            self && !client.isSpectator
                ? { health: self.health, full, supplies: `${self.ammo} rounds` }
                : undefined,
        );
    }

    private takeEvents(): void {
        const { client, hud, lens } = this.parts;
        for (const { name, data } of client.events()) {
            if (name === "tracer") {
                lens.shots++;
                this.shoot(place(data.to), colourOf(client.seat, 80));
                if (lens.showsHitboxes) {
                    this.traces.showRewound(place(data.from), place(data.to));
                }
            } else if (name === "hit" && data.shooter === client.avatar) {
                lens.hits++;
                this.traces.confirm(data.victim);
                hud.flash("struck");
            } else if (name === "hit") {
                hud.flash("wounded");
            } else if (name === "death" && data.killer === NOBODY) {
                hud.announce(data.victim, " fell");
            } else if (name === "death") {
                hud.announce(data.killer, " shot ", data.victim);
            } else if (name === "said") {
                hud.addChat(data.speaker, data.text);
            }
        }
    }

    private shoot(to: three.Vector3, colour: string): void {
        this.recoil = 1;
        this.camera.updateMatrixWorld();
        this.traces.addTracer(this.rifle.localToWorld(new three.Vector3(0, 0, -0.4)), to, colour);
    }

    private drawPlayers(players: Entity<Player>[]): void {
        const { client, hud, lens } = this.parts;
        const pose = (figure: three.Object3D, position: Vector, yaw: number) => {
            figure.position.copy(place(position));
            figure.rotation.y = -degToRad(yaw);
        };
        for (const { id, owner, state } of players.filter((player) => player.state.alive)) {
            const hasFired = state.shots !== (this.shotCounts.get(id) ?? state.shots);
            this.shotCounts.set(id, state.shots);
            if (hasFired && (id !== client.avatar || client.isSpectator)) {
                this.traceShot(state, colourOf(owner, 75));
            }
            const name = hud.roster.find(({ seat }) => seat === owner)?.name;
            if (id !== client.avatar && name !== undefined) {
                const figure = this.players.get(id, () => makePlayer(colourOf(owner), name));
                pose(figure, state.position, state.yaw);
                figure.getObjectByName("arms")!.rotation.x = degToRad(state.pitch);
            }
            const server = lens.showsGhosts ? client.confirmed("player", id)?.state : undefined;
            if (server) {
                pose(this.ghosts.get(id, makeGhost), server.position, server.yaw);
            }
        }
        this.players.dismissUnused();
        this.ghosts.dismissUnused();
    }

    private traceShot({ position, yaw, pitch }: Player, colour: string): void {
        const from = place(position).add(new three.Vector3(0, EYE_HEIGHT - 0.3, 0));
        const turn = new three.Euler(degToRad(pitch), -degToRad(yaw), 0, "YXZ");
        const to = new three.Vector3(0, 0, -60).applyEuler(turn).add(from);
        this.traces.addTracer(from, to, colour);
    }

    private drawPickups(): void {
        for (const { id, state } of this.parts.client.all("pickup")) {
            if (state.available) {
                const figure = this.pickups.get(id, () => makePickup(state.supply === 0));
                figure.position.copy(place(state.position)).y += 0.7 + 0.1 * Math.sin(3 * this.age);
                figure.rotation.y = 2 * this.age;
            }
        }
        this.pickups.dismissUnused();
    }
}

export const page: GamePage<Game> = {
    build,
    controls: [
        ["W A S D", "move"],
        ["Mouse, arrows", "aim"],
        ["Click, F", "fire"],
        ["Space", "jump"],
        ["Esc", "free the mouse"],
    ],
    touch: {
        moves: "stick",
        buttons: [
            ["KeyF", "Fire"],
            ["Space", "Jump"],
        ],
    },
    chatBytes: 64,
    needsWebGl: true,
    makeStage: (parts) => new ArenaStage(parts),
};
