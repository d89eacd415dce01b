import { PendingGroups } from '../../values/groups.ts';
import { JSON_TYPE, type MediaType } from '../../values/media-type.ts';
import type { Steps } from '../../values/steps.ts';
import type { Value } from '../../values/value.ts';
import type { Format, Writer } from '../format.ts';
import { Input } from '../io/input.ts';
import { IDLE_OUTPUT, type Output } from '../io/output.ts';
import { keepSpecimen } from '../io/specimens.ts';
import { Options } from '../options.ts';
import { nullSkipping } from '../reshape.ts';
import { unicodeEscape } from '../scalar-text.ts';
import { textWriter } from '../text-writer.ts';
import { writeGroups } from './groups.ts';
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

keepSpecimen(new JsonWriter(IDLE_OUTPUT, jsonStyle(new Options(JSON_TYPE))));

export const json: Format = {
  id: 'json',
  mediaType: JSON_TYPE,
  accepts: /[/+]json$/,
  extensions: ['json'],
  readerOptions: [],
  writerOptions: ['indent', 'skipNullOn', 'duplicateKeyAsArray', 'writeAttributes', 'inlineCloseOn'],
  read: (content) => readJson(new Input(content, 'JSON')),
  writer: (mediaType, options) => jsonWriter(mediaType, options, jsonStyle(options)),
};

/** JSON with no spaces at all, as Mule 3's transformers write it. */
export function tightJsonWriter(): Writer {
  const options = new Options(JSON_TYPE);
  return jsonWriter(JSON_TYPE, options, { ...jsonStyle(options), indent: false, tight: true });
}

function jsonWriter(mediaType: MediaType, options: Options, style: JsonStyle): Writer {
  const write = (value: Value, output: Output): Steps =>
    value instanceof PendingGroups && !value.isHeld
      ? writeGroups(value, output, style)
      : new JsonWriter(output, style).steps(value, 0);
  return textWriter(mediaType, options, write, unicodeEscape);
}
