import type { ComponentChildren, VNode } from 'preact';
import type { BatchInstanceReport, JobView } from '../../views.ts';
import { act, useLive } from '../api.ts';
import { Progress, Throughput } from '../charts.tsx';
import { counted, duration, grouped } from '../format.ts';
import { confirmed } from '../overlays.tsx';
import { Badge, Button, Card, Empty, Loaded, Table, Time, type Tone } from '../parts.tsx';
import { linkTo, linkWith, type Params } from '../route.ts';

const STATUSES: Record<BatchInstanceReport['status'], [text: string, tone: Tone]> = {
  LOADING: ['Loading', 'busy'],
  EXECUTING: ['Running', 'busy'],
  SUCCESSFUL: ['Successful', 'good'],
  FAILED_INPUT: ['Input failed', 'bad'],
  FAILED_LOADING: ['Loading failed', 'bad'],
  FAILED_PROCESS_RECORDS: ['Records failed', 'bad'],
  FAILED_ON_COMPLETE: ['On-complete failed', 'bad'],
  STOPPED: ['Stopped', 'warning'],
  CANCELLED: ['Cancelled', 'plain'],
};

export function BatchJobs({ params }: { params: Params }): VNode {
  const none = (
    <div class="card">
      <Empty icon="layers" title="No batch jobs">
        This app has no batch:job element.
      </Empty>
    </div>
  );
  const card = (job: JobView): VNode => (
    <JobCard key={job.name} job={job} chosen={params.instance}>
      <Instances instances={job.instances} />
    </JobCard>
  );
  return (
    <Loaded live={useLive<JobView[]>('batches')}>
      {(jobs) => (jobs.length > 0 ? jobs.map(card) : none)}
    </Loaded>
  );
}

/** Shows the chosen instance, or else the one at work, or else the latest. */
export function JobCard(props: {
  job: JobView;
  chosen?: string | undefined;
  children?: ComponentChildren;
}): VNode {
  const { name, instances, rates } = props.job;
  const instance =
    instances.find(({ id }) => id === props.chosen) ??
    instances.findLast(({ status }) => status === 'EXECUTING') ??
    instances[0];
  if (!instance) {
    return (
      <Card title={name}>
        <Empty icon="layers" title="It has not run yet">
          Its progress shows here as soon as it loads records.
        </Empty>
      </Card>
    );
  }
  const title = (
    <>
      {name} <Status instance={instance} />
    </>
  );
  return (
    <Card title={title} aside={<InstanceAction instance={instance} />}>
      <div class="job">
        <Steps instance={instance} />
        <Throughput rates={rates} />
      </div>
      {props.children}
    </Card>
  );
}

function Status({ instance }: { instance: BatchInstanceReport }): VNode {
  const [text, tone] = STATUSES[instance.status];
  return <Badge tone={tone}>{text}</Badge>;
}

function Steps({ instance }: { instance: BatchInstanceReport }): VNode {
  const { job, total, successful, failed, steps, error, elapsedMs } = instance;
  return (
    <div class="steps">
      <p class="spread">
        <span>
          <strong class="figure">{grouped(successful + failed)}</strong> of {counted(total, 'record')}
        </span>
        <span>
          Began <Time at={instance.createdAt} />
          {elapsedMs > 0 && ` · ran ${duration(elapsedMs)}`}
        </span>
      </p>
      <Progress label={job} {...instance} />
      {error && (
        <p class="banner bad">
          {error.type}: {error.message}
        </p>
      )}
      {steps.map((step) => (
        <div key={step.name} class="step">
          <p class="spread">
            <strong>{step.name}</strong>
            <span>
              {step.failed > 0 && (
                <a class="wrong" href={linkTo('failed', { place: `${job} / ${step.name}` })}>
                  {grouped(step.failed)} failed
                </a>
              )}{' '}
              {grouped(step.successful)} done
            </span>
          </p>
          <Progress label={step.name} total={total} {...step} />
        </div>
      ))}
    </div>
  );
}

function InstanceAction({ instance }: { instance: BatchInstanceReport }): VNode | null {
  const { job, id, status, resumable } = instance;
  const stop = async (): Promise<void> => {
    const text = 'Its unprocessed records are kept, and you can resume it later.';
    if (await confirmed({ title: `Stop ${job}?`, text, verb: 'Stop' })) {
      await act('batches/cancel', { job, id }, () => `Stopped ${job}`);
    }
  };
  if (resumable) {
    return (
      <Button icon="play" onPress={() => act('batches/resume', { job, id }, () => `Resumed ${job}`)}>
        Resume
      </Button>
    );
  }
  return status === 'EXECUTING' ? (
    <Button icon="pause" onPress={stop}>
      Stop
    </Button>
  ) : null;
}

function Instances({ instances }: { instances: readonly BatchInstanceReport[] }): VNode {
  const name = ({ id, retryOf }: BatchInstanceReport): VNode => (
    <>
      <a href={linkWith({ instance: id })} data-stop>
        <code>{shortId(id)}</code>
      </a>
      {retryOf && <small>Retry of {shortId(retryOf)}</small>}
    </>
  );
  return (
    <Table
      items={instances}
      keyOf={({ id }) => id}
      columns={[
        ['Instance', name, 'lead'],
        ['Status', (instance) => <Status instance={instance} />, 'wide'],
        ['Began', ({ createdAt }) => <Time at={createdAt} />, 'time'],
        ['Ran for', ({ elapsedMs }) => (elapsedMs > 0 ? duration(elapsedMs) : '–'), 'number'],
        ['Successful', ({ successful }) => grouped(successful), 'number'],
        [
          'Failed',
          ({ failed }) => <span class={failed > 0 ? 'wrong' : ''}>{grouped(failed)}</span>,
          'number',
        ],
        ['Unprocessed', ({ unprocessed }) => grouped(unprocessed), 'number'],
      ]}
    />
  );
}

/** The start of a UUID is enough for `hinny batch`. An id that the app chose stays whole. */
function shortId(id: string): string {
  return id.replace(/^([\da-f]{8})(-[\da-f]{4}){3}-[\da-f]{12}/, '$1');
}
