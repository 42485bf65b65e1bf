// Small screens: that every panel is on them and clear of the others, and playing by touch.
import { expect, type Locator, type Page } from "@playwright/test";
import type { Client } from "@tactus/client";
import type { Game as Realm } from "../pages/generated/realm";
import { drawNoTriangles, test } from "./demo";

const PHONE = { width: 390, height: 844 };
const SIZES = [
    PHONE,
    { width: 844, height: 390 },
    { width: 800, height: 500 },
    { width: 1280, height: 800 },
];
const PARTS = `.side, .round, .feed, .banner, .notice, .sign, .prompt, .vitals, .chat, .talk form,
    .controls, .netcode, .spectator, .stick, .pad button`;

/** With the feed and the chat as full as they get. */
function layoutFaults(selector: string): string[] {
    for (const list of document.querySelectorAll(".feed, .chat")) {
        const line = () =>
            Object.assign(document.createElement("li"), { textContent: "word ".repeat(16) });
        list.replaceChildren(...Array.from({ length: 5 }, line));
    }
    const parts = [...document.querySelectorAll(selector)]
        .map((part) => ({
            name: part.className || part.textContent,
            part,
            box: part.getBoundingClientRect(),
        }))
        .filter(({ box }) => box.width > 0 && box.height > 0);
    return parts.flatMap(({ name, part, box }, index) => {
        const isOff =
            box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight;
        const isTooFull = part.scrollWidth > part.clientWidth + 1;
        const covered = parts
            .slice(index + 1)
            .filter(
                ({ box: other }) =>
                    Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1 &&
                    Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 1,
            );
        return [
            ...(isOff ? [`${name} leaves the screen`] : []),
            ...(isTooFull ? [`${name} is too narrow for what it has`] : []),
            ...covered.map((other) => `${name} and ${other.name} overlap`),
        ];
    });
}

async function expectEverySizeToFit(page: Page): Promise<void> {
    for (const size of SIZES) {
        await page.setViewportSize(size);
        for (const state of ["as it was", "toggled"]) {
            const where = `${size.width}x${size.height}, with the netcode panel ${state}`;
            await expect.poll(() => page.evaluate(layoutFaults, PARTS), where).toEqual([]);
            await page.keyboard.press("KeyN");
        }
    }
}

/** Puts fingers on the screen, or moves those that are on it. With none, all are lifted. */
async function fingersOf(page: Page) {
    const browser = await page.context().newCDPSession(page);
    let count = 0;
    return async (...places: { x: number; y: number }[]) => {
        const type =
            places.length === 0 ? "touchEnd" : places.length > count ? "touchStart" : "touchMove";
        count = places.length;
        const touchPoints = places.map((place, id) => ({ ...place, id }));
        await browser.send("Input.dispatchTouchEvent", { type, touchPoints });
    };
}

async function placeOn(control: Locator, down = 0.5): Promise<{ x: number; y: number }> {
    await expect(control).toBeVisible();
    const { x, y, width, height } = (await control.boundingBox())!;
    return { x: x + width / 2, y: y + height * down };
}

test("no panel covers another or leaves the screen", async ({ page, demo }) => {
    await drawNoTriangles(page);
    for (const map of ["sparring", "range", "hub", "hub&spectate", "field"]) {
        await test.step(map, async () => {
            await demo.play(page, "W".repeat(16), `map=${map}`);
            await expect(page.locator(".scores .own")).toBeVisible();
            // The netcode panel at its fullest.
            await page
                .locator(".netcode, .profile")
                .evaluateAll((panels) => panels.forEach((panel) => panel.setAttribute("open", "")));
            await expect(page.getByRole("table", { name: "Sent" })).toBeVisible();
            await expectEverySizeToFit(page);
        });
    }
});

test.describe("on a phone", () => {
    test.use({ viewport: PHONE, hasTouch: true, isMobile: true });

    test("one thumb moves while the other fires and aims", async ({ page, demo }) => {
        await drawNoTriangles(page);
        await demo.play(page, "ada", "map=range");
        await expect(page.locator(".banner")).toHaveText("Drag to aim");
        const self = () => page.evaluate(() => client.confirmed("player", client.avatar)!.state);
        const start = await self();
        const touch = await fingersOf(page);
        const forward = await placeOn(page.getByLabel("Move"), 0.1);
        const fire = await placeOn(page.getByRole("button", { name: "Fire" }));
        await touch(forward);
        await touch(forward, fire);
        await expect
            .poll(async () => Math.abs((await self()).position.z - start.position.z))
            .toBeGreaterThan(1);
        await expect.poll(async () => (await self()).ammo).toBeLessThan(start.ammo);
        await touch(forward, { ...fire, y: fire.y - 100 });
        await expect.poll(async () => (await self()).pitch).toBeCloseTo(30, 0);
        await touch();
        await expect.poll(async () => (await self()).velocity).toEqual({ x: 0, y: 0, z: 0 });
        await expectEverySizeToFit(page);
    });

    test("a hero takes a portal, walks and opens a sign", async ({ page, demo }) => {
        await demo.play(page, "ada", "map=gate");
        await expect(page.locator(".banner")).toHaveText("Tap Use to travel to hub");
        await page.getByRole("button", { name: "Use" }).tap();
        await expect(page.locator(".prompt")).toContainText("Write on the sign");
        await expectEverySizeToFit(page);
        await page.setViewportSize(PHONE);
        await page.getByRole("button", { name: "Use" }).tap();
        await expect(page.getByRole("dialog")).toBeInViewport({ ratio: 1 });
        await page.getByRole("button", { name: "Cancel" }).tap();

        const touch = await fingersOf(page);
        await touch(await placeOn(page.getByRole("button", { name: "Left" })));
        await page.waitForFunction(() => {
            const realm = client as unknown as Client<Realm>;
            return realm.confirmed("hero", realm.avatar)!.state.position.x < -1;
        });
    });
});
