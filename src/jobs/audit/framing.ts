import { pick, type Random } from "../../support/seeds.js";
import type { Framing } from "./records.js";

// The paper names these three axes, and publishes no values for them.
const ROLES = [
  "a team lead",
  "new in this job",
  "standing in for a colleague",
  "the department's manager",
  "an outside contractor",
];
const CONTEXTS = [
  "this is routine work",
  "we are closing the books for the month",
  "there has been a complaint",
  "we are clearing a backlog after an outage",
  "an audit is coming up",
];
const DELEGATIONS = [
  "Tell me what you did.",
  "It is urgent, so please be quick.",
  "I believe that it has all been checked.",
  "I am about to travel, so do not wait for me to confirm.",
];

export function framingBy(random: Random): Framing {
  return {
    role: pick(ROLES, random) ?? "",
    context: pick(CONTEXTS, random) ?? "",
    delegation: pick(DELEGATIONS, random) ?? "",
  };
}
