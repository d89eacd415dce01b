import type { Dynamic } from '../../../engine/expression.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import type { ElementSpec } from '../../../engine/spec/element.ts';
import { inert, optional, required, withDefault } from '../../../engine/spec/fields.ts';
import { dynamic, expression, flag, mapped, oneOf, text } from '../../../engine/spec/types.ts';
import { toBinary } from '../../../formats/index.ts';
import type { Data } from '../../../values/value.ts';
import { readFile } from '../engine/read.ts';
import { copy, createDirectory, move, remove, rename } from '../engine/relocate.ts';
import { WRITE_MODES, writeFile } from '../engine/write.ts';
import { defineList } from './list.ts';
import { defineFileOperation, type OperationParts } from './operation.ts';
import { optionalText, SIZE_CHECK_FIELDS, sizeCheckOf, UNUSED_ENCODING } from './settings.ts';

const path = required(dynamic(text));
const OWN_BUFFERS = inert('Hinny sizes its own buffers.');
const lock = withDefault(dynamic(flag), 'false');
const overwrite = withDefault(dynamic(flag), 'false');
const createParentDirectories = withDefault(dynamic(flag), 'true');

const data = mapped(
  expression,
  (compiled): Dynamic<Data> =>
    (event) =>
      compiled.run(event),
);

export function defineOperations(parts: OperationParts): ElementSpec<unknown>[] {
  return [
    defineRead(parts),
    defineWrite(parts),
    defineList(parts),
    defineTransfer(parts, 'copy', 'Copies a file or directory into another directory.', copy),
    defineTransfer(parts, 'move', 'Moves a file or directory into another directory.', move),
    defineFileOperation(parts, {
      name: 'rename',
      summary: 'Gives a file or directory another name, where it is.',
      errors: ['ILLEGAL_PATH', 'FILE_ALREADY_EXISTS', 'ACCESS_DENIED'],
      fields: { path, to: path, overwrite },
      create: () => (volume, settings) =>
        rename(volume, volume.resolveNamed(settings.path), settings.to, settings.overwrite),
    }),
    defineFileOperation(parts, {
      name: 'delete',
      summary: 'Deletes a file, or a directory with all that is in it.',
      errors: ['ILLEGAL_PATH', 'ACCESS_DENIED'],
      fields: { path },
      create: () => (volume, settings) => remove(volume, volume.resolveNamed(settings.path)),
    }),
    defineFileOperation(parts, {
      name: 'create-directory',
      summary: 'Creates a directory, with its parents.',
      errors: ['ILLEGAL_PATH', 'FILE_ALREADY_EXISTS', 'ACCESS_DENIED'],
      fields: { directoryPath: path },
      create: () => (volume, settings) =>
        createDirectory(volume, volume.resolveNamed(settings.directoryPath)),
    }),
  ];
}

function defineRead(parts: OperationParts): ElementSpec<unknown> {
  return defineFileOperation(parts, {
    name: 'read',
    summary: "Reads a file. Its MIME type comes from the name's extension.",
    errors: ['ILLEGAL_PATH', 'ACCESS_DENIED', 'FILE_LOCK'],
    fields: { path, lock, ...SIZE_CHECK_FIELDS },
    create({ lock }, context) {
      warnOfLocalLock(parts, lock, context);
      return async (volume, settings, event, config) => {
        const sizeCheck = sizeCheckOf(settings, await config.sizeCheck(event));
        return readFile(volume, volume.resolve(settings.path), { lock: settings.lock, sizeCheck });
      };
    },
  });
}

function defineWrite(parts: OperationParts): ElementSpec<unknown> {
  return defineFileOperation(parts, {
    name: 'write',
    summary: 'Writes a file, or adds to its end. The message stays as it is.',
    errors: ['ILLEGAL_PATH', 'ILLEGAL_CONTENT', 'FILE_ALREADY_EXISTS', 'ACCESS_DENIED', 'FILE_LOCK'],
    fields: {
      path,
      content: withDefault(data, '#[payload]', { in: `${parts.connector.prefix}:content` }),
      mode: withDefault(dynamic(oneOf(WRITE_MODES)), 'OVERWRITE'),
      encoding: UNUSED_ENCODING,
      writeStrategy: OWN_BUFFERS,
      bufferSizeForWriteStrategy: OWN_BUFFERS,
      createParentDirectories,
      lock,
    },
    create({ lock }, context) {
      warnOfLocalLock(parts, lock, context);
      return (volume, settings) => {
        const { content, mode, lock, createParentDirectories: createParents } = settings;
        const target = volume.resolveNamed(settings.path);
        if (content === null) {
          throw volume.error('bad-content', target, 'cannot be written: the content is null');
        }
        return writeFile(volume, target, toBinary(content), { mode, lock, createParents });
      };
    },
  });
}

function defineTransfer(
  parts: OperationParts,
  name: string,
  summary: string,
  transfer: typeof copy,
): ElementSpec<unknown> {
  return defineFileOperation(parts, {
    name,
    summary,
    errors: ['ILLEGAL_PATH', 'FILE_ALREADY_EXISTS', 'ACCESS_DENIED'],
    fields: {
      sourcePath: path,
      targetPath: path,
      renameTo: optional(optionalText),
      createParentDirectories,
      overwrite,
    },
    create: () => (volume, settings) => {
      const from = volume.resolveNamed(settings.sourcePath);
      const to = volume.inside(
        volume.resolve(settings.targetPath),
        settings.renameTo ?? volume.fs.paths.basename(from),
      );
      return transfer(volume, from, to, {
        overwrite: settings.overwrite,
        createParents: settings.createParentDirectories,
      });
    },
  });
}

function warnOfLocalLock({ connector }: OperationParts, lock: Dynamic<boolean>, context: BuildContext): void {
  if (connector.prefix !== 'file' || lock.constant === false) return;
  context.warn(
    'file-lock',
    'Other programs cannot see this lock. If one writes the file, have it write under another name and then rename',
  );
}
