// The name that this tab plays under, and which names the games can take.
import { bytesOf } from "./limited_text";

/** The size of each game's field for it. */
export const NAME_BYTES: Record<string, number> = { arena: 24, outpost: 32, realm: 16, duel: 16 };

export function playerName(): string {
    if (!sessionStorage.getItem("player")) {
        setPlayerName(`guest-${1000 + Math.floor(Math.random() * 9000)}`);
    }
    return sessionStorage.getItem("player")!;
}

export function setPlayerName(name: string): void {
    sessionStorage.setItem("player", name.trim());
}

/** Why one of the games cannot take the name, or else "". */
export function problemWithName(name: string, games: string[]): string {
    if (name.startsWith("bot-")) {
        return `Names that start with "bot-" are the bots' own. Choose another.`;
    }
    const bytes = bytesOf(name);
    const limits = games
        .filter((game) => bytes > NAME_BYTES[game]!)
        .map((game) => `${game} takes ${NAME_BYTES[game]}`);
    if (limits.length === 0) {
        return "";
    }
    const why = bytes > name.length ? " Letters outside A to Z take 2 to 4 bytes each." : "";
    return `This name is too long: it has ${bytes} bytes, and ${limits.join(", ")}.${why}`;
}
