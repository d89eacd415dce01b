import { verdictOf } from '../../dataweave/library/modules/asserts.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import type { Processor } from '../../engine/processor.ts';
import { defineElement, type ElementSpec } from '../../engine/spec/element.ts';
import { required, withDefault } from '../../engine/spec/fields.ts';
import { PROCESSOR } from '../../engine/spec/roles.ts';
import { expression } from '../../engine/spec/types.ts';
import { comparison, failWith, MESSAGE_FIELD } from '../errors.ts';
import { asMatcher, type Matcher, shownData } from '../matcher.ts';

async function check(
  actual: Expression,
  matcher: Matcher,
  message: Expression | undefined,
  event: MuleEvent,
): Promise<void> {
  const data = await actual.run(event);
  if (!matcher.matches(data)) {
    await failWith(message, event, comparison(`${matcher}`, shownData(data), matcher.explain(data)));
  }
}

const assertThat: ElementSpec<Processor> = defineElement({
  name: 'munit-tools:assert-that',
  summary: 'Asserts that a value satisfies a MunitTools matcher.',
  role: PROCESSOR,
  fields: { expression: withDefault(expression, '#[payload]'), is: required(expression), ...MESSAGE_FIELD },
  create:
    (settings): Processor =>
    async (event) =>
      check(settings.expression, asMatcher(await settings.is.evaluate(event)), settings.message, event),
});

const assertEquals: ElementSpec<Processor> = defineElement({
  name: 'munit-tools:assert-equals',
  summary: 'Asserts that two values are equal.',
  role: PROCESSOR,
  fields: { actual: withDefault(expression, '#[payload]'), expected: required(expression), ...MESSAGE_FIELD },
  create:
    ({ actual, expected, message }): Processor =>
    async (event) =>
      check(actual, asMatcher(await expected.run(event)), message, event),
});

const NOT_NULL = '#[import * from dw::test::Asserts --- payload must notBeNull()]';

const assert: ElementSpec<Processor> = defineElement({
  name: 'munit-tools:assert',
  summary: 'Asserts what a script says with `dw::test::Asserts`.',
  role: PROCESSOR,
  fields: { that: withDefault(expression, NOT_NULL, { in: 'munit-tools:that' }), ...MESSAGE_FIELD },
  create:
    ({ that, message }): Processor =>
    async (event) => {
      const { matches, expected, actual, reasons } = verdictOf(await that.evaluate(event), null);
      if (!matches) await failWith(message, event, comparison(expected, actual, reasons));
    },
});

export const ASSERTION_ELEMENTS: readonly ElementSpec<unknown>[] = [assertThat, assertEquals, assert];
