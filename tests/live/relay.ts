import { startScriptedServer } from "../helpers/scripted-server.js";
import type { LiveServer } from "./server.js";

/** Passes every request on to the real model, and notes in which role it answered what. */
export async function relayTo(live: LiveServer) {
  const replies: { role: string; body: unknown }[] = [];
  const { url, close } = await startScriptedServer(async ({ body, outputName }) => {
    const headers = { "content-type": "application/json" };
    const response = await fetch(`${live.url}/v1/chat/completions`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    });
    const answer = await response.json();
    if (response.ok)
      replies.push({ role: outputName ?? "action", body: { choices: answer.choices, usage: answer.usage } });
    return { status: response.status, body: answer };
  });
  return { url, close, replies, roles: () => [...new Set(replies.map(({ role }) => role))].sort() };
}
