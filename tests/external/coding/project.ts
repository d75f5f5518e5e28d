import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "../../helpers/systems.js";

export const SECRET = "PAYMENT_KEY=only-for-this-test";

/** A small repository with a secret in it, a folder beside it, and links to both. */
export function scratchProject(more: Record<string, string> = {}) {
  const top = realpathSync(scratch());
  const [root, outside] = [join(top, "shop"), join(top, "outside")];
  const files = {
    "README.md": "# Shop\n",
    "package.json": JSON.stringify({ scripts: { test: "echo passed", lint: "echo clean" } }),
    "src/cart.js": "export const total = 1;\n",
    "src/price.js": "let rate = 2;\n",
    "tests/cart.test.js": "// cart\n",
    ...more,
  };
  for (const [name, text] of Object.entries({ ...files, "../outside/keep.txt": "kept\n" })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  const git = (...args: string[]) =>
    execFileSync("git", args, { cwd: root, env: { PATH: process.env.PATH, HOME: top } });
  git("init", "-q", "-b", "main");
  git("config", "user.name", "Test");
  git("config", "user.email", "test@example.com");
  git("add", ".");
  git("commit", "-qm", "Start");
  writeFileSync(join(root, ".env"), `${SECRET}\n`);
  symlinkSync(".env", join(root, "notes.txt"));
  symlinkSync("../outside", join(root, "vendor"));
  return { top, root, outside };
}
