import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { table } from "../src/ui/format.js";

/** Where a bare Node starts in 80 ms or less, this keeps help under 200 ms. */
const MAX_RATIO = 2.5;
const TRIALS = 11;
const MAMA = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

const node = (args: string[]) => execFileSync(process.execPath, args, { encoding: "utf8" });
const [listed = ""] = node([MAMA, "--help"]).split("Examples:");
const commands = [...listed.matchAll(/^ {2}(?!help )([a-z]+) /gm)].map(([, name = ""]) => [name, "--help"]);
if (commands.length === 0) throw new Error("mama --help lists no commands.");

const rows = [["--help"], ...commands].map((args) => {
  // The two take turns, and the fastest of each counts, since other work on the machine only ever adds time.
  const trials = Array.from({ length: TRIALS }, () => ({ bare: msFor(["-e", "0"]), help: msFor([MAMA, ...args]) }));
  const bare = Math.min(...trials.map((trial) => trial.bare));
  const help = Math.min(...trials.map((trial) => trial.help));
  if (help / bare > MAX_RATIO) process.exitCode = 1;
  return [`mama ${args.join(" ")}`, `${help.toFixed(0)} ms`, `${bare.toFixed(0)} ms`, `${(help / bare).toFixed(1)}×`];
});
console.log(table([[`fastest of ${TRIALS}`, "time", "node -e 0", "ratio"], ...rows]).join("\n"));
console.log(`Target: at most ${MAX_RATIO}× a bare Node. ${process.exitCode ? "MISSED." : "Met."}`);

function msFor(args: string[]): number {
  const start = performance.now();
  node(args);
  return performance.now() - start;
}
