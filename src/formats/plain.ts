/** The formats with no structure: text and bytes. */
import { Binary } from '../values/binary.ts';
import { encodeText } from '../values/charset.ts';
import { BINARY_TYPE, TEXT_TYPE } from '../values/media-type.ts';
import { untag } from '../values/tagged.ts';
import type { Format } from './format.ts';
import { Input } from './io/input.ts';
import { scalarText } from './scalar-text.ts';
import { textWriter } from './text-writer.ts';

export const text: Format = {
  id: 'text',
  mediaType: TEXT_TYPE,
  accepts: /^text\/|^application\/text$/,
  extensions: ['txt', 'text', 'log'],
  readerOptions: [],
  writerOptions: [],
  read: (content) => (typeof content.body === 'string' ? content.body : new Input(content, 'text').text()),
  writer: (mediaType, options) =>
    textWriter(mediaType, options, (value, output) => {
      if (untag(value) !== null) output.text(scalarText(value, `Output of type ${mediaType.essence}`));
    }),
};

export const binary: Format = {
  id: 'binary',
  mediaType: BINARY_TYPE,
  accepts: /^application\/(octet-stream|x-binary)$/,
  extensions: ['bin'],
  readerOptions: [],
  writerOptions: [],
  read: ({ body, mediaType }) =>
    typeof body === 'string' ? Binary.of(encodeText(body, mediaType.charset)) : body,
  writer(mediaType, options) {
    const charset = options.encoding();
    return {
      mediaType,
      *write(value, sink) {
        const plain = untag(value);
        if (plain instanceof Binary) {
          for (const chunk of plain.chunks()) yield sink.append(chunk);
        } else if (plain !== null) {
          sink.append(encodeText(scalarText(value, 'Binary output'), charset));
        }
      },
    };
  },
};
