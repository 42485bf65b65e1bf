// What the dashboard says while its server, a host, Redis or the database fails, and afterwards.
import { rmSync } from "node:fs";
import { expect, type Locator, type Page } from "@playwright/test";
import { DESKTOP, buttonCalled, enterKey, press, sectionCalled, signIn } from "./dashboard";
import { type Member, test } from "./members";

test.use({ viewport: DESKTOP });

/** It takes 4 s at most on an idle machine. */
const SOON = { timeout: 12_000 };

const banner = (page: Page) => page.locator(".troubles");

async function create(member: Member): Promise<string> {
    return (await member.api<{ id: string }>("POST", "matches", { map: "range" })).id;
}

async function expectStale(section: Locator): Promise<void> {
    await expect(section.locator(".age")).toContainText(/^Last updated [1-9]\d* s ago/, SOON);
    await expect(section.locator(".table")).toHaveCSS("opacity", "0.45");
}

async function expectFresh(section: Locator): Promise<void> {
    await expect(section.locator(".age")).toBeHidden();
    await expect(section.locator(".table")).toHaveCSS("opacity", "1");
}

test("a server that stops, dies and starts again", async ({ page, context, members }) => {
    const host = await members.add("serve", "history.flush_ms = 100");
    const id = await create(host);
    await members.addBot(host, id, "ada");
    const other = await context.newPage();
    await signIn(other, host, `#match/${id}`);
    await signIn(page, host);
    const [hosts, shards] = [sectionCalled(page, "Hosts"), sectionCalled(page, /^Shards/)];
    const packetsIn = shards.locator("td").nth(5);
    await expect(packetsIn).toHaveText(/^[1-9]/);
    await expect(other.locator(".facts").first()).toContainText("active");
    await expect(banner(page)).toBeEmpty();

    await test.step("a stopped one is told of within seconds, and its data dimmed", async () => {
        host.signal("SIGSTOP");
        await expect(banner(page)).toContainText(/does not answer.*answered \d+ s ago/, SOON);
        await expect(page).toHaveTitle(/^\(!\)/);
        await expectStale(hosts);
        await expectStale(shards);
        await expectStale(sectionCalled(other, "Players"));
        host.signal("SIGCONT");
        await expect(banner(page)).toBeEmpty();
        await expectFresh(hosts);
    });

    await press(page, "Cordon");
    await expect(page.getByRole("cell", { name: "cordoned", exact: true })).toBeVisible();
    const late = await context.newPage();
    await signIn(late, host, "#history");

    await test.step("so is a dead one", async () => {
        await host.kill();
        await expect(banner(page)).toContainText("The server does not answer.", SOON);
        await expectStale(hosts);
        await press(page, "Open");
        await expect(page.getByRole("status")).toContainText("may or may not have been done");
        // A page that is loaded now has no maps to offer.
        await late.getByRole("link", { name: "matches" }).click();
        await expect(sectionCalled(late, "Matches").locator(".age")).toHaveText("Not loaded.");
        await expect(buttonCalled(late, "Create")).toBeDisabled();
    });

    await page.evaluate(() => {
        const noteNegatives = () => {
            for (const { textContent } of document.querySelectorAll("td.number, .graph b")) {
                if (/^[-−]/.test(textContent)) {
                    document.body.dataset.negative = textContent;
                }
            }
        };
        new MutationObserver(noteNegatives).observe(document, { childList: true, subtree: true });
    });
    for (const suffix of ["", "-wal", "-shm"]) {
        rmSync(`${host.dataFolder}/history.db${suffix}`, { force: true });
    }
    await host.start();

    await test.step("after a restart no rate is negative", async () => {
        await expect(shards.locator("td").nth(1)).toHaveText("0");
        await expect(packetsIn).toHaveText(/^\d/);
        expect(await page.locator("body").getAttribute("data-negative")).toBeNull();
    });

    await test.step("a match that has vanished is not active", async () => {
        await expect(other.locator(".facts").first()).toHaveText("The server knows no such match.");
        await expect(sectionCalled(other, "Players")).toBeHidden();
        await expect(buttonCalled(other, "End")).toBeHidden();
    });

    await test.step("the cordon still holds, until it is lifted", async () => {
        await expectFresh(hosts);
        await expect(hosts.locator("td.status")).toHaveText("cordoned");
        await press(page, "Open");
        await expect(hosts.locator("td.status")).toHaveText("open");
    });

    await test.step("the map menu fills, and a Create whose answer was lost is repeated safely", async () => {
        await expect(late.getByLabel("Map").getByRole("option")).toHaveText(["range", "world"]);
        await late.route("**/v1/matches", (route) => route.fetch().then(() => route.abort()), {
            times: 1,
        });
        await press(late, "Create");
        await expect(late.getByRole("status")).toContainText("may or may not have been done");
        await press(late, "Create");
        await expect(late.getByRole("status")).toContainText("Created match");
        expect((await host.api<{ matches: object[] }>("GET", "matches")).matches).toHaveLength(1);
    });

    await press(page, "Drain");
    await expect(page.getByRole("status")).toContainText("is draining");

    await test.step("a changed key brings the sign-in form", async () => {
        await host.kill();
        host.env.TACTUS_API_KEY = "another";
        await host.start();
        await expect(page.getByRole("alert")).toContainText("no longer takes the key");
        await expect(page.getByRole("table")).toHaveCount(0);
        await enterKey(page, "another");
        await expect(hosts.locator("td.status")).toHaveText("open");
    });
});

test("a cluster that loses Redis, a host and the database", async ({ page, members }) => {
    const { redis, postgres } = await members.formCluster();
    const host = await members.add("serve", "");
    const coordinator = await members.add("coordinator", "");
    const id = await create(coordinator);
    await signIn(page, coordinator);
    const hosts = sectionCalled(page, "Hosts");
    await expect(hosts.locator("td.status")).toHaveText("open");

    await test.step("without Redis the list of hosts is old, and says so", async () => {
        redis.kill("SIGSTOP");
        await expect(banner(page)).toContainText(/Redis is down.*is unavailable/, SOON);
        await expectStale(hosts);
        await expectFresh(sectionCalled(page, /^Shards/));
        redis.kill("SIGCONT");
        await expect(banner(page)).toBeEmpty();
        await expectFresh(hosts);
    });

    await test.step("a dead host stays in the list, and its match is not shown as running", async () => {
        await host.kill();
        await expect(hosts.locator("td.status")).toHaveText(/^gone for \d+ s$/);
        await expect(hosts.locator("td.id")).toHaveText(host.udp);
        await page.getByRole("link", { name: "matches" }).click();
        await expect(page.getByRole("row", { name: id })).toContainText("no host answers");
    });

    await test.step("without the database the list of matches is old", async () => {
        postgres.kill("SIGINT");
        await expect(banner(page)).toContainText("The database is down", SOON);
        await expectStale(sectionCalled(page, "Matches"));
    });
});
