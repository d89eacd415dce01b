import type { MuleEvent } from '../../engine/event.ts';
import type { Dynamic, Expression } from '../../engine/expression.ts';
import { TLS_CONTEXT } from '../../engine/settings/tls.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  refusedElement,
} from '../../engine/spec/element.ts';
import { child, inert, optional, required, requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { listElement, pairElement } from '../../engine/spec/parts.ts';
import { RECONNECTION } from '../../engine/spec/reconnection.ts';
import {
  bareExpression,
  dynamic,
  expression,
  integerFrom,
  ref,
  secret,
  text,
  timeUnit,
} from '../../engine/spec/types.ts';
import { Variables } from '../../engine/variables.ts';
import { findFormat, mediaTypeForFile, toText, writeNow, writerFor } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data } from '../../values/value.ts';
import { EmailErrors, type SmtpServer, sendMail } from './mailer.ts';

const UTF_8 = inert('Mail is always sent in UTF-8, in the transfer encoding that suits its text.');
/** JavaMail properties that ask for what Hinny does in any case. */
const IMPLIED_PROPERTY =
  /^mail\.(debug|transport\.protocol|smtps?\.(auth|host|port|\w*timeout|ssl\.protocols|socketFactory\..*))$/i;

const SMTP_CONFIG = defineRole<{ server: SmtpServer; from: string | undefined }>('SMTP configuration');

function entries(name: string, item: string): ElementSpec<(readonly [string, Dynamic<string>])[]> {
  const entry = pairElement(item, dynamic(text), 'A name and its value.');
  return listElement(name, entry, 'Names and values.');
}

function connection(
  name: string,
  summary: string,
  standardPort: string,
  encryption: SmtpServer['encryption'],
): ElementSpec<SmtpServer> {
  return defineElement({
    name,
    summary,
    fields: {
      host: required(text),
      port: withDefault(integerFrom(1), standardPort),
      user: optional(text),
      password: optional(secret),
      connectionTimeout: withDefault(integerFrom(0), '5'),
      timeoutUnit: withDefault(timeUnit, 'SECONDS'),
      readTimeout: inert('A server may be silent for ten minutes, as the SMTP standard asks.'),
      writeTimeout: inert('A server may be silent for ten minutes, as the SMTP standard asks.'),
      tlsContext: optional(ref(TLS_CONTEXT)),
      ownTlsContext: child(TLS_CONTEXT),
      reconnection: child(RECONNECTION),
      properties: child(entries('email:properties', 'email:property')),
    },
    create(settings): SmtpServer {
      const chosen = (settings.properties ?? []).flatMap(
        ([key, value]) => encryptionOf(key, value.constant) ?? [],
      );
      // Port 587 begins in plain text, whichever kind of connection names it.
      const standard = settings.port === 587 && encryption === 'from-the-start' ? 'required' : encryption;
      return {
        ...settings,
        encryption: settings.port === 465 ? 'from-the-start' : (chosen[0] ?? standard),
        tls: settings.ownTlsContext ?? settings.tlsContext,
        timeout: settings.connectionTimeout * settings.timeoutUnit,
      };
    },
  });
}

function encryptionOf(property: string, value: string | undefined): SmtpServer['encryption'] | undefined {
  if (/^mail\.smtps?\.starttls\.(enable|required)$/.test(property)) {
    return value === 'true' ? 'required' : undefined;
  }
  if (/^mail\.smtps?\.ssl\.enable$/.test(property)) return value === 'true' ? 'from-the-start' : undefined;
  if (IMPLIED_PROPERTY.test(property)) return undefined;
  throw new ConfigError(
    `The JavaMail property "${property}" is not supported. For certificates, use a tls:context`,
    { code: 'unsupported' },
  );
}

const config = defineElement({
  name: 'email:smtp-config',
  summary: 'A server to send mail through.',
  role: SMTP_CONFIG,
  global: true,
  fields: {
    from: optional(text),
    defaultEncoding: UTF_8,
    defaultContentTransferEncoding: UTF_8,
    server: requiredChild([
      connection(
        'email:smtp-connection',
        'An SMTP server. STARTTLS is used if it is offered.',
        '25',
        'if-offered',
      ),
      connection('email:smtps-connection', 'An SMTP server over TLS.', '465', 'from-the-start'),
    ]),
  },
  create: (settings) => settings,
});

function addressList(kind: string): ElementSpec<Expression[]> {
  const address = defineElement({
    name: `email:${kind}-address`,
    summary: 'An address.',
    fields: { value: required(expression) },
    create: ({ value }) => value,
  });
  return listElement(`email:${kind}-addresses`, address, 'Addresses.');
}

async function addresses(
  event: MuleEvent,
  attribute: Expression | undefined,
  listed: readonly Expression[] = [],
): Promise<string[]> {
  const values = await Promise.all([attribute ?? [], listed].flat().map((given) => given.evaluate(event)));
  return values
    .flatMap((value) => (isArray(value) ? itemsOf(value) : [value]))
    .flatMap((value) => (value ? [toText(value)] : []));
}

async function attachmentsOf(given: Expression | undefined, event: MuleEvent): Promise<[string, Data][]> {
  const object = untag((await given?.evaluate(event)) ?? null);
  if (object === null) return [];
  if (!(object instanceof DwObject)) {
    throw new DataError('Attachments must be given as an object, by file name');
  }
  const { names, data } = Variables.from(object);
  return names.map((name, index) => [name, asAttachment(name, data[index]!)]);
}

/** A script that puts a document into an object has parsed it, so it is written again as its name says. */
function asAttachment(name: string, data: Data): Data {
  if (!(data instanceof DwObject || isArray(data))) return data;
  const type = mediaTypeForFile(name);
  return writeNow(
    writerFor(type && findFormat(type) && !/plain|octet/.test(type.essence) ? type : JSON_TYPE),
    data,
  );
}

const body = defineElement({
  name: 'email:body',
  summary: "The mail's text.",
  fields: {
    content: withDefault(expression, '#[payload]', { in: 'email:content' }),
    contentType: withDefault(dynamic(text), 'text/plain'),
    encoding: UTF_8,
    contentTransferEncoding: UTF_8,
  },
  create: (settings) => settings,
});

const send = defineOperation({
  name: 'email:send',
  summary: 'Sends a mail.',
  errors: Object.values(EmailErrors),
  fields: {
    'config-ref': required(ref(SMTP_CONFIG)),
    fromAddress: optional(dynamic(text)),
    subject: withDefault(dynamic(text), '[No Subject]'),
    toAddresses: optional(expression),
    ccAddresses: optional(expression),
    bccAddresses: optional(expression),
    replyToAddresses: optional(expression),
    attachmentsContentTransferEncoding: UTF_8,
    to: child(addressList('to')),
    cc: child(addressList('cc')),
    bcc: child(addressList('bcc')),
    replyTo: child(addressList('reply-to')),
    headers: child(entries('email:headers', 'email:header')),
    body: child(body),
    attachments: optional(bareExpression, { in: 'email:attachments' }),
  },
  create:
    ({ 'config-ref': config, ...mail }) =>
    async (event) => {
      const headers = await Promise.all(
        (mail.headers ?? []).map(async ([name, value]) => [name, await value(event)]),
      );
      await sendMail(config.server, {
        from: (await mail.fromAddress?.(event)) ?? config.from,
        to: await addresses(event, mail.toAddresses, mail.to),
        cc: await addresses(event, mail.ccAddresses, mail.cc),
        bcc: await addresses(event, mail.bccAddresses, mail.bcc),
        replyTo: await addresses(event, mail.replyToAddresses, mail.replyTo),
        subject: await mail.subject(event),
        body: toText((mail.body ? await mail.body.content.run(event) : event.payload) ?? ''),
        isHtml: /html/i.test((await mail.body?.contentType(event)) ?? ''),
        headers: Object.fromEntries(headers),
        attachments: await attachmentsOf(mail.attachments, event),
      });
      return undefined;
    },
});

const READING = [
  'imap-config',
  'pop3-config',
  'listener-imap',
  'listener-pop3',
  'list-imap',
  'list-pop3',
  'mark-as-read',
  'mark-as-deleted',
  'delete',
  'expunge-folder',
];

export const elements: readonly ElementSpec<unknown>[] = [
  config,
  send,
  ...READING.map((name) =>
    refusedElement(`email:${name}`, 'Hinny sends mail but does not read it. Read it in a plug-in.'),
  ),
];
