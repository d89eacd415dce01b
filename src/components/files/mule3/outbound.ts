import { randomUUID } from 'node:crypto';
import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic } from '../../../engine/expression.ts';
import { getProperty } from '../../../engine/message-properties.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import type { Dispatch } from '../../../engine/spec/endpoint-behaviour.ts';
import { type ReconnectStrategy, reconnecting } from '../../../engine/spec/reconnection.ts';
import { toBinary, toText } from '../../../formats/index.ts';
import type { Binary } from '../../../values/binary.ts';

interface OutboundSettings {
  readonly outputPattern?: Dynamic<string | undefined> | undefined;
  readonly reconnect?: ReconnectStrategy | undefined;
  readonly encoding: string | undefined;
}

/** Works out a file's name and bytes once, and has `store` write them. */
export function dispatching(
  { outputPattern, reconnect, encoding }: OutboundSettings,
  { runtime }: BuildContext,
  store: (event: MuleEvent, name: string, content: Binary) => Promise<void>,
): Dispatch {
  return async (event) => {
    const property = getProperty(event, 'outbound', 'filename');
    const name = (await outputPattern?.(event)) ?? (property ? toText(property) : `${randomUUID()}.dat`);
    const content = toBinary(event.payload, encoding);
    const send = (): Promise<void> => store(event, name, content);
    await (reconnect ? reconnecting(reconnect, runtime, send) : send());
    // A request-response endpoint has no reply but the message itself.
    return undefined;
  };
}
