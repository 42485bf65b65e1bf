// Finding a player on the dashboard, and the results of their matches.
import { writeFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { DESKTOP, press, sectionCalled, signIn } from "./dashboard";
import { MARKUP } from "./demo";
import { test } from "./members";

test.use({ viewport: DESKTOP });

const KNOCKOUT = `game = "duel"
max_players = 2
rules = { max_health = 1, rounds_to_win = 1, stage_width = 6 }
`;

test("a player's seats and past matches, with names in their results", async ({
    page,
    members,
}) => {
    writeFileSync(`${members.folder}/maps/knockout.toml`, KNOCKOUT);
    const host = await members.add("serve", "history.flush_ms = 100");
    const create = async (map: string) =>
        (await host.api<{ id: string }>("POST", "matches", { map })).id;
    const [duel, past] = [await create("knockout"), await create("range")];
    // The API lists the mere reservation first.
    const [reserved, playing] = [await create("range"), await create("range")].sort() as [
        string,
        string,
    ];
    await host.api("POST", `matches/${reserved}/tickets`, { player: MARKUP });
    // It looks like a match's id.
    const rival = "00000000deadbeef";
    await Promise.all([
        members.addBot(host, duel, rival),
        ...[duel, past, playing].map((match) => members.addBot(host, match, MARKUP)),
    ]);
    type World = { kinds: { name: string; count: number }[] };
    await expect
        .poll(async () => (await host.api<World>("GET", `matches/${past}/world`)).kinds)
        .toContainEqual(expect.objectContaining({ name: "player", count: 1 }));
    await host.api("DELETE", `matches/${past}`);

    const find = async (wanted: string) => {
        await page.getByRole("link", { name: "matches" }).click();
        await expect(sectionCalled(page, "Matches")).toBeVisible();
        await page.getByLabel("Match id or player").fill(wanted);
        await press(page, "Find");
    };
    const fact = (term: string) => page.locator(`.result dt:text-is("${term}") + dd`);
    const played = sectionCalled(page, "Matches played");
    await signIn(page, host);

    await test.step("a winner has a name", async () => {
        await find(rival);
        await played.getByRole("link", { name: duel }).click();
        await expect(fact("Reason")).toHaveText("match ended");
        type Past = { outcome: { winner: number } };
        type Sessions = { sessions: { player: string; seat: number }[] };
        const { winner } = (await host.api<Past>("GET", `matches/${duel}/history`)).outcome;
        const { sessions } = await host.api<Sessions>("GET", `matches/${duel}/sessions`);
        const { player } = sessions.find(({ seat }) => seat === winner)!;
        await expect(fact("Winner")).toHaveText(`${player} (seat ${winner})`);
        await expect(fact("Wins")).toContainText(`${player} (seat ${winner}): 1`);
        const players = sectionCalled(page, "Who played").locator("td.player");
        await expect(players).toHaveText([rival, MARKUP]);
    });

    await test.step("every seat is found, the one in play first, and every past match", async () => {
        await find(MARKUP);
        await expect(sectionCalled(page, /^Seats of/).locator("tbody tr")).toHaveText([
            new RegExp(`^${playing}connected`),
            new RegExp(`^${reserved}reserved`),
        ]);
        await expect(played.getByRole("link")).toHaveCount(3);
        const ids = await played.getByRole("link").allInnerTexts();
        expect(ids.sort()).toEqual([playing, past, duel].sort());
    });

    await test.step("nobody wins a match that was cut short, and standings are a table", async () => {
        await played.getByRole("link", { name: past }).click();
        await expect(fact("Winner")).toHaveText("nobody");
        await expect(fact("Standings").getByRole("cell").first()).toHaveText(`${MARKUP} (seat 0)`);
        await expect(page.locator("main")).not.toContainText("65535");
    });

    await test.step("a host that takes no browsers cannot be watched, and that is said", async () => {
        await find(playing);
        await press(page, "Watch in the game");
        await expect(page.getByRole("status")).toContainText("set websocket.enabled");
        expect(page.context().pages()).toHaveLength(1);
    });
});
