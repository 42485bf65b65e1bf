// The name that this tab plays under.

export function playerName(): string {
    if (!sessionStorage.getItem("player")) {
        setPlayerName(`guest-${1000 + Math.floor(Math.random() * 9000)}`);
    }
    return sessionStorage.getItem("player")!;
}

export function setPlayerName(name: string): void {
    sessionStorage.setItem("player", name.trim());
}
