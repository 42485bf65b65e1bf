// Calls to the server that sent the page.

export class HttpFailure extends Error {
    constructor(
        readonly status: number,
        detail: string,
    ) {
        super(detail);
    }
}

/** Throws an HttpFailure, in the server's own words, unless it succeeds. */
export async function request(
    method: string,
    path: string,
    body?: object,
    more: RequestInit = {},
): Promise<Response> {
    const response = await fetch(path, { method, body: body && JSON.stringify(body), ...more });
    if (!response.ok) {
        const problem = (await response.json().catch(() => ({}))) as { detail?: string };
        throw new HttpFailure(response.status, problem.detail ?? `status ${response.status}`);
    }
    return response;
}

/** The games that have a page. */
export const PLAYABLE = ["arena", "outpost", "realm", "duel"];
