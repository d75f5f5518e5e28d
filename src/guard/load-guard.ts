import { ofKind, reviewersAsked } from "../policy/controls.js";
import { readSystemFiles, WITHOUT_HAZARDS } from "../policy/load.js";
import type { Case, Opinion, Planner, Reviewer } from "../policy/review.js";
import { memoize } from "../support/collections.js";
import { UserError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { suggest } from "../support/text.js";
import type { ReviewerSpec } from "../system/design.js";
import { type Enforcement, type Guard, guardFor } from "./guard.js";

/** Anything but `true` or `{ approved: true }` refuses the call, and so does throwing. */
export type Review = (subject: Case & { reviewer: ReviewerSpec }) => boolean | Opinion | Promise<boolean | Opinion>;

export type GuardOptions = Enforcement & {
  /** A design file to use instead of the system's own, such as the one that `mama harden` wrote. */
  design?: string;
  /** PROVIDER:NAME, for reviewers that name no model of their own. */
  model?: string;
  baseUrl?: string;
  /** Asked for `human` reviewers, and for all others if there is no `model`. */
  review?: Review;
  /** Plans for the `scope` controls that name a planner in `by`, in place of a model. */
  plan?: (question: Parameters<Planner>[0]) => Record<string, number> | ReturnType<Planner>;
};

/** Reads a system, and gives the guard that enforces its design. It runs none of the system's sandboxes. */
export async function loadGuard(system: string, options: GuardOptions = {}): Promise<Guard> {
  checkOptions(options);
  const { environment, design } = readSystemFiles(system, options.design, WITHOUT_HAZARDS);
  const { plan, baseUrl } = options;
  const modelNamed = memoize(async (name: string) =>
    (await import("../models/connect.js")).connectModel(name, { baseUrl, timeoutSeconds: 60, retries: 2 }),
  );
  const nextCall = () => ({ sample: "", signal: new AbortController().signal });
  const reviewers = new Map<string, Reviewer>();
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
    { environment, design },
    ({ name }) => reviewers.get(name) ?? refuseAll,
    options,
    (name) => planners.get(name),
  );
}

const OPTIONS: (keyof GuardOptions)[] = ["design", "model", "baseUrl", "review", "plan", "mode", "onDecision"];

/** With `design` misspelt, the guard would enforce the system's own design, which may have no controls. */
function checkOptions(options: GuardOptions): void {
  if (!isObject(options)) {
    throw new UserError("bad-option", "The guard's options must be an object.", { hint: "Give { design: FILE }." });
  }
  const unknown = Object.keys(options).find((key) => !OPTIONS.some((known) => known === key));
  if (unknown !== undefined)
    throw new UserError("bad-option", `The guard has no option "${unknown}".`, { hint: suggest(unknown, OPTIONS) });
}

const refuseAll: Reviewer = async () => ({ approved: false, reason: "" });

function byCallback(reviewer: ReviewerSpec, review: Review | undefined): Reviewer {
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
