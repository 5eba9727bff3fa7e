// The only way to the server: POST /graphql.

import { recall } from "./stored.js";

/** @type {Record<number, number>} */
const RETRIES = { 429: 5, 503: 2 };
const LONGEST_WAIT_SECONDS = 10;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {string} code The server's `extensions.code`, or OFFLINE.
   * @param {string[]} [matches] For AMBIGUOUS_REF, URNs that the ref fits.
   */
  constructor(message, code, matches = []) {
    super(message);
    this.code = code;
    this.matches = matches;
  }
}

/**
 * @param {number} seconds
 * @param {AbortSignal} [signal]
 */
function pause(seconds, signal) {
  return new Promise((resume) => {
    setTimeout(resume, seconds * 1000);
    signal?.addEventListener("abort", resume, { once: true });
  });
}

/**
 * Sends again while the server asks for that. A 429 ran nothing, but a 503 may have cut a mutation short.
 * @param {RequestInit & { signal?: AbortSignal }} request
 * @param {boolean} mayWrite
 */
async function fetchPatiently(request, mayWrite) {
  for (let retries = 0; ; retries++) {
    const reply = await fetch("graphql", request);
    const seconds = Number(reply.headers.get("Retry-After") ?? NaN);
    const allowed = reply.status === 503 && mayWrite ? 0 : (RETRIES[reply.status] ?? 0);
    if (retries >= allowed || !(seconds >= 0 && seconds <= LONGEST_WAIT_SECONDS)) return reply;
    await pause(seconds, request.signal);
  }
}

/**
 * The server's whole reply, errors included.
 * @param {{ query: string, variables?: unknown, operationName?: string }} request
 * @param {AbortSignal} [signal]
 * @returns {Promise<{ data?: any, errors?: { message: string, extensions?: { code?: string, matches?: string[] } }[] }>}
 */
export async function post(request, signal) {
  const token = recall("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let reply;
  try {
    const body = JSON.stringify(request);
    reply = await fetchPatiently(
      { method: "POST", headers, body, signal },
      /\bmutation\b/.test(request.query),
    );
    return await reply.json();
  } catch (error) {
    if (signal?.aborted) throw error;
    throw new ApiError(
      reply ? `The server answered with status ${reply.status}.` : "The server cannot be reached.",
      "OFFLINE",
    );
  }
}

/**
 * Any error fails the whole operation: part of an answer would look like all of it.
 * @template Result, Variables
 * @param {Operation<Result, Variables>} operation
 * @param {Variables} variables
 * @param {AbortSignal} [signal]
 * @returns {Promise<Result>}
 */
export async function ask(operation, variables, signal) {
  const { data, errors } = await post({ query: operation, variables }, signal);
  if (errors?.length) {
    const [{ message, extensions }] = errors;
    throw new ApiError(message, extensions?.code ?? "INTERNAL", extensions?.matches);
  }
  if (!data) throw new ApiError("The server sent no answer.", "INTERNAL");
  return data;
}

/**
 * Follows a connection to its end.
 * @template Item
 * @param {(after: string | null) => Promise<Connection<Item>>} load
 */
export async function allNodes(load) {
  let page = await load(null);
  const nodes = [...page.nodes];
  while (page.pageInfo.hasNextPage) {
    page = await load(page.pageInfo.endCursor ?? null);
    nodes.push(...page.nodes);
  }
  return nodes;
}
