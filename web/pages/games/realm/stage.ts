// realm, from the side.
import type { Entity, Marker, Shape, Vector } from "@tactus/client";
import { type Game, type Hero, type Mob, build } from "../../generated/realm";
import { type GamePage, type Stage, type StageParts, shown } from "../../play/stage";
import { GHOST_COLOUR, HIT_COLOUR, REWOUND_COLOUR } from "../../play/stage";
import { isTouchScreen } from "../../play/touch";
import { colourOf } from "../../shared/dom";
import { Moments, SideView } from "../side_view";
import { HERO, drawHero, drawLand, drawMob, drawPortal, drawSign, halfWidthOf } from "./art";
import { bank } from "./bank";
import { Signs } from "./signs";

const PORTAL_REACH = 1.5;
const PORTAL_REST_S = 5;
/** The least of the world that is on screen, in metres. */
const SEEN = { wide: 14, tall: 16 };
const distance = (one: Vector, other: Vector) => Math.hypot(one.x - other.x, one.y - other.y);

class RealmStage implements Stage {
    private readonly solids: Shape[];
    private readonly surfaces: Shape[];
    private readonly portals: Marker[];
    private readonly signs: Signs;
    private readonly moments = new Moments();
    private readonly strides = new Map<number, { x: number; facing: number }>();
    private readonly camera = { x: NaN, y: NaN };
    /** The mob that was last aimed at, as it was on screen then. */
    private target?: Entity<Mob>;
    private age = 0;

    constructor(private readonly parts: StageParts<Game>) {
        this.solids = parts.client.solids();
        this.surfaces = parts.client.surfaces();
        this.portals = parts.client.markers().filter(({ type }) => type === "portal");
        this.signs = new Signs(parts);
    }

    steer(): void {
        const { client, keys } = this.parts;
        const self = client.find("hero", client.avatar)?.state;
        const attack = keys.isHeld("KeyF", "KeyJ");
        if (attack && self) {
            const range = (mob: Entity<Mob>) => distance(mob.state.position, self.position);
            const living = client.all("mob").filter(({ state }) => state.health > 0);
            [this.target] = living.sort((one, other) => range(one) - range(other));
        }
        if (self && keys.wasPressed("KeyF", "KeyJ")) {
            this.swing();
        }
        if (keys.wasPressed("KeyB")) {
            this.bankGold(self);
        }
        if (keys.wasPressed("KeyE")) {
            this.signs.write();
        }
        client.setInput({
            walk: keys.axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
            jump: keys.wasPressed("Space", "KeyW", "ArrowUp"),
            enter: keys.wasPressed("KeyE"),
            attack,
            target: attack ? this.target?.id : 0,
        });
    }

    draw(seconds: number): void {
        const { client, canvas, lens } = this.parts;
        this.age += seconds;
        const heroes = shown(this.parts, "hero");
        const self = heroes.find(({ id }) => id === client.avatar)?.state;
        if (self) {
            const ease = Number.isNaN(this.camera.y) ? 1 : Math.min(6 * seconds, 1);
            this.camera.x = self.position.x;
            this.camera.y = (this.camera.y || 0) * (1 - ease) + (self.position.y + 2.5) * ease;
        }
        this.fillHud(heroes, self);
        this.takeEvents();

        const tall = Math.max(SEEN.tall, (SEEN.wide * canvas.clientHeight) / canvas.clientWidth);
        const view = new SideView(canvas, { x: this.camera.x || 0, y: this.camera.y || 0 }, tall);
        drawLand(view, this.solids, this.surfaces);
        this.portals.forEach((portal) => drawPortal(view, portal, this.age));
        client.all("sign").forEach(({ state }) => drawSign(view, state));
        for (const { state } of client.all("loot").filter((loot) => loot.state.gold > 0)) {
            const y = state.position.y + 0.4 + 0.08 * Math.sin(4 * this.age + state.position.x);
            view.disc("#c98a1b", state.position.x, y, 0.22);
            view.disc("#ffd95a", state.position.x, y, 0.16);
        }
        const rules = client.rules()!;
        for (const { id, state } of client.all("mob").filter((mob) => mob.state.health > 0)) {
            const full = state.is_boss ? rules.boss_health : rules.mob_health;
            drawMob(view, state, state.health / full, this.age + id);
        }
        for (const { id, owner, state } of heroes) {
            drawHero(view, state, colourOf(owner), this.facingOf(id, state.position.x));
            const server = lens.showsGhosts ? client.confirmed("hero", id) : undefined;
            if (server) {
                view.outline(GHOST_COLOUR, server.state.position, HERO.halfWidth, HERO.height);
            }
        }
        this.moments.draw(view, seconds);
    }

    private bankGold(self?: Hero): void {
        const { client, hud } = this.parts;
        if (client.send("bank", {}) && self?.belongings.gold === 0) {
            hud.announce("You carry no gold to bank");
        }
    }

    private facingOf(id: number, x: number): number {
        const last = this.strides.get(id) ?? { x, facing: 1 };
        const facing = Math.abs(x - last.x) > 0.01 ? Math.sign(x - last.x) : last.facing;
        this.strides.set(id, { x, facing });
        return facing;
    }

    private swing(): void {
        const { client } = this.parts;
        this.moments.add(0.18, (view, gone) => {
            const at = client.find("hero", client.avatar)?.state.position;
            const facing = this.strides.get(client.avatar)?.facing ?? 1;
            const [across, up] = [Math.cos(1.2 - 2 * gone), Math.sin(1.2 - 2 * gone)];
            if (at) {
                const tip: [number, number] = [at.x + 1.4 * facing * across, at.y + 0.7 + 1.4 * up];
                view.line("#f4f7ff", 0.1, [at.x + 0.3 * facing, at.y + 0.7], tip);
            }
        });
    }

    private fillHud(heroes: Entity<Hero>[], self?: Hero): void {
        const { client, hud } = this.parts;
        // What others carry is theirs alone to know, so they are only listed.
        const standings = heroes.map(({ id, owner, state }) => ({
            seat: owner,
            name: state.name,
            score: id === client.avatar && !client.isSpectator ? state.belongings.kills : undefined,
            note: id === client.avatar && !client.isSpectator ? "kills" : "nearby",
        }));
        hud.setScores(standings, client.seat);
        const isPlayer = self !== undefined && !client.isSpectator;
        const full = client.rules()?.hero_health ?? 1;
        if (isPlayer) {
            bank.poll();
            const { health, gold } = self.belongings;
            hud.setVitals({ health, full, supplies: `${gold} gold · ${bank.balance} banked` });
        } else {
            hud.setVitals();
        }
        const portal = this.portals.find(
            ({ position }) => isPlayer && distance(position, self.position) < PORTAL_REACH,
        );
        const mustWait = this.age < PORTAL_REST_S && client.reason.name === "travelled";
        const offer = mustWait
            ? "The portal is recharging"
            : `${isTouchScreen() ? "Tap Use" : "Press E"} to travel to ${portal?.name}`;
        hud.setBanner(portal ? offer : "");
        this.signs.show(self?.position, isPlayer && !portal);
    }

    private takeEvents(): void {
        const { client, hud, lens } = this.parts;
        for (const { name, data } of client.events()) {
            if (name === "said") {
                hud.addChat(client.find("hero", data.hero)?.owner ?? -1, data.text);
            } else if (name === "blow" && this.target) {
                lens.shots++;
                this.showBlow(this.target);
            } else if (name === "slain") {
                hud.announce(data.slayer, " slew a monster");
            } else if (name === "fell") {
                hud.flash("wounded");
                hud.announce(client.seat, " fell, and lost half their gold");
            } else if (name === "banked") {
                bank.deposit(data.gold);
                hud.announce(client.seat, ` banked ${data.gold} gold`);
            } else if (name === "meteor") {
                hud.announce("A meteor has struck, and left gold");
                const { x, y } = data.position;
                this.moments.add(2, (view, gone) => view.disc("#ffb547", x, y, 8 * gone));
            }
        }
    }

    /** It turns green once the server's own copy of the mob is the worse for it. */
    private showBlow({ id, state }: Entity<Mob>): void {
        const { client, lens } = this.parts;
        const before = client.confirmed("mob", id)?.state.health ?? 0;
        let hasCounted = false;
        this.moments.add(1.2, (view) => {
            if (!hasCounted && (client.confirmed("mob", id)?.state.health ?? before) < before) {
                hasCounted = true;
                lens.hits++;
            }
            if (lens.showsHitboxes) {
                const half = halfWidthOf(state);
                view.outline(
                    hasCounted ? HIT_COLOUR : REWOUND_COLOUR,
                    state.position,
                    half,
                    2 * half,
                );
            }
        });
    }
}

export const page: GamePage<Game> = {
    build,
    controls: [
        ["A D", "walk"],
        ["Space", "jump"],
        ["F", "attack"],
        ["E", "use a portal or a sign"],
        ["B", "bank your gold"],
    ],
    touch: {
        moves: "sideways",
        buttons: [
            ["Space", "Jump"],
            ["KeyF", "Attack"],
            ["KeyE", "Use"],
            ["KeyB", "Bank"],
        ],
    },
    chatBytes: 120,
    needsWebGl: false,
    makeStage: (parts) => new RealmStage(parts),
};
