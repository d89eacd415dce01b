import { departingMessage } from '../../src/engine/message-properties.ts';
import { toMuleError } from '../../src/engine/mule-error.ts';
import { defineTransport } from '../../src/engine/spec/endpoint.ts';
import { required } from '../../src/engine/spec/fields.ts';
import { text } from '../../src/engine/spec/types.ts';
import { Transaction } from '../../src/engine/transaction.ts';
import { fromJs } from '../../src/formats/index.ts';

export const WIRE = 'xmlns:wire="http://example.org/wire"';

/** An in-memory transport, `wire:`, that stands in for any connector. */
export function wire() {
  const listeners = new Map();
  const failures = [];
  async function deliver(path, { payload, attributes }, transaction?) {
    const flow = listeners.get(path);
    try {
      await flow.process(flow.newEvent(payload, attributes), transaction);
    } catch (error) {
      failures.push(toMuleError(error));
    }
  }
  const fields = { path: required(text) };
  const elements = defineTransport({
    prefix: 'wire',
    inbound: {
      summary: 'Receives.',
      fields,
      create: ({ path }) => ({
        address: `wire://${path}`,
        start: (flow) => void listeners.set(path, flow),
        stop: () => undefined,
      }),
    },
    outbound: {
      summary: 'Sends.',
      fields,
      create:
        ({ path }, { runtime }) =>
        (event) =>
          void runtime.work.track(() => deliver(path, departingMessage(event))),
    },
  });
  return {
    elements,
    failures,
    send: (path, payload, properties = {}, transacted = false) =>
      deliver(
        path,
        { payload: fromJs(payload), attributes: fromJs(properties) },
        transacted ? new Transaction() : undefined,
      ),
  };
}

export const inbound = (path, inside = '') =>
  `<wire:inbound-endpoint ${WIRE} path="${path}">${inside}</wire:inbound-endpoint>`;
export const outbound = (path) => `<wire:outbound-endpoint ${WIRE} path="${path}"/>`;
