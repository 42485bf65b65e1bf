// The tables of bytes and mispredictions, in the netcode panel and in the dashboard.
import { expect, type Locator, type Page } from "@playwright/test";
import { type Demo, KEY, drawNoTriangles, test, untilPlaying } from "./demo";

test.use({ viewport: { width: 1000, height: 600 } });

const tableHeaded = (page: Page, head: string): Locator =>
    page.getByRole("table").filter({ has: page.locator("th").getByText(head, { exact: true }) });

/** The numbers in the row of that name, once there is one. */
async function numbersOf(table: Locator, name: string | RegExp): Promise<number[]> {
    const row = table.locator("tbody tr", { hasText: name }).first();
    await expect(row).toBeVisible();
    const cells = await row.evaluate((line) => [...line.children].map((cell) => cell.textContent));
    return cells.slice(1).map((cell) => parseFloat(cell ?? ""));
}

/** Inputs that are lost for good make the server move the player other than the client did. */
async function stumble(page: Page, isMispredicted: () => Promise<boolean>): Promise<void> {
    await page.getByLabel("Loss").fill("40");
    await page.getByLabel("Jitter").fill("100");
    await page.getByLabel("Jitter").blur();
    await expect
        .poll(
            async () => {
                await page.keyboard.press("KeyW", { delay: 100 });
                await page.keyboard.press("KeyS", { delay: 100 });
                return isMispredicted();
            },
            { intervals: [0] },
        )
        .toBe(true);
}

async function playAlone(page: Page, demo: Demo): Promise<string> {
    const { id, tickets } = await demo.api<{ id: string; tickets: { ticket: string }[] }>(
        "POST",
        "matches",
        { map: "range", roster: [{ player: "ada" }] },
    );
    await drawNoTriangles(page);
    await page.goto(`${demo.url}/play#game=arena&ticket=${tickets[0]!.ticket}`);
    await untilPlaying(page);
    return id;
}

test("the netcode panel counts bytes and mispredictions while its tables are open", async ({
    page,
    demo,
}) => {
    await playAlone(page, demo);
    const rowsCounted = () => page.evaluate(() => client.profile().traffic.length);
    expect(await rowsCounted()).toBe(0);

    await page.getByText("Bytes and mispredictions").click();
    await expect.poll(rowsCounted).toBeGreaterThan(0);
    await page.evaluate(() => client.send("say", { text: "hello" }));
    expect((await numbersOf(tableHeaded(page, "Event"), "said"))[0]).toBeGreaterThan(0);
    const wrong = tableHeaded(page, "Mispredicted");
    await stumble(page, async () => /player \d+, position/.test(await wrong.innerText()));
    const [times, size, firstStep] = await numbersOf(wrong, "position");
    expect(times).toBeGreaterThan(0);
    expect(size).toBeGreaterThan(0);
    expect(firstStep).toBeLessThanOrEqual(await page.evaluate(() => client.step));
    expect((await numbersOf(tableHeaded(page, "Kind"), "player"))[0]).toBeGreaterThan(0);
    expect((await numbersOf(tableHeaded(page, "Field"), "player.position"))[0]).toBeGreaterThan(0);
    expect((await numbersOf(tableHeaded(page, "Sent"), "input.(view)"))[0]).toBeGreaterThan(0);

    await page.getByText("Bytes and mispredictions").click();
    await expect.poll(rowsCounted).toBe(0);
});

test("the dashboard profiles a match, with what a browser's client reports", async ({
    page,
    demo,
}) => {
    const id = await playAlone(page, demo);
    const dashboard = await page.context().newPage();
    await dashboard.goto(`${demo.url}/dashboard#match/${id}`);
    await dashboard.getByLabel("API key").fill(KEY);
    await dashboard.keyboard.press("Enter");
    await expect(dashboard.getByText("It costs nothing until then")).toBeVisible();
    await dashboard.getByRole("button", { name: "Start profile" }).click();
    await expect(dashboard.getByText("1 reporting mispredictions")).toBeVisible();

    await page.evaluate(() => client.send("say", { text: "hello" }));
    expect((await numbersOf(tableHeaded(dashboard, "Event"), "said"))[1]).toBeGreaterThan(0);
    const wrong = tableHeaded(dashboard, "Entity and field");
    await stumble(page, async () => /player \d+, position/.test(await wrong.innerText()));

    await dashboard.getByRole("button", { name: "Stop profile" }).click();
    await expect(dashboard.getByText(/^stopped/)).toBeVisible();
    const [times, meanSize, maxSize] = await numbersOf(wrong, "position");
    expect(times).toBeGreaterThan(0);
    expect(maxSize).toBeGreaterThanOrEqual(meanSize!);
    const [ofKind] = await numbersOf(tableHeaded(dashboard, "Kind"), "player");
    const [ofField] = await numbersOf(tableHeaded(dashboard, "Field"), "player.position");
    expect(ofField).toBeGreaterThan(0);
    expect(ofKind).toBeGreaterThan(ofField!);
});
