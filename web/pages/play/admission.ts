// Getting a ticket: from the address, where the dashboard puts one, or else from the demo.
import { HttpFailure, request } from "../shared/http";
import { playerName } from "../shared/player_name";

export interface Admission {
    game: string;
    ticket: string;
    socketUrl?: (address: string) => string;
}

const BUSY = 503;
const MOST_TRIES = 5;

async function askTheDemo(body: object, tries = 1): Promise<Admission> {
    try {
        return (await (await request("POST", "demo/tickets", body)).json()) as Admission;
    } catch (error) {
        if (error instanceof HttpFailure && error.status === BUSY && tries < MOST_TRIES) {
            await new Promise((resolve) => setTimeout(resolve, 300));
            return askTheDemo(body, tries + 1);
        }
        throw error;
    }
}

const given = new URLSearchParams(location.hash.slice(1));

export function isFromTheDemo(): boolean {
    return !given.has("ticket");
}

export async function admission(): Promise<Admission> {
    if (!isFromTheDemo()) {
        return { game: given.get("game") ?? "", ticket: given.get("ticket")! };
    }
    const query = new URLSearchParams(location.search);
    const map = query.get("map") ?? "arena";
    const body = query.has("spectate") ? { map } : { map, player: playerName() };
    return {
        ...(await askTheDemo(body)),
        // The demo is one process, under whatever name this page was reached by.
        socketUrl: (address) => `ws://${location.hostname}:${address.split(":").at(-1)}/`,
    };
}
