// The two teams, in the order of the round's points.

export interface Team {
    /** Also the type of the markers at which it spawns. */
    name: string;
    colour: string;
    /** For text on a dark panel. */
    light: string;
}

export const TEAMS: readonly [Team, Team] = [
    { name: "west", colour: "#2f7df6", light: "#82b6ff" },
    { name: "east", colour: "#ee4b35", light: "#ff9683" },
];

export function teamOf({ team }: { team: number }): Team {
    return TEAMS[team === 1 ? 0 : 1];
}
