import { CoreErrors, defineErrors } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Message } from '../../engine/message.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import { defineElement, type ElementSpec, type Field, inertElement } from '../../engine/spec/element.ts';
import { requiredChild, withDefault } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { expression, flag } from '../../engine/spec/types.ts';
import { findFormat, mediaTypeForFile, toBinary, writerFor, writeToContent } from '../../formats/index.ts';
import type { Binary } from '../../values/binary.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { DataObject } from '../../values/data-object.ts';
import { ExpansionError, gunzip, gzip } from '../../values/gzip.ts';
import type { MaybePromise } from '../../values/maybe-promise.ts';
import { BINARY_TYPE, JSON_TYPE } from '../../values/media-type.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { SpillFailure } from '../../values/open-file.ts';
import { isArray } from '../../values/sequence.ts';
import { untag } from '../../values/tagged.ts';
import type { Data, Value } from '../../values/value.ts';
import { type Entry, unzip, zip } from './archives.ts';

const Errors = defineErrors('COMPRESSION', {
  COULD_NOT_COMPRESS: CoreErrors.ANY,
  COULD_NOT_DECOMPRESS: CoreErrors.ANY,
  INVALID_ARCHIVE: 'COULD_NOT_DECOMPRESS',
  TOO_MANY_ENTRIES: 'COULD_NOT_DECOMPRESS',
});

const ZIP_FIELDS = { forceZip64: withDefault(flag, 'false') };

/** A strategy stands inside an element that is named after its kind. */
function strategy<T>(kind: string, ...choices: ElementSpec<T>[]): Field<T> {
  return requiredChild(
    defineElement({
      name: `compression:${kind}`,
      summary: `Holds the ${kind}.`,
      fields: { choice: requiredChild(choices) },
      create: ({ choice }) => choice,
    }),
  );
}

function plainStrategy<T>(name: string, summary: string, work: T): ElementSpec<T> {
  return defineElement({ name: `compression:${name}`, summary, fields: {}, create: () => work });
}

async function packed(pack: () => Promise<Binary>): Promise<Message> {
  try {
    return { payload: new Content(await pack(), BINARY_TYPE), attributes: null };
  } catch (cause) {
    if (cause instanceof SpillFailure) throw cause;
    throw new MuleError(Errors.COULD_NOT_COMPRESS, `The content cannot be compressed: ${messageOf(cause)}`, {
      cause,
    });
  }
}

async function unpacked<T>(unpack: (bytes: Binary) => Promise<T>, data: Data): Promise<T> {
  try {
    return await unpack(toBinary(data));
  } catch (cause) {
    if (cause instanceof MuleError || cause instanceof SpillFailure) throw cause;
    const type = cause instanceof ExpansionError ? Errors.COULD_NOT_DECOMPRESS : Errors.INVALID_ARCHIVE;
    throw new MuleError(type, `The archive cannot be read: ${messageOf(cause)}`, { cause });
  }
}

async function onlyEntry(bytes: Binary): Promise<Binary> {
  const entries = await unzip(bytes);
  if (entries.length === 0) throw new Error('it holds no file');
  if (entries.length === 1) return entries[0]![1];
  throw new MuleError(
    Errors.TOO_MANY_ENTRIES,
    `The archive holds ${entries.length} files: use compression:extract`,
  );
}

/** A document of the event goes in as it is. */
async function entriesOf(given: Value, event: MuleEvent): Promise<Entry[]> {
  const object = untag(given);
  if (!(object instanceof DwObject)) {
    throw new DataError('the entries must be an object, with a key for each file');
  }
  const fields = object instanceof DataObject ? object.data : object.values;
  const documents = [event.payload, ...event.vars.data].filter((data) => data instanceof Content);
  const entries: Entry[] = [];
  for (const [index, name] of object.shape.names.entries()) {
    const field = documents.find(({ parsed }) => parsed === fields[index]) ?? fields[index]!;
    entries.push([name, toBinary(await written(field, name))]);
  }
  return entries;
}

/** An object or array takes the format that its file's name suggests. */
function written(data: Data, fileName: string): MaybePromise<Data> {
  const value = data instanceof Content ? null : untag(data);
  if (!(value instanceof DwObject || isArray(value))) return data;
  const type = mediaTypeForFile(fileName);
  const isStructured = !['text', 'binary', undefined].includes(findFormat(type)?.id);
  return writeToContent(writerFor(isStructured ? type : JSON_TYPE), value);
}

const compressed = withDefault(expression, '#[payload]', { in: 'compression:compressed' });

const compress = defineOperation({
  name: 'compression:compress',
  summary: 'Compresses content with gzip, or into a ZIP archive of one file.',
  errors: [Errors.COULD_NOT_COMPRESS],
  fields: {
    content: withDefault(expression, '#[payload]', { in: 'compression:content' }),
    compressor: strategy(
      'compressor',
      plainStrategy('gzip-compressor', 'Writes gzip.', gzip),
      defineElement({
        name: 'compression:zip-compressor',
        summary: 'Writes a ZIP archive whose one file is named `data`.',
        fields: ZIP_FIELDS,
        create:
          ({ forceZip64 }) =>
          (bytes: Binary) =>
            zip([['data', bytes]], forceZip64),
      }),
    ),
  },
  create:
    ({ content, compressor }) =>
    async (event) => {
      const data = await content.run(event);
      return packed(() => compressor(toBinary(data)));
    },
});

const decompress = defineOperation({
  name: 'compression:decompress',
  summary: 'Gives the content of a gzip file, or of a ZIP archive of one file.',
  errors: [Errors.COULD_NOT_DECOMPRESS, Errors.INVALID_ARCHIVE, Errors.TOO_MANY_ENTRIES],
  fields: {
    compressed,
    decompressor: strategy(
      'decompressor',
      plainStrategy('gzip-decompressor', 'Reads gzip.', gunzip),
      plainStrategy('zip-decompressor', 'Reads ZIP.', onlyEntry),
    ),
  },
  create: (settings) => async (event) => ({
    payload: new Content(
      await unpacked(settings.decompressor, await settings.compressed.run(event)),
      BINARY_TYPE,
    ),
    attributes: null,
  }),
});

const archive = defineOperation({
  name: 'compression:archive',
  summary: 'Makes a ZIP archive from an object whose keys are the paths of its files.',
  errors: [Errors.COULD_NOT_COMPRESS],
  fields: {
    entries: withDefault(expression, '#[payload]', { in: 'compression:entries' }),
    archiver: strategy(
      'archiver',
      defineElement({
        name: 'compression:zip-archiver',
        summary: 'Writes ZIP.',
        fields: ZIP_FIELDS,
        create: (settings) => settings,
      }),
    ),
  },
  create:
    ({ entries, archiver }) =>
    async (event) => {
      const given = await entries.evaluate(event);
      return packed(async () => zip(await entriesOf(given, event), archiver.forceZip64));
    },
});

const extract = defineOperation({
  name: 'compression:extract',
  summary: "Gives a ZIP archive's files as an object of bytes, by path.",
  errors: [Errors.COULD_NOT_DECOMPRESS, Errors.INVALID_ARCHIVE],
  fields: {
    compressed,
    extractor: strategy('extractor', plainStrategy('zip-extractor', 'Reads ZIP.', unzip)),
  },
  create: (settings) => async (event) => {
    const files = new ObjectBuilder();
    for (const entry of await unpacked(settings.extractor, await settings.compressed.run(event))) {
      files.add(...entry);
    }
    return { payload: files.build(), attributes: null };
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  compress,
  decompress,
  archive,
  extract,
  inertElement('compression:config', 'It has no settings.'),
];
