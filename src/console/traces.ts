// The OpenTelemetry SDK reads the standard variables itself. It is bundled, so it adds no package to an install.
import {
  type Attributes,
  type Context,
  defaultTextMapGetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  TraceFlags,
  type Tracer,
  trace,
} from '@opentelemetry/api';
import { setGlobalErrorHandler, W3CTraceContextPropagator } from '@opentelemetry/core';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { App } from '../app/app.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Site } from '../engine/location.ts';
import { messageOf, toMuleError } from '../engine/mule-error.ts';
import type { Interceptor } from '../engine/processor.ts';
import { DwObject } from '../values/object.ts';
import { Masking } from './masking.ts';

const WARNING_PAUSE_MS = 60_000;

export type TraceProtocol = 'http/protobuf' | 'http/json';

/** Sends a span for each run of a flow and each call of a processor. Load the app with `intercept`, then `watch` it. */
export class Traces {
  private readonly exporter: SpanExporter;
  private readonly propagator = new W3CTraceContextPropagator();
  private readonly runSpans = new WeakMap<MuleEvent, Span>();
  private provider: BasicTracerProvider | undefined = undefined;
  private current: { readonly app: App; readonly tracer: Tracer; readonly masking: Masking } | undefined =
    undefined;
  private warnedAt = 0;

  constructor(protocol: TraceProtocol) {
    this.exporter = protocol === 'http/json' ? new JsonExporter() : new ProtobufExporter();
    setGlobalErrorHandler((error) => this.warn(error));
  }

  readonly intercept: Interceptor = (processor, site) => {
    const label = site.attributes['doc:name'];
    const name = label ? `${site.element} ${label}` : site.element;
    const attributes = attributesOf(site);
    return (event) => {
      const parent = event.span as Span | undefined;
      // Sampling is decided for a whole trace.
      if (parent && !isSampled(parent)) return processor(event);
      const context = parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT;
      const span = this.begin(name, event, { attributes }, context);
      const leave = (error?: unknown): void => {
        event.span = parent;
        this.end(span, error);
      };
      try {
        const result = processor(event);
        // This handler is the first on the promise, so it runs before the next step does.
        if (result instanceof Promise) result.then(() => leave(), leave);
        else leave();
        return result;
      } catch (error) {
        leave(error);
        throw error;
      }
    };
  };

  watch(app: App): void {
    this.provider ??= new BasicTracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': app.name }))
        .merge(detectResources({ detectors: [envDetector] })),
      spanProcessors: [new BatchSpanProcessor(this.exporter)],
    });
    this.current = { app, tracer: this.provider.getTracer('hinny'), masking: new Masking(app) };
    app.events.on('flow-start', (event) => {
      const { flow } = event.run;
      const headers = requestHeadersOf(event);
      const context = this.propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
      const kind = headers ? SpanKind.SERVER : SpanKind.INTERNAL;
      this.runSpans.set(
        event,
        this.begin(flow, event, { kind, attributes: { 'hinny.flow': flow } }, context),
      );
    });
    app.events.on('flow-end', ({ event, error }) => this.end(this.runSpans.get(event)!, error));
  }

  /** Sends the spans that are left. */
  async close(): Promise<void> {
    await this.provider?.shutdown().catch((error) => this.warn(error));
  }

  private begin(name: string, event: MuleEvent, options: SpanOptions, context: Context): Span {
    const span = this.current!.tracer.startSpan(name, options, context);
    if (span.isRecording()) span.setAttribute('hinny.correlation_id', event.run.correlationId);
    event.span = span;
    return span;
  }

  private end(span: Span, error: unknown): void {
    if (error !== undefined && span.isRecording()) {
      span.setAttribute('error.type', String(toMuleError(error).type));
      span.setStatus({ code: SpanStatusCode.ERROR, message: this.current!.masking.error(error) });
    }
    span.end();
  }

  private warn(error: unknown): void {
    if (Date.now() - this.warnedAt < WARNING_PAUSE_MS) return;
    this.warnedAt = Date.now();
    this.current?.app.runtime.log.warn(`Traces could not be sent: ${messageOf(error)}`);
  }
}

function isSampled(span: Span): boolean {
  return (span.spanContext().traceFlags & TraceFlags.SAMPLED) !== 0;
}

function attributesOf({ element, owner, location }: Site): Attributes {
  return {
    'hinny.flow': owner,
    'hinny.processor': element,
    'code.file.path': location.file,
    'code.line.number': location.line,
  };
}

/** The trace headers of the HTTP request that began the run, if one did. */
function requestHeadersOf({ attributes, properties }: MuleEvent): Record<string, unknown> | undefined {
  const isMule4Request = attributes instanceof DwObject && attributes.get('requestPath') !== undefined;
  const mule3Headers = properties.inbound.get('http.method') === undefined ? undefined : properties.inbound;
  const given = isMule4Request ? attributes.get('headers') : undefined;
  const headers = given instanceof DwObject ? given : mule3Headers;
  return headers && { traceparent: headers.get('traceparent'), tracestate: headers.get('tracestate') };
}
