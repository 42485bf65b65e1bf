// outpost, whose level is a mesh, in its own page and in the dashboard.
import { expect } from "@playwright/test";
import type { Client } from "@tactus/client";
import type { Game } from "../pages/generated/outpost";
import { KEY, test } from "./demo";

declare const client: Client<Game>;

test("a newcomer takes a server bot's seat in outpost, and moves", async ({ page, demo }) => {
    await page.goto(demo.url);
    await page.getByLabel("Your name").fill("ada");
    await page.getByRole("link", { name: "Play outpost" }).click();
    await expect(page.locator(".scores .own")).toContainText("ada");
    await expect(page.locator(".round time")).toHaveText(/^\d+:\d\d$/);
    await page.waitForFunction(() => client.all("score").length === 40);
    expect(await page.evaluate(() => client.triangles().length / 9)).toBeGreaterThan(8000);

    // A soldier declares its hitboxes in its own space, and they are given in the level's.
    const headOffBy = await page.evaluate(() => {
        const { x } = client.pose(client.avatar)!.position;
        const head = client.hitboxes(client.avatar).find(({ part }) => part === 1)!;
        return Math.abs((head.from.x + head.to.x) / 2 - x);
    });
    expect(headOffBy).toBeLessThan(0.5);
    expect(await page.evaluate(() => client.pose(client.all("round")[0]!.id))).toBeUndefined();

    const start = await page.evaluate(() => client.pose(client.avatar)!.position);
    await page.keyboard.down("KeyW");
    await page.waitForFunction(({ x, z }) => {
        const now = client.confirmed("soldier", client.avatar)?.state.position;
        return now && Math.hypot(now.x - x, now.z - z) > 2;
    }, start);
});

test("the live view draws a mesh level under its entities", async ({ page, demo }) => {
    await demo.api("POST", "matches", { map: "outpost", fill_to: 2 });
    await page.goto(`${demo.url}/dashboard#matches`);
    await page.getByLabel("API key").fill(KEY);
    await page.keyboard.press("Enter");
    await page.getByRole("row", { name: "outpost" }).getByRole("link").click();
    await expect(page.locator(".legend", { hasText: "soldier 2" })).toBeVisible();

    const paintedShare = await page.evaluate(() => {
        const canvas = document.querySelector("canvas")!;
        const { data } = canvas.getContext("2d")!.getImageData(0, 0, canvas.width, canvas.height);
        return (
            data.filter((value, index) => index % 4 === 3 && value > 0).length / (data.length / 4)
        );
    });
    expect(paintedShare).toBeGreaterThan(0.9);
});
