// The `#[name:…]` expressions from before MEL.
import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import { ScriptError } from '../dataweave/script-error.ts';
import { readContent, toText, writeNow } from '../formats/index.ts';
import { tightJsonWriter } from '../formats/json/index.ts';
import { checkXPath } from '../formats/xml/dom.ts';
import { Content } from '../values/content.ts';
import { DataError } from '../values/data-error.ts';
import { JSON_TYPE } from '../values/media-type.ts';
import { DwObject, ObjectBuilder } from '../values/object.ts';
import { isArray, itemsOf } from '../values/sequence.ts';
import type { Data, Value } from '../values/value.ts';
import { dateTimeAt } from '../values/zone.ts';
import { compileMel, failureOf } from './compile.ts';
import type { Evaluate, MelEvent, MelHost, ScopeName } from './host.ts';
import { scopeNamed } from './library/message.ts';
import { ipAddress } from './library/server.ts';
import { formatDate } from './library/simple-date-format.ts';
import { wildcardMatches } from './library/wildcard.ts';
import { evaluateXPath, XmlNode } from './library/xml-node.ts';
import { classOf, conversionTo } from './runtime/classes.ts';
import { map, storable, text } from './runtime/convert.ts';
import { javaDate } from './runtime/dates.ts';
import { simpleName } from './runtime/java-object.ts';

type Evaluator = (argument: string, host: MelHost) => (event: MelEvent) => Data;

const TIGHT_JSON = tightJsonWriter();
const PREFIX = /^\s*([a-z][a-z\d-]*):(.*)$/s;
const UNSUPPORTED =
  /^(groovy|ognl|jxpath|xpath-branch|endpoint|process|context|custom|exception-type|payload-type)$/;

/** `INBOUND:name`. With no scope, it is the outbound one. */
export function scopedName(argument: string): [scope: ScopeName, name: string] {
  const [, scope, name] = /^(inbound|outbound|invocation|session):(.*)$/is.exec(argument.trim()) ?? [];
  return scope ? [scopeNamed(scope), name!] : ['outbound', argument.trim()];
}

/** A name that ends in `?` or `*` may be missing. */
function lookUp(written: string, what: string, find: (name: string) => Data | undefined): Data {
  const name = written.replace(/[?*]$/, '');
  const found = find(name);
  if (found !== undefined || name !== written) return found ?? null;
  throw new DataError(`There is no ${what} "${name}". Write ${name}? if it may be missing`);
}

function selected(event: MelEvent, host: MelHost, scope: ScopeName, names: string): DwObject {
  const all = host.all(event, scope);
  const chosen = new ObjectBuilder();
  for (const written of names.split(',').map((name) => name.trim())) {
    const matching = written.includes('*')
      ? all.shape.names.filter((name) => wildcardMatches(written, name, false))
      : [written];
    for (const name of matching) {
      const data = lookUp(name, `${scope} property`, (exact) => host.get(event, scope, exact));
      if (data !== null) chosen.add(name.replace(/\?$/, ''), storable(data));
    }
  }
  return chosen.build();
}

/** With no scope, it is an outbound property, or else one that came with the message. */
const header: Evaluator = (argument, host) => {
  const [scope, name] = scopedName(argument);
  const fallback = name === argument.trim() ? 'inbound' : scope;
  return (event) =>
    lookUp(
      name,
      `${scope} property`,
      (exact) => host.get(event, scope, exact) ?? host.get(event, fallback, exact),
    );
};

const headers: Evaluator = (argument, host) => (event) => selected(event, host, ...scopedName(argument));
const attachments: Evaluator = (argument, host) => (event) =>
  selected(event, host, 'inboundAttachments', argument);

function asList(evaluator: Evaluator): Evaluator {
  return (argument, host) => {
    const evaluate = evaluator(argument, host);
    return (event) => [...map(evaluate(event)).values];
  };
}

const builtInFunction: Evaluator = (argument) => {
  const [, name = '', pattern] = /^([a-zA-Z]*)(?:[^a-zA-Z](.*))?$/s.exec(argument.trim()) ?? [];
  let count = 0;
  const functions = new Map<string, (event: MelEvent) => Data>([
    ['now', () => dateTimeAt(Date.now()).toLocalDateTime()],
    ['date', () => javaDate(Date.now())],
    ['datestamp', () => formatDate(dateTimeAt(Date.now()), pattern ?? 'dd-MM-yy_HH-mm-ss.SSS')],
    ['systime', () => Date.now()],
    ['uuid', () => randomUUID()],
    ['hostname', hostname],
    ['ip', ipAddress],
    ['count', () => count++],
    ['payloadclass', ({ payload }) => classOf(payload)],
    ['shortpayloadclass', ({ payload }) => simpleName(classOf(payload))],
  ]);
  const found = functions.get(name.toLowerCase());
  if (found) return found;
  throw new DataError(`"${argument}" is not one of the functions ${[...functions.keys()].join(', ')}`);
};

const JSON_STEP = /'([^']*)'|\[(\d+)\]|([^/[\]']+)/g;

function jsonNode(argument: string): (event: MelEvent) => Value {
  const steps = [...argument.trim().matchAll(JSON_STEP)];
  return ({ payload }) => {
    let node = jsonOf(payload);
    for (const [, quoted, index, bare] of steps) {
      if (index !== undefined) node = isArray(node) ? (itemsOf(node)[Number(index)] ?? null) : null;
      else node = node instanceof DwObject ? (node.get(quoted ?? bare!) ?? null) : null;
    }
    return node;
  };
}

function jsonOf(payload: Data): Value {
  if (payload === null || payload instanceof DwObject || isArray(payload)) return payload;
  const isLabelled = payload instanceof Content && payload.mediaType.essence === JSON_TYPE.essence;
  return readContent(isLabelled ? payload : new Content(toText(payload), JSON_TYPE));
}

/** A simple value becomes its text, an object its JSON, and an array a list of those. */
function jsonResult(node: Value): Value {
  if (isArray(node)) return itemsOf(node).map(jsonResult);
  if (node instanceof DwObject) return toText(writeNow(TIGHT_JSON, node));
  return node === null ? null : text(node);
}

function xpath(finish: (found: Data) => Data): Evaluator {
  return (path, { settings }) => {
    checkXPath(path);
    return ({ payload }) => finish(evaluateXPath(path, payload, 'ANY', settings.namespaces));
  };
}

function nodeText(found: Data): Value {
  if (Array.isArray(found)) return found.map(nodeText);
  return found instanceof XmlNode ? found.content : storable(found);
}

const EVALUATORS = new Map(
  Object.entries<Evaluator>({
    header,
    headers,
    'headers-list': asList(headers),
    variable: (name, host) => (event) => host.get(event, 'invocation', name.trim()) ?? null,
    attachment: (name, host) => (event) =>
      lookUp(name.trim(), 'attachment', (exact) => host.get(event, 'inboundAttachments', exact)),
    attachments,
    'attachments-list': asList(attachments),
    'map-payload':
      (key) =>
      ({ payload }) =>
        lookUp(key.trim(), 'key', (exact) => map(payload).get(exact)),
    payload:
      (type) =>
      ({ payload }) =>
        conversionTo(type.trim())?.(payload) ?? payload,
    function: builtInFunction,
    'json-node': jsonNode,
    json(path) {
      const find = jsonNode(path);
      return (event) => jsonResult(find(event));
    },
    xpath: xpath(nodeText),
    xpath2: xpath(nodeText),
    'xpath-node': xpath((found) => found),
  }),
);

/** What stands between `#[` and `]`: MEL, or one of the older evaluators. */
export function compileEmbedded(source: string, host: MelHost): Evaluate {
  const [, name = '', argument = ''] = PREFIX.exec(source) ?? [];
  if (name === 'message') {
    return compileMel(argument.trim() === 'exception' ? 'exception' : `message.${argument}`, host);
  }
  if (name === 'bean') return compileMel(`payload.${argument.replaceAll('/', '.')}`, host);
  if (name === 'mel') return compileMel(argument, host);
  if (UNSUPPORTED.test(name)) {
    throw new ScriptError('unsupported', `The ${name} evaluator is not supported. Rewrite it in MEL`);
  }
  const evaluate = EVALUATORS.get(name)?.(argument, host);
  if (!evaluate) return compileMel(source, host);
  return (event) => {
    try {
      return evaluate(event);
    } catch (error) {
      throw failureOf(source, error);
    }
  };
}
