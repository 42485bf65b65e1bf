// The dashboard's views and buttons, against a real host.
import { readFileSync } from "node:fs";
import { expect, type Page } from "@playwright/test";
import { type Demo, KEY, MARKUP, test } from "./demo";

test.use({ viewport: { width: 1280, height: 800 } });

async function signIn(page: Page, demo: Demo, place = ""): Promise<void> {
    page.on("dialog", (question) => void question.accept());
    await page.goto(`${demo.url}/dashboard${place}`);
    await page.getByLabel("API key").fill(KEY);
    await page.keyboard.press("Enter");
}

const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

test("it shows nothing without the key", async ({ page, demo }) => {
    await page.goto(`${demo.url}/dashboard`);
    await page.getByLabel("API key").fill("guess");
    await press(page, "Sign in");
    await expect(page.getByRole("alert")).toContainText("does not know that key");
    await expect(page.getByRole("table")).toHaveCount(0);
});

test("a host shows its shard at work, and can be reloaded and drained", async ({ page, demo }) => {
    await signIn(page, demo);
    await expect(page.getByRole("cell", { name: /^[1-9]\d* µs$/ })).toBeVisible();
    await press(page, "Reload maps and keys");
    await expect(page.getByRole("status")).toContainText("retuned 1 matches");
    await press(page, "Drain");
    await expect(page.getByRole("cell", { name: "draining" })).toBeVisible();
});

test("a match is created, looked into, kicked from, ended and its recording saved", async ({
    page,
    demo,
}) => {
    await signIn(page, demo, "#matches");
    await page.getByLabel("Map").selectOption("range");
    await press(page, "Create");
    const row = page.getByRole("row", { name: "range" });
    await expect(row).toContainText("50 ms · fixed");
    const id = await row.getByRole("link").innerText();
    await demo.api("POST", `matches/${id}/tickets`, { player: MARKUP });

    await page.getByPlaceholder("Match id or player").fill(MARKUP);
    await press(page, "Find");
    await expect(page.locator("td.player")).toHaveText(MARKUP);
    await expect(page.locator(".legend", { hasText: "round 1" })).toBeVisible();
    await press(page, "Kick");
    await expect(page.getByText("Nobody has a seat.")).toBeVisible();
    await press(page, "End");
    await expect(page.locator(".facts")).toContainText("ended");

    await page.getByRole("link", { name: "history" }).click();
    await page.getByRole("link", { name: id }).click();
    const saved = page.waitForEvent("download");
    await press(page, "Download");
    expect(readFileSync(await (await saved).path(), "latin1")).toMatch(/^TACTUSRC/);
});

test("the live view moves with the match", async ({ page, demo }) => {
    await signIn(page, demo, "#matches");
    await page.getByRole("row", { name: "arena" }).getByRole("link").click();
    await expect(page.locator(".legend", { hasText: "player 2" })).toBeVisible();
    const picture = () => page.evaluate(() => document.querySelector("canvas")!.toDataURL());
    const first = await picture();
    await expect.poll(picture).not.toBe(first);
});

test("many matches are shown a page at a time", async ({ page, demo }) => {
    for (let count = 0; count < 110; count++) {
        await demo.api("POST", "matches", { map: "duel" });
    }
    await signIn(page, demo, "#matches");
    const seen = new Set<string>();
    for (const [index, rows] of [50, 50, 11].entries()) {
        await expect(page.locator(".page")).toHaveText(`Page ${index + 1}`);
        await expect(page.locator("tbody tr")).toHaveCount(rows);
        (await page.locator("tbody a").allInnerTexts()).forEach((id) => seen.add(id));
        if (rows === 50) {
            await press(page, "Next");
        }
    }
    expect(seen.size).toBe(111);
    await expect(page.getByRole("button", { name: "Next" })).toBeDisabled();
});
