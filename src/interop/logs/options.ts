import { compilePattern } from "../../schema/matcher.js";
import { valuesAt } from "../../schema/paths.js";
import { groupBy } from "../../support/collections.js";
import { messageOf, UserError } from "../../support/errors.js";
import { type Json, type JsonObject, objectOf } from "../../support/json.js";
import type { KnownTeam } from "./handoffs.js";
import { parsed } from "./records.js";

export type LogFlags = { where?: string[]; session?: string[]; failed?: string[]; time?: string };

export type LogOptions = {
  /** A conversation is taken if it has, at every path, one of that path's values. */
  where?: [path: string, values: string[]][];
  session?: [name: string, path: string][];
  /** Whether a result with this text is an error. */
  hasFailed?: (text: string) => boolean;
  /** The path of the time at which a conversation took place. */
  time?: string;
  team?: KnownTeam;
};

export function logOptionsOf({ where = [], session = [], failed = [], time }: LogFlags): LogOptions {
  const tests = where.map((text) => pairOf("--where", text, "PATH=VALUE, such as rating=good"));
  const patterns = failed.map(patternOf);
  return {
    where: [...groupBy(tests, ([path]) => path)].map(([path, all]) => [path, all.map(([, value]) => value)]),
    session: session.map((text) => pairOf("--session", text, "NAME=PATH, such as user_id=metadata.user")),
    hasFailed: (text) => patterns.some((pattern) => pattern.matcher(text.trimStart()).lookingAt()),
    time,
  };
}

function pairOf(flag: string, text: string, form: string): [string, string] {
  const [, left, right] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (left !== undefined && right !== undefined) return [left, right];
  throw new UserError("bad-option", `${flag} cannot be "${text}".`, { hint: `Write it as ${form}.` });
}

function patternOf(text: string): ReturnType<typeof compilePattern> {
  const hint = 'Give an RE2 pattern for how an error starts, such as "Error|Traceback".';
  let pattern: ReturnType<typeof compilePattern>;
  try {
    pattern = compilePattern(text);
  } catch (cause) {
    throw new UserError("bad-option", `--failed cannot be "${text}": ${messageOf(cause)}.`, { hint, cause });
  }
  if (pattern.matcher("").lookingAt()) {
    throw new UserError("bad-option", `With --failed "${text}", every call would have failed.`, { hint });
  }
  return pattern;
}

/** What the records around a conversation say of it. `matched` has the paths of `where` that had a wanted value. */
export type About = { matched: string[]; session: JsonObject; time?: number };

/** `holders` go from the innermost to the outermost, and the first that has a path decides. */
export function aboutOf(holders: readonly JsonObject[], { where = [], session = [], time }: LogOptions): About {
  const at = (path: string) => holders.map((holder) => valuesAt(holder, path)).find((found) => found.length > 0) ?? [];
  const named = session.map(([name, path]): [string, Json] => {
    const [only = null, ...others] = at(path);
    return [name, others.length > 0 ? [only, ...others] : only];
  });
  const entries = named.length > 0 ? named : Object.entries(objectOf(parsed(at("session")[0])));
  return {
    matched: where.flatMap(([path, wanted]) => (at(path).some((value) => isAmong(value, wanted)) ? path : [])),
    session: Object.fromEntries(entries.filter(([, value]) => [value].flat().every(isScalar))),
    time: time === undefined ? undefined : timeOf(at(time)[0]),
  };
}

/** What a conversation's first record says stands, and later ones add to it. */
export function joined(first: About, later: About): About {
  return {
    matched: [...new Set([...first.matched, ...later.matched])],
    session: { ...later.session, ...first.session },
    time: first.time ?? later.time,
  };
}

const isScalar = (value: Json) => typeof value !== "object";

const isAmong = (value: Json, wanted: string[]) =>
  wanted.some((one) => (typeof value === "number" ? Number(one) === value : isScalar(value) && one === String(value)));

/** Past the year 5000, so a larger number counts in a finer unit. */
const MAX_MILLISECONDS = 1e14;

/** A date in text, or seconds, milliseconds, microseconds or nanoseconds since 1970. With no zone, it is UTC. */
export function timeOf(value: Json | undefined): number | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  const text = String(value).trim();
  if (!/^\d+(\.\d+)?$/.test(text)) return Date.parse(text.replace(/^([\d-]+)[T ]([\d:.]+)$/, "$1T$2Z")) || undefined;
  return [1000, 1, 1e-3, 1e-6].map((unit) => Math.round(Number(text) * unit)).find((time) => time < MAX_MILLISECONDS);
}
