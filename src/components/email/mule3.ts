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
import { RECONNECT_STRATEGIES } from '../../engine/spec/reconnection.ts';
import { dynamic, integerFrom, ref, secret, text } from '../../engine/spec/types.ts';
import { toText } from '../../formats/index.ts';
import { type SmtpServer, sendMail } from './mailer.ts';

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

/** An outbound property wins over the endpoint, which wins over the connector. */
async function header(
  event: MuleEvent,
  property: string,
  own: Dynamic<string> | undefined,
  shared?: string,
): Promise<string | undefined> {
  const set = getProperty(event, 'outbound', property);
  return set ? toText(set) : ((await own?.(event)) ?? shared);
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
  const address = optional(dynamic(text));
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
        to: address,
        from: address,
        cc: address,
        bcc: address,
        replyTo: address,
        subject: optional(dynamic(text)),
      },
      create(settings, context) {
        const shared = settings['connector-ref'] ??
          context.globals(CONNECTOR)[0] ?? { encryption: standardEncryption };
        const server: SmtpServer = {
          ...settings,
          user: unescaped(settings.user),
          password: unescaped(settings.password),
          encryption: prefix === 'smtps' || settings.port === 465 ? 'from-the-start' : shared.encryption,
          timeout: Math.max(settings.responseTimeout, 0),
        };
        return async (event) => {
          const list = async (
            ...sources: [string, Dynamic<string> | undefined, string?]
          ): Promise<string[]> => [(await header(event, ...sources)) || []].flat();
          const { names, data } = event.properties.outboundAttachments;
          await sendMail(server, {
            from: await header(event, 'fromAddress', settings.from, shared.fromAddress),
            to: await list('toAddresses', settings.to),
            cc: await list('ccAddresses', settings.cc, shared.ccAddresses),
            bcc: await list('bccAddresses', settings.bcc, shared.bccAddresses),
            replyTo: await list('replyToAddresses', settings.replyTo, shared.replyToAddresses),
            subject: (await header(event, 'subject', settings.subject, shared.subject)) ?? '[No Subject]',
            body: toText(event.payload ?? ''),
            isHtml: /html/i.test(
              (await header(
                event,
                'contentType',
                undefined,
                settings.mimeType?.essence ?? shared.contentType,
              )) ?? '',
            ),
            headers: Object.fromEntries(shared.headers ?? []),
            attachments: names.map((name, index) => [name, data[index]!]),
          });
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
