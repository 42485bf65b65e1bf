// What each game supplies to the page, and what it is given.
import type { Client, Entity, GameTypes } from "@tactus/client";
import type { Hud } from "./hud";
import type { Keys } from "./keys";
import type { TouchLayout } from "./touch";

export interface Talkative extends GameTypes {
    commands: { say: { text: string } };
}

/** How the netcode panel asks for the scene to be shown, and what the game tells it of shots. */
export interface Lens {
    predicts: boolean;
    interpolates: boolean;
    showsGhosts: boolean;
    showsHitboxes: boolean;
    shots: number;
    hits: number;
}

export interface StageParts<Game extends GameTypes> {
    client: Client<Game>;
    canvas: HTMLCanvasElement;
    hud: Hud;
    keys: Keys;
    lens: Lens;
}

/** One map's picture. */
export interface Stage {
    /** Sets the input, for the scene that is on screen. */
    steer(): void;
    draw(seconds: number): void;
}

export interface GamePage<Game extends GameTypes> {
    build: string;
    controls: [keys: string, meaning: string][];
    touch: TouchLayout;
    /** The size of the text in its `say` command. Zero if it has none. */
    chatBytes: number;
    needsWebGl: boolean;
    makeStage(parts: StageParts<Game>): Stage;
}

export const GHOST_COLOUR = "#7ff0ff";
export const REWOUND_COLOUR = "#ffb547";
export const HIT_COLOUR = "#57e389";

/** With prediction off, what would be predicted is shown as the server last had it. */
export function shown<Game extends GameTypes, Name extends keyof Game["entities"]>(
    { client, lens }: StageParts<Game>,
    kind: Name,
): Entity<Game["entities"][Name]>[] {
    const entities = client.all(kind);
    if (lens.predicts || client.isSpectator) {
        return entities;
    }
    const predictsAll = client.statistic("states_received") > 0;
    return entities.flatMap((entity) =>
        predictsAll || entity.id === client.avatar
            ? (client.confirmed(kind, entity.id) ?? [])
            : entity,
    );
}

/** As "9:05". */
export function timeUntil<Game extends GameTypes>(client: Client<Game>, step: number): string {
    const left = Math.max(Math.ceil((step - client.step) / client.stepsPerSecond), 0);
    return `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")}`;
}

/** As the server last had them: never a guess, nor the past that a spectator may be watching. */
export function allConfirmed<Game extends GameTypes, Name extends keyof Game["entities"]>(
    client: Client<Game>,
    kind: Name,
): Entity<Game["entities"][Name]>[] {
    return client.all(kind).flatMap(({ id }) => client.confirmed(kind, id) ?? []);
}
