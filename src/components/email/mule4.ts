import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { defineElement, type ElementSpec, refusedElement } from '../../engine/spec/element.ts';
import { child, optional, required, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation, using } from '../../engine/spec/operation.ts';
import { listElement } from '../../engine/spec/parts.ts';
import { bareExpression, dynamic, expression, ref, text } from '../../engine/spec/types.ts';
import { Variables } from '../../engine/variables.ts';
import { findFormat, mediaTypeForFile, toText, writeNow, writerFor } from '../../formats/index.ts';
import { DataError } from '../../values/data-error.ts';
import { JSON_TYPE } from '../../values/media-type.ts';
import { DwObject } from '../../values/object.ts';
import { isArray, itemsOf } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data } from '../../values/value.ts';
import { EmailErrors, sendMail } from './mailer.ts';
import { config, entries, SMTP_CONFIG, UTF_8 } from './mule4-config.ts';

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
  const holdsStructure = type && findFormat(type) && !/plain|octet/.test(type.essence);
  return writeNow(writerFor(holdsStructure ? type : JSON_TYPE), data);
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
  create: ({ 'config-ref': config, ...mail }) =>
    using(config.server, async (event) => {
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
    }),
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
