import type { VNode } from 'preact';
import type { JobView, Overview, SourceView, WatermarkReport } from '../../views.ts';
import { act, useLive } from '../api.ts';
import { Sparkline } from '../charts.tsx';
import { counted, grouped } from '../format.ts';
import { ElementIcon } from '../icons.tsx';
import { Button, Card, Empty, HealthBadge, MarkValue, Table, Time, type Tone } from '../parts.tsx';
import { linkTo } from '../route.ts';
import { JobCard } from './batch-jobs.tsx';

export function isTroubled({ health }: SourceView): boolean {
  return health === 'failing' || health === 'stalled';
}

export function Summary({ overview }: { overview: Overview }): VNode {
  const { sources, state, phase } = overview;
  const jobs = useLive<JobView[]>('batches').data ?? [];
  return (
    <>
      {!state && phase === 'running' && (
        <p class="banner bad">The app cannot reach its state, so work is on hold.</p>
      )}
      <Tiles overview={overview} />
      {sources.filter(isTroubled).map(({ flow, health, reason }) => (
        <p key={flow} class={health === 'failing' ? 'banner bad' : 'banner warning'}>
          <strong>
            {flow} is {health}.
          </strong>{' '}
          {reason}
        </p>
      ))}
      <Card title="Sources">
        {sources.length > 0 ? (
          <Sources sources={sources} marks={state?.watermarks ?? []} />
        ) : (
          <Empty icon="clock" title="No sources">
            No flow of this app has a scheduler, a poll or a listener.
          </Empty>
        )}
      </Card>
      {jobs
        .filter(({ instances }) => instances.length > 0)
        .map((job) => (
          <JobCard key={job.name} job={job} />
        ))}
    </>
  );
}

function Tiles({ overview: { sources, state } }: { overview: Overview }): VNode {
  const sum = (read: (source: SourceView) => number): number =>
    sources.reduce((total, source) => total + read(source), 0);
  const troubled = sources.filter(isTroubled).length;
  const paused = sources.filter(({ health }) => health === 'paused').length;
  const notes = [troubled && `${troubled} in trouble`, paused && `${paused} paused`].filter(Boolean);
  const retrying = state?.failed.retrying;
  return (
    <div class="tiles">
      <Tile
        view="flows"
        title="Healthy sources"
        figure={`${sources.length - troubled - paused} of ${sources.length}`}
        note={notes.join(', ') || 'None in trouble'}
        tone={troubled > 0 ? 'bad' : undefined}
      />
      <Tile
        view="flows"
        title="Flow runs"
        figure={grouped(sum(({ runs }) => runs))}
        note={`${grouped(sum(({ failures }) => failures))} failed since the start`}
      />
      <Tile
        view="failed"
        title="Failed items"
        figure={state && grouped(state.failed.total)}
        note={retrying ? `${grouped(retrying)} queued for a retry` : 'Kept until retried or dropped'}
        tone={state?.failed.total ? 'bad' : undefined}
      />
      <Tile
        view="state"
        title="Queued messages"
        figure={state && grouped(state.queued)}
        note={state ? `${counted(state.nodes, 'node')} running` : ''}
      />
    </div>
  );
}

function Tile(props: {
  view: string;
  title: string;
  figure: string | undefined;
  note: string;
  tone?: Tone | undefined;
}): VNode {
  return (
    <a class={`card tile ${props.tone ?? ''}`} href={linkTo(props.view)}>
      <span>{props.title}</span>
      <strong>{props.figure ?? '–'}</strong>
      <span class="muted">{props.note}</span>
    </a>
  );
}

function Sources({
  sources,
  marks,
}: {
  sources: readonly SourceView[];
  marks: readonly WatermarkReport[];
}): VNode {
  const marksOf = ({ flow }: SourceView): VNode | VNode[] => {
    const own = marks.filter((mark) => mark.flow === flow);
    return own.length > 0 ? (
      own.map((mark) => <MarkValue key={mark.name} mark={mark} />)
    ) : (
      <span class="muted">–</span>
    );
  };
  return (
    <Table
      items={sources}
      keyOf={({ flow }) => flow}
      columns={[
        ['Flow', (source) => <SourceName source={source} />, 'lead'],
        ['Status', ({ health }) => <HealthBadge health={health} />, 'status'],
        ['Last run', ({ lastRunAt }) => <Time at={lastRunAt} />, 'time'],
        ['Next run', ({ nextRunAt }) => <Time at={nextRunAt} />, 'time'],
        ['Mark', marksOf, 'mark'],
        ['Runs', (source) => <Runs source={source} />, 'number'],
        ['Last minute', ({ rates }) => <Sparkline rates={rates} />, 'optional'],
        ['', (source) => <SourceActions source={source} />, 'actions'],
      ]}
    />
  );
}

function SourceName({ source: { flow, element } }: { source: SourceView }): VNode {
  return (
    <a class="named" href={linkTo('flows', { flow })} data-stop>
      <ElementIcon element={element} />
      <span>
        <strong>{flow}</strong>
        <small>{element}</small>
      </span>
    </a>
  );
}

function Runs({ source: { runs, failures } }: { source: SourceView }): VNode {
  return (
    <>
      {grouped(runs)}
      {failures > 0 && <small class="wrong">{grouped(failures)} failed</small>}
    </>
  );
}

function SourceActions({ source: { flow, health, isScheduled } }: { source: SourceView }): VNode {
  const send = (action: string, done: string) => () =>
    act(`sources/${action}`, { flow }, () => `${done} ${flow}`);
  const isPaused = health === 'paused';
  const verb = isPaused ? 'Resume' : 'Pause';
  return (
    <div class="row end">
      {isScheduled && (
        <Button
          icon="retry"
          label={`Run now: ${flow}`}
          disabled={isPaused || health === 'standby'}
          onPress={send('run', 'Started')}
        >
          Run now
        </Button>
      )}
      <Button
        icon={isPaused ? 'play' : 'pause'}
        label={`${verb}: ${flow}`}
        onPress={send(verb.toLowerCase(), `${verb}d`)}
      >
        {verb}
      </Button>
    </div>
  );
}
