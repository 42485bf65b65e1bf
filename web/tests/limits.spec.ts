// What the games cannot take, and browsers that cannot play: each is said, with a way on.
import { expect } from "@playwright/test";
import { NAME_BYTES } from "../pages/shared/player_name";
import { type Seated, drawNoTriangles, test } from "./demo";

test("no game cuts a name or a line of chat, or drops a quick line", async ({ page, demo }) => {
    await drawNoTriangles(page);
    for (const [game, map, bytes] of [
        ["arena", "range", 64],
        ["realm", "gate", 120],
        ["duel", "sparring", 64],
    ] as const) {
        const name = "я".repeat(NAME_BYTES[game]! / 2);
        await demo.play(page, name, `map=${map}`);
        await expect(page.locator(".scores .own .name")).toHaveText(name);

        const longest = "ж".repeat(bytes / 2);
        await page.keyboard.press("Enter");
        await page.keyboard.insertText(`${longest}!`);
        await page.keyboard.press("Enter");
        await expect(page.locator(".talk")).toContainText(
            `Too long: ${bytes + 1} of ${bytes} bytes`,
        );
        await page.keyboard.press("Backspace");
        // Both within one frame, which no typist could beat.
        await page.getByLabel("Chat").evaluate((input: HTMLInputElement) => {
            input.form!.requestSubmit();
            input.value = "and another";
            input.form!.requestSubmit();
        });
        const own = page.locator(".chat li", { hasText: name }).locator("bdi:not(.name)");
        await expect(own).toHaveText([longest, "and another"]);
    }
});

test("both pages say what is wrong with a name, and take another", async ({ page, demo }) => {
    await page.goto(demo.url);
    for (const [name, problem] of [
        ["Александр", "it has 18 bytes, and realm takes 16, duel takes 16"],
        ["bot-7", "the bots' own"],
    ] as const) {
        await page.getByLabel("Your name").fill(name);
        await expect(page.locator(".problem")).toContainText(problem);
        await page.getByRole("link", { name: "Play duel" }).click();
        await expect(page.getByLabel("Your name")).toBeFocused();
    }

    await page.goto(`${demo.url}/play?map=sparring`);
    await expect(page.getByRole("status")).toContainText("the bots' own");
    await page.getByLabel("Your name").fill("Александр");
    await page.keyboard.press("Enter");
    await expect(page.getByRole("status")).toContainText("duel takes 16");
    await page.getByLabel("Your name").fill("Саша");
    await page.getByRole("button", { name: "Play" }).click();
    await expect(page.locator(".scores .own")).toContainText("Саша");
});

test("a page that cannot play says why, takes no seat and leads home", async ({ page, demo }) => {
    await page.addInitScript(() => {
        sessionStorage.setItem("player", "ada");
        HTMLCanvasElement.prototype.getContext = () => null;
    });
    for (const [address, problem] of [
        ["?map=arena", "arena needs WebGL 2"],
        ["?map=outpost", "outpost needs WebGL 2"],
        ["?map=nowhere", `There is no map "nowhere"`],
        ["#game=chess&ticket=x", `no page for the game "chess"`],
    ] as const) {
        await page.goto(`${demo.url}/play${address}`);
        await expect(page.getByRole("status")).toContainText(problem);
        await expect(page.getByRole("button")).toHaveCount(0);
    }
    expect((await demo.api<Seated>("GET", "players/ada")).seats).toEqual([]);
    await page.getByRole("link", { name: "Choose a game" }).click();
    await expect(page.getByRole("link", { name: "Play duel" })).toBeVisible();
});
