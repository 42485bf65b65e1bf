// What the dashboard's tests do on its pages.
import { expect, type Page } from "@playwright/test";
import { KEY } from "./demo";

export const DESKTOP = { width: 1280, height: 800 };

export async function enterKey(page: Page, key = KEY): Promise<void> {
    await page.getByLabel("API key").fill(key);
    await page.keyboard.press("Enter");
    await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}

/** `place` is what follows /dashboard. Every question is answered with yes. */
export async function signIn(page: Page, server: { url: string }, place = ""): Promise<void> {
    page.on("dialog", (question) => void question.accept());
    await page.goto(`${server.url}/dashboard${place}`);
    await enterKey(page);
}

export const buttonCalled = (page: Page, name: string) =>
    page.getByRole("button", { name, exact: true });

export const press = (page: Page, name: string) => buttonCalled(page, name).click();

export const sectionCalled = (page: Page, name: string | RegExp) =>
    page.locator("section", { has: page.getByRole("heading", { name, exact: true }) });
