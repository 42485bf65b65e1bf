// The TypeScript package by itself, over a transport of the test's own.
import { createSocket } from "node:dgram";
import { expect } from "@playwright/test";
import { type Character, Client, type TransportMaker, loadGame } from "../client/src/index";
import * as outpost from "../pages/generated/outpost";
import { type Game, build } from "../pages/generated/realm";
import { test } from "./demo";

function udp(isOpen: () => boolean): TransportMaker {
    return (receive) => {
        const socket = createSocket("udp4", receive).bind(0, "127.0.0.1").unref();
        return {
            send(address, datagram) {
                const [host, port] = address.split(":");
                if (isOpen()) {
                    socket.send(datagram, Number(port), host);
                }
            },
            close: () => socket.removeAllListeners(),
        };
    };
}

test("a client whose host is silent gets a new ticket, and plays with it", async ({ demo }) => {
    const { id } = await demo.api<{ id: string }>("POST", "matches", { map: "hub" });
    const newTicket = async () => {
        const body = { player: "ada", data: { gold: 70 } };
        return (await demo.api<{ ticket: string }>("POST", `matches/${id}/tickets`, body)).ticket;
    };
    let renewed = "";
    const ada = new Client(
        await loadGame<Game>(`${demo.url}/realm.wasm`, build),
        await newTicket(),
        {
            transport: udp(() => renewed !== ""),
            renewTicket: async () => (renewed = await newTicket()),
        },
    );
    const frames = setInterval(() => ada.update(), 10);
    try {
        await expect.poll(() => ada.find("hero", ada.avatar)?.state.belongings.gold).toBe(70);
        expect(ada.ticket).toBe(renewed);
        expect(ada.markers().find(({ type }) => type === "portal")?.name).toBe("realm");

        const sign = ada.all("sign")[0]!;
        expect(ada.edit("sign", { ...sign, state: { ...sign.state, body: "à vendre" } })).toBe(
            true,
        );
        await expect.poll(() => ada.find("sign", sign.id)?.state.body).toBe("à vendre");
    } finally {
        clearInterval(frames);
        ada.dispose();
    }
});

test("a client queries a mesh level, gives exact hitboxes and reuses a map", async ({ demo }) => {
    const roster = [{ player: "ada" }, { player: "bob" }];
    const { tickets } = await demo.api<{ tickets: { ticket: string }[] }>("POST", "matches", {
        map: "outpost",
        roster,
    });
    const module = await loadGame<outpost.Game>(`${demo.url}/outpost.wasm`, outpost.build);
    const transport = udp(() => true);
    const ada = new Client(module, tickets[0]!.ticket, { transport });
    let bytesToBob = 0;
    const bob = new Client(module, tickets[1]!.ticket, {
        transport: (receive, directions) =>
            transport((bytes) => {
                bytesToBob += bob.state === "playing" ? 0 : bytes.length;
                receive(bytes);
            }, directions),
    });
    let playing = ada;
    const frames = setInterval(() => playing.update(), 10);
    try {
        await expect.poll(() => ada.pose(ada.avatar)).toBeDefined();
        expect(ada.parent(ada.avatar)).toBe(0);
        const boxes = ada.hitboxes(ada.avatar);
        const exact = ada.turnedHitboxes(ada.avatar);
        expect(exact.map(({ part }) => part)).toEqual(boxes.map(({ part }) => part));
        const head = exact.findIndex(({ part }) => part === 1);
        expect(2 * exact[head]!.radius).toBeCloseTo(boxes[head]!.to.y - boxes[head]!.from.y);
        expect(exact[head]!.pose.position.y + exact[head]!.radius).toBeCloseTo(boxes[head]!.to.y);

        const feet = ada.pose(ada.avatar)!.position;
        const above = { ...feet, y: feet.y + 1 };
        const down = { x: 0, y: -3, z: 0 };
        const ground = ada.raycast(above, down, 10)!;
        expect(ground.point.y).toBeCloseTo(above.y - ground.distance);
        expect(ground.normal.y).toBeGreaterThan(0.7);
        expect(ada.raycast(above, down, 0.1)).toBeUndefined();
        const ball = { from: above, to: above, radius: 0.1 };
        expect(ada.sweep(ball, down)!.distance).toBeCloseTo(ground.distance - 0.1, 1);
        expect(ada.overlaps(ball)).toBe(false);
        expect(ada.overlaps({ ...ball, to: ground.point })).toBe(true);
        const walker: Character = { feet: above, velocity: down, wantsToCrouch: true };
        expect(ada.walk(walker, 1)).toBe(true);
        expect(walker).toMatchObject({ isGrounded: true, isCrouched: true });
        expect(Math.abs(walker.feet.y - ground.point.y)).toBeLessThan(0.3);
        expect(ada.statistic("input_packets_sent")).toBeGreaterThanOrEqual(0);

        const file = ada.mapFile();
        expect(bob.addMap(file.subarray(0, 99))).toBe(false);
        expect(bob.problem).toContain("cannot add the map");
        expect(bob.addMap(file)).toBe(true);
        playing = bob;
        await expect.poll(() => bob.state).toBe("playing");
        expect(bytesToBob).toBeLessThan(file.length / 2);
    } finally {
        clearInterval(frames);
        ada.dispose();
        bob.dispose();
    }
});

test("bindings of another build are refused by name", async ({ demo }) => {
    await expect(loadGame(`${demo.url}/duel.wasm`, build)).rejects.toThrow(
        `bindings are of ${build}`,
    );
});
