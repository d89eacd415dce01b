import { JSON_TYPE } from '../../values/media-type.ts';
import type { Format, Writer } from '../format.ts';
import { Input } from '../io/input.ts';
import { Options } from '../options.ts';
import { nullSkipping } from '../reshape.ts';
import { unicodeEscape } from '../scalar-text.ts';
import { textWriter } from '../text-writer.ts';
import { readJson } from './reader.ts';
import { type JsonStyle, JsonWriter } from './writer.ts';

export function jsonStyle(options: Options): JsonStyle {
  return {
    indent: options.flag('indent', true),
    skipNull: nullSkipping(options),
    duplicateKeyAsArray: options.flag('duplicateKeyAsArray', false),
    writeAttributes: options.flag('writeAttributes', false),
  };
}

export const json: Format = {
  id: 'json',
  mediaType: JSON_TYPE,
  accepts: /[/+]json$/,
  extensions: ['json'],
  readerOptions: [],
  writerOptions: ['indent', 'skipNullOn', 'duplicateKeyAsArray', 'writeAttributes', 'inlineCloseOn'],
  read: (content) => readJson(new Input(content, 'JSON')),
  writer(mediaType, options) {
    const style = jsonStyle(options);
    return textWriter(
      mediaType,
      options,
      (value, output) => new JsonWriter(output, style).steps(value, 0),
      unicodeEscape,
    );
  },
};

/** JSON with no spaces at all, as Mule 3's transformers write it. */
export function tightJsonWriter(): Writer {
  const options = new Options(JSON_TYPE);
  const style = { ...jsonStyle(options), indent: false, tight: true };
  return textWriter(
    JSON_TYPE,
    options,
    (value, output) => new JsonWriter(output, style).steps(value, 0),
    unicodeEscape,
  );
}
