/** The formats that are flat lists of names and text. */
import { decodeText, encodeText } from '../values/charset.ts';
import { MediaType } from '../values/media-type.ts';
import { ObjectBuilder } from '../values/object.ts';
import { onDemand } from '../values/on-demand.ts';
import { isArray } from '../values/sequence.ts';
import { untag } from '../values/tagged.ts';
import type { Value } from '../values/value.ts';
import type { Format } from './format.ts';
import { Input, NOT_UTF8 } from './io/input.ts';
import { eachItem, mergeDuplicates, requireObject } from './reshape.ts';
import { scalarText, unicodeEscape } from './scalar-text.ts';
import { textWriter } from './text-writer.ts';

const dotProperties = onDemand<typeof import('dot-properties')>('dot-properties');

/** An array repeats its name. */
function pairsOf(value: Value, format: string): [name: string, text: string | null][] {
  return requireObject(value, `${format} output`)
    .entries()
    .flatMap(([name, field]) => {
      const plain = untag(field);
      return [...eachItem(isArray(plain) ? plain : [field])].map((item): [string, string | null] => [
        name,
        untag(item) === null ? null : scalarText(item, `The ${format} field "${name}"`),
      ]);
    });
}

/** As Java's `URLEncoder`. */
function percentEncode(text: string, charset: string): string {
  const encoded = text.replace(/[^\w.* -]+/g, (run) =>
    encodeText(run, charset).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
  return encoded.replaceAll(' ', '+');
}

export const urlEncoded: Format = {
  id: 'urlencoded',
  mediaType: new MediaType('application/x-www-form-urlencoded'),
  accepts: /\/x-www-form-urlencoded$/,
  extensions: ['urlencoded'],
  readerOptions: [],
  writerOptions: [],
  read(content) {
    const input = new Input(content, 'URL-encoded data');
    const decode = (text: string): string =>
      text.replaceAll('+', ' ').replace(/(?:%[\da-f]{2})+/gi, (run) => {
        const decoded = decodeText(Buffer.from(run.replaceAll('%', ''), 'hex'), content.mediaType.charset);
        if (decoded.includes('\ufffd') && !/%EF%BF%BD/i.test(run))
          throw input.error(`in ${run.slice(0, 30)}, ${NOT_UTF8}`);
        return decoded;
      });
    const fields = new ObjectBuilder();
    for (const pair of input.text().trim().split('&')) {
      const equals = pair.indexOf('=');
      if (equals >= 0) fields.add(decode(pair.slice(0, equals)), decode(pair.slice(equals + 1)));
      else if (pair !== '') fields.add(decode(pair), null);
    }
    return fields.build();
  },
  writer(mediaType, options) {
    const charset = options.encoding();
    return textWriter(mediaType, options, (value, output) => {
      const pairs = pairsOf(value, 'URL-encoded').map((pair) => pair.filter((text) => text !== null));
      output.text(pairs.map((pair) => pair.map((text) => percentEncode(text, charset)).join('=')).join('&'));
    });
  },
};

export const properties: Format = {
  id: 'properties',
  mediaType: new MediaType('text/x-java-properties'),
  accepts: /\/(x-java-)?properties$/,
  extensions: ['properties'],
  readerOptions: [],
  writerOptions: [],
  read(content) {
    const fields = new ObjectBuilder();
    for (const line of dotProperties().parseLines(new Input(content, 'properties').text())) {
      if (Array.isArray(line)) fields.add(line[0]!, line[1]!);
    }
    return mergeDuplicates(fields.build(), (values) => values.at(-1)!);
  },
  writer: (mediaType, options) =>
    textWriter(
      mediaType,
      options,
      (value, output) => {
        for (const [name, text] of pairsOf(value, 'properties')) {
          output.text(
            `${escapeProperty(name, /[\\=:#! ]/g)}=${escapeProperty(text ?? '', /[\\=:#!]|^ /g)}\n`,
          );
        }
      },
      unicodeEscape,
    ),
};

/** As Java's `Properties.store`. */
function escapeProperty(text: string, special: RegExp): string {
  return text
    .replace(special, '\\$&')
    .replace(/[\t\n\r\f]/g, (control) => JSON.stringify(control).slice(1, -1));
}
