// What the commands that work on an app's state share.
import { existsSync } from 'node:fs';
import { MASKING_BY_NAME } from '../app/masking/data-masking.ts';
import type { WatermarkReport } from '../app/state-actions/watermarks.ts';
import { withState } from '../app/state-actions/with-state.ts';
import { onlyApp } from './app-options.ts';
import { UsageError } from './usage-error.ts';

export const STATE_OPTIONS = { state: { type: 'string' }, json: { type: 'boolean' } } as const;

/** A flow that renews a stored secret reads it and then stores it, which may make it a mark. */
export function maskedMark(mark: WatermarkReport): WatermarkReport {
  return { ...mark, value: MASKING_BY_NAME.within(mark.value, mark.store && mark.name) };
}

export interface Request<Action> {
  readonly action: Action;
  readonly app: string;
  readonly operands: string[];
}

/** `forms` gives each action's operands as the help writes them: `NAME`, `[NAME]` or `[NAME…]`. */
export function requestOf<Action extends string>(
  [action = '', ...rest]: readonly string[],
  forms: Readonly<Record<Action, string>>,
): Request<Action> {
  if (!Object.hasOwn(forms, action)) throw new UsageError(`Say what to do: ${Object.keys(forms).join(', ')}`);
  const app = onlyApp(rest.slice(0, 1));
  const operands = rest.slice(1);
  const form = forms[action as Action];
  const words = form.split(' ').filter(Boolean);
  const least = words.filter((word) => !word.startsWith('[')).length;
  if (operands.length < least || (operands.length > words.length && !form.includes('…'))) {
    throw new UsageError(`Write it as: ${action} APP ${form}`.trimEnd());
  }
  return { action: action as Action, app, operands };
}

/** A mistyped `--state` would otherwise look like an app with nothing to show. */
export const withAppState: typeof withState = (app, given, work, purpose) => {
  if (given !== undefined && !given.includes('://') && !existsSync(given)) {
    process.stderr.write(`There was no state in ${given}, so it starts empty\n`);
  }
  return withState(app, given, work, purpose);
};

/** Prints a result as JSON or for people, and gives the exit status. */
export function printResult(asJson: boolean | undefined, result: unknown, forPeople: () => string): number {
  process.stdout.write(`${asJson ? JSON.stringify(result, null, 2) : forPeople()}\n`);
  return 0;
}
