// Numbers, times and the API's words, as the dashboard writes them.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const count = (value: number) => compact.format(value);
export const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
export const words = (name: string) => name.replaceAll("_", " ");
export const dateAndTime = (time: string) => new Date(time).toLocaleString();

export function duration(seconds: number): string {
    const whole = Math.max(0, Math.floor(seconds));
    if (whole < 120) {
        return `${whole} s`;
    }
    return whole < 7200 ? `${Math.floor(whole / 60)} min` : `${Math.floor(whole / 3600)} h`;
}

/** `time` is by `Date.now()`. */
export const ago = (time: number) => `${duration((Date.now() - time) / 1000)} ago`;
