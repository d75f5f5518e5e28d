import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { z } from "zod";
import { designToYaml } from "../../policy/write-design.js";
import { FILES } from "../../runs/archive/archive.js";
import { messageOf, UserError } from "../../support/errors.js";
import { digest } from "../../support/seeds.js";
import { parseShape } from "../../system/files/parse-shape.js";
import { readDocument } from "../../system/files/read-document.js";
import { ChangeDecision, type ChangeDecisions, outcomeOf } from "./decide.js";
import type { ChangeReview } from "./review.js";

const DECISIONS_FILE = "review.json";
const DESIGN_FILE = "reviewed.yaml";
const MAX_DIGESTS = 50;

const Saved = z.strictObject({
  format: z.literal(1),
  decisions: z.record(z.string(), ChangeDecision),
  /** Digests of the designs that were written, by which a file is known not to hold anyone's own work. */
  written: z.array(z.string()).default([]),
});

/** Where a review's decisions and its design are kept. Both are written after every decision. */
export type DecisionStore = { file: string; decisions: ChangeDecisions; save(decisions: ChangeDecisions): void };

export function openStore(review: ChangeReview, { out, reset }: { out?: string; reset?: boolean }): DecisionStore {
  const { folder, reviewed } = review;
  const [file, own] = [out ?? join(folder, DESIGN_FILE), join(folder, DECISIONS_FILE)];
  const saved = readSaved(own, reset);
  refuseRunsFile(file, review);
  const refuseOthersWork = () => {
    if (!existsSync(file) || (statSync(file).isFile() && saved.written.includes(digest(readFileSync(file, "utf8")))))
      return;
    throw new UserError("exists", `"${file}" exists, and is not as a review of this run left it.`, {
      hint: "Move it away, or give --out another file.",
    });
  };
  refuseOthersWork();
  return {
    file,
    decisions: reset ? {} : saved.decisions,
    save(decisions) {
      const heading = [
        `Reviewed from design ${reviewed.id} of a run of mama. The run's figures are not this design's.`,
      ];
      const text = designToYaml(outcomeOf(review, decisions).design, heading);
      // The decisions come first: from them the design can be written again.
      const written = [...new Set([digest(text), ...saved.written])];
      write(own, `${JSON.stringify({ format: 1, decisions, written: written.slice(0, MAX_DIGESTS) }, null, 2)}\n`);
      refuseOthersWork();
      write(file, text);
      saved.written = written;
    },
  };
}

function readSaved(file: string, reset = false): z.infer<typeof Saved> {
  const none = { format: 1 as const, decisions: {}, written: [] };
  try {
    return existsSync(file) ? parseShape(Saved, readDocument(file)) : none;
  } catch (cause) {
    if (!(cause instanceof UserError)) throw cause;
    if (reset) return none;
    throw new UserError("bad-input", `The earlier decisions cannot be read. ${cause.message}`, {
      hint: "Mend the file, or start again with --reset.",
      cause,
    });
  }
}

/** Also where the file is missing, since `mama resume` would take whatever stands there for the run's own. */
function refuseRunsFile(file: string, { folder }: ChangeReview): void {
  const real = (path: string): string =>
    existsSync(path) ? realpathSync(path) : join(real(dirname(path)), basename(path));
  const inside = relative(real(resolve(folder)), real(resolve(file)));
  if (![...Object.values(FILES), DECISIONS_FILE].includes(inside) && dirname(inside) !== "frontier") return;
  throw new UserError("exists", `"${file}" is one of the run's own files.`, { hint: "Give --out another file." });
}

/** All of it or none, whenever the process ends. */
function write(file: string, text: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.${process.pid}.new`, text);
    renameSync(`${file}.${process.pid}.new`, file);
  } catch (cause) {
    throw new UserError("cannot-write", `"${file}" cannot be written: ${messageOf(cause)}`, {
      hint: "Check the folder's permissions, or give --out another path.",
      cause,
    });
  }
}
