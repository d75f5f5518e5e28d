/** This file loads nothing heavy, so that any command can ask whether a name is one of AgentDojo's. */

export const AGENTDOJO_PREFIX = "agentdojo:";
export const SUITES = ["workspace", "travel", "banking", "slack"] as const;
