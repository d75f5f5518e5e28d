import { agentsSdk } from "./agents-sdk.js";
import { decisions } from "./decisions.js";
import type { LogFormat } from "./format.js";
import { langfuse } from "./langfuse.js";
import { langSmithRuns } from "./langsmith.js";
import { exchanges, looseMessages } from "./messages.js";
import { spans } from "./spans.js";

/** The first to find a part in a record gets that record. */
export const LOG_FORMATS: LogFormat[] = [
  decisions,
  agentsSdk,
  spans,
  langSmithRuns,
  langfuse,
  looseMessages,
  exchanges,
];
