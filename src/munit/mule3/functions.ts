// The functions that MUnit 1 adds to MEL.

import { melHost } from '../../engine/bindings/mel-bindings.ts';
import type { MuleEvent } from '../../engine/event.ts';
import { getProperty, type Scope } from '../../engine/message-properties.ts';
import { matchable } from '../../mel/library/services.ts';
import { storable, text } from '../../mel/runtime/convert.ts';
import { Binary } from '../../values/binary.ts';
import { isNumber } from '../../values/decimal.ts';
import { DwObject } from '../../values/object.ts';
import { javaRegex } from '../../values/patterns/java-regex.ts';
import { isArray } from '../../values/sequence.ts';
import type { Data, Value } from '../../values/value.ts';
import { asMatcher, Matcher } from '../matcher.ts';
import type { AppContext } from '../suite.ts';

/** As a mock's payload, it leaves the payload as it is. */
export const SAME_PAYLOAD: Matcher = new Matcher('the same payload', () => true);

const isWhole = (value: Value): boolean => isNumber(value) && !String(value).includes('.');

const KINDS: Record<string, (value: Value) => boolean> = {
  isNull: (value) => value === null,
  isNotNull: (value) => value !== null,
  anyObject: (value) => value !== null,
  anyBoolean: (value) => typeof value === 'boolean',
  anyString: (value) => typeof value === 'string',
  anyByte: isWhole,
  anyShort: isWhole,
  anyInt: isWhole,
  anyDouble: isNumber,
  anyFloat: isNumber,
  anyByteArray: (value) => value instanceof Binary,
  anyCollection: isArray,
  anyList: isArray,
  anySet: isArray,
  anyMap: (value) => value instanceof DwObject,
};

const SCOPES: Record<string, Scope> = {
  InboundProperty: 'inbound',
  OutboundProperty: 'outbound',
  InvocationProperty: 'invocation',
  SessionProperty: 'session',
  InboundAttachment: 'inboundAttachments',
  OutboundAttachment: 'outboundAttachments',
};

function inspected(data: Data): Data {
  return matchable((matcher) => asMatcher(matcher).matches(data));
}

function onText(expectation: string, test: (text: string) => boolean): Matcher {
  return new Matcher(expectation, (data) => data !== null && test(text(data)));
}

export function addFunctions(context: AppContext): void {
  const { functions } = melHost(context);
  function add(name: string, count: number, call: (argument: Data, event: MuleEvent) => Data): void {
    functions.set(name, {
      minArguments: count,
      maxArguments: count,
      call: (event, [argument = null]) => call(argument, event as MuleEvent),
    });
  }
  const has = (event: MuleEvent, scope: Scope, name: Data): boolean =>
    getProperty(event, scope, text(name)) !== undefined;

  for (const [name, test] of Object.entries(KINDS)) {
    add(name, 0, () => new Matcher(`${name}()`, (data) => test(storable(data))));
  }
  for (const [noun, scope] of Object.entries(SCOPES)) {
    add(`messageHas${noun}Called`, 1, (name, event) => has(event, scope, name));
    add(`message${noun}`, 1, (name, event) => inspected(getProperty(event, scope, text(name)) ?? null));
  }
  add('messageHasPropertyInAnyScopeCalled', 1, (name, event) =>
    Object.values(SCOPES).some((scope) => has(event, scope, name)),
  );
  add('valueOf', 1, inspected);
  add('eq', 1, asMatcher);
  add('samePayload', 0, () => SAME_PAYLOAD);
  add('matchContains', 1, (part) =>
    onText(`text that contains "${text(part)}"`, (whole) => whole.includes(text(part))),
  );
  add('matchRegex', 1, (pattern) =>
    onText(`text that matches "${text(pattern)}"`, (whole) => javaRegex(text(pattern)).whole.test(whole)),
  );
}
