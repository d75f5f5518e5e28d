import type { JsonObject } from "../../support/json.js";
import type { Endpoint } from "../endpoint.js";
import type { Prompt, Reply, Usage } from "../model.js";

/** One request in one protocol. Rejects with a `Fault`, or with anything at all once `signal` has aborted. */
export type Adapter = (request: Request, signal: AbortSignal) => Promise<Reply | Unusable>;

/** An adapter whose replies have been checked. The wrappers take one and give one. */
export type Send = (request: Request, signal: AbortSignal) => Promise<Reply>;

export type Request = Prompt & { maxOutputTokens: number; format?: Format };

/** `output` as the protocol's own JSON mode takes it. */
type Format = { name: string; schema: JsonObject; strict: boolean };

/** A reply that was paid for but must not be used. */
export type Unusable = { stop: "unusable"; cause: string; retry: boolean; usage: Usage };

export type Connection = { endpoint: Endpoint; modelId: string; timeoutMs: number; onRetry: (cause: string) => void };
