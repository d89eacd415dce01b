import { onTestFinished } from 'vitest';
import { FAILED_SPACE, retryQueue } from '../../src/engine/failed/failed-list.ts';
import { systemClock } from '../../src/state/clock.ts';
import { openState } from '../../src/state/open.ts';

export function range(from: number, to: number) {
  return Array.from({ length: to - from + 1 }, (_, index) => from + index);
}

/** Logs `TAG VALUE`, with the value as JSON, for `seen` to find. */
export function note(tag: string, expression = 'payload') {
  return `<logger message="#[output text/plain --- '${tag} ' ++ write(${expression}, 'application/json', {indent: false})]"/>`;
}

export function seen(logs: string[], tag: string) {
  return logs.filter((line) => line.startsWith(`${tag} `)).map((line) => JSON.parse(line.slice(tag.length)));
}

export function failWhen(condition: string, type = 'APP:BAD') {
  return `<choice><when expression="#[${condition}]"><raise-error type="${type}" description="no good"/></when></choice>`;
}

export function step(name: string, body: string, attributes = '') {
  return `<batch:step name="${name}" ${attributes}>${body}</batch:step>`;
}

/** A flow `main` with a job `job`, whose on-complete notes `result`. */
export function jobFlow(steps: string, attributes = '', { before = '', after = '', onComplete = '' } = {}) {
  return `<flow name="main">${before}
    <batch:job jobName="job" ${attributes}>
      <batch:process-records>${steps}</batch:process-records>
      <batch:on-complete>${note('result')}${onComplete}</batch:on-complete>
    </batch:job>${after}
  </flow>`;
}

/** The state of a project folder, as the command line opens it. */
export async function stateOf(folder: string) {
  const state = await openState(`${folder}/.hinny`, { clock: systemClock, purpose: 'admin' });
  onTestFinished(() => state.close());
  return state;
}

export async function failedItems(state) {
  return (await state.scan(FAILED_SPACE)).map(({ value }) => JSON.parse(Buffer.from(value).toString()));
}

export async function retryAll(state) {
  const items = await failedItems(state);
  await state.commit(
    items.map(({ id, origin }) => ({ kind: 'enqueue', queue: retryQueue(origin), value: Buffer.from(id) })),
  );
}

export function ascending(numbers: number[]) {
  return numbers.toSorted((a, b) => a - b);
}
