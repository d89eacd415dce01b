import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic } from '../../../engine/expression.ts';
import { defineElement, type ElementSpec, type Field, type Settings } from '../../../engine/spec/element.ts';
import { blankEvent, evaluating } from '../../../engine/spec/evaluating.ts';
import { child, inert, optional, requiredChild, withDefault } from '../../../engine/spec/fields.ts';
import { relabel } from '../../../engine/spec/output-type.ts';
import { RECONNECT_STRATEGIES } from '../../../engine/spec/reconnection.ts';
import { SOURCE } from '../../../engine/spec/roles.ts';
import { flag, mapped, mediaType, oneOf, text } from '../../../engine/spec/types.ts';
import type { ProcessedItem } from '../../../polling/poll-source.ts';
import { pollingSource } from '../../../polling/poller.ts';
import { SCHEDULING_STRATEGY } from '../../../polling/scheduling-strategy.ts';
import { attributesOf } from '../engine/attributes.ts';
import { contentOf } from '../engine/read.ts';
import type { Destination, DisposalSettings } from '../listener/disposal.ts';
import { type FolderSettings, FolderSource, WATERMARK_MODES } from '../listener/folder-source.ts';
import type { OperationParts } from './operation.ts';
import { optionalText, SIZE_CHECK_FIELDS, sizeCheckOf } from './settings.ts';

type Watermark = FolderSettings['watermark'];

const DISPOSAL_FIELDS = {
  autoDelete: withDefault(flag, 'false'),
  moveToDirectory: optional(optionalText),
  renameTo: optional(optionalText),
  overwrite: withDefault(flag, 'false'),
  applyPostActionWhenFailed: withDefault(flag, 'true'),
};

const LOCAL_WATERMARK = { watermarkMode: withDefault(oneOf(WATERMARK_MODES), 'DISABLED') };
const REMOTE_WATERMARK = {
  watermarkEnabled: withDefault(
    mapped(flag, (enabled): Watermark => (enabled ? 'MODIFIED_TIMESTAMP' : 'DISABLED')),
    'false',
  ),
};

export function defineListener({ connector, config, matcher }: OperationParts): ElementSpec<unknown> {
  const watermarkFields: Partial<Record<'watermarkMode' | 'watermarkEnabled', Field<Watermark>>> =
    connector.prefix === 'file' ? LOCAL_WATERMARK : REMOTE_WATERMARK;
  return defineElement({
    name: `${connector.prefix}:listener`,
    summary: 'On New or Updated File: polls a directory, and starts the flow once for each file.',
    role: SOURCE,
    fields: {
      'config-ref': config.reference,
      directory: optional(optionalText),
      recursive: withDefault(flag, 'true'),
      ...matcher.fields,
      ...(watermarkFields as Required<typeof watermarkFields>),
      ...SIZE_CHECK_FIELDS,
      ...DISPOSAL_FIELDS,
      outputMimeType: optional(mediaType),
      outputEncoding: optional(text),
      primaryNodeOnly: inert('One process at a time polls for a flow.'),
      // A poll that cannot connect is always tried again.
      reconnect: child(RECONNECT_STRATEGIES),
      schedule: requiredChild(SCHEDULING_STRATEGY),
    },
    create(settings, { runtime }) {
      const {
        directory,
        timeBetweenSizeCheck,
        timeBetweenSizeCheckUnit,
        'config-ref': fileConfig,
      } = settings;
      const own = evaluating({ directory, timeBetweenSizeCheck, timeBetweenSizeCheckUnit });
      const archive = settings.moveToDirectory?.constant;
      const source = new FolderSource({
        recursive: settings.recursive,
        watermark: settings.watermarkMode ?? settings.watermarkEnabled,
        disposal: disposalOf(settings),
        volume: () => fileConfig.volume(blankEvent()),
        async watch(volume) {
          const event = blankEvent();
          const values = await own(event);
          return {
            folder: volume.resolve(values.directory ?? '.'),
            matcher: await (settings.ownMatcher ?? settings.matcher)?.(event),
            holdStill: sizeCheckOf(values, await fileConfig.sizeCheck(event)),
            archive: archive && volume.resolve(archive),
          };
        },
        message: ({ volume }, entry, content) => ({
          payload: relabel(
            contentOf(volume, entry, content),
            settings.outputMimeType,
            settings.outputEncoding,
          ),
          attributes: attributesOf(entry),
        }),
      });
      return pollingSource(source, settings.schedule, runtime);
    },
  });
}

function disposalOf(settings: Settings<typeof DISPOSAL_FIELDS>): DisposalSettings | undefined {
  const { autoDelete, moveToDirectory, renameTo } = settings;
  if (!autoDelete && !moveToDirectory && !renameTo) return undefined;
  const evaluate: Dynamic<Destination> = evaluating({ folder: moveToDirectory, name: renameTo });

  async function destination({ attributes }: ProcessedItem, event: MuleEvent): Promise<Destination> {
    try {
      return await evaluate(event);
    } catch {
      // The flow may have replaced the attributes that `attributes.fileName` was meant for.
      const restored = event.fork();
      restored.attributes = attributes;
      return evaluate(restored);
    }
  }
  // A move that works out to nothing must not turn into a delete.
  const deletes =
    autoDelete && [moveToDirectory, renameTo].every((setting) => !setting || 'constant' in setting);
  return {
    deletes,
    overwrite: settings.overwrite,
    whenFailed: settings.applyPostActionWhenFailed,
    destination,
  };
}
