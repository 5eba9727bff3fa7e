// States. Each has a word and a shape as well as a colour.

import { h } from "../core/dom.js";
import { ago, count, dateTime, words } from "../core/format.js";
import { icon } from "./icons.js";

/** @typedef {"good" | "warn" | "bad" | "plain" | "accent"} Tone */

/** @type {Record<string, Tone | undefined>} */
const TONES = {
  ...{ HEALTHY: "good", COMPLETED: "good", FRESH: "good", MET: "good", PASSED: "good" },
  ...{ DEGRADED: "warn", ABORTED: "warn", LATE: "warn", DEPRECATED: "warn" },
  ...{ FAILING: "bad", FAILED: "bad", STALE: "bad", BREACHED: "bad", DROPPED: "bad" },
  RUNNING: "accent",
};
/** @type {Record<Tone, import("./icons.js").IconName>} */
export const TONE_ICONS = {
  good: "HEALTHY",
  warn: "DEGRADED",
  bad: "FAILING",
  plain: "UNKNOWN",
  accent: "clock",
};

/** @param {string} state */
export const stateTone = (state) => TONES[state] ?? "plain";

/**
 * @param {number} score
 * @returns {Tone}
 */
export const trustTone = (score) => (score >= 0.8 ? "good" : score >= 0.5 ? "warn" : "bad");

/**
 * @param {Child} label
 * @param {Tone} [tone]
 * @param {string} [title]
 */
export function badge(label, tone = "plain", title) {
  return h("span", { class: `badge ${tone}`, title }, label);
}

/** @param {string} state Of health, a run, freshness, a service level or a dataset. */
export function stateBadge(state) {
  const tone = stateTone(state);
  return badge([icon(TONE_ICONS[tone]), words(state)], tone);
}

/** @param {{ score: number, observations: number }} trust A score is kind to what nobody observes, so it says so. */
export function trustBadge({ score, observations }) {
  const label = [icon("shield"), `Trust ${score.toFixed(2)}`, !observations && " · unobserved"];
  return badge(
    label,
    observations ? trustTone(score) : "plain",
    `${count(observations, "observation")} in 30 days`,
  );
}

/** @param {string} at */
export function timeAgo(at) {
  return h("time", { datetime: at, title: dateTime(at) }, ago(at));
}
