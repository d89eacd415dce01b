import type { Dynamic } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import type { Runtime } from '../../engine/runtime.ts';
import type { MelSettings } from '../../mel/host.ts';

export type AcceptPolicy = 'NO_FAILURES' | 'ONLY_FAILURES' | 'ALL';

export interface AggregatorDefinition {
  /** Without one it is streaming: all the records form one group. */
  readonly size: number | undefined;
  readonly preserveMimeTypes: boolean;
  readonly body: Processor;
}

export interface StepDefinition {
  readonly name: string;
  readonly acceptPolicy: AcceptPolicy;
  readonly acceptExpression: Dynamic<boolean> | undefined;
  readonly body: Processor;
  readonly aggregator: AggregatorDefinition | undefined;
}

/** A batch job, in either spelling. */
export interface JobDefinition {
  readonly runtime: Runtime;
  readonly name: string;
  /** The flow that its log lines and failures are reported under. */
  readonly flow: string;
  readonly steps: readonly StepDefinition[];
  readonly onComplete: Processor | undefined;
  /** Negative for no limit. */
  readonly maxFailedRecords: number;
  readonly blockSize: number;
  readonly maxConcurrency: number;
  readonly schedulingStrategy: 'ORDERED_SEQUENTIAL' | 'ROUND_ROBIN';
  readonly instanceId: Dynamic<string> | undefined;
  readonly historyMs: number;
  /** Only for Mule 3, where records have variables of their own, and expressions can edit data in place. */
  readonly mel?: MelSettings | undefined;
}

export function policyAccepts({ acceptPolicy }: StepDefinition, hasFailed: boolean): boolean {
  return acceptPolicy === 'ALL' || (acceptPolicy === 'ONLY_FAILURES') === hasFailed;
}

export function isStreaming({ aggregator }: StepDefinition): boolean {
  return aggregator !== undefined && aggregator.size === undefined;
}
