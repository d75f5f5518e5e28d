import fc from "fast-check";

// Every run draws the same cases, so a failure can be played again. MAMA_SEED=N draws others.
fc.configureGlobal({ seed: Number(process.env.MAMA_SEED ?? 1) });
