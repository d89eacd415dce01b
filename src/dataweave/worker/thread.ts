// The main thread's end of the transform worker, which lives only while it has work.
import { createRequire } from 'node:module';
import { MessageChannel, SHARE_ENV, Worker } from 'node:worker_threads';
import type { Answer, Outcome, Question, Services, Task, WorkerData, WorkerMessage } from './protocol.ts';

const IDLE_MILLIS = 10_000;

const OUT_OF_MEMORY: Outcome = {
  failure: {
    code: 'limit',
    reason: 'A transform ran out of memory. Give Node more with NODE_OPTIONS=--max-old-space-size=MIB',
    position: undefined,
    kind: undefined,
  },
};

interface PendingJob {
  readonly services: Services;
  readonly resolve: (outcome: Outcome) => void;
}

let current: TransformThread | undefined;

export function runInWorker(task: Task, services: Services): Promise<Outcome> {
  current ??= new TransformThread();
  return current.run(task, services);
}

class TransformThread {
  private readonly channel = new MessageChannel();
  private readonly answered = new Int32Array(new SharedArrayBuffer(4));
  private readonly jobs = new Map<number, PendingJob>();
  private readonly worker: Worker;
  private readonly idleTimer = setTimeout(() => this.endIfIdle(), IDLE_MILLIS).unref();
  private jobCount = 0;

  constructor() {
    const workerData: WorkerData = { answers: this.channel.port2, answered: this.answered };
    const program = createRequire(import.meta.url).resolve('#transform-worker');
    this.worker = new Worker(program, { workerData, transferList: [workerData.answers], env: SHARE_ENV });
    this.worker.on('message', (message: WorkerMessage) => {
      if ('outcome' in message) this.settle(message.job, message.outcome);
      else this.answer(message.job, message.question);
    });
    this.worker.on('error', ({ code }: NodeJS.ErrnoException) => {
      current = undefined;
      const outcome: Outcome = code === 'ERR_WORKER_OUT_OF_MEMORY' ? OUT_OF_MEMORY : { declined: true };
      for (const job of this.jobs.keys()) this.settle(job, outcome);
    });
  }

  run(task: Task, services: Services): Promise<Outcome> {
    const job = this.jobCount++;
    this.worker.ref();
    this.worker.postMessage({ job, task });
    return new Promise((resolve) => this.jobs.set(job, { services, resolve }));
  }

  private answer(job: number, { service, args }: Question): void {
    let answer: Answer;
    try {
      answer = { value: Reflect.apply(this.jobs.get(job)!.services[service], undefined, args) };
    } catch {
      // The worker then declines the job, and the script meets the same failure here.
      answer = null;
    }
    this.channel.port1.postMessage(answer);
    Atomics.add(this.answered, 0, 1);
    Atomics.notify(this.answered, 0);
  }

  private settle(job: number, outcome: Outcome): void {
    this.jobs.get(job)?.resolve(outcome);
    this.jobs.delete(job);
    if (this.jobs.size > 0) return;
    this.worker.unref();
    this.idleTimer.refresh();
  }

  private endIfIdle(): void {
    if (this.jobs.size > 0 || current !== this) return;
    current = undefined;
    void this.worker.terminate();
  }
}
