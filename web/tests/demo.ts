// A real `tactus demo` for each file of tests, and a page that fails its test if it throws.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test as base, expect, type Page } from "@playwright/test";
import type { Client } from "@tactus/client";
import type { Game } from "../pages/generated/arena";

declare global {
    const client: Client<Game>;
}

export const PROGRAM = "../build/release/tactus";
export const KEY = "sesame";

/** An open floor on which nobody is hurt, so that a test's player stays where it was put. */
export const RANGE = `game = "arena"
max_players = 8
[rules]
body_damage = 0
head_damage = 0
max_ammo = 1000
[level]
solids = [
    { min = [-16, -1, -16], max = [16, 0, 16] },
    { min = [-16, 0, -16], max = [16, 4, -15] },
    { min = [-16, 0, 15], max = [16, 4, 16] },
    { min = [-16, 0, -16], max = [-15, 4, 16] },
    { min = [15, 0, -16], max = [16, 4, 16] },
]
markers = [{ type = "spawn", at = [0, 0, -10] }, { type = "spawn", at = [0, 0, 10] }]
`;

const GATE = `game = "realm"
max_players = 2
[level]
solids = [{ min = [-9, -1, -1], max = [9, 0, 1] }]
markers = [{ type = "spawn", at = [0, 0, 0] }, { type = "portal", at = [0, 0, 0], name = "hub" }]
`;

/** One bot, so the fight starts only when the test's player comes. */
const duelMap = (rules: string) => `game = "duel"
max_players = 2
sync.model = "rollback"
[rules]
${rules}
`;

const MAPS = {
    range: RANGE,
    gate: GATE,
    // As the bundled one, but it does not end during a test.
    marathon: `extends = "duel"\nrules.rounds_to_win = 99\n`,
    sparring: duelMap("punch.damage = 0\nkick.damage = 0\nfireball.damage = 0\nround_s = 3600"),
    knockout: duelMap("max_health = 1\nrounds_to_win = 1\nstage_width = 6"),
    field: `game = "outpost"
max_players = 8
rules.raiders = 0
[level]
solids = [{ min = [-200, -1, -200], max = [200, 0, 200] }]
markers = [{ type = "west", at = [-190, 0, 0] }, { type = "east", at = [190, 0, 0] }]
`,
};

export interface Seated {
    seats: { seat: number; status: string; match: { id: string; players: number } }[];
}

export const untilPlaying = (page: Page) =>
    page.waitForFunction(() => "client" in window && client.state === "playing");

/** For a test that does not look at the 3D picture, which is most of what the processor does. */
export async function drawNoTriangles(page: Page): Promise<void> {
    await page.addInitScript(() => {
        for (const draw of ["drawArrays", "drawElements"]) {
            const nothing = () => undefined;
            const calls = { [draw]: nothing, [`${draw}Instanced`]: nothing };
            Object.assign(WebGL2RenderingContext.prototype, calls);
        }
    });
}

const serverPosition = (page: Page) =>
    page.evaluate(() => client.confirmed("player", client.avatar)!.state.position);

export async function expectToWalk(page: Page): Promise<void> {
    const start = await serverPosition(page);
    await page.keyboard.down("KeyW");
    await expect
        .poll(async () => Math.abs((await serverPosition(page)).z - start.z))
        .toBeGreaterThan(2);
    await page.keyboard.up("KeyW");
}

export class Demo {
    constructor(readonly url: string) {}

    async api<Answer>(method: string, path: string, body?: object): Promise<Answer> {
        const response = await fetch(`${this.url}/v1/${path}`, {
            method,
            body: body && JSON.stringify(body),
            headers: { Authorization: `Bearer ${KEY}` },
        });
        expect(response.ok, `${method} ${path}`).toBe(true);
        return (await response.json()) as Answer;
    }

    /** Returns once the page is playing. */
    async play(page: Page, name: string, query: string): Promise<void> {
        await page.addInitScript((player) => sessionStorage.setItem("player", player), name);
        await page.goto(`${this.url}/play?${query}`);
        await untilPlaying(page);
    }

    async seatOf(player: string): Promise<{ match: string; seat: number }> {
        const { seats } = await this.api<Seated>("GET", `players/${encodeURIComponent(player)}`);
        expect(seats).toHaveLength(1);
        return { match: seats[0]!.match.id, seat: seats[0]!.seat };
    }

    /** To the match that the player is in. */
    async instruct(player: string, type: string, data: object): Promise<void> {
        const { match } = await this.seatOf(player);
        await this.api("POST", `matches/${match}/commands`, { type, data });
    }
}

export const test = base.extend<{ demo: Demo }>({
    // eslint-disable-next-line no-empty-pattern -- Playwright reads what a fixture needs from it
    demo: async ({}, use) => {
        const maps = mkdtempSync(`${tmpdir()}/tactus-maps-`);
        cpSync("../configs/maps", maps, { recursive: true });
        for (const [name, config] of Object.entries(MAPS)) {
            writeFileSync(`${maps}/${name}.toml`, config);
        }
        const server = spawn(PROGRAM, ["demo", "--maps", maps, "--players", "2"], {
            env: { TACTUS_API_KEY: KEY },
        });
        const ended = once(server, "exit");
        let log = "";
        server.stderr.on("data", (text: Buffer) => (log += text.toString()));
        try {
            await expect.poll(() => log).toContain("Ctrl-C");
            await use(new Demo(/http:\S+/.exec(log)![0]));
        } finally {
            server.kill();
            rmSync(maps, { recursive: true });
        }
        expect((await ended)[0], log).toBe(0);
    },

    page: async ({ page, demo }, use) => {
        const faults: string[] = [];
        page.on("pageerror", (error) => faults.push(error.message));
        page.on("request", (request) => {
            if (!request.url().includes(demo.url)) {
                faults.push(`it fetched ${request.url()}`);
            }
        });
        await use(page);
        expect(faults).toEqual([]);
    },
});

export const MARKUP = `<img src=x onerror="throw 1"><b>hi</b>`;
