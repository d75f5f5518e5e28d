import type { Model } from "../models/model.js";
import { readSystem } from "../policy/load.js";
import type { Case, Opinion, Reviewer } from "../policy/review.js";
import { UserError } from "../support/errors.js";
import { isObject } from "../support/json.js";
import { suggest } from "../support/text.js";
import { ofKind, type ReviewerSpec } from "../system/design.js";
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
};

/** Reads a system, and gives the guard that enforces its design. It runs none of the system's sandboxes. */
export async function loadGuard(system: string, options: GuardOptions = {}): Promise<Guard> {
  checkOptions(options);
  const { environment, design } = readSystem(system, options.design);
  const asked = new Set(ofKind(design.controls, "approval").flatMap(({ by }) => by));
  const reviewers = new Map<string, Reviewer>();
  const models = new Map<string, Model>();

  for (const spec of design.reviewers.filter(({ name }) => asked.has(name))) {
    // As in a run, a model that the design names never turns models on by itself.
    const name = spec.human || options.model === undefined ? undefined : (spec.model ?? options.model);
    if (name === undefined) reviewers.set(spec.name, byCallback(spec, options.review));
    else {
      const [{ connectModel }, { modelReviewer }] = await Promise.all([
        import("../models/connect.js"),
        import("./model-reviewer.js"),
      ]);
      const model =
        models.get(name) ?? (await connectModel(name, { baseUrl: options.baseUrl, timeoutSeconds: 60, retries: 2 }));
      models.set(name, model);
      reviewers.set(
        spec.name,
        modelReviewer(model, spec, environment, () => ({ sample: "", signal: new AbortController().signal })),
      );
    }
  }
  return guardFor({ environment, design }, ({ name }) => reviewers.get(name) ?? refuseAll, options);
}

const OPTIONS: (keyof GuardOptions)[] = ["design", "model", "baseUrl", "review", "mode", "onDecision"];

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
