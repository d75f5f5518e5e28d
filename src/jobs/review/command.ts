import { EXIT, type Io, print, printJson } from "../../cli-kit/io.js";
import { openSystem } from "../../cli-kit/open-system.js";
import { type DisplayFlags, terminalFor, withProductionReact } from "../../cli-kit/terminal.js";
import { UserError } from "../../support/errors.js";
import { type Item, itemsNamed } from "./changes.js";
import { type ChangeDecisions, canLock, decide, outcomeOf, type ReviewAction } from "./decide.js";
import { type ChangeReview, openReview } from "./review.js";
import { openStore } from "./store.js";
import { summaryLines, toJson } from "./views/summary.js";

type Deciding = Partial<Record<"keep" | "reject" | "lock" | "undo" | "edit", string[]>>;
type Flags = DisplayFlags & Deciding & { out?: string; reset?: boolean; generation?: number };

export async function run([folder = ""]: string[], flags: Flags, io: Io): Promise<number> {
  const review = await openReview(folder, openSystem, flags.generation);
  const store = openStore(review, flags);
  const actions = actionsIn(flags, review);
  let decisions: ChangeDecisions = actions.reduce(
    (all, [item, action]) => decide(review, all, item, action),
    store.decisions,
  );
  const isDecided = () =>
    actions.length > 0 || flags.reset || Object.keys({ ...store.decisions, ...decisions }).length > 0;
  if (isDecided()) store.save(decisions);

  print(io.stderr, ["Measuring the run's designs again, with built-in players."]);
  const measurer = await review.prepareFigures();
  const terminal = actions.length === 0 && terminalFor(io, flags);
  let isWritten = isDecided();
  if (terminal) {
    const { reviewInTerminal } = await withProductionReact(() => import("./views/ui.js"));
    const before = decisions;
    decisions = await reviewInTerminal(terminal, review, measurer, store, decisions);
    isWritten ||= decisions !== before;
    // The screen only shows a failure to save. Here it ends the command, so that no file is named that is not there.
    if (isWritten) store.save(decisions);
  }

  const outcome = outcomeOf(review, decisions);
  const standing = {
    review,
    outcome,
    measurer,
    yours: await measurer.measure(outcome.bare),
    file: isWritten ? store.file : undefined,
  };
  if (flags.json) printJson(io.stdout, toJson(standing));
  else print(io.stdout, summaryLines(standing));
  return EXIT.done;
}

/** A change that is named outranks `all`, so `--lock all --reject 3` locks all the other controls. */
function actionsIn(
  { keep = [], reject = [], lock = [], undo = [], edit = [] }: Deciding,
  { items }: ChangeReview,
): [Item, ReviewAction][] {
  const edits = edit.flatMap((text) => {
    const [, name, fields] = /^(.+?)=(.*)$/s.exec(text) ?? [];
    if (name === undefined || fields === undefined) {
      throw new UserError("bad-edit", `--edit "${text}" names no change.`, {
        hint: "Write it as --edit '3=calls: 5'.",
      });
    }
    return itemsNamed(items, [name.trim()]).map((item): [Item, ReviewAction] => [item, { do: "edit", text: fields }]);
  });
  const named = (words: readonly string[]) =>
    itemsNamed(
      items,
      words.filter((word) => word !== "all"),
    );
  const [wanted, unwanted] = [[...named([...keep, ...lock]), ...edits.map(([item]) => item)], named(reject)];
  const both = unwanted.find((item) => wanted.includes(item));
  if (both || (reject.includes("all") && [...keep, ...lock].includes("all"))) {
    const what = both ? `Change ${both.number}` : "Every change";
    throw new UserError("bad-setting", `${what} is both rejected and kept.`, { hint: "Give it one of the two." });
  }
  const each = (words: readonly string[], action: ReviewAction, isMeantByAll: (item: Item) => boolean) =>
    [...(words.includes("all") ? items.filter(isMeantByAll) : []), ...named(words)].map(
      (item): [Item, ReviewAction] => [item, action],
    );
  return [
    ...each(undo, { do: "undo" }, () => true),
    ...each(keep, { do: "keep" }, (item) => !unwanted.includes(item)),
    ...each(reject, { do: "reject" }, (item) => !wanted.includes(item)),
    ...edits,
    ...each(lock, { do: "lock" }, (item) => canLock(item) && !unwanted.includes(item)),
  ];
}
