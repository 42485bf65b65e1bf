// Getting a ticket: from the address, where the dashboard puts one, or else from the demo.
import { askTheDemo, demoMaps } from "../shared/demo";
import { playerName, problemWithName, setPlayerName } from "../shared/player_name";
import { LastingProblem, type Notice } from "./notice";

export interface Admission {
    ticket: string;
    socketUrl?: (address: string) => string;
}

const given = new URLSearchParams(location.hash.slice(1));
const query = new URLSearchParams(location.search);
const map = query.get("map") ?? "arena";

export function isFromTheDemo(): boolean {
    return !given.has("ticket");
}

export async function gameToPlay(): Promise<string> {
    if (!isFromTheDemo()) {
        return given.get("game") ?? "";
    }
    const maps = await demoMaps();
    const game = maps.find(({ name }) => name === map)?.game;
    if (game === undefined) {
        throw new LastingProblem(
            maps.length > 0
                ? `There is no map "${map}".`
                : "This server is no demo, so the address must have a ticket.",
        );
    }
    return game;
}

export async function admission(game: string, notice: Notice): Promise<Admission> {
    if (!isFromTheDemo()) {
        return { ticket: given.get("ticket")! };
    }
    let body: object = { map };
    if (!query.has("spectate")) {
        if (problemWithName(playerName(), [game]) !== "") {
            setPlayerName(await notice.askForName(playerName(), game));
        }
        body = { map, player: playerName(), resume: isReturning() };
    }
    const { ticket } = await askTheDemo<{ ticket: string }>("tickets", body);
    // The demo is one process, under whatever name this page was reached by.
    const socketUrl = (address: string) =>
        `ws://${location.hostname}:${address.split(":").at(-1)}/`;
    return { ticket, socketUrl };
}

/** After a portal, so that the address says where the player is. */
export function showMapInAddress(name: string): void {
    if (isFromTheDemo()) {
        query.set("map", name);
        history.replaceState(null, "", `?${query.toString()}`);
    }
}

/** One who returns goes to the seat that they have, even if a portal has just moved it. */
function isReturning(): boolean {
    const [load] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
    return load !== undefined && load.type !== "navigate";
}
