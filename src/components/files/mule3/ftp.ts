import type { BuildContext } from '../../../engine/spec/context.ts';
import type { ElementSpec, Settings } from '../../../engine/spec/element.ts';
import { defineTransport } from '../../../engine/spec/endpoint.ts';
import { blankEvent } from '../../../engine/spec/evaluating.ts';
import { optional, refused } from '../../../engine/spec/fields.ts';
import { flag, integerFrom } from '../../../engine/spec/types.ts';
import { writeFile } from '../engine/write.ts';
import { ftpServers, warnOfActiveMode } from '../ftp/login.ts';
import { optionalText } from '../specs/settings.ts';
import { defineConnector, withDefaults } from './connector.ts';
import { INBOUND_FIELDS, inboundSource } from './inbound.ts';
import { dispatching } from './outbound.ts';
import { ADDRESS_FIELDS, locating } from './remote-endpoint.ts';

const pattern = optional(optionalText);
const MOVE_FIELDS = { moveToDirectory: pattern, moveToPattern: pattern };
const MODE_FIELDS = { binary: optional(flag), passive: optional(flag) };

const connector = defineConnector('ftp', {
  ...MOVE_FIELDS,
  ...MODE_FIELDS,
  connectionTimeout: optional(integerFrom(0)),
  connectionFactoryClass: refused(
    'Java classes do not run here. Remove it to use the built-in client.',
    'org.mule.transport.ftp.FtpConnectionFactory',
  ),
});

const SERVER_FIELDS = { 'connector-ref': connector.reference, ...ADDRESS_FIELDS, ...MODE_FIELDS };

function locatingOn(
  settings: Settings<typeof SERVER_FIELDS> & { responseTimeout: number },
  context: BuildContext,
) {
  const {
    passive = true,
    binary = true,
    connectionTimeout = settings.responseTimeout,
  } = withDefaults(settings);
  if (!passive) warnOfActiveMode(context);
  return locating(ftpServers(context), settings, 21, {
    ascii: !binary,
    encoding: 'utf8',
    trustsDataHost: false,
    connectionTimeout,
  });
}

const endpoints = defineTransport({
  prefix: 'ftp',
  inbound: {
    summary: 'Polls a directory on an FTP server. After its flow, each file is moved or else deleted.',
    fields: { ...SERVER_FIELDS, ...INBOUND_FIELDS, ...MOVE_FIELDS },
    create(own, context) {
      const settings = withDefaults(own);
      const locate = locatingOn(own, context);
      const receiver = {
        volume: async () => (await locate(blankEvent())).volume,
        folder: async () => (await locate(blankEvent())).folder,
        deletes: true,
        moveToDirectory: settings.moveToDirectory,
        moveToPattern: settings.moveToPattern,
      };
      return inboundSource(receiver, settings, context);
    },
  },
  outbound: {
    summary: 'Writes the payload to a file on an FTP server.',
    fields: { ...SERVER_FIELDS, outputPattern: pattern },
    create(own, context) {
      const locate = locatingOn(own, context);
      return dispatching(withDefaults(own), context, async (event, name, content) => {
        const { volume, folder } = await locate(event);
        await writeFile(volume, volume.inside(folder, name), content, {
          mode: 'OVERWRITE',
          createParents: true,
        });
      });
    },
  },
});

export const FTP_TRANSPORT: readonly ElementSpec<unknown>[] = [connector.element, ...endpoints];
