// The demo's front page. A server that is no demo has only the dashboard.
import { demoMaps } from "./shared/demo";
import { el, messageOf, setText } from "./shared/dom";
import { PLAYABLE } from "./shared/http";
import { playerName, problemWithName, setPlayerName } from "./shared/player_name";

const ABOUT: Record<string, string> = {
    arena: "A first-person shooter, with prediction and lag compensation.",
    outpost: "Two teams and 200 raiders on a 2\u00a0km mesh, with trucks, lifts and grenades.",
    realm: "A persistent platformer world, with interest management and portals.",
    duel: "A fighting game in which only inputs travel, under rollback.",
};

const name = document.querySelector("input")!;
const problem = document.querySelector(".problem")!;

function card(game: string, maps: string[]): HTMLElement {
    const first = maps.includes(game) ? game : maps[0]!;
    const address = (map: string) => `play?map=${encodeURIComponent(map)}`;
    const checkName = (event: Event) => {
        if (problemWithName(name.value.trim(), [game]) !== "") {
            event.preventDefault();
            name.focus();
        }
    };
    const link = (map: string, label: string, className = "") =>
        el("a", { href: address(map), className, onclick: checkName }, label);
    const others = maps.filter((map) => map !== first).map((map) => link(map, map));
    return el(
        "article",
        "card game",
        el("img", { src: `${game}.svg`, alt: "" }),
        el("h2", {}, game),
        el("p", {}, ABOUT[game]),
        el(
            "div",
            "actions",
            link(first, `Play ${game}`, "button primary"),
            el("a", { href: `${address(first)}&spectate`, className: "button" }, "Watch"),
        ),
        el("p", "others", others.length > 0 && "Also:", ...others),
    );
}

async function showGames(): Promise<void> {
    const maps = await demoMaps();
    const games = PLAYABLE.filter((game) => maps.some((map) => map.game === game));
    if (games.length === 0) {
        location.replace("dashboard");
    }
    const judgeName = () => {
        setText(problem, problemWithName(name.value.trim(), games));
        name.ariaInvalid = `${problem.textContent !== ""}`;
    };
    name.addEventListener("input", judgeName);
    judgeName();
    const namesOf = (game: string) =>
        maps.filter((map) => map.game === game).map((map) => map.name);
    document.querySelector(".games")!.append(...games.map((game) => card(game, namesOf(game))));
}

name.value = playerName();
name.addEventListener("input", () => setPlayerName(name.value));
showGames().catch((error: unknown) => setText(problem, messageOf(error)));
