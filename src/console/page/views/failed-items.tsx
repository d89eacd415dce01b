import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { FailedFilter, FailedPage, FailureGroup, ListedFailure } from '../../views.ts';
import { act, useLive } from '../api.ts';
import { counted, grouped } from '../format.ts';
import { confirmed } from '../overlays.tsx';
import { Badge, Button, Card, Empty, Loaded, Table, Time } from '../parts.tsx';
import { linkTo, linkWith, type Params, replaceParams } from '../route.ts';
import { FailedItem, ItemActions, nameOf } from './failed-item.tsx';

const TYPING_PAUSE_MS = 200;
const MOST_GROUPS = 12;

export function FailedItems({ params }: { params: Params }): VNode {
  const { place, type, search, before, item } = params;
  const filter = { place, type, search };
  const live = useLive<FailedPage>('failed', { ...filter, before });
  const content = (page: FailedPage): VNode =>
    page.groups.length === 0 ? (
      <div class="card all-clear">
        <Empty icon="check" title="No failed items">
          A row, file, message or record that does not get through is kept here, until you retry or drop it.
        </Empty>
      </div>
    ) : (
      <>
        <Groups groups={page.groups} filter={filter} />
        <Card
          title={<Search search={search} />}
          aside={<BulkActions page={page} filter={filter} isStale={live.isStale} />}
        >
          {page.items.length > 0 ? (
            <Items items={page.items} />
          ) : (
            <Empty icon="check" title="No items match" />
          )}
          <Pager page={page} />
        </Card>
      </>
    );
  return (
    <>
      <Loaded live={live}>{content}</Loaded>
      {item && <FailedItem key={item} id={item} />}
    </>
  );
}

function Groups({ groups, filter }: { groups: readonly FailureGroup[]; filter: FailedFilter }): VNode {
  const total = groups.reduce((sum, { count }) => sum + count, 0);
  const isChosen = ({ place, type }: FailureGroup): boolean =>
    place === filter.place && type === (filter.type ?? type);
  return (
    <nav class="groups" aria-label="Kinds of failure">
      <a class="card" href={linkTo('failed')} aria-current={!filter.place}>
        <strong class="figure">{grouped(total)}</strong>
        <span>All items</span>
        <small>{counted(groups.length, 'kind')} of failure</small>
      </a>
      {groups.slice(0, MOST_GROUPS).map((group) => {
        const { place, type, count } = group;
        return (
          <a
            key={`${type} ${place}`}
            class="card"
            href={linkTo('failed', { place, type })}
            aria-current={isChosen(group)}
          >
            <strong class="figure">{grouped(count)}</strong>
            <span class="clipped">{type}</span>
            <small class="clipped">{place}</small>
          </a>
        );
      })}
    </nav>
  );
}

function Search({ search = '' }: { search: string | undefined }): VNode {
  const [typed, setTyped] = useState(search);
  useEffect(() => setTyped(search), [search]);
  useEffect(() => {
    if (typed === search) return undefined;
    const timer = setTimeout(
      () => replaceParams({ search: typed || undefined, before: undefined }),
      TYPING_PAUSE_MS,
    );
    return () => clearTimeout(timer);
  }, [typed, search]);
  return (
    <input
      type="search"
      aria-label="Search failed items"
      placeholder="Search items and errors  ( / )"
      value={typed}
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

function BulkActions(props: { page: FailedPage; filter: FailedFilter; isStale: boolean | undefined }): VNode {
  const { matching, newestId } = props.page;
  const selection = { ...props.filter, all: true, upTo: newestId };
  const items = counted(matching, 'item');
  const disabled = matching === 0 || (props.isStale ?? false);
  const retry = async (): Promise<void> => {
    const text = 'Each runs again. Those that fail again return to this list.';
    if (await confirmed({ title: `Retry ${items}?`, text, verb: 'Retry' })) {
      await act('failed/retry', selection, (count) => `Queued ${counted(count, 'item')} for a retry`);
    }
  };
  const drop = async (): Promise<void> => {
    const text = 'They are deleted for good, payloads included.';
    if (await confirmed({ title: `Drop ${items}?`, text, verb: 'Drop', isDestructive: true })) {
      await act('failed/drop', selection, (count) => `Dropped ${counted(count, 'item')}`);
    }
  };
  return (
    <>
      <Button icon="bin" kind="danger" disabled={disabled} onPress={drop}>
        Drop all {grouped(matching)}
      </Button>
      <Button icon="retry" kind="primary" disabled={disabled} onPress={retry}>
        Retry all {grouped(matching)}
      </Button>
    </>
  );
}

function Items({ items }: { items: readonly ListedFailure[] }): VNode {
  const name = (item: ListedFailure): VNode => (
    <>
      <a class="clipped" href={linkWith({ item: item.id })} data-stop>
        {nameOf(item)}
      </a>
      <small class="clipped">{item.job ? `${item.job} / ${item.step}` : item.flow}</small>
    </>
  );
  const error = ({ error: { type, message } }: ListedFailure): VNode => (
    <>
      <span class="clipped">{message}</span>
      <small class="clipped">{type}</small>
    </>
  );
  return (
    <Table
      items={items}
      keyOf={({ id }) => id}
      columns={[
        ['Item', name, 'lead item'],
        ['Error', error, 'fill'],
        ['Failed', ({ failedAt }) => <Time at={failedAt} />, 'time'],
        [
          '',
          (item) =>
            item.retrying ? <Badge tone="busy">Queued for a retry</Badge> : <ItemActions item={item} />,
          'actions',
        ],
      ]}
    />
  );
}

function Pager({ page: { items, newer, matching } }: { page: FailedPage }): VNode {
  const last = newer + items.length;
  return (
    <footer class="spread">
      <span>
        {items.length > 0 && `${grouped(newer + 1)}–${grouped(last)} of ${grouped(matching)}, newest first`}
      </span>
      <div class="row">
        <Button disabled={newer === 0} onPress={() => turnTo(undefined)}>
          Newest
        </Button>
        <Button disabled={last >= matching} onPress={() => turnTo(items.at(-1)?.id)}>
          Older
        </Button>
      </div>
    </footer>
  );
}

function turnTo(before: string | undefined): void {
  location.hash = linkWith({ before });
  window.scrollTo(0, 0);
}
