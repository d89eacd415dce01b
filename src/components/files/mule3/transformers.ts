import {
  defineElement,
  type ElementSpec,
  inertElement,
  refusedElement,
} from '../../../engine/spec/element.ts';
import { inert, optional } from '../../../engine/spec/fields.ts';
import { relabel } from '../../../engine/spec/output-type.ts';
import { PROCESSOR } from '../../../engine/spec/roles.ts';
import { mediaType, text } from '../../../engine/spec/types.ts';
import { toBinary } from '../../../formats/index.ts';
import type { Binary } from '../../../values/binary.ts';
import { decodeText } from '../../../values/charset.ts';
import { Content } from '../../../values/content.ts';
import type { Data } from '../../../values/value.ts';

function defineTransformer(
  name: string,
  summary: string,
  convert: (payload: Data, charset: string | undefined) => Binary | string,
): ElementSpec<unknown> {
  return defineElement({
    name,
    summary,
    role: PROCESSOR,
    global: true,
    fields: {
      name: optional(text),
      encoding: optional(text),
      mimeType: optional(mediaType),
      returnClass: inert('The result has one possible type.'),
      ignoreBadInput: inert('Every payload can be converted.'),
    },
    create:
      ({ encoding, mimeType }) =>
      (event) => {
        const content = event.payload instanceof Content ? event.payload : undefined;
        const body = convert(event.payload, encoding ?? content?.mediaType.charset);
        event.payload = relabel(
          content ? new Content(body, content.mediaType, content.origin) : body,
          mimeType,
          encoding,
        );
      },
  });
}

function toFileText(payload: Data, charset: string | undefined): string {
  const body = payload instanceof Content ? payload.body : payload;
  return typeof body === 'string' ? body : decodeText(toBinary(payload, charset).bytes(), charset);
}

export const TRANSFORMERS: readonly ElementSpec<unknown>[] = [
  defineTransformer('file:file-to-string-transformer', "Turns a file's content into text.", toFileText),
  defineTransformer('file:file-to-byte-array-transformer', "Turns a file's content into bytes.", toBinary),
  inertElement('file:expression-filename-parser', 'File name patterns are always expressions.'),
  refusedElement(
    'file:custom-filename-parser',
    'Java classes do not run here. Write the name as an expression in outputPattern.',
  ),
];
