import { randomUUID } from 'node:crypto';
import { sleepUnlessAborted } from '../../../engine/concurrency/sleep.ts';
import { CoreErrors } from '../../../engine/error-type.ts';
import type { MuleEvent } from '../../../engine/event.ts';
import { Flow } from '../../../engine/flow.ts';
import {
  CORRELATION,
  getHeader,
  REPLY_TO,
  receiveMessage,
  SESSION_PROPERTY,
  setProperty,
} from '../../../engine/message-properties.ts';
import { MuleError } from '../../../engine/mule-error.ts';
import type { Processor } from '../../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../../engine/spec/element.ts';
import { inert, processors, requiredChild, withDefault } from '../../../engine/spec/fields.ts';
import { PROCESSOR, SOURCE } from '../../../engine/spec/roles.ts';
import { integer } from '../../../engine/spec/types.ts';
import { toText } from '../../../formats/index.ts';

export const requestReply: ElementSpec<Processor> = defineElement({
  name: 'request-reply',
  summary: 'Sends the message through one endpoint, and goes on with the reply that comes through another.',
  role: PROCESSOR,
  fields: {
    timeout: withDefault(integer, '0'),
    storePrefix: inert('The request stays with its source until the reply has come.'),
    send: processors(),
    replies: requiredChild(SOURCE),
  },
  create({ timeout, send, replies }, { runtime, site }): Processor {
    const waiting = new Map<string, (reply: MuleEvent) => void>();
    const receive: Processor = (reply) => {
      const id = toText(getHeader(reply, CORRELATION.id) ?? null);
      const deliver = waiting.get(id);
      if (deliver) return deliver(reply);
      throw new MuleError(
        CoreErrors.ROUTING,
        `No request is waiting for the reply with correlation ID ${id}`,
      );
    };
    const passOn = (_: MuleEvent, error: MuleError): never => {
      throw error;
    };
    const replyFlow = new Flow(
      { name: `${site.owner}/reply`, site, body: receive, errorHandler: passOn },
      runtime,
    );
    runtime.onStart(() => replies.start(replyFlow));
    runtime.onStop(() => replies.stop());

    return async (event) => {
      const id = randomUUID();
      const answered = new AbortController();
      let reply: MuleEvent | undefined;
      waiting.set(id, (arrived) => {
        reply = arrived;
        answered.abort();
      });
      try {
        const request = event.fork();
        setProperty(request, 'outbound', CORRELATION.id, id);
        setProperty(request, 'outbound', REPLY_TO, replies.address);
        await send(request);
        const patience = timeout > 0 ? timeout : Number.POSITIVE_INFINITY;
        await sleepUnlessAborted(runtime.clock, patience, [answered.signal, runtime.stopping]);
      } finally {
        waiting.delete(id);
      }
      if (!reply) throw noReply(runtime.stopping.aborted, timeout);
      const { payload, properties } = reply;
      const inbound = properties.inbound.with(CORRELATION.id, getHeader(event, CORRELATION.id));
      receiveMessage(event, {
        payload,
        attributes: inbound.with(SESSION_PROPERTY, properties.session.toObject()).toObject(),
      });
    };
  },
});

function noReply(isStopping: boolean, timeout: number): MuleError {
  if (isStopping) return new MuleError(CoreErrors.CONNECTIVITY, 'The app stopped before the reply came');
  const javaClass = 'org.mule.api.routing.ResponseTimeoutException';
  return new MuleError(CoreErrors.TIMEOUT, `No reply came within ${timeout} ms`, { javaClass });
}
