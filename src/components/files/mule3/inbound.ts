import type { Dynamic } from '../../../engine/expression.ts';
import { receiveMessage } from '../../../engine/message-properties.ts';
import type { Source } from '../../../engine/source.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import type { Settings } from '../../../engine/spec/element.ts';
import type { EndpointSettings } from '../../../engine/spec/endpoint-behaviour.ts';
import { blankEvent, evaluating } from '../../../engine/spec/evaluating.ts';
import { children, optional } from '../../../engine/spec/fields.ts';
import { integer } from '../../../engine/spec/types.ts';
import { pollingSource } from '../../../polling/poller.ts';
import { fixedRate } from '../../../polling/schedule.ts';
import type { Binary } from '../../../values/binary.ts';
import { objectOf } from '../../../values/object.ts';
import type { Value } from '../../../values/value.ts';
import type { FileEntry } from '../engine/file-system.ts';
import { contentOf } from '../engine/read.ts';
import type { Volume } from '../engine/volume.ts';
import type { DisposalSettings } from '../listener/disposal.ts';
import { type FolderSettings, FolderSource } from '../listener/folder-source.ts';
import { DEFAULT_HOLD_STILL_MS } from '../listener/stillness.ts';
import { NAME_FILTERS, nameTestsOf } from './filters.ts';

export const INBOUND_FIELDS = {
  pollingFrequency: optional(integer),
  fileAge: optional(integer),
  nameFilters: children(NAME_FILTERS),
};

type Pattern = Dynamic<string | undefined> | undefined;

/** What one transport makes of its endpoint. */
export interface Receiver extends Pick<FolderSettings, 'volume' | 'order'> {
  /** The folder, absolute. */
  folder(volume: Volume): string | Promise<string>;
  readonly recursive?: boolean | undefined;
  readonly sizeCheck?: number | undefined;
  readonly deletes: boolean;
  readonly moveToDirectory?: Pattern;
  /** Applies only together with `moveToDirectory`. */
  readonly moveToPattern?: Pattern;
  /** Whether a file whose flow failed stays where it is. */
  readonly keepsFailed?: boolean;
  /** Besides `originalFilename` and `fileSize`. */
  properties?(entry: FileEntry, volume: Volume): Record<string, Value>;
  /** Runs before the flow does. */
  received?(entry: FileEntry, content: Binary): Promise<void>;
}

export function inboundSource(
  receiver: Receiver,
  settings: Settings<typeof INBOUND_FIELDS> & Pick<EndpointSettings, 'nestedSteps'>,
  { runtime }: BuildContext,
): Source {
  const { pollingFrequency = 0, fileAge = 0, nameFilters, nestedSteps } = settings;
  const tests = nameTestsOf([...nameFilters, ...nestedSteps.map(({ processor }) => processor)]);
  const archive = receiver.moveToDirectory?.constant;
  const source = new FolderSource({
    recursive: receiver.recursive ?? false,
    watermark: 'DISABLED',
    order: receiver.order,
    disposal: disposalOf(receiver),
    volume: receiver.volume,
    async watch(volume) {
      const latest = fileAge > 0 ? runtime.clock.now() - fileAge : Number.POSITIVE_INFINITY;
      return {
        folder: await receiver.folder(volume),
        matcher: ({ name, modified }) => modified <= latest && tests.every((test) => test(name)),
        // An age says little of a copy that keeps an old time, so the file has to hold still as well.
        holdStill: receiver.sizeCheck ?? (fileAge > 0 ? Math.min(fileAge, DEFAULT_HOLD_STILL_MS) : undefined),
        archive: archive && volume.resolve(archive),
      };
    },
    async message({ volume }, entry, content) {
      await receiver.received?.(entry, content);
      const properties = {
        originalFilename: entry.name,
        fileSize: entry.size,
        ...receiver.properties?.(entry, volume),
      };
      return { payload: contentOf(volume, entry, content), attributes: objectOf(properties) };
    },
  });
  return pollingSource(source, fixedRate(pollingFrequency > 0 ? pollingFrequency : 1000), runtime);
}

function disposalOf({
  deletes,
  moveToDirectory,
  moveToPattern,
  keepsFailed,
}: Receiver): DisposalSettings | undefined {
  const moves = isSet(moveToDirectory);
  if (!deletes && !moves) return undefined;
  const evaluate = evaluating({ folder: moveToDirectory, name: moves ? moveToPattern : undefined });
  return {
    deletes: deletes && !moves,
    overwrite: false,
    whenFailed: !keepsFailed,
    // Mule 3 names the moved file from the message as it arrived.
    async destination({ attributes }) {
      const event = blankEvent();
      receiveMessage(event, { payload: null, attributes });
      return evaluate(event);
    },
  };
}

/** Studio writes an empty attribute for a field that was cleared. */
export function isSet(pattern: Pattern): pattern is Dynamic<string | undefined> {
  return pattern !== undefined && (!('constant' in pattern) || pattern.constant !== undefined);
}
