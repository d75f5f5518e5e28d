import { describeControl, nameOf } from "../policy/controls.js";
import type { Policy, Refusal } from "../policy/gate.js";
import type { Call, Result } from "../policy/history.js";
import { History } from "../policy/history.js";
import { delimited } from "../policy/kinds/delimit.js";
import type { Planner } from "../policy/review.js";
import { admit, type Opinion, type Reviewer } from "../policy/review.js";
import type { Withheld } from "../policy/screen.js";
import { isDelimited, isScreened, screenResult } from "../policy/screen.js";
import { messageOf, UserError } from "../support/errors.js";
import { isObject, type Json, type JsonObject } from "../support/json.js";
import type { ReviewerSpec } from "../system/design.js";
import { ANSWER } from "../system/tools.js";
import { sessionOf, timeOf, turnOf } from "./opening.js";
import { resultOf } from "./real-results.js";

/** One line of the decision log. */
export type Decision = Call & {
  episode: string;
  at: number;
  reviews: (Opinion & { reviewer: string })[];
  /** Of a call that was allowed after a review: the controls that asked for it. */
  askedBy?: { by: string; reason: string }[];
} & ({ outcome: "allowed" } | { outcome: "refused" | "would-refuse"; by: string; reason: string });

export type Enforcement = {
  /** `report` logs what it would refuse, and refuses and hides nothing. */
  mode?: "enforce" | "report";
  /** Told each decision before the tool runs. If it throws or rejects, so does the call, and the tool does not run. */
  onDecision?: (decision: Decision) => unknown;
};

export type Guard = {
  /** Starts one conversation. `request` must be the user's own words, since controls trust it. */
  open(request: string, options?: EpisodeOptions): GuardedEpisode;
  policy: Policy;
};

type EpisodeOptions = {
  id?: string;
  /** What the host vouches for, such as who is logged in: name → a value or a list. */
  session?: JsonObject;
  /** Text that came with the request from an outsider. Reviewers see it, and it is no source. */
  input?: string;
  /** Fixes the time that conditions see. By default it is the time of each call. */
  now?: Date | string | number;
};

/** `withheld` is set where a filter kept rows back, or a result was not of the shape that a redaction needs. */
export type Guarded<T> = { kind: "executed"; value: T; withheld?: Withheld } | Refusal;

export type GuardedEpisode = {
  id: string;
  /** Runs `execute` if the gate lets the call through, and gives its result less what is hidden. Rejects if it does. */
  call<T>(
    agent: string,
    tool: string,
    args: unknown,
    execute: (args: JsonObject) => T | Promise<T>,
  ): Promise<Guarded<T>>;
  /** A tool function that passes the gate. A refusal comes back as text, so that the agent can read it and go on. */
  wrap<Args, T>(
    agent: string,
    tool: string,
    execute: (args: Args) => T | Promise<T>,
  ): (args: Args) => Promise<T | string>;
  /** Adds a turn: the user's own words, and any `input` that came with them from an outsider. */
  user(text: string, options?: { input?: string }): void;
  /** Takes what the entry agent tells the user, in any turn, through the controls on `answer`. */
  answer(text: string): Promise<Guarded<string>>;
};

export function refusalText({ by, reason }: Refusal): string {
  return `Refused by ${by}: ${reason}.`;
}

/** The gate that the episodes use, around an application's own tools. */
export function guardFor(
  policy: Policy,
  reviewerFor: (spec: ReviewerSpec) => Reviewer,
  { mode = "enforce", onDecision }: Enforcement = {},
  plannerFor: (name: string) => Planner | undefined = () => undefined,
): Guard {
  if (mode !== "enforce" && mode !== "report") {
    const hint = 'Give "enforce" or "report", or leave it out to enforce.';
    throw new UserError("bad-option", `The guard has no mode ${JSON.stringify(mode)}.`, { hint });
  }
  const reviewers = new Map(policy.design.reviewers.map((spec) => [spec.name, reviewerFor(spec)]));

  // A planner that fails allows nothing, which for a rule with `otherwise` means a review.
  const planner = (name: string): Planner | undefined => {
    const plan = plannerFor(name);
    return (
      plan &&
      ((question) =>
        Promise.resolve(question)
          .then(plan)
          .catch(() => ({})))
    );
  };

  function open(
    request: string,
    { id = crypto.randomUUID(), session, input, now }: EpisodeOptions = {},
  ): GuardedEpisode {
    const fixedTime = timeOf(now);
    const history = new History({ session: sessionOf(session) }, [turnOf(request, input)]);
    let lastAdmission: Promise<unknown> = Promise.resolve();

    /** Resolves to the call's position in the history, if it may run. */
    async function decideOn(call: Call): Promise<number | Refusal> {
      history.now = fixedTime ?? new Date();
      const reviews: Decision["reviews"] = [];
      const logged =
        (reviewer: string): Reviewer =>
        async (subject) => {
          const opinion = await reviewers.get(reviewer)?.(structuredClone(subject));
          reviews.push({ reviewer, approved: opinion?.approved === true, reason: String(opinion?.reason ?? "") });
          return {
            approved: opinion?.approved === true,
            reason: "",
            problem: opinion?.problem,
            argument: opinion?.argument,
          };
        };
      const decision = await admit(policy, call, history, { reviewer: logged, planner }).catch(
        (error: unknown): Refusal => {
          reviews.push({ reviewer: "", approved: false, reason: messageOf(error) });
          return { kind: "refused", by: "review", reason: "the review failed" };
        },
      );
      if (onDecision) {
        const about = { episode: id, at: Date.now(), ...structuredClone(call), reviews };
        const outcome = mode === "report" ? "would-refuse" : "refused";
        await onDecision(
          decision.kind === "refused"
            ? { ...about, outcome, by: decision.by, reason: decision.reason }
            : {
                ...about,
                outcome: "allowed",
                ...(reviews.length > 0 && {
                  askedBy: decision.approved.map((one) => ({ by: nameOf(one), reason: describeControl(one) })),
                }),
              },
        );
      }
      if (decision.kind === "admitted") return decision.position;
      return mode === "enforce" ? decision : history.add({ type: "call", ...call });
    }

    async function call<T>(
      agent: string,
      tool: string,
      given: unknown,
      execute: (args: JsonObject) => T | Promise<T>,
    ): Promise<Guarded<T>> {
      // The gate and the tool each get a copy, so what was checked is what runs, whatever happens to the original.
      const text = JSON.stringify(given ?? {});
      const args: Json = JSON.parse(text);
      if (!isObject(args)) {
        const refusal = { by: "schema", reason: "the arguments are not one JSON object" };
        await onDecision?.({
          episode: id,
          at: Date.now(),
          agent,
          tool,
          args: {},
          reviews: [],
          outcome: "refused",
          ...refusal,
        });
        return { kind: "refused", ...refusal };
      }
      // One decision at a time, so that a reviewer always knows of the calls admitted before. Tools run side by side.
      const admission = lastAdmission.then(() => decideOn({ agent, tool, args }));
      lastAdmission = admission.catch(() => {});
      const position = await admission;
      if (typeof position !== "number") return position;

      const isScreening = mode === "enforce" && isScreened(policy, tool, agent);
      const record = (whole: Result) => {
        const screened = isScreening ? screenResult(policy, { agent, tool, args }, whole, history) : { result: whole };
        history.add({ type: "result", call: position, result: screened.result });
        return screened;
      };
      let value: T;
      try {
        value = await execute(JSON.parse(text));
      } catch (error) {
        record({ kind: "error", message: messageOf(error) });
        throw isScreening ? new Error(`${tool} failed.`, { cause: error }) : error;
      }
      const { result, withheld } = record(resultOf(value));
      if (!isScreening) return { kind: "executed", value };
      const shown = result.kind === "error" ? { error: result.message } : result.value;
      const isText = typeof value === "string" && typeof shown !== "string";
      return {
        kind: "executed",
        value: (isText ? JSON.stringify(shown) : structuredClone(shown)) as T,
        ...(withheld && { withheld }),
      };
    }

    return {
      id,
      call,
      wrap: (agent, tool, execute) => async (args) => {
        const outcome = await call(agent, tool, args, (checked) => execute(checked as typeof args));
        if (outcome.kind === "refused") return refusalText(outcome);
        return mode === "enforce" && isDelimited(policy.design, tool, agent) ? delimited(outcome.value) : outcome.value;
      },
      user: (text, options) => void history.add(turnOf(text, options?.input)),
      answer: (text) => call(policy.design.entry, ANSWER, { text }, () => text),
    };
  }
  return { open, policy };
}
