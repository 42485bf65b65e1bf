// What only realm has: a hub, a bank and signs.
import { expect, type Page } from "@playwright/test";
import { type Demo, MARKUP, test } from "./demo";

async function travelToTheHub(page: Page, demo: Demo): Promise<void> {
    await demo.play(page, "ada", "map=gate");
    await expect(page.locator(".banner")).toContainText("travel to hub");
    await page.keyboard.press("KeyE");
    await expect(page.locator(".side header b")).toHaveText("hub");
    await expect(page.locator(".scores .own")).toContainText("ada");
}

test("the portal's hub is the front page's, whichever is asked for first", async ({
    page,
    demo,
}) => {
    await travelToTheHub(page, demo);
    const { match } = await demo.seatOf("ada");
    const data = { map: "hub", player: "bo" };
    const answer = await page.request.post(`${demo.url}/demo/tickets`, { data });
    expect(await answer.json()).toMatchObject({ match });

    // The seat that is still held for her there must not turn her away to another.
    await travelToTheHub(page, demo);
    expect((await demo.seatOf("ada")).match).toBe(match);
});

test("gold, carried and banked, is shown and outlasts a reload in the hub", async ({
    page,
    demo,
}) => {
    await travelToTheHub(page, demo);
    const before = await demo.seatOf("ada");
    const vitals = page.locator(".vitals");
    await demo.instruct("ada", "grant", { seat: before.seat, gold: 70 });
    await expect(vitals).toContainText("70 gold · 0 banked");
    await page.keyboard.press("KeyB");
    await expect(vitals).toContainText("0 gold · 70 banked");
    await demo.instruct("ada", "grant", { seat: before.seat, gold: 5 });
    await expect(vitals).toContainText("5 gold · 70 banked");

    await page.reload();
    await expect(vitals).toContainText("5 gold · 70 banked");
    await expect(page.locator(".side header b")).toHaveText("hub");
    expect(await demo.seatOf("ada")).toEqual(before);
});

test("a sign can be read, and written on within its limits", async ({ page, demo }) => {
    type World = { kinds: { name: string; entities: object[] }[] };
    const signsIn = async (match: string) => {
        const { kinds } = await demo.api<World>("GET", `matches/${match}/world`);
        return JSON.stringify(kinds.find(({ name }) => name === "sign")!.entities);
    };
    const realm = await demo.api<{ id: string }>("POST", "matches", { map: "realm" });
    expect(await signsIn(realm.id)).toContain("West: the hub");

    await demo.play(page, "ada", "map=hub");
    await expect(page.locator(".sign")).toContainText(/Notices|For trade/);
    await page.keyboard.press("KeyE");
    const editor = page.getByRole("dialog");
    const [title, body] = ["я".repeat(12), MARKUP.padEnd(96, "!")];
    await editor.getByLabel("Title").fill(`${title}!`);
    await editor.getByLabel("Message").fill(body);
    await editor.getByLabel("Lock it").check();
    await editor.getByRole("button", { name: "Save" }).click();
    await expect(editor).toContainText("Too long: 25 of 24 bytes");
    await editor.getByLabel("Title").fill(title);
    await page.keyboard.press("Enter");

    await expect(editor).toBeHidden();
    await expect(page.locator(".sign b")).toHaveText(`${title} (locked)`);
    await expect(page.locator(".sign p")).toHaveText(body);
    expect(await signsIn((await demo.seatOf("ada")).match)).toContain(title);
});
