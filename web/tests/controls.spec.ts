// The play page's own buttons and sliders, by the keyboard alone.
import { expect } from "@playwright/test";
import type { Client } from "@tactus/client";
import type { Game } from "../pages/generated/duel";
import { test } from "./demo";

declare const client: Client<Game>;

test("the netcode panel works by keyboard, and a click leaves Space to the game", async ({
    page,
    demo,
}) => {
    await demo.play(page, "ada", "map=sparring");
    const press = async (...keys: string[]) => {
        for (const key of keys) {
            await page.keyboard.press(key);
        }
    };
    await page.locator(".netcode > summary").focus();
    await press("Enter", "Tab", "ArrowRight", "ArrowRight");
    await expect(page.getByLabel("Added latency")).toHaveValue("20");
    await press("Tab", "Tab", "Tab", "Space");
    await expect(page.getByLabel("Prediction", { exact: true })).not.toBeChecked();
    await press("Tab");
    const interpolation = page.getByLabel("Interpolation");
    await expect(interpolation).toBeFocused();

    await interpolation.click();
    await expect(interpolation).not.toBeFocused();
    const isInTheAir = async () => {
        await press("Space");
        return page.evaluate(() => client.find("fighter", client.avatar)!.state.position.y > 0);
    };
    await expect.poll(isInTheAir, { intervals: [100] }).toBe(true);
    await expect(interpolation).not.toBeChecked();
});

test("a spectator who pauses by keyboard stays paused past all that is kept", async ({
    page,
    demo,
}) => {
    await demo.play(page, "", "map=gate&spectate");
    await page.getByRole("button", { name: "Pause" }).press("Space");
    const play = page.getByRole("button", { name: "Play" });
    await expect(play).toBeFocused();
    await page.waitForFunction(() => client.statistic("behind_s") > 0.2);
    const step = await page.evaluate(() => client.step);
    await page.waitForFunction(() => client.statistic("behind_s") > 10.2);
    expect(await page.evaluate(() => client.step)).toBe(step);

    await play.press("Enter");
    await page.waitForFunction((paused) => client.step > paused, step);
    await expect(page.getByRole("button", { name: "Pause" })).toBeVisible();
    await page.getByLabel("Time").press("End");
    await expect(page.locator(".behind")).toHaveText("live");
    await page.keyboard.press("ArrowLeft");
    await expect(page.locator(".behind")).toHaveText("−0.1 s");
});
