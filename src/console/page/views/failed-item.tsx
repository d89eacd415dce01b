import type { VNode } from 'preact';
import type { FailureView, ListedFailure } from '../../views.ts';
import { act, useLive } from '../api.ts';
import { confirmed, Drawer } from '../overlays.tsx';
import { Badge, Button, Data, Empty, Loaded, SourceLines, Time } from '../parts.tsx';
import { linkTo, replaceParams } from '../route.ts';

const NOT_LISTED = 404;

export function nameOf({ label, kind, id }: ListedFailure): string {
  return label ?? `${kind} ${id}`;
}

function close(): void {
  replaceParams({ item: undefined });
}

export function FailedItem({ id }: { id: string }): VNode {
  const live = useLive<FailureView>('failed/item', { id });
  return (
    <Drawer title={live.data ? nameOf(live.data) : 'Failed item'} onClose={close}>
      {live.error?.status === NOT_LISTED ? (
        <Empty icon="check" title="It has left the failed list">
          If a retry fails, the item comes back as a new entry.{' '}
          {live.data?.job && <a href={linkTo('batch')}>See the retry under Batch jobs</a>}
        </Empty>
      ) : (
        <Loaded live={live}>{(item) => <Details item={item} />}</Loaded>
      )}
    </Drawer>
  );
}

export function ItemActions({ item, isMain }: { item: ListedFailure; isMain?: boolean }): VNode {
  const { id, retrying } = item;
  const name = nameOf(item);
  const drop = async (): Promise<void> => {
    const text = 'It is deleted for good, payload included.';
    if (!(await confirmed({ title: `Drop ${name}?`, text, verb: 'Drop', isDestructive: true }))) return;
    if (await act('failed/drop', { id }, () => `Dropped ${name}`)) close();
  };
  const retry = (): Promise<boolean> => act('failed/retry', { id }, () => `Queued ${name} for a retry`);
  return (
    <div class="row end">
      <Button icon="bin" kind={isMain ? 'danger' : undefined} label={`Drop ${name}`} onPress={drop}>
        {isMain && 'Drop'}
      </Button>
      <Button
        icon="retry"
        kind={isMain ? 'primary' : undefined}
        label={`Retry ${name}`}
        disabled={retrying}
        onPress={retry}
      >
        Retry
      </Button>
    </div>
  );
}

function Details({ item }: { item: FailureView }): VNode {
  const { error, excerpt, job, step, flow } = item;
  return (
    <>
      <div class="spread">
        <span>
          {item.retrying && <Badge tone="busy">Queued for a retry</Badge>} Failed <Time at={item.failedAt} />{' '}
          in <a href={linkTo('flows', { flow })}>{job ? `${job} / ${step}` : flow}</a>
        </span>
        <ItemActions item={item} isMain />
      </div>
      <p class="banner bad">
        <strong>{error.type}</strong>
        <br />
        <samp>{error.message}</samp>
      </p>
      {excerpt && <SourceLines excerpt={excerpt} />}
      <Data title={`Payload · ${item.mimeType}`} value={item.payload} />
      {hasContent(item.attributes) && <Data title="Attributes" value={item.attributes} />}
      {hasContent(item.vars) && <Data title="Variables" value={item.vars} />}
      <small>
        Id <code>{item.id}</code>
      </small>
    </>
  );
}

function hasContent(value: unknown): boolean {
  return Object.keys(value ?? {}).length > 0;
}
