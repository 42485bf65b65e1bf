// Real hosts and coordinators on loopback, each with a config of the test's own.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { test as base, expect, type Page } from "@playwright/test";
import { KEY, PROGRAM, RANGE } from "./demo";
import { Relay } from "./relay";

const CLUSTER_KEY = "5e".repeat(32);
const START_TRIES = 10;

export class Member {
    log = "";
    url = "";
    udp = "127.0.0.1:0";
    private http = "127.0.0.1:0";
    private process?: ChildProcess;

    constructor(
        private readonly words: string[],
        readonly env: Record<string, string>,
        readonly dataFolder: string,
    ) {}

    /** A second time, it takes the ports that it had. */
    async start(): Promise<void> {
        // A port that the system chose may be taken for another protocol, or not yet be free again.
        for (let tries = 1; ; tries++) {
            const words = [...this.words, "--udp", this.udp, "--http", this.http];
            const child = (this.process = spawn(PROGRAM, words, { env: this.env }));
            let hasEnded = false;
            this.log = "";
            child.stderr.on("data", (text: Buffer) => (this.log += text.toString()));
            child.on("close", () => (hasEnded = true));
            await expect.poll(() => hasEnded || /udp \S+ and http.*\n/.test(this.log)).toBe(true);
            const found = /udp (\S+) and (https?:\/\/([^;]+));/.exec(this.log);
            if (found) {
                [this.udp, this.url, this.http] = [found[1]!, found[2]!, found[3]!];
                return;
            }
            expect(tries < START_TRIES && this.log.includes("in use"), this.log).toBe(true);
        }
    }

    async kill(): Promise<void> {
        await stop(this.process!, "SIGKILL");
    }

    signal(signal: NodeJS.Signals): void {
        this.process!.kill(signal);
    }

    async api<Answer>(method: string, path: string, body?: object): Promise<Answer> {
        const response = await fetch(`${this.url}/v1/${path}`, {
            method,
            body: body && JSON.stringify(body),
            headers: { Authorization: `Bearer ${KEY}` },
        });
        const text = await response.text();
        expect(response.ok, `${method} ${path}: ${text}`).toBe(true);
        return JSON.parse(text) as Answer;
    }

    async metric(name: string): Promise<number> {
        const text = await (await fetch(`${this.url}/metrics`)).text();
        return Number(new RegExp(`^${name} (.*)$`, "m").exec(text)![1]);
    }

    async ticket(map: string): Promise<string> {
        const body = { map, roster: [{ player: "ada" }] };
        const match = await this.api<{ tickets: { ticket: string }[] }>("POST", "matches", body);
        return match.tickets[0]!.ticket;
    }
}

async function stop(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
    if (child.exitCode === null && child.signalCode === null) {
        child.kill(signal);
        child.kill("SIGCONT");
        await once(child, "exit");
    }
}

async function freePort(): Promise<number> {
    const holder = createServer().listen(0, "127.0.0.1");
    await once(holder, "listening");
    const { port } = holder.address() as AddressInfo;
    await once(holder.close(), "close");
    return port;
}

export class Members {
    readonly folder = mkdtempSync(`${tmpdir()}/tactus-members-`);
    private readonly members: Member[] = [];
    private readonly services: ChildProcess[] = [];
    private readonly bots: ChildProcess[] = [];
    private clusterFlags: string[] = [];

    constructor() {
        mkdirSync(`${this.folder}/maps`);
        writeFileSync(`${this.folder}/maps/range.toml`, RANGE);
        writeFileSync(`${this.folder}/maps/world.toml`, `empty_timeout_s = 0\n${RANGE}`);
    }

    async add(command: "serve" | "coordinator", config: string): Promise<Member> {
        const name = `${this.folder}/member-${this.members.length}`;
        writeFileSync(`${name}.toml`, `maps = "maps"\n${config}\n[shards]\ncount = 1\npin = false`);
        const member = new Member(
            [command, "--config", `${name}.toml`, "--data-dir", name, ...this.clusterFlags],
            { TACTUS_API_KEY: KEY, TACTUS_CLUSTER_KEY: CLUSTER_KEY },
            name,
        );
        this.members.push(member);
        await member.start();
        return member;
    }

    /** Takes a seat in a match, and returns once the game's bot plays it. */
    async addBot(member: Member, match: string, player: string): Promise<void> {
        const path = `matches/${match}`;
        const { ticket } = await member.api<{ ticket: string }>("POST", `${path}/tickets`, {
            player,
        });
        const { game } = await member.api<{ game: string }>("GET", path);
        this.bots.push(
            spawn(PROGRAM, ["bot", "--game", game, `--ticket=${ticket}`], { stdio: "ignore" }),
        );
        const joins = `${path}/sessions?player=${encodeURIComponent(player)}`;
        await expect
            .poll(async () => (await member.api<{ sessions: object[] }>("GET", joins)).sessions)
            .not.toEqual([]);
    }

    /** Starts Redis and PostgreSQL, on which the members that are added later form a cluster. */
    async formCluster(): Promise<{ redis: ChildProcess; postgres: ChildProcess }> {
        const redis = `${await freePort()}`;
        const words = ["--bind", "127.0.0.1", "--port", redis, "--save", ""];
        await this.startService("redis-server", words, "Ready to accept");

        // PostgreSQL refuses to run as root.
        const data = `${this.folder}/postgres`;
        const nobody = 65534;
        const user = process.getuid!() === 0 ? { uid: nobody, gid: nobody } : {};
        mkdirSync(data, 0o700);
        if (user.uid) {
            chmodSync(this.folder, 0o711);
            chownSync(data, nobody, nobody);
        }
        const programs = execFileSync("pg_config", ["--bindir"]).toString().trim();
        const setUp = ["-D", data, "-U", "tactus", "-A", "trust", "-E", "UTF8", "--no-sync"];
        execFileSync(`${programs}/initdb`, [...setUp, "--no-locale"], { ...user, cwd: data });
        const port = `${await freePort()}`;
        const serve = ["-D", data, "-F", "-h", "127.0.0.1", "-p", port, "-k", ""];
        await this.startService(`${programs}/postgres`, serve, "ready to accept", user);

        this.clusterFlags = [
            ...["--redis", `redis://127.0.0.1:${redis}`],
            ...["--database", `postgresql://tactus@127.0.0.1:${port}/postgres`],
        ];
        return { redis: this.services.at(-2)!, postgres: this.services.at(-1)! };
    }

    async close(): Promise<void> {
        await Promise.all(this.bots.map((bot) => stop(bot, "SIGKILL")));
        await Promise.all(this.members.map((member) => member.kill()));
        await Promise.all(this.services.map((service) => stop(service, "SIGINT")));
        rmSync(this.folder, { recursive: true });
    }

    private async startService(program: string, words: string[], ready: string, user = {}) {
        const child = spawn(program, words, { ...user, cwd: tmpdir() });
        this.services.push(child);
        let log = "";
        for (const stream of [child.stdout, child.stderr]) {
            stream.on("data", (text: Buffer) => (log += text.toString()));
        }
        await expect.poll(() => log).toContain(ready);
    }
}

/** Returns once the page is playing `arena`. */
export async function playWith(page: Page, site: string, ticket: string): Promise<void> {
    await page.goto(`${site}/play#game=arena&ticket=${ticket}`);
    await page.waitForFunction(() => "client" in window && client.state === "playing");
}

/* eslint-disable no-empty-pattern -- Playwright reads what a fixture needs from its pattern */
export const test = base.extend<{ members: Members; relay: Relay }>({
    members: async ({}, use) => {
        const members = new Members();
        await use(members);
        await members.close();
    },

    relay: async ({}, use) => {
        const relay = await Relay.open();
        await use(relay);
        relay.close();
    },

    page: async ({ page }, use) => {
        const faults: string[] = [];
        page.on("pageerror", (error) => faults.push(error.message));
        await use(page);
        expect(faults).toEqual([]);
    },
});
