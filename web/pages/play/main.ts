// The page that plays or watches a match: it gets a ticket, loads the game, and runs the frames.
import { Client, browserTransport, loadGame } from "@tactus/client";
import { el, messageOf } from "../shared/dom";
import { admission, isFromTheDemo } from "./admission";
import { Hud } from "./hud";
import { Keys } from "./keys";
import { withFaults } from "./link";
import { NetcodePanel } from "./netcode_panel";
import { SpectatorBar } from "./spectator_bar";
import type { GamePage, Stage, Talkative } from "./stage";

const PAGES: Record<string, () => Promise<{ page: unknown }>> = {
    arena: () => import("../games/arena/stage"),
    outpost: () => import("../games/outpost/stage"),
    realm: () => import("../games/realm/stage"),
    duel: () => import("../games/duel/stage"),
};

const SLOW_FRAME_MS = 60;
const READING_MS = 5;

/**
 * When a frame is always overdue, Chromium hands over datagrams more slowly than they come, and
 * they wait for seconds. So a slow frame is followed by a pause, from when it has been drawn.
 */
function requestFrame(frame: () => void, lastFrameMs: number): void {
    if (lastFrameMs > SLOW_FRAME_MS) {
        setTimeout(() => setTimeout(() => requestAnimationFrame(frame), READING_MS));
    } else {
        requestAnimationFrame(frame);
    }
}

async function play(hud: Hud): Promise<void> {
    const { game, ticket, socketUrl } = await admission();
    const load = Object.hasOwn(PAGES, game) ? PAGES[game] : undefined;
    if (!load) {
        throw new Error(`There is no page for the game "${game}".`);
    }
    const page = (await load()).page as GamePage<Talkative>;
    const module = await loadGame<Talkative>(`${game}.wasm`, page.build);
    document.title = `${game} · Tactus`;

    const panel = new NetcodePanel();
    const transport = withFaults(browserTransport({ socketUrl }), panel.faults);
    const client = new Client(module, ticket, { transport });
    const keys = new Keys();
    const bar = new SpectatorBar(client);
    document.body.append(panel.element, bar.element);
    hud.onChat = (text) => client.send("say", { text });

    // For a look around from the browser's console.
    Object.assign(window, { client });
    // The demo gives a new ticket at each load. Any other is all that there is, so its seat is kept.
    addEventListener("pagehide", () => isFromTheDemo() && client.leave());
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

    let stage: Stage | undefined;
    let canvas: HTMLCanvasElement | undefined;
    let mapName = "";
    let drawnAt = performance.now();

    const frame = () => {
        const now = performance.now();
        client.setInterpolation(panel.lens.interpolates);
        stage?.steer();
        keys.endFrame();
        client.update();

        if (client.mapName !== "" && client.mapName !== mapName) {
            mapName = client.mapName;
            canvas?.remove();
            document.body.prepend((canvas = el("canvas", "stage")));
            stage = page.makeStage({ client, canvas, hud, keys, lens: panel.lens });
            hud.introduce(mapName, client.isSpectator ? [] : page.controls, page.hasChat ?? true);
        }
        if (client.mapName !== "") {
            stage?.draw(Math.min(now - drawnAt, 100) / 1000);
        }
        hud.showConnection(client);
        panel.sample(client, now);
        bar.refresh(hud.roster);
        requestFrame(frame, now - drawnAt);
        drawnAt = now;
    };
    requestAnimationFrame(frame);

    // With no frames, the last controls would stay held.
    document.addEventListener("visibilitychange", () => {
        keys.releaseAll();
        stage?.steer();
    });
}

const hud = new Hud();
document.body.append(hud.element);
play(hud).catch((error: unknown) => hud.showEnd(messageOf(error)));
