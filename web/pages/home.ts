// The demo's front page. A server that is no demo has only the dashboard.
import { el } from "./shared/dom";
import { HttpFailure, PLAYABLE, request } from "./shared/http";
import { playerName, setPlayerName } from "./shared/player_name";

const ABOUT: Record<string, string> = {
    arena: "A first-person shooter, with prediction and lag compensation.",
    outpost: "Two teams and 200 raiders on a 2 km mesh, with trucks, lifts and grenades.",
    realm: "A persistent platformer world, with interest management and portals.",
    duel: "A fighting game in which only inputs travel, under rollback.",
};

function card(game: string, maps: string[]): HTMLElement {
    const first = maps.includes(game) ? game : maps[0]!;
    const link = (map: string, label: string, className = "", more = "") =>
        el("a", { href: `play?map=${encodeURIComponent(map)}${more}`, className }, label);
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
            link(first, "Watch", "button", "&spectate"),
        ),
        others.length > 0 && el("p", "others", "Also:", ...others),
    );
}

async function listMaps(): Promise<{ name: string; game: string }[]> {
    try {
        const answer = await request("GET", "demo/maps");
        return ((await answer.json()) as { maps: { name: string; game: string }[] }).maps;
    } catch (error) {
        if (error instanceof HttpFailure && error.status === 503) {
            await new Promise((resolve) => setTimeout(resolve, 300));
            return listMaps();
        }
        return [];
    }
}

const maps = await listMaps();
const games = PLAYABLE.filter((game) => maps.some((map) => map.game === game));
if (games.length === 0) {
    location.replace("dashboard");
}
const name = document.querySelector("input")!;
name.value = playerName();
name.oninput = () => setPlayerName(name.value);
const namesOf = (game: string) => maps.filter((map) => map.game === game).map((map) => map.name);
document.querySelector(".games")!.append(...games.map((game) => card(game, namesOf(game))));
