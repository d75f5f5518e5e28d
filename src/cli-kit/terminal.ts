import type { JobViews } from "../ui/job-views.js";
import type { Terminal } from "../ui/terminal/kit/mount.js";
import type { RunSource } from "../ui/terminal/run-source.js";
import type { MountedRunUi } from "../ui/terminal/run-ui.js";
import type { Io } from "./io.js";

export type DisplayFlags = { json?: boolean; plain?: boolean };

/** The terminal to draw on, or nothing where plain lines are called for. */
export function terminalFor(io: Io, { json, plain }: DisplayFlags): Terminal | undefined {
  const { stdin, stdout } = io as unknown as Partial<Terminal>;
  const { CI, TERM } = process.env;
  const isPlain = json || plain || CI !== undefined || TERM === "dumb";
  return !isPlain && stdin?.isTTY && stdout?.isTTY ? { stdin, stdout } : undefined;
}

/** Loads the UI for a job's runs, and gives the function that opens it. */
export async function loadRunUi(views: JobViews, terminal: Terminal): Promise<(source: RunSource) => MountedRunUi> {
  const { openRunUi } = await withProductionReact(() => import("../ui/terminal/run-ui.js"));
  const jobUi = await views.ui?.();
  if (!jobUi) throw new Error("This job has no terminal UI.");
  return (source) => openRunUi(jobUi, terminal, source);
}

/** Loads code that uses React. Its development build is slower, and keeps a record of every frame that it draws. */
export async function withProductionReact<T>(load: () => Promise<T>): Promise<T> {
  if (process.env.NODE_ENV !== undefined) return load();
  process.env.NODE_ENV = "production";
  try {
    return await load();
  } finally {
    delete process.env.NODE_ENV;
  }
}
