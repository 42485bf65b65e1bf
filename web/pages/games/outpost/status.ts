// What outpost puts on the HUD: health, the teams' points, the clock, and the prompt at a truck.
import type { Entity } from "@tactus/client";
import type { Game, Round, Soldier } from "../../generated/outpost";
import { type StageParts, allConfirmed, timeUntil } from "../../play/stage";
import { el, setText } from "../../shared/dom";
import { place } from "../three/space";
import { TEAMS, type Team, teamOf } from "./teams";

const FULL_HEALTH = 100;
/** The game's `boarding_reach`. */
const BOARDING_M = 4.5;

function teamPanel({ name, light }: Team) {
    const [points, bar] = [el("b"), el("progress", { ariaLabel: `${name}'s points` })];
    const element = el("div", "team", name.toUpperCase(), points, bar);
    element.style.color = light;
    return { element, points, bar };
}

function resultOf({ points: [west = 0, east = 0] }: Round): string {
    return west === east ? "A draw" : `The ${TEAMS[west > east ? 0 : 1].name} wins`;
}

export class Status {
    private readonly teams = [teamPanel(TEAMS[0]), teamPanel(TEAMS[1])] as const;
    private readonly clock = el("time");

    constructor(private readonly parts: StageParts<Game>) {
        const [west, east] = this.teams;
        parts.hud.setRound([west.element, this.clock, east.element]);
    }

    /** `hint` is for the banner, when that has nothing else to say. */
    show(self: Entity<Soldier> | undefined, hint: string): void {
        const { client, hud } = this.parts;
        const standings = client.all("score").map((score) => ({
            seat: score.owner,
            name: score.state.name,
            score: score.state.kills,
            note: `${score.state.deaths} down`,
            colour: teamOf(score).light,
        }));
        hud.setScores(standings, client.seat);

        const round = client.all("round")[0]?.state;
        if (round) {
            this.showRound(round);
        }
        const newest = allConfirmed(client, "round")[0]?.state;
        if (newest?.over) {
            hud.setResult(resultOf(newest));
        }
        const isDead = self?.state.alive === false;
        hud.setBanner(isDead ? "Respawning…" : hint);

        const own = client.isSpectator ? undefined : self;
        hud.setVitals(
            own && {
                health: own.state.health,
                full: FULL_HEALTH,
                supplies: this.supplies(own.state),
            },
        );
        hud.setPrompt(own?.state.alive ? this.actionFor(own) : "");
    }

    private showRound({ points, ends_at }: Round): void {
        const { client } = this.parts;
        const limit = client.rules()?.score_limit ?? 1;
        this.teams.forEach((team, index) => {
            setText(team.points, `${points[index] ?? 0}`);
            team.bar.value = (points[index] ?? 0) / limit;
        });
        setText(this.clock, timeUntil(client, ends_at));
    }

    private supplies({ truck_seat, rides, may_lob_at }: Soldier): string {
        if (truck_seat === 1) {
            const speed = this.parts.client.find("truck", rides)?.state.speed ?? 0;
            return `${Math.round(3.6 * Math.abs(speed))} km/h`;
        }
        const wait = Math.ceil(this.secondsUntil(may_lob_at));
        return wait > 0 ? `grenade in ${wait} s` : "grenade ready";
    }

    private actionFor({ id, state }: Entity<Soldier>): string {
        const { client } = this.parts;
        if (state.truck_seat !== 0) {
            return "Get out";
        }
        const here = place(client.pose(id)?.position ?? state.position);
        const truck = client
            .all("truck")
            .map(({ state }) => state)
            .find(
                ({ position, riders }) =>
                    riders.includes(0) && place(position).distanceTo(here) <= BOARDING_M,
            );
        return !truck ? "" : truck.riders[0] === 0 ? "Drive the truck" : "Ride in the truck";
    }

    private secondsUntil(step: number): number {
        return (step - this.parts.client.step) / this.parts.client.stepsPerSecond;
    }
}
