import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic } from '../../engine/expression.ts';
import { getProperty } from '../../engine/message-properties.ts';
import { percentDecoded } from '../../engine/settings/percent-decoding.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  refusedElement,
  type Settings,
} from '../../engine/spec/element.ts';
import { defineTransport } from '../../engine/spec/endpoint.ts';
import { child, children, inert, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { pairElement } from '../../engine/spec/parts.ts';
import { RECONNECT_STRATEGIES, reconnecting } from '../../engine/spec/reconnection.ts';
import { dynamic, integerFrom, ref, secret, text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { type Mail, type SmtpServer, sendMail } from './mailer.ts';

const HEADERS = ['smtp', 'smtps'].map((prefix) =>
  pairElement(`${prefix}:header`, text, 'A header of every mail.'),
);

const CONNECTOR_FIELDS = {
  headers: children(HEADERS),
  contentType: optional(text),
  subject: optional(text),
  fromAddress: optional(text),
  ccAddresses: optional(text),
  bccAddresses: optional(text),
  replyToAddresses: optional(text),
  validateConnections: inert('Each mail has a connection of its own.'),
  reconnect: child(RECONNECT_STRATEGIES),
};
type Connector = Partial<Settings<typeof CONNECTOR_FIELDS>> & {
  readonly encryption: SmtpServer['encryption'];
};

const CONNECTOR = defineRole<Connector>('SMTP connector');

function connector(name: string, encryption: SmtpServer['encryption']): ElementSpec<Connector> {
  return defineElement({
    name,
    summary: 'Defaults for the mail that endpoints send.',
    role: CONNECTOR,
    global: true,
    fields: CONNECTOR_FIELDS,
    create: (settings) => ({ ...settings, encryption }),
  });
}

const address = optional(dynamic(text));
const MAIL_FIELDS = {
  to: address,
  from: address,
  cc: address,
  bcc: address,
  replyTo: address,
  subject: optional(dynamic(text)),
};

/** An outbound property wins over the endpoint, which wins over the connector. */
async function mailOf(
  event: MuleEvent,
  endpoint: Settings<typeof MAIL_FIELDS>,
  shared: Connector,
  contentType: string | undefined,
): Promise<Mail> {
  async function header(
    property: string,
    own?: Dynamic<string>,
    usual?: string,
  ): Promise<string | undefined> {
    const set = getProperty(event, 'outbound', property);
    return set ? toText(set) : ((await own?.(event)) ?? usual);
  }
  const listOf = (addresses: string | undefined): string[] => (addresses ? [addresses] : []);
  const { names, data } = event.properties.outboundAttachments;
  return {
    from: await header('fromAddress', endpoint.from, shared.fromAddress),
    to: listOf(await header('toAddresses', endpoint.to)),
    cc: listOf(await header('ccAddresses', endpoint.cc, shared.ccAddresses)),
    bcc: listOf(await header('bccAddresses', endpoint.bcc, shared.bccAddresses)),
    replyTo: listOf(await header('replyToAddresses', endpoint.replyTo, shared.replyToAddresses)),
    subject: (await header('subject', endpoint.subject, shared.subject)) ?? '[No Subject]',
    body: toText(event.payload ?? ''),
    isHtml: /html/i.test((await header('contentType', undefined, contentType)) ?? ''),
    headers: Object.fromEntries(shared.headers ?? []),
    attachments: names.map((name, index) => [name, data[index]!]),
  };
}

/** The user and password are part of a URL in Mule 3, so apps write `@` as `%40`. */
function unescaped(credential: string | undefined): string | undefined {
  return credential && percentDecoded(credential);
}

function transport(
  prefix: string,
  standardPort: string,
  standardEncryption: SmtpServer['encryption'],
): ElementSpec<unknown>[] {
  return defineTransport({
    prefix,
    outbound: {
      summary: 'Sends the payload as a mail, with the outbound attachments.',
      fields: {
        host: required(text),
        port: withDefault(integerFrom(1), standardPort),
        user: optional(text),
        password: optional(secret),
        'connector-ref': optional(ref(CONNECTOR)),
        ...MAIL_FIELDS,
      },
      create(settings, context) {
        const shared: Connector = settings['connector-ref'] ??
          context.globals(CONNECTOR)[0] ?? { encryption: standardEncryption };
        const server: SmtpServer = {
          ...settings,
          user: unescaped(settings.user),
          password: unescaped(settings.password),
          encryption: prefix === 'smtps' || settings.port === 465 ? 'from-the-start' : shared.encryption,
          timeout: Math.max(settings.responseTimeout, 0),
          reconnect: shared.reconnect,
        };
        const contentType = settings.mimeType?.essence ?? shared.contentType;
        return async (event) => {
          const mail = await mailOf(event, settings, shared, contentType);
          const send = (): Promise<void> => sendMail(server, mail);
          await (server.reconnect ? reconnecting(server.reconnect, context.runtime, send) : send());
          return undefined;
        };
      },
    },
  });
}

export const elements: readonly ElementSpec<unknown>[] = [
  connector('smtp:connector', 'if-offered'),
  connector('smtp:gmail-connector', 'required'),
  connector('smtps:connector', 'from-the-start'),
  refusedElement(
    'smtps:tls-trust-store',
    "Give the server's certificate to Node.js, in NODE_EXTRA_CA_CERTS.",
  ),
  refusedElement(
    'smtps:tls-client',
    'Client certificates are not sent to mail servers. Log in with a password.',
  ),
  ...transport('smtp', '25', 'if-offered'),
  ...transport('smtps', '465', 'from-the-start'),
];
