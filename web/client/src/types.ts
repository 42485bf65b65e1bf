// The shapes of a game's data. A game's server writes its own with `bindings typescript`.

export interface GameTypes {
    input: object;
    rules: object;
    entities: object;
    events: object;
    commands: object;
}

export interface Vector {
    x: number;
    y: number;
    z: number;
}

/** A rotation. */
export interface Quat extends Vector {
    w: number;
}

export interface Entity<State> {
    id: number;
    /** A seat, or NOBODY. */
    owner: number;
    team: number;
    state: State;
}

/** An effect comes from the client's own prediction, and not from the server. */
export type GameEvent<Game extends GameTypes> = {
    [Name in keyof Game["events"]]: { name: Name; data: Game["events"][Name]; isEffect: boolean };
}[keyof Game["events"]];
