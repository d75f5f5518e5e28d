export type { OwnAgent } from "./own-agent.js";
export { mutation, query, type Wrapped } from "./wrappers.js";
