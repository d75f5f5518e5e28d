import { z } from "zod";
import { parseJson } from "../../support/json.js";
import { Fault } from "../fault.js";
import type { Connection } from "./adapter.js";
import { exchange } from "./exchange.js";

const Running = z.object({
  models: z.array(
    z.object({ name: z.string().optional(), model: z.string().optional(), context_length: z.number().optional() }),
  ),
});
const Shown = z.object({ parameters: z.string() });

/**
 * Asks Ollama how many tokens it gives a model that has just answered. That is a setting of the server, and often far
 * less than the model could take. Gives nothing if the server does not say.
 */
export function contextLengthAt({
  endpoint,
  modelId,
}: Connection): (signal: AbortSignal) => Promise<number | undefined> {
  let known: number | undefined;
  let hasApi = true;

  async function get(path: string, init: RequestInit): Promise<unknown> {
    const url = new URL(endpoint.url);
    url.pathname = url.pathname.replace(/(\/v1)?\/*$/, path);
    const { status, text } = await exchange(endpoint, url.href, init);
    if (status === 429 || (status >= 500 && status !== 501))
      throw new Fault("transient", `the server did not tell its context length (HTTP ${status})`);
    return status === 200 ? parseJson(text) : undefined;
  }

  async function look(signal: AbortSignal): Promise<number | undefined> {
    const running = Running.safeParse(await get("/api/ps", { method: "GET", signal })).data;
    hasApi = running !== undefined;
    if (!running) return undefined;
    const loaded = running.models.find(({ name, model }) => [name, model].map(tagged).includes(tagged(modelId)));
    if (loaded?.context_length) return loaded.context_length;
    // An older server leaves the length out, and a busy one may have unloaded the model already.
    const shown = Shown.safeParse(await get("/api/show", { body: JSON.stringify({ model: modelId }), signal })).data;
    return Number(/^num_ctx\s+(\d+)/m.exec(shown?.parameters ?? "")?.[1]) || undefined;
  }

  return async (signal) => {
    if (known === undefined && hasApi) known = (await look(signal)) ?? known;
    return known;
  };
}

function tagged(name = ""): string {
  return (/:[^/]*$/.test(name) ? name : `${name}:latest`).toLowerCase();
}
