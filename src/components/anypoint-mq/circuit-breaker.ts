import { splitTypeName } from '../../engine/error-type.ts';
import type { MuleError } from '../../engine/mule-error.ts';
import type { Runtime } from '../../engine/runtime.ts';
import { defineElement, defineRole, type ElementSpec, type Role } from '../../engine/spec/element.ts';
import { optional, required, withDefault } from '../../engine/spec/fields.ts';
import { integerFrom, text, timeUnit } from '../../engine/spec/types.ts';

/** Stops its subscribers for a while after so many failures in a row, and then lets one message try. */
export class CircuitBreaker {
  private readonly counts: (error: MuleError) => boolean;
  private readonly threshold: number;
  private readonly pause: number;
  private readonly runtime: Runtime;
  private failures = 0;
  private reopensAt = 0;

  constructor(counts: (error: MuleError) => boolean, threshold: number, pause: number, runtime: Runtime) {
    this.counts = counts;
    this.threshold = threshold;
    this.pause = pause;
    this.runtime = runtime;
  }

  get isTripped(): boolean {
    return this.failures >= this.threshold;
  }

  get mayTry(): boolean {
    return this.runtime.clock.now() >= this.reopensAt;
  }

  /** A trial message has been taken, so no other is until its result is in. */
  beginTrial(): void {
    this.reopensAt = this.runtime.clock.now() + this.pause;
  }

  observe(error: MuleError | undefined): void {
    this.failures = error && this.counts(error) ? this.failures + 1 : 0;
    if (!this.isTripped) return;
    this.reopensAt = this.runtime.clock.now() + this.pause;
    this.runtime.log.warn(
      `After ${this.failures} failures in a row, no message is taken for ${this.pause} ms`,
    );
  }
}

export const CIRCUIT_BREAKER: Role<CircuitBreaker> = defineRole('circuit breaker');

export const circuitBreaker: ElementSpec<CircuitBreaker> = defineElement({
  name: 'anypoint-mq:circuit-breaker',
  summary: 'Stops subscribers for a while after a number of failures in a row.',
  role: CIRCUIT_BREAKER,
  global: true,
  fields: {
    name: optional(text),
    onErrorTypes: optional(text),
    errorsThreshold: required(integerFrom(1)),
    tripTimeout: required(integerFrom(0)),
    tripTimeoutUnit: withDefault(timeUnit, 'MILLISECONDS'),
  },
  create({ onErrorTypes, errorsThreshold, tripTimeout, tripTimeoutUnit }, { runtime }) {
    const types = (onErrorTypes?.match(/[^\s,]+/g) ?? ['ANY']).map(splitTypeName);
    const counts = (error: MuleError): boolean => types.some((type) => error.matches(...type));
    return new CircuitBreaker(counts, errorsThreshold, tripTimeout * tripTimeoutUnit, runtime);
  },
});
