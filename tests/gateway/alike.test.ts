import { test } from "vitest";
import { scratch } from "../helpers/systems.js";
import { expectAlike } from "./alike.js";

test(
  "an episode, the guard, the proxy and the routes decide any calls alike, in memory and in a folder",
  () => expectAlike(Number(process.env.GATEWAY_CASES ?? 30), [undefined, scratch()]),
  600_000,
);
