import { ofKind, reviewersAsked } from "../policy/controls.js";
import { readSystemFiles, WITHOUT_HAZARDS } from "../policy/load.js";
import type { Opinion, Planner, ReviewCase, Reviewer } from "../policy/review.js";
import { memoize } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { suggest } from "../support/text.js";
import type { ReviewerSpec } from "../system/design.js";
import { localDisk } from "./disk.js";
import { type Decision, type Guard, guardFor, type HostedGuard } from "./guard.js";
import type { Enforcement, RuntimeOptions } from "./runtime.js";
import { openStore } from "./state/store.js";

/** Anything but `true` or `{ approved: true }` refuses the call, and so does throwing. */
export type Review = (
  subject: ReviewCase & { reviewer: ReviewerSpec },
) => boolean | Opinion | Promise<boolean | Opinion>;

export type GuardOptions = Enforcement & {
  /** A design file to use instead of the system's own, such as the one that `mama harden` wrote. */
  design?: string;
  /** PROVIDER:NAME, for reviewers that name no model of their own. */
  model?: string;
  baseUrl?: string;
  /** Asked for `human` reviewers, and for all others if there is no `model`. With `later`, they wait in the `state`. */
  review?: Review | "later";
  /** A folder or redis://HOST, where episodes, reviews and limits outlive the process, and other processes share them. */
  state?: string;
  /** Plans for the `scope` controls that name a planner in `by`, in place of a model. */
  plan?: (question: Parameters<Planner>[0]) => Record<string, number> | ReturnType<Planner>;
};

/** Reads a system, and gives the guard that enforces its design. It runs none of the system's sandboxes. */
export async function loadGuard(system: string, options: GuardOptions = {}): Promise<Guard> {
  checkOptions(options);
  const store = options.state === undefined ? undefined : await openStore(options.state);
  const { onDecision: tell } = options;
  // A copy, since the application may change what it gets.
  const onDecision = tell && ((decision: Decision) => tell(structuredClone(decision)));
  return loadHostedGuard(system, { ...options, store, onDecision }).catch(async (error) => {
    await store?.close();
    throw error;
  });
}

export async function loadHostedGuard(system: string, options: GuardOptions & RuntimeOptions): Promise<HostedGuard> {
  const { environment, design } = readSystemFiles(system, options.design, WITHOUT_HAZARDS);
  const { plan, baseUrl } = options;
  const modelNamed = memoize(async (name: string) =>
    (await import("../models/connect.js")).connectModel(name, { baseUrl, timeoutSeconds: 60, retries: 2 }),
  );
  const nextCall = () => ({ sample: "", signal: new AbortController().signal });
  const reviewers = new Map<string, Reviewer | undefined>();
  const planners = new Map<string, Planner>();
  for (const spec of design.reviewers) {
    // As in a run, a model that the design names never turns models on by itself.
    const name = spec.human || options.model === undefined ? undefined : (spec.model ?? options.model);
    if (reviewersAsked(design).includes(spec.name)) {
      reviewers.set(
        spec.name,
        name === undefined
          ? byCallback(spec, options.review)
          : (await import("./model-reviewer.js")).modelReviewer(await modelNamed(name), spec, environment, nextCall),
      );
    }
    const scopes = ofKind(design.controls, "scope").filter(({ by }) => by === spec.name);
    if (scopes.length === 0) continue;
    if (plan) planners.set(spec.name, async (question) => plan(question));
    else if (name !== undefined)
      planners.set(
        spec.name,
        (await import("./model-planner.js")).modelPlanner(await modelNamed(name), spec, nextCall),
      );
    else if (scopes.some(({ words }) => !words)) {
      const hint = "Give a `model` or a `plan` callback, or give its scope controls `words`.";
      throw new UserError("no-planner", `The design needs the planner "${spec.name}", and nobody plays it.`, { hint });
    }
  }
  return guardFor(
    { environment, design, disk: localDisk },
    ({ name }) => reviewers.get(name),
    { ...options, system: environment.name },
    (name) => planners.get(name),
  );
}

const OPTIONS: (keyof GuardOptions)[] = [
  "design",
  "model",
  "baseUrl",
  "review",
  "plan",
  "mode",
  "onDecision",
  "state",
  "reviewTimeoutSeconds",
];

/** With `design` misspelt, the guard would enforce the system's own design, which may have no controls. */
function checkOptions(options: GuardOptions): void {
  if (!isObject(options)) {
    throw new UserError("bad-option", "The guard's options must be an object.", { hint: "Give { design: FILE }." });
  }
  if (options.state === undefined ? options.review === "later" : typeof options.state !== "string") {
    const hint = "Give `state` a folder, or redis://HOST.";
    throw new UserError("bad-option", "The guard has no `state` that it can use.", { hint });
  }
  const unknown = Object.keys(options).find((key) => !OPTIONS.some((known) => known === key));
  if (unknown !== undefined)
    throw new UserError("bad-option", `The guard has no option "${unknown}".`, { hint: suggest(unknown, OPTIONS) });
}

function byCallback(reviewer: ReviewerSpec, review: GuardOptions["review"]): Reviewer | undefined {
  if (review === "later") return undefined;
  if (!review) {
    const hint = reviewer.human
      ? "Give a `review` callback that asks them."
      : "Give a `model`, or a `review` callback.";
    throw new UserError("no-reviewer", `The design needs the reviewer "${reviewer.name}", and nobody plays it.`, {
      hint,
    });
  }
  return async (subject) => {
    const opinion = await review({ ...subject, reviewer });
    return typeof opinion === "boolean" ? { approved: opinion, reason: "" } : opinion;
  };
}
