// A match of the demo from start to end: reloading in it, and what follows it.
import { expect, type Page } from "@playwright/test";
import { type Demo, drawNoTriangles, test, untilPlaying } from "./demo";

test("a reload keeps a round that was won in duel", async ({ page, demo }) => {
    await demo.play(page, "ada", "map=sparring");
    await expect(page.locator(".round")).toContainText("round 1");
    const before = await demo.seatOf("ada");
    await demo.api("POST", `matches/${before.match}/kick`, { player: "bot-0" });
    await expect(page.locator(".scores .own b")).toHaveText("1");
    await page.reload();
    await expect(page.locator(".scores .own b")).toHaveText("1");
    expect(await demo.seatOf("ada")).toEqual(before);
});

async function expectReloadToKeepTheScore(page: Page, demo: Demo, map: string): Promise<void> {
    // One who leaves and joins again has a new score, with another id.
    const score = async () => {
        await expect(page.locator(".scores .own")).toContainText("ada");
        const id = await page.evaluate(
            () => client.all("score").find(({ owner }) => owner === client.seat)!.id,
        );
        return { id, ...(await demo.seatOf("ada")) };
    };
    await drawNoTriangles(page);
    await demo.play(page, "ada", `map=${map}`);
    const before = await score();
    await page.reload();
    expect(await score()).toEqual(before);
}

test("a reload keeps the seat and the score in outpost", async ({ page, demo }) => {
    await expectReloadToKeepTheScore(page, demo, "field");
});

test("a duel ends, names its winner and offers another", async ({ page, demo }) => {
    const issued = () => page.waitForResponse("**/demo/tickets");
    const matchOf = async (answer: ReturnType<typeof issued>) =>
        ((await (await answer).json()) as { match: string }).match;
    const first = matchOf(issued());
    await demo.play(page, "ada", "map=knockout");
    await expect(page.getByRole("status").getByRole("heading")).toHaveText("bot-0 wins");
    const second = matchOf(issued());
    await page.keyboard.press("Tab");
    await expect(page.getByRole("button", { name: "Play again" })).toBeFocused();
    await page.keyboard.press("Enter");
    expect(await second).not.toBe(await first);
    await untilPlaying(page);
});

test("arena outlasts a reload, ends on time and names the winner", async ({ page, demo }) => {
    await expectReloadToKeepTheScore(page, demo, "range");
    await expect(page.locator(".round")).toHaveText(/^First to 50 · \d+:\d\d$/);
    await demo.instruct("ada", "set_time_left", { seconds: 0 });
    await expect(page.getByRole("button", { name: "Play again" })).toBeVisible();
    const winner = await page.evaluate(() => {
        const seat = client.confirmed("round", client.all("round")[0]!.id)!.state.winner;
        return client.all("score").find(({ owner }) => owner === seat)!.state.name;
    });
    await expect(page.getByRole("status").getByRole("heading")).toHaveText(`${winner} wins`);
});
