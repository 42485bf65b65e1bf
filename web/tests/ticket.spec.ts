// The package's own reading of tickets.
import { expect } from "@playwright/test";
import { directionsIn } from "../client/src/ticket";
import { test } from "./members";

test("a ticket gives its names, port and certificates, and no damage makes it throw", async ({
    members,
}) => {
    const host = await members.add(
        "serve",
        `advertise = ["play.example:7000", "[2001:db8::7]:7001", "203.0.113.7:7002"]
        [webtransport]\nenabled = true\npublic_port = 443`,
    );
    const ticket = await host.ticket("range");
    const { hosts, locators, webTransportPort, certificates } = directionsIn(` ${ticket}\n`);
    expect(hosts).toEqual(["play.example:7000", "[2001:db8::7]:7001", "203.0.113.7:7002"]);
    expect(locators).toEqual([]);
    expect(webTransportPort).toBe(443);
    expect(certificates.map(({ length }) => length)).toEqual([32, 32, 32]);

    expect(directionsIn(ticket.slice(0, 100)).hosts).toEqual([]);
    for (let at = 0; at < ticket.length; at++) {
        for (const damage of ["", "A", "_", "é"]) {
            directionsIn(ticket.slice(0, at) + damage + ticket.slice(at + 1));
        }
    }
});
