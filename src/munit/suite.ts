// The elements that give a suite its shape, in both versions of MUnit.
import type { Dynamic, Expression } from '../engine/expression.ts';
import type { Site } from '../engine/location.ts';
import type { Processor } from '../engine/processor.ts';
import type { BuildContext } from '../engine/spec/context.ts';
import {
  defineElement,
  type ElementSpec,
  type Field,
  type Fields,
  refusedElement,
} from '../engine/spec/element.ts';
import { inert, optional, processors, required, withDefault } from '../engine/spec/fields.ts';
import { PROCESSOR } from '../engine/spec/roles.ts';
import { dynamic, flag, integerFrom, text } from '../engine/spec/types.ts';
import { failWith, MESSAGE_FIELD } from './errors.ts';

export type AppContext = Pick<BuildContext, 'runtime' | 'project'>;

const HOOKS = ['before-suite', 'before-test', 'after-test', 'after-suite'] as const;
export type HookName = (typeof HOOKS)[number];

export interface ExpectedError {
  readonly type?: string | undefined;
  readonly description?: string | undefined;
  /** The name of a class or, in MUnit 1, a condition on `exception`. */
  readonly exception?: Expression | undefined;
}

export interface TestCase {
  readonly site: Site;
  readonly ignore: Dynamic<boolean>;
  readonly timeOut: number;
  readonly expected: ExpectedError;
  readonly sources: readonly Dynamic<string>[];
  /** Background work ends before the next begins. */
  readonly phases: readonly Processor[];
}

/** What loading a suite has found. */
export class Suite {
  readonly tests = new Map<string, TestCase>();
  readonly hooks: { readonly name: HookName; readonly site: Site; readonly body: Processor }[] = [];
  /** Absent if `munit:config` could not be loaded. */
  config: { readonly ignore: Dynamic<boolean>; readonly startsSources: boolean } | undefined = undefined;
}

export const DEFAULT_TIME_OUT = 120_000;

export const IGNORE_FIELD: { ignore: Field<Dynamic<boolean>> } = {
  ignore: withDefault(dynamic(flag), 'false'),
};

export const TEST_FIELDS = {
  name: required(text),
  description: inert('It is for the reader.'),
  tags: optional(text),
  timeOut: withDefault(integerFrom(1), String(DEFAULT_TIME_OUT)),
  ...IGNORE_FIELD,
} satisfies Fields;

function hook(name: HookName): ElementSpec<void> {
  return defineElement({
    name: `munit:${name}`,
    summary: `Runs ${name.replace('-suite', ' all the tests').replace('-test', ' each test')}.`,
    global: true,
    fields: { description: TEST_FIELDS.description, body: processors() },
    create: ({ body }, { runtime, site }) => void runtime.service(Suite).hooks.push({ name, site, body }),
  });
}

const setNullPayload: ElementSpec<Processor> = defineElement({
  name: 'munit:set-null-payload',
  summary: 'Makes the payload null.',
  role: PROCESSOR,
  fields: {},
  create: (): Processor => (event) => {
    event.payload = null;
  },
});

export function toolElements(prefix: string): ElementSpec<unknown>[] {
  const fail = defineElement({
    name: `${prefix}:fail`,
    summary: 'Fails the test.',
    role: PROCESSOR,
    fields: MESSAGE_FIELD,
    create:
      ({ message }): Processor =>
      (event) =>
        failWith(message, event, message ? [] : ['The test reached a fail']),
  });
  const advice =
    'A custom assertion is a Java class, which cannot run without a JVM. Write it as an expression.';
  return [fail, refusedElement(`${prefix}:run-custom`, advice)];
}

export const COMMON_ELEMENTS: readonly ElementSpec<unknown>[] = [...HOOKS.map(hook), setNullPayload];
