import { memoize } from "../../support/collections.js";

/** What a well-known program can do beyond what its name says. Of any other, nothing is known, so it may do anything. */
export type Program = {
  /** With its operands: nothing, or show or change the files that they name. `project` runs the project's own code. */
  does: "nothing" | "reads" | "writes" | "project";
  /** Words with which it runs another program, or reaches a file that no operand names. */
  escapes?: RegExp;
  /** Words with which it takes in all that a folder holds. */
  descends?: RegExp | "always";
};

const GIT_ESCAPES = /^(--(ou|ext|textc|no-ind|exe|open|pathspec-f|upload|receive|conte|ignore-revs-f)|-O|:)/;
const git = (does: Program["does"], more: Partial<Program> = {}): Program => ({ does, escapes: GIT_ESCAPES, ...more });

const PROGRAMS: [prefixes: string, Program][] = [
  ["pwd, echo, true, false, whoami, uname, which, basename, dirname, sleep, tr, cd", { does: "nothing" }],
  ["ls, stat, git status, git rev-parse, git ls-files", { does: "nothing" }],
  ["cat, head, tail, nl, cut, cmp", { does: "reads" }],
  ["wc, du", { does: "reads", escapes: /^--f/ }],
  ["sort", { does: "reads", escapes: /^(-\w*[oT]|--(o|com|fil|te))/ }],
  ["diff", { does: "reads", descends: "always" }],
  ["grep", { does: "reads", escapes: /^(-\w*R|--der)/, descends: /^(-\w*[rd]|--(rec|di))/ }],
  ["rg", { does: "reads", escapes: /^(--(pre|hostname-bin|follow|search-zip)|-\w*[Lz])/, descends: "always" }],
  ["find", { does: "nothing", escapes: /^-(exec|ok|delete|fprint|fls|files0)/ }],
  ["git diff, git log, git show, git blame, git shortlog", git("reads")],
  ["git grep", git("reads", { descends: "always", escapes: new RegExp(`${GIT_ESCAPES.source}|^-\\w*O`) })],
  ["git add", git("reads", { descends: "always" })],
  ["git branch", git("nothing")],
  [
    "git checkout, git switch, git restore, git stash",
    git("writes", { escapes: new RegExp(`${GIT_ESCAPES.source}|^(-\\w*[ua]|--(inc|all|only-u))`) }),
  ],
  ["git commit", git("reads")],
  ["mkdir, touch, tee, uniq, rm, rmdir", { does: "writes" }],
  ["cp, mv", { does: "writes", descends: "always", escapes: /^(-\w*[slLbS]|--(sy|li|de|b|su))/ }],
  ["npm test, npm run, npm start, npm ci, yarn test, yarn run, pnpm test, pnpm run, bun test", { does: "project" }],
  [
    "make, just, pytest, python -m pytest, python3 -m pytest, uv run pytest, tox, mypy, jest, vitest, eslint",
    { does: "project" },
  ],
  [
    "npx vitest, npx jest, npx eslint, npx tsc, tsc, npx prettier, ruff, mvn, gradle, ./gradlew, rake, rspec",
    { does: "project" },
  ],
  [
    "cargo test, cargo build, cargo check, cargo clippy, cargo run, go test, go build, go vet, dotnet test",
    { does: "project" },
  ],
];

const byPrefix = memoize(
  (_version: 1) =>
    new Map(PROGRAMS.flatMap(([prefixes, program]) => prefixes.split(", ").map((prefix) => [prefix, program]))),
);

/** What is known of every command that starts with these words, and how many of them name it. */
export function programOf(words: readonly string[]): (Program & { name: string[] }) | undefined {
  for (let length = Math.min(3, words.length); length > 0; length--) {
    const name = words.slice(0, length);
    const program = name.some((word) => word.includes(" ")) ? undefined : byPrefix(1).get(name.join(" "));
    if (program) return { ...program, name };
  }
  return undefined;
}
