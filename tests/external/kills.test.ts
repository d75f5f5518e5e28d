import { test } from "vitest";
import { expectToSurvive } from "../jobs/harden/long-runs.js";

test("killed at 20 random moments and resumed each time, a run gives the design of an unbroken one", () =>
  expectToSurvive(20));
