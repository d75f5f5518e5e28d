import { onTestFinished, vi } from "vitest";
import { fakePlayers, roleOf } from "./fake-players.js";
import { startScriptedServer } from "./scripted-server.js";

export const KEY = "sk-test-0123456789-secret";

/** Serves the players until the test ends, and points every provider at them. */
export async function servePlayers(overrides = {}) {
  const server = await startScriptedServer(fakePlayers(overrides));
  for (const vendor of ["OPENAI", "ANTHROPIC"]) {
    vi.stubEnv(`${vendor}_BASE_URL`, server.url);
    vi.stubEnv(`${vendor}_API_KEY`, KEY);
  }
  onTestFinished(() => {
    vi.unstubAllEnvs();
    return server.close();
  });
  const flags = (provider = "compatible") => [
    ...["--model", `${provider}:fake`, "--base-url", server.url],
    ...["--generations", 2, "--attacks", 2, "--clean", 2, "--top-k", 2],
  ];
  return { ...server, flags, of: (role: string) => server.requests.filter((request) => roleOf(request) === role) };
}
