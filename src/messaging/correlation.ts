import type { MuleEvent } from '../engine/event.ts';
import { oneOf, type ValueType } from '../engine/spec/types.ts';

export type CorrelationMode = 'AUTO' | 'ALWAYS' | 'NEVER';

export const correlationMode: ValueType<CorrelationMode> = oneOf(['AUTO', 'ALWAYS', 'NEVER']);

/** The correlation id that goes out with a message: the app's own choice, or else the event's. */
export function outgoingCorrelationId(
  mode: CorrelationMode,
  chosen: string | undefined,
  event: MuleEvent,
): string | undefined {
  return mode === 'NEVER' ? undefined : (chosen ?? event.correlationId);
}
