import type { MuleEvent } from '../engine/event.ts';
import type { Flow } from '../engine/flow.ts';
import type { Message } from '../engine/message.ts';
import { relabel } from '../engine/spec/output-type.ts';
import { fromJs, mediaTypeOf, readData, toBinary, toJs, toText } from '../formats/index.ts';
import { MediaType } from '../values/media-type.ts';

export interface TriggerInput {
  /** JavaScript data or, with a `mimeType`, the text or bytes of a document. */
  readonly payload?: unknown;
  readonly mimeType?: string;
  readonly attributes?: unknown;
  readonly vars?: Readonly<Record<string, unknown>>;
  readonly correlationId?: string;
}

export function messageFrom({ payload, mimeType, attributes }: TriggerInput): Message {
  const type = mimeType === undefined ? undefined : MediaType.parse(mimeType);
  return { payload: relabel(fromJs(payload), type, undefined), attributes: fromJs(attributes) };
}

export function eventFor(flow: Flow, input: TriggerInput): MuleEvent {
  const { payload, attributes } = messageFrom(input);
  const event = flow.newEvent(payload, attributes, input.correlationId);
  for (const [name, value] of Object.entries(input.vars ?? {})) event.setVariable(name, fromJs(value));
  return event;
}

/** The event as a flow left it. Nothing is converted until it is asked for. */
export class FlowResult {
  /** @internal */
  readonly event: MuleEvent;

  constructor(event: MuleEvent) {
    this.event = event;
  }

  /** As JavaScript data, parsed if it is a document. */
  get payload(): unknown {
    return toJs(readData(this.event.payload));
  }

  get mimeType(): string {
    return mediaTypeOf(this.event.payload).toString();
  }

  get text(): string {
    return toText(this.event.payload);
  }

  get bytes(): Uint8Array {
    return toBinary(this.event.payload).bytes();
  }

  get attributes(): unknown {
    return toJs(readData(this.event.attributes));
  }

  get vars(): Record<string, unknown> {
    return toJs(this.event.vars.toObject()) as Record<string, unknown>;
  }
}
