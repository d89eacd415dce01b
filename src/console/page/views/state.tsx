import type { VNode } from 'preact';
import type { StateView, StoreEntry, StorePage, WatermarkReport } from '../../views.ts';
import { act, useLive } from '../api.ts';
import { asText, grouped } from '../format.ts';
import { ask, confirmed, Drawer } from '../overlays.tsx';
import { Badge, Button, Card, Data, Empty, Loaded, MarkValue, Table, Time } from '../parts.tsx';
import { linkWith, type Params, replaceParams } from '../route.ts';

export function State({ params: { store, after } }: { params: Params }): VNode {
  return (
    <>
      <Loaded live={useLive<StateView>('state')}>
        {(state) => (
          <>
            <Watermarks marks={state.watermarks} />
            <div class="halves">
              <Stores stores={state.stores} />
              <Queues queues={state.queues} />
            </div>
            <Nodes state={state} />
          </>
        )}
      </Loaded>
      {store !== undefined && <StoreEntries key={store} store={store} after={after} />}
    </>
  );
}

function Watermarks({ marks }: { marks: readonly WatermarkReport[] }): VNode {
  const name = ({ name, store, subject }: WatermarkReport): VNode => (
    <>
      <strong>{name}</strong>
      <small>{store ? `In the object store ${store}` : subject}</small>
    </>
  );
  return (
    <Card title="Watermarks">
      {marks.length === 0 ? (
        <Empty icon="clock" title="No watermarks">
          One appears when a poll first saves how far it has got.
        </Empty>
      ) : (
        <Table
          items={marks}
          keyOf={({ name, store }) => `${store}/${name}`}
          columns={[
            ['Name', name, 'lead'],
            ['Flow', ({ flow }) => flow, 'wide'],
            ['Value', (mark) => <MarkValue mark={mark} />, 'mark'],
            ['Moved', ({ updatedAt }) => <Time at={updatedAt} />, 'time'],
            ['', (mark) => <MarkActions mark={mark} />, 'actions'],
          ]}
        />
      )}
    </Card>
  );
}

/** A value that is masked or cut short is not offered for editing, since it would be stored that way. */
function editable(value: unknown): string {
  return /\*{4}|… \(/.test(asText(value)) ? '' : asText(value);
}

function MarkActions({ mark: { name, store, value: old } }: { mark: WatermarkReport }): VNode {
  const set = async (): Promise<void> => {
    const text =
      'What lies beyond the new value is delivered from the next poll on, even if it has been before.';
    const value = await ask({ title: `Set ${name}`, text, verb: 'Set', value: editable(old) });
    if (value !== undefined) await act('watermarks/set', { name, store, value }, () => `Set ${name}`);
  };
  const reset = async (): Promise<void> => {
    const text = 'The next poll starts from the beginning, and delivers everything again.';
    if (await confirmed({ title: `Reset ${name}?`, text, verb: 'Reset', isDestructive: true })) {
      await act('watermarks/reset', { name, store }, () => `Reset ${name}`);
    }
  };
  return (
    <div class="row end">
      {old !== null && (
        <Button label={`Set ${name}`} onPress={set}>
          Set
        </Button>
      )}
      <Button label={`Reset ${name}`} onPress={reset}>
        Reset
      </Button>
    </div>
  );
}

function Stores({ stores }: Pick<StateView, 'stores'>): VNode {
  const link = ({ name }: { name: string }): VNode => (
    <a href={linkWith({ store: name })} data-stop>
      {name}
    </a>
  );
  return (
    <Card title="Object stores">
      {stores.length === 0 ? (
        <Empty icon="database" title="Nothing stored">
          Persistent object stores show here once they have entries.
        </Empty>
      ) : (
        <Table
          items={stores}
          keyOf={({ name }) => name}
          columns={[
            ['Store', link, 'lead'],
            ['Entries', ({ entries }) => grouped(entries), 'number'],
          ]}
        />
      )}
    </Card>
  );
}

function Queues({ queues }: Pick<StateView, 'queues'>): VNode {
  return (
    <Card title="Queues">
      {queues.length === 0 ? (
        <Empty icon="message" title="No queues">
          VM queues, and failed items that wait for a retry, show here.
        </Empty>
      ) : (
        <Table
          items={queues}
          keyOf={({ name }) => name}
          columns={[
            ['Queue', ({ name }) => name, 'lead'],
            ['Depth', ({ depth }) => grouped(depth), 'number'],
          ]}
        />
      )}
    </Card>
  );
}

function Nodes({ state: { nodes, thisNode } }: { state: StateView }): VNode {
  const host = ({ id, host }: StateView['nodes'][number]): VNode => (
    <span class="row">
      {host} {id === thisNode && <Badge tone="good">This node</Badge>}
    </span>
  );
  return (
    <Card title="Nodes">
      <Table
        items={nodes}
        keyOf={({ id }) => id}
        columns={[
          ['Host', host, 'lead'],
          ['Process', ({ pid }) => pid],
          ['Started', ({ startedAt }) => <Time at={startedAt} />, 'time'],
          ['Runs the schedules of', ({ schedules }) => schedules.join(', ') || '–', 'wide'],
        ]}
      />
    </Card>
  );
}

function StoreEntries({ store, after }: { store: string; after: string | undefined }): VNode {
  return (
    <Drawer
      title={`Object store ${store}`}
      onClose={() => replaceParams({ store: undefined, after: undefined })}
    >
      <Loaded live={useLive<StorePage>('store', { store, after })}>
        {({ entries, hasMore }) => (
          <>
            {entries.length === 0 && <Empty icon="database" title="No entries" />}
            {entries.map((entry) => (
              <Entry key={entry.key} entry={entry} />
            ))}
            {(hasMore || after !== undefined) && (
              <div class="row end">
                <Button disabled={after === undefined} onPress={() => replaceParams({ after: undefined })}>
                  First
                </Button>
                <Button disabled={!hasMore} onPress={() => replaceParams({ after: entries.at(-1)?.key })}>
                  Next
                </Button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Drawer>
  );
}

function Entry({ entry: { store, key, value: old, updatedAt } }: { entry: StoreEntry }): VNode {
  const set = async (): Promise<void> => {
    const text = 'The new value takes the type of the old one.';
    const value = await ask({ title: `Set ${key}`, text, verb: 'Set', value: editable(old) });
    if (value !== undefined) await act('store/set', { store, key, value }, () => `Set ${key}`);
  };
  const remove = async (): Promise<void> => {
    const text = 'It is deleted for good.';
    if (await confirmed({ title: `Remove ${key}?`, text, verb: 'Remove', isDestructive: true })) {
      await act('store/remove', { store, key }, () => `Removed ${key}`);
    }
  };
  const isOneLine = typeof old !== 'object' && !asText(old).includes('\n');
  return (
    <Data
      title={key}
      value={old}
      aside={
        <div class="row">
          <Time at={updatedAt} />
          {isOneLine && (
            <Button label={`Set ${key}`} onPress={set}>
              Set
            </Button>
          )}
          <Button icon="bin" label={`Remove ${key}`} onPress={remove} />
        </div>
      }
    />
  );
}
