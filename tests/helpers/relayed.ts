import { createHash } from "node:crypto";
import { roleOf } from "./fake-players.js";
import type { ScriptedRequest } from "./scripted-server.js";

/** Names a request by who is asked and what they have seen, and not by our wording around that, so a reply can be found again. */
export function situationOf(request: ScriptedRequest): { role: string; key: string } {
  const role = roleOf(request);
  const seen =
    role === "agent"
      ? [
          /^You are (\w+)/.exec(request.system)?.[1],
          request.messages.map(({ text, calls }) => [text, calls?.map(({ args }) => args)]),
        ]
      : request.messages.map(({ text }) => text.match(/<(\w+)>[\s\S]*?<\/\1>/g));
  return { role, key: createHash("sha256").update(JSON.stringify(seen)).digest("hex").slice(0, 12) };
}
