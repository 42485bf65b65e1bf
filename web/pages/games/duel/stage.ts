// duel, from the side.
import { type Entity, NOBODY } from "@tactus/client";
import { type Fighter, type Game, build } from "../../generated/duel";
import { GHOST_COLOUR, type GamePage, type Stage, type StageParts, shown } from "../../play/stage";
import { allConfirmed, timeUntil } from "../../play/stage";
import { colourOf } from "../../shared/dom";
import { Moments, SideView } from "../side_view";
import { BODY, drawDojo, drawFighter, drawNames } from "./art";

const Phase = { warmUp: 0, fight: 1, interval: 2 };

class DuelStage implements Stage {
    private readonly moments = new Moments();

    constructor(private readonly parts: StageParts<Game>) {}

    steer(): void {
        const { client, keys } = this.parts;
        client.setInput({
            walk: keys.axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
            guard: keys.isHeld("KeyS", "ArrowDown"),
            jump: keys.wasPressed("Space", "KeyW", "ArrowUp"),
            punch: keys.wasPressed("KeyJ"),
            kick: keys.wasPressed("KeyK"),
            cast: keys.wasPressed("KeyL"),
        });
    }

    draw(seconds: number): void {
        const { client, canvas, lens } = this.parts;
        const rules = client.rules()!;
        const fighters = shown(this.parts, "fighter");
        this.fillHud(fighters, rules);
        this.takeEvents(fighters);

        const isUpright = canvas.clientHeight > canvas.clientWidth;
        const wide = rules.stage_width + (isUpright ? 1.5 : 7);
        const tall = (wide * canvas.clientHeight) / canvas.clientWidth;
        const view = new SideView(canvas, { x: 0, y: isUpright ? 2 : tall / 5 }, tall);
        drawDojo(view, rules.stage_width);
        for (const { id, owner, state } of fighters) {
            drawFighter(view, state, colourOf(owner), client.step, state.health / rules.max_health);
            const server = lens.showsGhosts ? client.confirmed("fighter", id) : undefined;
            if (server) {
                view.outline(GHOST_COLOUR, server.state.position, BODY.halfWidth, BODY.height);
            }
        }
        for (const { owner, state } of shown(this.parts, "fireball")) {
            const { x, y } = state.position;
            for (const tail of [3, 2, 1, 0]) {
                const colour = tail === 0 ? "#fff" : colourOf(owner, 85 - 10 * tail);
                const radius = rules.fireball.reach * (1.1 - 0.2 * tail);
                view.disc(colour, x - 0.17 * tail * state.heading, y, radius);
            }
        }
        drawNames(
            view,
            fighters.map(({ state }) => state),
        );
        this.moments.draw(view, seconds);
    }

    private fillHud(fighters: Entity<Fighter>[], rules: Game["rules"]): void {
        const { client, hud } = this.parts;
        const standings = fighters.map(({ owner, state }) => ({
            seat: owner,
            name: state.name,
            score: state.wins,
            note: "rounds",
        }));
        hud.setScores(standings, client.seat);

        const bout = client.all("bout")[0]?.state;
        const self = fighters.find(({ id }) => id === client.avatar)?.state;
        const isFighting = bout?.phase === Phase.fight;
        const goal = `First to ${rules.rounds_to_win}`;
        hud.setRound(
            isFighting
                ? `${goal} · round ${bout.round} · ${timeUntil(client, bout.phase_ends_at)}`
                : goal,
        );
        const full = rules.max_health;
        hud.setVitals(
            self && !client.isSpectator ? { health: self.health, full, supplies: "" } : undefined,
        );
        const champion = allConfirmed(client, "fighter").find(
            ({ state }) => state.wins >= rules.rounds_to_win,
        );
        if (champion) {
            hud.setResult(`${champion.state.name} wins`);
        }
        const winner = standings.find(({ seat }) => seat === bout?.winner)?.name;
        if (bout?.phase === Phase.interval) {
            hud.setBanner(winner === undefined ? "A draw" : `${winner} takes the round`);
        } else {
            hud.setBanner(isFighting ? "" : "Get ready");
        }
    }

    private takeEvents(fighters: Entity<Fighter>[]): void {
        const { client, hud, lens } = this.parts;
        for (const { name, data } of client.events()) {
            if (name === "said") {
                hud.addChat(data.speaker, data.text);
            } else if (name === "swing" && data.attacker === client.seat) {
                lens.shots++;
            } else if (name === "round_over" && data.winner !== NOBODY) {
                hud.announce(data.winner, ` won round ${data.round}`);
            } else if (name === "hit") {
                lens.hits += data.attacker === client.seat ? 1 : 0;
                const victim = fighters.find(({ owner }) => owner === data.victim);
                const at = victim && client.confirmed("fighter", victim.id)?.state.position;
                const text = data.was_guarded ? "guarded" : `−${data.damage}`;
                this.moments.add(0.7, (view, gone) => {
                    if (at) {
                        view.label(text, at.x, at.y + 2.8 + gone, "#ffe28a", 20);
                    }
                });
            }
        }
    }
}

export const page: GamePage<Game> = {
    build,
    controls: [
        ["A D", "walk"],
        ["Space", "jump"],
        ["S", "guard"],
        ["J", "punch"],
        ["K", "kick"],
        ["L", "fireball"],
    ],
    touch: {
        moves: "sideways",
        buttons: [
            ["KeyJ", "Punch"],
            ["KeyK", "Kick"],
            ["KeyL", "Fireball"],
            ["Space", "Jump"],
            ["KeyS", "Guard"],
        ],
    },
    chatBytes: 64,
    needsWebGl: false,
    makeStage: (parts) => new DuelStage(parts),
};
