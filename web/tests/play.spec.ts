// Playing in Chromium, in matches with bots that come by UDP.
import { expect, type Page } from "@playwright/test";
import type { Client } from "@tactus/client";
import type { Game as Realm } from "../pages/generated/realm";
import { MARKUP, type Seated, expectToWalk, test } from "./demo";

const snapshots = (page: Page) => page.evaluate(() => client.statistic("snapshots_received"));

test("a newcomer goes from the front page into a match with bots, and moves", async ({
    page,
    demo,
}) => {
    await page.goto(demo.url);
    await page.getByLabel("Your name").fill("ada");
    await page.getByRole("link", { name: "range" }).click();
    await expect(page.locator(".scores li")).toHaveCount(5);
    await expect(page.locator(".scores .own")).toContainText("ada");
    await expect(page.locator(".vitals")).toContainText("100");
    expect((await demo.api<Seated>("GET", "players/ada")).seats[0]?.match.players).toBe(5);
    await expectToWalk(page);
    await expect(page.locator(".connection")).toHaveText("Connected by WebTransport");
});

test("a shot at a running bot hits with 150 ms of added latency", async ({ page, demo }) => {
    await demo.play(page, "ada", "map=range");
    await page.keyboard.press("KeyN");
    await page.getByLabel("Added latency").fill("150");
    await page.waitForFunction(() => client.statistic("round_trip_ms") > 145);

    // Between frames it drags the aim onto the nearest bot, as that is drawn.
    await page.evaluate(() => {
        const canvas = document.querySelector("canvas.stage")!;
        const degrees = 180 / Math.PI;
        let [yaw, pitch] = [client.find("player", client.avatar)!.state.yaw, 0];
        const track = () => {
            const from = client.find("player", client.avatar)!.state.position;
            const [to] = client
                .all("player")
                .filter(({ id }) => id !== client.avatar)
                .map(({ state }) => [
                    state.position.x - from.x,
                    state.position.y,
                    state.position.z - from.z,
                ])
                .sort((one, other) => Math.hypot(...one) - Math.hypot(...other));
            const [x, y, z] = to as [number, number, number];
            const movementX = Math.round((Math.atan2(x, z) * degrees - yaw) / 0.12);
            const up = Math.atan2(y + 0.8 - 1.62, Math.hypot(x, z)) * degrees;
            const movementY = Math.round((pitch - up) / 0.12);
            [yaw, pitch] = [yaw + 0.12 * movementX, pitch - 0.12 * movementY];
            canvas.dispatchEvent(new MouseEvent("mousemove", { movementX, movementY, buttons: 2 }));
            requestAnimationFrame(track);
        };
        requestAnimationFrame(track);
    });
    await page.keyboard.down("KeyF");
    await expect(page.locator(".tally")).toContainText(/confirmed hits ([5-9]|\d\d)/);

    const { id } = (await demo.api<Seated>("GET", "players/ada")).seats[0]!.match;
    const hitsByAda = async () => {
        type Events = { events: { actor: string }[] };
        const { events } = await demo.api<Events>(
            "GET",
            `matches/${id}/events?type=hit&player=ada`,
        );
        return events.filter(({ actor }) => actor === "ada").length;
    };
    await expect.poll(hitsByAda).toBeGreaterThanOrEqual(5);
});

test("a dropped socket, and then an outage, cost the player neither seat nor avatar", async ({
    page,
    demo,
}) => {
    let isDown = false;
    let drop = () => Promise.resolve();
    await page.addInitScript(() => Reflect.deleteProperty(window, "WebTransport"));
    await page.routeWebSocket(/./, (socket) => {
        drop = () => socket.close();
        return isDown ? drop() : socket.connectToServer();
    });
    await demo.play(page, "ada", "map=range");
    const avatar = await page.evaluate(() => client.avatar);

    await drop();
    const before = await snapshots(page);
    await expect.poll(() => snapshots(page)).toBeGreaterThan(before + 10);

    isDown = true;
    await drop();
    await expect(page.getByRole("status")).toContainText("Reconnecting");
    await expect(page.locator(".lag")).toHaveText("lagging");
    isDown = false;
    await expect(page.getByRole("status")).toBeHidden();
    expect(await page.evaluate(() => client.avatar)).toBe(avatar);
    await expectToWalk(page);
});

test("a tab that stood still until the server gave it up recovers", async ({ page, demo }) => {
    await demo.play(page, "ada", "map=range");
    const browser = await page.context().newCDPSession(page);
    await browser.send("Debugger.enable");
    await browser.send("Debugger.pause");
    const status = async () => (await demo.api<Seated>("GET", "players/ada")).seats[0]?.status;
    await expect.poll(status).toBe("held");
    await browser.send("Debugger.resume");
    await expect.poll(status).toBe("connected");
    await expect(page.getByRole("status")).toBeHidden();
    await expectToWalk(page);
});

for (const map of ["range", "realm", "marathon"]) {
    test(`markup in a name and in chat stays text in ${map}`, async ({ page, demo }) => {
        await demo.play(page, "<i>ada</i>", `map=${map}`);
        await expect(page.locator(".scores .own .name")).toHaveText("<i>ada</i>");
        await page.keyboard.press("Enter");
        await page.keyboard.insertText(MARKUP);
        await page.keyboard.press("Enter");
        await expect(page.locator(".chat li", { hasText: "<i>ada</i>" })).toContainText(MARKUP);
        await expect(page.locator(".hud img, .chat b, .name i")).toHaveCount(0);
    });
}

test("under rollback a browser's world stays the server's", async ({ page, demo }) => {
    await demo.play(page, "ada", "map=marathon");
    await page.keyboard.press("KeyN");
    await page.getByLabel("Added latency").fill("120");
    await page.keyboard.down("KeyD");
    await page.keyboard.press("KeyL");
    await page.waitForFunction(
        (start) => client.step > start + 240,
        await page.evaluate(() => client.step),
    );
    await expect(page.locator(".tally")).toContainText(/\d\d rollbacks/);
    const metrics = await (await fetch(`${demo.url}/metrics`)).text();
    expect(metrics).toMatch(/^tactus_desyncs_total\S* 0$/m);
});

test("a page with a ticket of its own keeps its seat through a reload", async ({ page, demo }) => {
    const { tickets } = await demo.api<{ tickets: { ticket: string }[] }>("POST", "matches", {
        map: "duel",
        roster: [{ player: "ada" }],
    });
    await demo.play(page, "", `#game=duel&ticket=${tickets[0]!.ticket}`);
    await page.reload();
    await expect(page.locator(".scores .own")).toContainText("ada");
});

test("a portal takes the player to another map", async ({ page, demo }) => {
    await demo.play(page, "ada", "map=gate");
    await expect(page.locator(".banner")).toHaveText("Press E to travel to hub");
    await page.keyboard.press("KeyE");
    await expect(page.locator(".side header b")).toHaveText("hub");
    await expect(page.locator(".scores .own")).toContainText("ada");
});

test("a spectator switches player and scrubs back", async ({ page, demo }) => {
    await demo.play(page, "", "map=range&spectate");
    const watched = page.locator(".watched");
    await expect(watched).not.toBeEmpty();
    const first = await watched.innerText();
    await page.getByRole("button", { name: "Next" }).click();
    await expect(watched).not.toHaveText(first);

    await page.waitForFunction(() => client.statistic("kept_s") > 2.5);
    await page.getByLabel("Time").fill("-2");
    await expect(page.locator(".behind")).toHaveText("−2.0 s");
    await page.getByRole("button", { name: "Live" }).click();
    await expect(page.locator(".behind")).toHaveText("live");
});

test("with interpolation off, others are drawn just as they were sent", async ({ page, demo }) => {
    await demo.play(page, "ada", "map=realm");
    await page.keyboard.press("KeyN");
    await page.getByLabel("Server's position").check();
    await page.getByLabel("Prediction").uncheck();
    await page.getByLabel("Interpolation").uncheck();
    await page.waitForFunction(() => {
        const realm = client as unknown as Client<Realm>;
        const others = realm.all("hero").filter(({ id }) => id !== realm.avatar);
        const isAsSent = ({ id, state }: (typeof others)[number]) =>
            state.position.x === realm.confirmed("hero", id)?.state.position.x;
        return others.length > 5 && others.every(isAsSent);
    });
});
