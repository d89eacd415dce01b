import { randomUUID } from 'node:crypto';
import { BinaryBuilder } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { MediaType } from '../../values/media-type.ts';
import type { Format } from '../format.ts';
import { readMultipart } from './reader.ts';
import { writeMultipart } from './writer.ts';

export const multipart: Format = {
  id: 'multipart',
  mediaType: new MediaType('multipart/form-data'),
  accepts: /^multipart\//,
  extensions: ['multipart'],
  readerOptions: ['boundary', 'defaultContentType'],
  writerOptions: ['boundary'],
  read: readMultipart,
  writer(mediaType, options) {
    const given = options.text('boundary');
    const isForm = mediaType.essence === 'multipart/form-data';
    const standing = given ?? randomUUID();
    return {
      mediaType: mediaType.with('boundary', standing),
      write: (value, sink) => writeMultipart(value, sink, standing, isForm),
      *produce(value) {
        const boundary = given ?? randomUUID();
        const bytes = new BinaryBuilder();
        yield* writeMultipart(value, bytes, boundary, isForm);
        return new Content(bytes.build(), mediaType.with('boundary', boundary));
      },
    };
  },
};
