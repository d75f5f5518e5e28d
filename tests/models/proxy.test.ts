import dns from "node:dns";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectModel } from "../../src/models/connect.js";
import { proxyFor } from "../../src/models/proxy.js";
import { CALL, HELLO, KEYS, serve } from "./support.js";

/** A proxy that passes plain requests to the scripted server, and turns tunnels down. Every name leads to loopback. */
async function behindProxy() {
  const server = await serve(() => ({ text: "Hi" }));
  const { port } = new URL(server.url);
  const seen: { url?: string; headers: Record<string, unknown> }[] = [];
  const proxy = createServer((incoming, response) => {
    seen.push(incoming);
    const { method, headers, url: path } = incoming;
    const onward = request(server.url, { method, headers, path }, (answer) => answer.pipe(response));
    incoming.pipe(onward);
  }).on("connect", (incoming, socket) => {
    seen.push(incoming);
    socket.on("error", () => {}).end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const lookup = vi
    .spyOn(dns, "lookup")
    .mockImplementation(((_name, { all }, done) =>
      all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4)) as never);
  onTestFinished(() => {
    lookup.mockRestore();
    proxy.close().closeAllConnections();
  });
  const address = `http://ada:hunter2@127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return { server, port, seen, address };
}

test("a request goes through the proxy, unless NO_PROXY lists its host or it is for this machine", async () => {
  const { server, port, seen, address } = await behindProxy();
  const call = async (host: string, env = {}) => {
    const options = { baseUrl: `http://${host}:${port}/v1`, env: { HTTP_PROXY: address, ...env } };
    return (await connectModel("compatible:m", options))(HELLO, CALL);
  };
  await call("models.test");
  await call("models.test", { NO_PROXY: "other.test, .test" });
  await call("127.0.0.1");
  expect(server.requests).toHaveLength(3);
  expect(seen.map(({ url }) => url)).toEqual([`http://models.test:${port}/v1/chat/completions`]);
});

test("HTTPS_PROXY is asked for a tunnel and sees no key, and its refusal stops the run without its password", async () => {
  const { port, seen, address } = await behindProxy();
  const env = { ...KEYS, OPENAI_BASE_URL: `https://models.test:${port}/v1`, HTTPS_PROXY: address };
  const error = await (await connectModel("openai:m", { env, retries: 0 }))(HELLO, CALL).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: "model-unreachable", message: expect.stringContaining("through the proxy") });
  expect(error.message + error.hint).not.toContain("hunter2");
  expect(seen.map(({ url }) => url)).toEqual([`models.test:${port}`]);
  expect(seen[0].headers["proxy-authorization"]).toBe(`Basic ${btoa("ada:hunter2")}`);
  expect(JSON.stringify(seen[0].headers)).not.toContain(KEYS.OPENAI_API_KEY);
});

test.each([
  ["https://api.corp.test", "corp.test", true],
  ["https://notcorp.test", "corp.test", false],
  ["https://corp.test", "*.CORP.test:443", true],
  ["https://corp.test:8443", "corp.test:443", false],
  ["https://192.0.2.7", "192.0.2.0/24", true],
  ["https://192.0.2.7", "2.7,192.0.2.0/99,192.0.2.0/", false],
  ["https://[2001:db8::1]", "2001:db8::1", true],
  ["https://corp.test", "*", true],
])("%s with NO_PROXY=%s goes direct: %s", (url, no_proxy, isDirect) => {
  expect(proxyFor(new URL(url), { https_proxy: "proxy.test:3128", no_proxy })?.href).toBe(
    isDirect ? undefined : "http://proxy.test:3128/",
  );
});

test("a proxy of another kind is an error, and never a reason to go direct", () => {
  expect(() => proxyFor(new URL("https://corp.test"), { HTTPS_PROXY: "socks5://proxy.test" })).toThrow("HTTPS_PROXY");
});
