import type { BuildContext } from '../../../engine/spec/context.ts';
import type { ElementSpec, Settings } from '../../../engine/spec/element.ts';
import { defineTransport } from '../../../engine/spec/endpoint.ts';
import { blankEvent } from '../../../engine/spec/evaluating.ts';
import { child, inert, optional } from '../../../engine/spec/fields.ts';
import { flag, integer, oneOf, secret, text, type ValueType } from '../../../engine/spec/types.ts';
import type { Binary } from '../../../values/binary.ts';
import { isFault } from '../engine/errors.ts';
import type { FileEntry } from '../engine/file-system.ts';
import { type WriteOptions, writeFile } from '../engine/write.ts';
import { localVolume } from '../local/local-volume.ts';
import { type AuthenticationMethod, defineProxy, sftpServers } from '../sftp/login.ts';
import { optionalText } from '../specs/settings.ts';
import { defineConnector, withDefaults } from './connector.ts';
import { INBOUND_FIELDS, inboundSource } from './inbound.ts';
import { dispatching } from './outbound.ts';
import { ADDRESS_FIELDS, locating, type Place } from './remote-endpoint.ts';

const method = oneOf<AuthenticationMethod>([
  'publickey',
  'password',
  'keyboard-interactive',
  'gssapi-with-mic',
]);
const methods: ValueType<AuthenticationMethod[]> = {
  label: `any of ${method.label}`,
  standIn: method.standIn,
  parse: (list, context) => list.split(',').map((name) => method.parse(name, context)),
};

const ARCHIVED_WHOLE = inert('The copy in archiveDir appears whole, before the flow runs.');

const KEY_FIELDS = {
  identityFile: optional(text),
  passphrase: optional(secret),
  knownHostsFile: optional(text),
  preferredAuthenticationMethods: optional(methods),
  useTempFileTimestampSuffix: inert('Temporary names are always unique.'),
  keepFileOnError: optional(flag),
};
const RECEIVING_FIELDS = {
  autoDelete: optional(flag),
  sizeCheckWaitTime: optional(integer),
  archiveDir: optional(text),
  archiveTempReceivingDir: ARCHIVED_WHOLE,
  archiveTempSendingDir: ARCHIVED_WHOLE,
};
const SENDING_FIELDS = {
  duplicateHandling: optional(oneOf(['throwException', 'overwrite', 'addSeqNo', 'append'])),
};

const WRITE_MODES = {
  throwException: 'CREATE_NEW',
  addSeqNo: 'CREATE_NEW',
  overwrite: 'OVERWRITE',
  append: 'APPEND',
} as const;

const connector = defineConnector('sftp', {
  ...KEY_FIELDS,
  ...RECEIVING_FIELDS,
  ...SENDING_FIELDS,
  tempDirInbound: optional(text),
  tempDirOutbound: optional(text),
  maxConnectionPoolSize: optional(integer),
  connectionTimeout: optional(integer),
  proxy: child(defineProxy('sftp:proxy-config')),
});

const SERVER_FIELDS = {
  'connector-ref': connector.reference,
  ...ADDRESS_FIELDS,
  ...KEY_FIELDS,
  tempDir: optional(text),
};

function locatingOn(
  own: Settings<typeof SERVER_FIELDS> & { responseTimeout: number },
  context: BuildContext,
) {
  const settings = withDefaults(own);
  const { identityFile, passphrase, knownHostsFile, proxy, maxConnectionPoolSize = 0 } = settings;
  return locating(sftpServers(context), own, 22, {
    identityFile,
    passphrase,
    knownHostsFile,
    proxy,
    methods: settings.preferredAuthenticationMethods,
    connectionTimeout: Math.max(settings.connectionTimeout ?? own.responseTimeout, 0),
    pooling: { maxActive: maxConnectionPoolSize, disabled: false },
  });
}

function archiving(
  archiveDir: string,
  context: BuildContext,
): (entry: FileEntry, content: Binary) => Promise<void> {
  const disk = localVolume(context);
  return ({ name }, content) =>
    writeFile(disk, disk.inside(disk.resolve(archiveDir), name), content, {
      mode: 'OVERWRITE',
      createParents: true,
    });
}

/** `orders.csv`, then `orders_1.csv`, and so on. */
async function writeNumbered(
  { volume, folder }: Place,
  name: string,
  content: Binary,
  options: WriteOptions,
): Promise<void> {
  for (let number = 0; ; number++) {
    const numbered = number === 0 ? name : name.replace(/(\.[^./]*)?$/, `_${number}$1`);
    try {
      return await writeFile(volume, volume.inside(folder, numbered), content, options);
    } catch (error) {
      if (!isFault(error, 'exists')) throw error;
    }
  }
}

const endpoints = defineTransport({
  prefix: 'sftp',
  inbound: {
    summary: 'Polls a directory on an SFTP server. By default each file is deleted after its flow.',
    fields: { ...SERVER_FIELDS, ...INBOUND_FIELDS, ...RECEIVING_FIELDS },
    create(own, context) {
      const settings = withDefaults(own);
      const {
        autoDelete = true,
        sizeCheckWaitTime = -1,
        archiveDir,
        tempDir = settings.tempDirInbound,
      } = settings;
      const locate = locatingOn(own, context);
      const place = async (): Promise<Place> => locate(blankEvent());
      // A file stays where it is while its flow runs, so tempDir gets only what would be left in it.
      const keptIn = tempDir && !autoDelete ? async () => `${(await place()).folder}/${tempDir}` : undefined;
      const receiver = {
        volume: async () => (await place()).volume,
        folder: async () => (await place()).folder,
        sizeCheck: sizeCheckWaitTime < 0 ? undefined : sizeCheckWaitTime,
        deletes: autoDelete,
        moveToDirectory: keptIn,
        keepsFailed: settings.keepFileOnError ?? true,
        properties: ({ name }: FileEntry) => ({ filename: name }),
        received: archiveDir ? archiving(archiveDir, context) : undefined,
      };
      return inboundSource(receiver, settings, context);
    },
  },
  outbound: {
    summary: 'Writes the payload to a file on an SFTP server. By default the name must be new.',
    fields: { ...SERVER_FIELDS, ...SENDING_FIELDS, outputPattern: optional(optionalText) },
    create(own, context) {
      const settings = withDefaults(own);
      const { duplicateHandling: handling = 'throwException', tempDir = settings.tempDirOutbound } = settings;
      const mode = WRITE_MODES[handling];
      const locate = locatingOn(own, context);
      return dispatching(settings, context, async (event, name, content) => {
        const { volume, folder } = await locate(event);
        const partFolder = tempDir ? volume.fs.paths.join(folder, tempDir) : undefined;
        if (partFolder) await volume.ensureFolder(partFolder);
        const options = { mode, createParents: true, partFolder } as const;
        if (handling === 'addSeqNo') await writeNumbered({ volume, folder }, name, content, options);
        else await writeFile(volume, volume.inside(folder, name), content, options);
      });
    },
  },
});

export const SFTP_TRANSPORT: readonly ElementSpec<unknown>[] = [connector.element, ...endpoints];
