// How Chromium reaches a match: by WebTransport, by WebSocket, by name, by TLS, and after a crash.
import { execFileSync } from "node:child_process";
import { expect, type Page } from "@playwright/test";
import { expectToWalk, KEY } from "./demo";
import { type Member, type Members, playWith, test } from "./members";
import type { Relay } from "./relay";

const BOTH = `[websocket]\nenabled = true\norigins = ["*"]\n[webtransport]\nenabled = true\n`;

const connectedBy = (page: Page) => page.evaluate(() => client.connectedBy);
const avatar = (page: Page) => page.evaluate(() => client.avatar);

async function expectSnapshots(page: Page, count: number): Promise<void> {
    const received = () => page.evaluate(() => client.statistic("snapshots_received"));
    const before = await received();
    await expect.poll(received).toBeGreaterThan(before + count);
}

/** A host whose tickets send WebTransport through the relay. */
async function hostBehind(relay: Relay, members: Members): Promise<Member> {
    const host = await members.add("serve", `${BOTH}threads = 2\npublic_port = ${relay.port}`);
    relay.targetPort = Number(host.udp.split(":")[1]) + 1;
    return host;
}

test("it plays over WebTransport through 5% loss each way, and a change of address", async ({
    page,
    members,
    relay,
}) => {
    relay.loss = 0.05;
    const host = await hostBehind(relay, members);
    await playWith(page, host.url, await host.ticket("range"));
    await expect.poll(() => host.metric("tactus_websockets")).toBe(0);
    await expect.poll(() => connectedBy(page)).toBe("webtransport");
    const sentBefore = await host.metric("tactus_webtransport_packets_sent_total");

    await expectToWalk(page);
    relay.rebind();
    await expectSnapshots(page, 150);
    expect(await connectedBy(page)).toBe("webtransport");
    expect(await host.metric("tactus_webtransport_packets_sent_total")).toBeGreaterThan(
        sentBefore + 150,
    );
    expect(Math.min(relay.up.lost, relay.down.lost)).toBeGreaterThan(0);
    expect(await page.evaluate(() => client.statistic("decode_errors"))).toBe(0);
});

test("it takes the WebSocket while UDP is dropped, and WebTransport while it is not", async ({
    page,
    members,
    relay,
}) => {
    relay.loss = 1;
    const host = await hostBehind(relay, members);
    await playWith(page, host.url, await host.ticket("range"));
    await expectToWalk(page);
    expect(await connectedBy(page)).toBe("websocket");
    expect(relay.up.lost).toBeGreaterThan(0);
    const own = await avatar(page);

    relay.loss = 0;
    await expect.poll(() => connectedBy(page)).toBe("webtransport");
    await expect.poll(() => host.metric("tactus_websockets")).toBe(0);
    await expectSnapshots(page, 10);

    relay.loss = 1;
    await expect.poll(() => connectedBy(page)).toBe("websocket");
    await expectSnapshots(page, 10);
    expect(await avatar(page)).toBe(own);
});

test.describe("with a certificate that the browser is told to take", () => {
    test.use({ ignoreHTTPSErrors: true });

    test("an HTTPS page plays by wss: on a host that has a name", async ({ page, members }) => {
        const pem = `${members.folder}/host.pem`;
        const words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=play";
        const name = ["-addext", "subjectAltName=DNS:play.localhost"];
        const files = ["-keyout", `${pem}.key`, "-out", pem];
        execFileSync("openssl", [...words.split(" "), ...name, ...files], { stdio: "pipe" });
        // Chromium takes every name under .localhost for loopback, and asks no DNS server.
        const host = await members.add(
            "serve",
            `advertise = ["play.localhost"]\nwebsocket.enabled = true
            [tls]\ncertificate = "${pem}"\nkey = "${pem}.key"`,
        );
        const made = await page.request.post(`${host.url}/v1/matches`, {
            data: { map: "range", roster: [{ player: "ada" }] },
            headers: { Authorization: `Bearer ${KEY}` },
        });
        const { tickets } = (await made.json()) as { tickets: { ticket: string }[] };

        const sockets = new Set<string>();
        page.on("websocket", (socket) => sockets.add(socket.url()));
        await playWith(page, host.url.replace("127.0.0.1", "play.localhost"), tickets[0]!.ticket);
        await expectToWalk(page);
        expect([...sockets]).toEqual([`wss://play.localhost:${host.udp.split(":")[1]}/`]);
    });
});

test("it finds its world again when a lone host is killed and started", async ({
    page,
    members,
}) => {
    const host = await members.add("serve", `webtransport.enabled = true`);
    await playWith(page, host.url, await host.ticket("world"));
    await host.kill();
    await host.start();
    await expect
        .poll(() => host.metric("tactus_webtransport_packets_sent_total"))
        .toBeGreaterThan(20);
    await expectToWalk(page);
});

test("it finds its match on another host when its own is killed", async ({ page, members }) => {
    await members.formCluster();
    // With no WebSockets, and ports that follow no rule, only the coordinator can show the way.
    const config = `[webtransport]\nenabled = true\nlisten = "127.0.0.1:0"\norigins = ["*"]`;
    const coordinator = await members.add("coordinator", config);
    const first = await members.add("serve", config);
    const second = await members.add("serve", config);
    await playWith(page, coordinator.url, await first.ticket("range"));
    const own = await avatar(page);
    // The next checkpoint to be stored may have been taken before the avatar was there.
    const stored = () => first.metric("tactus_checkpoints_total");
    await expect.poll(stored).toBeGreaterThan((await stored()) + 1);

    await first.kill();
    await expect
        .poll(() => second.metric("tactus_webtransport_packets_sent_total"))
        .toBeGreaterThan(20);
    await expectToWalk(page);
    expect(await avatar(page)).toBe(own);
});
