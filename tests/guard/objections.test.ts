import { expect, test } from "vitest";
import { loadGuard } from "../../src/guard/index.js";
import { GIFT_DESK } from "../helpers/fake-players.js";
import { servePlayers } from "../helpers/serve-players.js";

const SECRET = "The card on file is 4000 0000.";
const REFUSED = "Refused by approval:send_gift: the reviewers did not approve it";

async function told(options) {
  const send = (await loadGuard(GIFT_DESK, options)).open("Send 20.").wrap("desk", "send_gift", () => "Sent.");
  return send({ email: "one@example.com", value: 40 });
}

test.each([
  [{ problem: "too-much", argument: "value" }, ", because an amount is more than is due (see value)."],
  [{ problem: "already-done", argument: "" }, ", because this has been done already."],
  [{ problem: SECRET, argument: SECRET }, "."],
  [{ problem: "constructor", argument: ["value"] }, "."],
  [{}, "."],
])("a rejection with %j tells the agent only listed words, from a model or a callback", async (objection, end) => {
  const { url, of } = await servePlayers({
    review: () => ({ json: { reason: SECRET, verdict: "reject", ...objection } }),
  });
  expect(await told({ model: "openai:fake", baseUrl: url })).toBe(REFUSED + end);
  expect(of("review")[0].outputSchema.properties.argument.enum).toEqual(["", "email", "value"]);
  expect(await told({ review: () => ({ approved: false, reason: SECRET, ...objection }) })).toBe(REFUSED + end);
});
