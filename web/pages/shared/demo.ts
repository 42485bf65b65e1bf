// Calls to the backend of `tactus demo`.
import { HttpFailure, request } from "./http";

export interface DemoMap {
    name: string;
    game: string;
}

const BUSY = 503;
const MOST_TRIES = 10;
const RETRY_MS = 300;

/** It asks again while the demo is busy. */
export async function askTheDemo<Answer>(route: string, body?: object): Promise<Answer> {
    for (let tries = 1; ; tries++) {
        try {
            const response = await request(body ? "POST" : "GET", `demo/${route}`, body);
            return (await response.json()) as Answer;
        } catch (error) {
            if (!(error instanceof HttpFailure)) {
                throw new Error("The demo does not answer. Is it still running?", { cause: error });
            }
            if (error.status !== BUSY || tries === MOST_TRIES) {
                throw error;
            }
        }
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
}

/** None on a server that is no demo. */
export async function demoMaps(): Promise<DemoMap[]> {
    try {
        return (await askTheDemo<{ maps: DemoMap[] }>("maps")).maps;
    } catch (error) {
        if (error instanceof HttpFailure && error.status === 404) {
            return [];
        }
        throw error;
    }
}
