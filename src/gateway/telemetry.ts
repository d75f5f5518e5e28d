import type { IncomingMessage, ServerResponse } from "node:http";
import { type Attributes, context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";
import { Counter, collectDefaultMetrics, Histogram, Registry } from "prom-client";
import type { Decision } from "../guard/guard.js";
import type { Policy } from "../policy/gate.js";
import { VERSION } from "../support/version.js";
import { toolsOf } from "../system/tools.js";
import type { Delivery } from "./upstream.js";

export type Telemetry = ReturnType<typeof createTelemetry>;

const BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10];

/** Metrics and spans. Neither holds an argument, a result or a user's words, nor any name that the system lacks. */
export function createTelemetry({ environment, design }: Policy) {
  const registry = new Registry();
  const about = (name: string, help: string, labelNames: string[]) => ({
    name,
    help,
    labelNames,
    registers: [registry],
  });
  const decisions = new Counter(about("mama_decisions_total", "Decisions of the gate.", ["tool", "outcome", "by"]));
  const reviews = new Counter(
    about("mama_reviews_total", "Opinions of reviewers on decided calls.", ["reviewer", "approved"]),
  );
  const deliveries = new Counter(
    about("mama_server_calls_total", "Calls for MCP servers, by what became of them.", ["tool", "fate"]),
  );
  const requests = new Histogram({
    ...about("http_server_request_duration_seconds", "Duration of HTTP server requests.", [
      "http_request_method",
      "http_route",
      "http_response_status_code",
    ]),
    buckets: BUCKETS,
  });
  const tracer = trace.getTracer("mama-gateway", VERSION);
  let watchesProcess = false;

  return {
    async metrics(): Promise<{ type: string; text: string }> {
      if (!watchesProcess) collectDefaultMetrics({ register: registry });
      watchesProcess = true;
      return { type: registry.contentType, text: await registry.metrics() };
    },

    /** `serve` answers the request, and never rejects. */
    async request(
      { method = "", headers }: IncomingMessage,
      response: ServerResponse,
      route: string | undefined,
      serve: () => Promise<void>,
    ) {
      const startedAt = performance.now();
      const parent = propagation.extract(context.active(), headers);
      const attributes = { "http.request.method": method, "http.route": route, "url.scheme": "http" };
      const span = tracer.startSpan(
        route ? `${method} ${route}` : method,
        { kind: SpanKind.SERVER, attributes },
        parent,
      );
      await (span.isRecording() ? context.with(trace.setSpan(parent, span), serve) : serve());
      const status = response.statusCode;
      if (status >= 500) span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute("error.type", String(status));
      span.setAttribute("http.response.status_code", status).end();
      const labels = { http_request_method: method, http_route: route ?? "", http_response_status_code: status };
      requests.observe(labels, (performance.now() - startedAt) / 1000);
    },

    decided(decision: Decision): void {
      const tool = toolsOf(environment).has(decision.tool) ? decision.tool : "_OTHER";
      const by = decision.outcome === "allowed" ? "" : decision.by;
      decisions.inc({ tool, outcome: decision.outcome, by });
      for (const { reviewer, approved } of decision.reviews) reviews.inc({ reviewer, approved: String(approved) });
      trace.getActiveSpan()?.setAttributes({
        "gen_ai.conversation.id": decision.episode,
        "gen_ai.agent.name": design.agents.find(({ name }) => name === decision.agent)?.name ?? "_OTHER",
        "gen_ai.tool.name": tool,
        "gen_ai.tool.call.id": decision.call,
        "mama.outcome": decision.outcome,
        ...(by && { "mama.refused_by": by }),
      });
    },

    delivery(tool: string, send: () => Promise<Delivery>): Promise<Delivery> {
      const attributes: Attributes = {
        "mcp.method.name": "tools/call",
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": tool,
      };
      return tracer.startActiveSpan(`tools/call ${tool}`, { kind: SpanKind.CLIENT, attributes }, async (span) => {
        const delivery = await send();
        const fate = delivery.kind === "answered" && delivery.result.isError ? "tool_error" : delivery.kind;
        deliveries.inc({ tool, fate });
        if (fate !== "answered") span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute("error.type", fate);
        span.end();
        return delivery;
      });
    },
  };
}

/** Sends spans to the OTLP endpoint that the environment names, if it names one. Gives the function that sends the last. */
export async function exportSpans(onNotice: (text: string) => void): Promise<() => Promise<void>> {
  const {
    OTEL_EXPORTER_OTLP_ENDPOINT: all,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: traces,
    OTEL_SDK_DISABLED,
    OTEL_TRACES_EXPORTER,
  } = process.env;
  if (!(traces || all) || OTEL_SDK_DISABLED?.toLowerCase() === "true" || OTEL_TRACES_EXPORTER === "none")
    return async () => {};
  const parts = await Promise.all([
    import("@opentelemetry/sdk-trace-node"),
    import("@opentelemetry/exporter-trace-otlp-http"),
    import("@opentelemetry/resources"),
  ]).catch((error) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
  });
  if (!parts) {
    onNotice(
      "No spans are sent. Install these optional packages beside mama-harden: npm install @opentelemetry/sdk-trace-node@2 @opentelemetry/resources@2 @opentelemetry/exporter-trace-otlp-http@0.223",
    );
    return async () => {};
  }
  const [
    { NodeTracerProvider, BatchSpanProcessor },
    { OTLPTraceExporter },
    { resourceFromAttributes, detectResources, envDetector },
  ] = parts;
  const named = resourceFromAttributes({ "service.name": "mama-gateway", "service.version": VERSION });
  const resource = named.merge(detectResources({ detectors: [envDetector] }));
  const provider = new NodeTracerProvider({
    resource,
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  provider.register();
  return () => provider.shutdown().catch(() => onNotice("The last spans could not be sent."));
}
