import { z } from "zod";
import type { Json, JsonObject } from "../support/json.js";

export const Name = z.string().min(1);

// The reader has already made sure that a document holds JSON and nothing else.
export const AnyJson = z.unknown() as z.ZodType<Json>;

export const Fields: z.ZodType<JsonObject> = z.record(z.string(), AnyJson);
