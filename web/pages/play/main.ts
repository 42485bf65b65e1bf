// The page that plays or watches a match: it gets a ticket, loads the game, and runs the frames.
import { Client, browserTransport, loadGame } from "@tactus/client";
import { el, messageOf } from "../shared/dom";
import { HttpFailure } from "../shared/http";
import { admission, gameToPlay, isFromTheDemo, showMapInAddress } from "./admission";
import { Hud } from "./hud";
import { Keys, dropFocusAfterClicks } from "./keys";
import { withFaults } from "./link";
import { NetcodePanel } from "./netcode_panel";
import { LastingProblem } from "./notice";
import { SpectatorBar } from "./spectator_bar";
import type { GamePage, Stage, Talkative } from "./stage";
import { watchForTouch } from "./touch";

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

async function pageOf(game: string): Promise<GamePage<Talkative>> {
    const load = Object.hasOwn(PAGES, game) ? PAGES[game] : undefined;
    if (!load) {
        throw new LastingProblem(`There is no page for the game "${game}".`);
    }
    if (typeof WebAssembly === "undefined") {
        throw new LastingProblem("The games need WebAssembly, which this browser does not give.");
    }
    const page = (await load()).page as GamePage<Talkative>;
    if (page.needsWebGl && !document.createElement("canvas").getContext("webgl2")) {
        throw new LastingProblem(
            `${game} needs WebGL 2, which this browser does not give. realm and duel run without it.`,
        );
    }
    return page;
}

function showFailure(hud: Hud, error: unknown): void {
    const isLasting =
        error instanceof LastingProblem || (error instanceof HttpFailure && error.status === 400);
    hud.notice.end(messageOf(error), { again: isLasting ? undefined : "Try again" });
}

async function play(hud: Hud): Promise<void> {
    // The ticket comes last, so that no seat is taken for a page that cannot play.
    const game = await gameToPlay();
    const page = await pageOf(game);
    const module = await loadGame<Talkative>(`${game}.wasm`, page.build);
    const { ticket, socketUrl } = await admission(game, hud.notice);
    document.title = `${game} · Tactus`;

    const panel = new NetcodePanel();
    const transport = withFaults(browserTransport({ socketUrl }), panel.faults);
    const client = new Client(module, ticket, { transport });
    const keys = new Keys();
    const bar = new SpectatorBar(client);
    hud.addPanels(panel.element, bar.element);

    // For a look around from the browser's console.
    Object.assign(window, { client });
    // A player's seat is held for their return. A spectator of the demo gets a new place each time.
    addEventListener("pagehide", () => isFromTheDemo() && client.isSpectator && client.leave());
    addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

    let stage: Stage | undefined;
    let canvas: HTMLCanvasElement | undefined;
    let mapName = "";
    let isStopped = false;
    let drawnAt = performance.now();

    const enterMap = () => {
        if (mapName === "" && !client.isSpectator) {
            hud.offerControls(page, keys);
            dropFocusAfterClicks();
        }
        mapName = client.mapName;
        hud.setMapName(mapName);
        showMapInAddress(mapName);
        canvas?.remove();
        document.body.prepend((canvas = el("canvas", "stage")));
        canvas.addEventListener("webglcontextlost", () => {
            stop(new Error("The browser has stopped drawing this page's 3D picture."));
        });
        stage = page.makeStage({ client, canvas, hud, keys, lens: panel.lens });
    };

    const advance = (now: number) => {
        client.setInterpolation(panel.lens.interpolates);
        stage?.steer();
        keys.endFrame();
        hud.chat.sendNext((text) => client.state === "playing" && client.send("say", { text }));
        client.update();

        if (client.mapName !== "" && client.mapName !== mapName) {
            enterMap();
        }
        if (client.mapName !== "") {
            stage?.draw(Math.min(now - drawnAt, 100) / 1000);
        }
        hud.showConnection(client);
        panel.sample(client, now);
        bar.refresh(hud.roster);
    };

    const stop = (error: unknown) => {
        isStopped = true;
        showFailure(hud, error);
        stage = undefined;
        // It does not leave, so the seat is held for another try.
        client.dispose();
    };

    const frame = () => {
        if (isStopped) {
            return;
        }
        const now = performance.now();
        try {
            advance(now);
        } catch (error) {
            stop(error);
            // Still an uncaught error, for the console and for tests.
            throw error;
        }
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

watchForTouch();
const hud = new Hud();
document.body.append(hud.element);
play(hud).catch((error: unknown) => showFailure(hud, error));
