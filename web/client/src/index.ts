// A Tactus game's client in a browser. docs/browser.md shows how to use it.
export { browserTransport } from "./browser_transport";
export type { BrowserTransportOptions } from "./browser_transport";
export { Client, NOBODY } from "./client";
export type { ClientOptions, ClientState, Marker, Shape, Statistic } from "./client";
export type { Capsule, Character, Contact, Pose, TurnedHitbox } from "./geometry";
export { loadGame } from "./module";
export type { GameModule } from "./module";
export type { Misprediction, Profile, Traffic } from "./profile";
export type { Directions } from "./ticket";
export { webSockets } from "./transport";
export type { Transport, TransportKind, TransportMaker } from "./transport";
export type { Entity, GameEvent, GameTypes, Quat, Vector } from "./types";
