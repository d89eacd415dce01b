// In Mule 3, the parts of a multipart body are the message's attachments.
import type { MuleEvent } from '../../engine/event.ts';
import type { Message } from '../../engine/message.ts';
import { receiveMessage } from '../../engine/message-properties.ts';
import { Variables } from '../../engine/variables.ts';
import {
  mediaTypeOf,
  readContent,
  toBinary,
  toText,
  writerFor,
  writeToContent,
} from '../../formats/index.ts';
import { Attachment } from '../../mel/library/attachment.ts';
import { Content } from '../../values/content.ts';
import type { DataObject } from '../../values/data-object.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import { MediaType } from '../../values/media-type.ts';
import { DwObject, ObjectBuilder, objectOf } from '../../values/object.ts';
import type { Data, Value } from '../../values/value.ts';

const MULTIPART_FORM = new MediaType('multipart/form-data');

function headerText(header: Value): Value {
  if (!(header instanceof DwObject)) return header;
  const parameters = header.entries().filter(([name]) => name !== 'subtype');
  const texts = parameters.map(([name, value]) => `${name}="${toText(value)}"`);
  return [header.get('subtype'), ...texts].join('; ');
}

function attachmentOf(name: string, part: DataObject): Attachment {
  const headers = part.get('headers') as DwObject;
  const content = part.dataOf('content') as Content;
  const disposition = headers.get('Content-Disposition') as DwObject | undefined;
  const type = headers.get('Content-Type') ? content.mediaType : new MediaType('text/plain');
  return new Attachment(toBinary(content), type, {
    name,
    fileName: (disposition?.get('filename') as string | undefined) ?? null,
    headers: new DwObject(headers.shape, headers.values.map(headerText)),
  });
}

/** Several files may be sent under one name. So that none is lost, later ones are `name-2` and so on. */
function attachmentsIn(multipart: Content): Variables {
  const parts = (readContent(multipart) as DwObject).get('parts') as DwObject;
  const attachments = new Map<string, Attachment>();
  const counts = new Map<string, number>();
  for (const [name, part] of parts.entries()) {
    let key = name;
    let count = counts.get(name) ?? 1;
    while (attachments.has(key)) key = `${name}-${++count}`;
    counts.set(name, count);
    attachments.set(key, attachmentOf(name, part as DataObject));
  }
  return new Variables([...attachments.keys()], [...attachments.values()]);
}

/** Takes in a request or response. Unless `parses` is off, a multipart body leaves the payload null. */
export function receiveParts(event: MuleEvent, message: Message, parses: boolean): void {
  receiveMessage(event, message);
  const { payload } = message;
  const isMultipart =
    parses && payload instanceof Content && payload.mediaType.essence.startsWith('multipart/');
  const attachments = isMultipart ? attachmentsIn(payload) : Variables.NONE;
  if (isMultipart) event.payload = null;
  const { inboundAttachments, outboundAttachments } = event.properties;
  if (attachments !== inboundAttachments || outboundAttachments !== Variables.NONE) {
    event.properties = {
      ...event.properties,
      inboundAttachments: attachments,
      outboundAttachments: Variables.NONE,
    };
  }
}

/** The outbound attachments, if there are any, are sent in place of the payload. */
export function attachmentsOr(payload: Data, { properties }: MuleEvent): MaybePromise<Data> {
  const { names, data } = properties.outboundAttachments;
  if (names.length === 0) return payload;
  const parts = new ObjectBuilder();
  for (const [index, name] of names.entries()) {
    const attachment = data[index]!;
    const type = attachment instanceof Content ? mediaTypeOf(attachment).toString() : 'text/plain';
    const usualFileName = type.startsWith('text/') ? null : name;
    const filename = attachment instanceof Attachment ? attachment.fileName : usualFileName;
    const headers = objectOf({ 'Content-Disposition': objectOf({ name, filename }), 'Content-Type': type });
    parts.add(name, objectOf({ headers, content: toBinary(attachment) }));
  }
  return writeToContent(writerFor(MULTIPART_FORM), objectOf({ parts: parts.build() }));
}
