// The dashboard's views and buttons, against a real host.
import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { DESKTOP, buttonCalled, press, sectionCalled, signIn } from "./dashboard";
import { MARKUP, test } from "./demo";

test.use({ viewport: DESKTOP });

test("it shows nothing without the key, at /dashboard/ too", async ({ page, demo }) => {
    await page.goto(`${demo.url}/dashboard/?from=a%26b#history`);
    await expect(page).toHaveURL(`${demo.url}/dashboard?from=a%26b#history`);
    await page.getByLabel("API key").fill("guess");
    await press(page, "Sign in");
    await expect(page.getByRole("alert")).toContainText("does not know that key");
    await expect(page.getByRole("table")).toHaveCount(0);
});

test("a host shows its shard at work, and can be reloaded and cordoned", async ({ page, demo }) => {
    await signIn(page, demo);
    await expect(page.getByRole("cell", { name: /^[1-9]\d* µs$/ })).toBeVisible();
    await press(page, "Reload maps and keys");
    await expect(page.getByRole("status")).toContainText("retuned 1 matches");

    await test.step("the time of idle wakes is not counted as the ticks'", async () => {
        let seconds = 0;
        await page.route("**/shards", async (route) => {
            const { shards } = (await (await route.fetch()).json()) as { shards: object[] };
            const ticks = 20 * ++seconds;
            const [phase, wakes] = [30e-6 * ticks, 0.125 * seconds];
            const phase_seconds = {
                ...{ open: phase, simulate: phase, capture: phase, send: phase },
                ...{ receive: wakes, flush: wakes },
            };
            const json = { clock_s: seconds, shards: [{ ...shards[0], ticks, phase_seconds }] };
            await route.fulfill({ json });
        });
        await expect(sectionCalled(page, /^Shards/).locator("tbody")).toContainText("25.0%120 µs");
        await page.unrouteAll({ behavior: "wait" });
    });

    await test.step("Open does not claim to undo a drain", async () => {
        await expect(buttonCalled(page, "Open")).toBeDisabled();
        await press(page, "Cordon");
        await expect(buttonCalled(page, "Open")).toBeEnabled();
        // Someone else drains the host after the page last read it.
        await page.route("**/cordon", async (route) => {
            await demo.api("POST", "drain");
            await route.continue();
        });
        await press(page, "Open");
        await expect(page.getByRole("status")).toContainText("is draining, which cannot be undone");
        await expect(page.getByRole("cell", { name: "draining" })).toBeVisible();
        for (const name of ["Open", "Cordon", "Drain"]) {
            await expect(buttonCalled(page, name)).toBeDisabled();
        }
    });
});

test("a match is created, looked into, kicked from, ended and its recording saved", async ({
    page,
    demo,
}) => {
    await signIn(page, demo, "#matches");
    await page.getByLabel("Map").selectOption("range");
    let creations = 0;
    page.on("request", (request) => (creations += Number(request.method() === "POST")));
    // The first click is answered before the second comes.
    await buttonCalled(page, "Create").dblclick({ delay: 100 });
    await expect(page.getByRole("status")).toContainText("Created match");
    expect(creations).toBe(1);
    const row = page.getByRole("row", { name: "range" });
    await expect(row).toContainText("50 ms · fixed");
    const id = await row.getByRole("link").innerText();
    await demo.api("POST", `matches/${id}/tickets`, { player: MARKUP });

    await page.getByPlaceholder("Match id or player").fill(MARKUP);
    await press(page, "Find");
    await page.getByRole("row", { name: "reserved" }).getByRole("link", { name: id }).click();
    await expect(page.locator("td.player")).toHaveText(MARKUP);
    await expect(page.locator(".legend", { hasText: "round 1" })).toBeVisible();
    await press(page, "Kick");
    await expect(page.getByText("Nobody has a seat.")).toBeVisible();
    await press(page, "End");
    await expect(page.locator(".facts").first()).toContainText("ended");

    await page.getByRole("link", { name: "history" }).click();
    await page.getByRole("link", { name: id }).click();
    const saved = page.waitForEvent("download");
    await press(page, "Download");
    expect(readFileSync(await (await saved).path(), "latin1")).toMatch(/^TACTUSRC/);
});

test("the live view moves with the match, and names its players", async ({ page, demo }) => {
    await page.addInitScript(() => {
        CanvasRenderingContext2D.prototype.fillText = function (text) {
            this.canvas.dataset.written = text;
        };
    });
    await signIn(page, demo, "#matches");
    await page.getByRole("row", { name: "arena" }).getByRole("link").click();
    await expect(page.locator(".legend", { hasText: "player 2" })).toBeVisible();
    const picture = () => page.evaluate(() => document.querySelector("canvas")!.toDataURL());
    const first = await picture();
    await expect.poll(picture).not.toBe(first);
    await expect(page.locator(".plan canvas")).toHaveAttribute("data-written", /./);
    expect(await page.locator("td.player").allInnerTexts()).toContain(
        await page.locator(".plan canvas").getAttribute("data-written"),
    );

    const opened = page.waitForEvent("popup");
    await press(page, "Watch in the game");
    await expect(await opened).toHaveURL(/\/play#game=arena&ticket=./);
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

    await test.step("a last page that empties gives way to the one before", async () => {
        for (const id of [...seen].slice(100)) {
            await demo.api("DELETE", `matches/${id}`);
        }
        await expect(page.locator(".page")).toHaveText("Page 2");
        await expect(page.locator("tbody tr")).toHaveCount(50);
        await expect(page.getByText("No match is running.")).toBeHidden();
    });
});
