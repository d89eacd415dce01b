// What Mule 3's VM and JMS transports share.
import { CoreErrors } from '../engine/error-type.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Message } from '../engine/message.ts';
import { departingMessage, getProperty, REPLY_TO } from '../engine/message-properties.ts';
import { MuleError } from '../engine/mule-error.ts';
import type { BuildContext } from '../engine/spec/context.ts';
import { ConfigError, defineElement, type Field, type Role } from '../engine/spec/element.ts';
import { child, inert, withDefault } from '../engine/spec/fields.ts';
import { oneOf } from '../engine/spec/types.ts';
import type { OperationAction } from '../engine/transaction.ts';
import { toText } from '../formats/index.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';

const ACTIONS = [
  'ALWAYS_BEGIN',
  'BEGIN_OR_JOIN',
  'ALWAYS_JOIN',
  'JOIN_IF_POSSIBLE',
  'INDIFFERENT',
  'NONE',
  'NOT_SUPPORTED',
  'NEVER',
] as const;
type Action = (typeof ACTIONS)[number];

const STAYING_OUT = new Set<Action | undefined>(['ALWAYS_BEGIN', 'NONE', 'NOT_SUPPORTED', 'NEVER']);

export function transactionChild(prefix: string): Field<Action | undefined> {
  return child(
    defineElement({
      name: `${prefix}:transaction`,
      summary: 'Whether an endpoint begins a transaction, or joins one.',
      fields: {
        action: withDefault(oneOf(ACTIONS), 'ALWAYS_BEGIN'),
        timeout: inert('It applies only to XA transactions.'),
        interactWithExternal: inert('There is no container to begin a transaction.'),
      },
      create: ({ action }) => action,
    }),
  );
}

export function begins(action: Action | undefined): boolean {
  return action === 'ALWAYS_BEGIN' || action === 'BEGIN_OR_JOIN';
}

/** A transaction that an outbound endpoint begins covers its one send, which is the same as none. */
export function joining(action: Action | undefined): OperationAction {
  if (action === 'ALWAYS_JOIN') return action;
  return STAYING_OUT.has(action) ? 'NOT_SUPPORTED' : 'JOIN_IF_POSSIBLE';
}

/** An endpoint may leave out `connector-ref` when there is no choice. */
export function soleConnector<T>(role: Role<T>, context: BuildContext): T | undefined {
  const [first, second] = context.globals(role);
  if (second) throw new ConfigError(`The app has more than one ${role.label}: name one in "connector-ref"`);
  return first;
}

type Route = (reply: Message) => MaybePromise<void>;

/** How to reach each address that `MULE_REPLYTO` may hold, whichever transport the request came by. */
export class ReplyRoutes {
  readonly byAddress = new Map<string, Route>();
  readonly byScheme = new Map<string, (address: string) => Route>();

  /** Sends the result of a flow to where its message asked for it, if it did. */
  answer(address: string | undefined, event: MuleEvent): MaybePromise<void> {
    if (!address || event.halted) return undefined;
    const route = this.byAddress.get(address) ?? this.byScheme.get(address.split(':', 1)[0]!)?.(address);
    if (!route) throw new MuleError(CoreErrors.ROUTING, `A reply cannot be sent to ${address}`);
    return route(departingMessage(event));
  }
}

export function replyAddress(event: MuleEvent): string | undefined {
  const address = getProperty(event, 'outbound', REPLY_TO) ?? null;
  return address === null ? undefined : toText(address);
}
