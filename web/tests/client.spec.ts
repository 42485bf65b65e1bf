// The TypeScript package by itself, over a transport of the test's own.
import { createSocket } from "node:dgram";
import { expect } from "@playwright/test";
import { Client, type TransportMaker, loadGame } from "../client/src/index";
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

test("bindings of another build are refused by name", async ({ demo }) => {
    await expect(loadGame(`${demo.url}/duel.wasm`, build)).rejects.toThrow(
        `bindings are of ${build}`,
    );
});
