import { mediaTypeOf } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { objectOf } from '../../values/object.ts';
import type { Data } from '../../values/value.ts';
import type { MelEvent, MelHost, ScopeName } from '../host.ts';
import { classOf, conversionTo } from '../runtime/classes.ts';
import { integer, text, textArgument } from '../runtime/convert.ts';
import { JavaObject, type Method, type Methods, methods, simpleName } from '../runtime/java-object.ts';
import { nothing, ScopeView } from './collections.ts';

export const MESSAGE_SCOPES: ReadonlyMap<string, ScopeName> = new Map([
  ['inboundProperties', 'inbound'],
  ['outboundProperties', 'outbound'],
  ['inboundAttachments', 'inboundAttachments'],
  ['outboundAttachments', 'outboundAttachments'],
]);

export function scopeNamed(name: string): ScopeName {
  const scope = (['inbound', 'outbound', 'invocation', 'session'] as const).find(
    (known) => known === name.toLowerCase(),
  );
  if (scope) return scope;
  throw new DataError(`"${name}" is not a scope: use INBOUND, OUTBOUND, INVOCATION or SESSION`);
}

/** `message` */
export class MessageView extends JavaObject {
  readonly typeName = 'org.mule.DefaultMuleMessage';
  readonly host: MelHost;
  readonly event: MelEvent;

  constructor(host: MelHost, event: MelEvent) {
    super();
    this.host = host;
    this.event = event;
  }

  get methods(): Methods<MessageView> {
    return MESSAGE_METHODS;
  }

  scope(name: ScopeName): ScopeView {
    return new ScopeView(this.host, this.event, name);
  }

  /** What Mule keeps in a property that is set on the way out, and read on the way in. */
  header(name: string): Data {
    return this.scope('outbound').get(name) ?? this.scope('inbound').get(name) ?? null;
  }

  toString(): string {
    const scopes = (['invocation', 'inbound', 'outbound', 'session'] as const).map(
      (name) => `${name}=${this.scope(name)}`,
    );
    const id = text(this.host.context(this.event, 'id'));
    return `${this.typeName}{id=${id}, payload=${classOf(this.event.payload)}, ${scopes.join(', ')}}`;
  }
}

function propertyMethods(label: string, scope: ScopeName): Record<string, Method<MessageView>> {
  return {
    [`get${label}Property`]: (self, name, fallback?) => self.scope(scope).get(text(name)) ?? fallback ?? null,
    [`get${label}PropertyNames`]: (self) => [...self.scope(scope).snapshot().shape.names],
    [`set${label}Property`]: (self, name, data) => nothing(self.scope(scope).set(text(name), data ?? null)),
  };
}

const idOf: Method<MessageView> = ({ host, event }) => host.context(event, 'id');
const payloadAs: Method<MessageView> = ({ event }, type?) =>
  (type === undefined ? undefined : conversionTo(textArgument(type))?.(event.payload)) ?? event.payload;

export const MESSAGE_METHODS: Methods<MessageView> = methods<MessageView>({
  getId: idOf,
  getRootId: idOf,
  getUniqueId: idOf,
  getMessageRootId: idOf,
  getCorrelationId: (self) => self.header('MULE_CORRELATION_ID'),
  getCorrelationSequence: (self) => integer(self.header('MULE_CORRELATION_SEQUENCE') ?? -1),
  getCorrelationGroupSize: (self) => integer(self.header('MULE_CORRELATION_GROUP_SIZE') ?? -1),
  getReplyTo: (self) => self.header('MULE_REPLYTO'),
  setCorrelationId: (self, id) => nothing(self.scope('outbound').set('MULE_CORRELATION_ID', text(id))),
  setReplyTo: (self, address) => nothing(self.scope('outbound').set('MULE_REPLYTO', address ?? undefined)),
  getPayload: (self) => self.event.payload,
  setPayload(self, data) {
    self.event.payload = data ?? null;
    return null;
  },
  payloadAs,
  getPayloadAs: payloadAs,
  getPayloadAsString: (self) => text(self.event.payload),
  getPayloadAsBytes: (self) => payloadAs(self, 'byte[]'),
  getEncoding: (self) => mediaTypeOf(self.event.payload).charset ?? 'UTF-8',
  getDataType({ event }) {
    const { essence, charset = 'UTF-8' } = mediaTypeOf(event.payload);
    const name = classOf(event.payload);
    const type = objectOf({ name, simpleName: simpleName(name) });
    return objectOf({ type, mimeType: essence === 'application/java' ? '*/*' : essence, encoding: charset });
  },
  getExceptionPayload({ host, event }) {
    const exception = host.context(event, 'exception');
    return exception === null
      ? null
      : objectOf({ exception: exception as JavaObject, message: text(exception) });
  },
  getInboundProperties: (self) => self.scope('inbound').snapshot(),
  getOutboundProperties: (self) => self.scope('outbound'),
  getInboundAttachments: (self) => self.scope('inboundAttachments').snapshot(),
  getOutboundAttachments: (self) => self.scope('outboundAttachments'),
  ...propertyMethods('Inbound', 'inbound'),
  ...propertyMethods('Outbound', 'outbound'),
  ...propertyMethods('Invocation', 'invocation'),
  ...propertyMethods('Session', 'session'),
  getProperty: (self, name, scope?) =>
    self.scope(scopeNamed(text(scope ?? 'outbound'))).get(text(name)) ?? null,
  setProperty: (self, name, data, scope?) =>
    nothing(self.scope(scopeNamed(text(scope ?? 'outbound'))).set(text(name), data ?? null)),
});
