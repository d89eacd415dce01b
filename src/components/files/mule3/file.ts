import { ConfigError, type ElementSpec } from '../../../engine/spec/element.ts';
import { defineTransport } from '../../../engine/spec/endpoint.ts';
import { optional, refused } from '../../../engine/spec/fields.ts';
import { flag, mapped, oneOf, text } from '../../../engine/spec/types.ts';
import type { FileEntry } from '../engine/file-system.ts';
import { writeFile } from '../engine/write.ts';
import { oldestFirst } from '../listener/folder-source.ts';
import { localVolume } from '../local/local-volume.ts';
import { optionalText } from '../specs/settings.ts';
import { defineConnector, withDefaults } from './connector.ts';
import { INBOUND_FIELDS, inboundSource, isSet } from './inbound.ts';
import { dispatching } from './outbound.ts';

const pattern = optional(optionalText);
const MOVE_FIELDS = { moveToDirectory: pattern, moveToPattern: pattern };

const connector = defineConnector('file', {
  ...MOVE_FIELDS,
  readFromDirectory: optional(text),
  writeToDirectory: pattern,
  workDirectory: pattern,
  workFileNamePattern: pattern,
  autoDelete: optional(flag),
  recursive: optional(flag),
  outputAppend: optional(flag),
  serialiseObjects: refused(
    'Java serialisation does not exist here. Write JSON or another format instead.',
    'false',
  ),
});

const comparator = mapped(
  oneOf(['org.mule.transport.file.comparator.OlderFirstComparator']),
  () => oldestFirst,
);

function withoutScheme(address: string): string {
  return address.replace(/^file:(\/\/)?(\/(?=[A-Za-z]:))?/, '');
}

function missingPath(): ConfigError {
  return new ConfigError('A file endpoint needs "path"', { code: 'missing-value' });
}

const endpoints = defineTransport({
  prefix: 'file',
  inbound: {
    summary: 'Polls a directory. After its flow, each file is moved or, by default, deleted.',
    fields: {
      'connector-ref': connector.reference,
      path: optional(text),
      address: optional(text),
      ...INBOUND_FIELDS,
      ...MOVE_FIELDS,
      comparator: optional(comparator),
      reverseOrder: optional(flag),
    },
    create(own, context) {
      const settings = withDefaults(own);
      const { autoDelete = true, comparator: order, workDirectory } = settings;
      const path = settings.readFromDirectory || settings.path || settings.address;
      if (!path) throw missingPath();
      const volume = localVolume(context);
      // A file stays where it is while its flow runs, so the work directory gets only what would be left in it.
      const endsInWork = isSet(workDirectory) && !autoDelete && !isSet(settings.moveToDirectory);
      const receiver = {
        volume: () => volume,
        async folder() {
          const folder = volume.resolve(withoutScheme(path));
          await volume.ensureFolder(folder);
          return folder;
        },
        recursive: settings.recursive,
        order: order && settings.reverseOrder ? (a: FileEntry, b: FileEntry) => order(b, a) : order,
        deletes: autoDelete,
        moveToDirectory: endsInWork ? workDirectory : settings.moveToDirectory,
        moveToPattern: endsInWork ? settings.workFileNamePattern : settings.moveToPattern,
        properties({ path, name, modified }: FileEntry) {
          const directory = volume.fs.paths.dirname(path);
          return {
            filename: name,
            directory,
            originalDirectory: directory,
            sourceFileName: name,
            sourceDirectory: directory,
            timestamp: Math.floor(modified),
          };
        },
      };
      return inboundSource(receiver, settings, context);
    },
  },
  outbound: {
    summary: 'Writes the payload to a file in a directory.',
    fields: { 'connector-ref': connector.reference, path: pattern, address: pattern, outputPattern: pattern },
    create(own, context) {
      const settings = withDefaults(own);
      const directory = [settings.writeToDirectory, settings.path, settings.address].find(isSet);
      if (!directory) throw missingPath();
      const volume = localVolume(context);
      const options = { mode: settings.outputAppend ? 'APPEND' : 'OVERWRITE', createParents: true } as const;
      return dispatching(settings, context, async (event, name, content) => {
        const folder = volume.resolveNamed(withoutScheme((await directory(event)) ?? ''));
        await writeFile(volume, volume.inside(folder, name), content, options);
      });
    },
  },
});

export const FILE_TRANSPORT: readonly ElementSpec<unknown>[] = [connector.element, ...endpoints];
