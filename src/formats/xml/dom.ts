// XML as a tree of nodes, for XPath.
import type * as Fonto from 'fontoxpath';
import type * as Slimdom from 'slimdom';
import { Binary } from '../../values/binary.ts';
import { decodeText } from '../../values/charset.ts';
import { Content } from '../../values/content.ts';
import { DataError } from '../../values/data-error.ts';
import { onDemand } from '../../values/on-demand.ts';
import type { Data } from '../../values/value.ts';
import { markedCharset } from '../io/input.ts';
import { toText } from '../java.ts';
import { MAX_DEPTH, TOO_DEEP } from '../limits.ts';
import { declaredCharset } from './reader.ts';

export const slimdom: () => typeof Slimdom = onDemand('slimdom');
export const fontoxpath: () => typeof Fonto = onDemand('fontoxpath');

/** Bytes are read in the document's own encoding. */
export function xmlTextOf(data: Data): string {
  const content = data instanceof Content ? data : undefined;
  const body = content?.body ?? data;
  const text =
    body instanceof Binary
      ? decodeText(body.bytes(), markedCharset(body) ?? content?.mediaType.charset ?? declaredCharset(body))
      : toText(data);
  return text.trimStart();
}

/** No external entity or DTD is ever fetched, and the expansion of internal ones is limited. */
export function parseDocument(xml: string): Slimdom.Document {
  const document = parsed(xml);
  checkDepth(document);
  return document;
}

function parsed(xml: string): Slimdom.Document {
  try {
    return slimdom().parseXmlDocument(xml);
  } catch (error) {
    const reason = (error as Error).message.split('\n').slice(0, 2).join(' ');
    throw new DataError(`The XML cannot be read: ${reason}`);
  }
}

function checkDepth(document: Slimdom.Document): void {
  const visit = (element: Slimdom.Element, depth: number): void => {
    if (depth > MAX_DEPTH) throw new DataError(`The XML cannot be read: ${TOO_DEEP}`);
    for (let child = element.firstElementChild; child; child = child.nextElementSibling)
      visit(child, depth + 1);
  };
  visit(document.documentElement!, 1);
}

/** An element or document as XML, and any other node as its text. */
export function nodeText(node: Slimdom.Node): string {
  const { Element, Document, serializeToWellFormedString } = slimdom();
  const isMarkup = node instanceof Element || node instanceof Document;
  return isMarkup ? serializeToWellFormedString(node) : (node.textContent ?? '');
}

export function xpathOptions(node: Slimdom.Node, prefixes: ReadonlyMap<string, string>): Fonto.Options {
  return {
    namespaceResolver: (prefix) =>
      prefix ? (prefixes.get(prefix) ?? node.lookupNamespaceURI(prefix)) : null,
  };
}

export function selectItems(
  path: string,
  node: Slimdom.Node,
  prefixes: ReadonlyMap<string, string>,
  variables: Record<string, unknown> | null = null,
): (Slimdom.Node | string | number | boolean)[] {
  const { evaluateXPath } = fontoxpath();
  const options = xpathOptions(node, prefixes);
  return describingFaults(path, () =>
    evaluateXPath(path, node, null, variables, evaluateXPath.ALL_RESULTS_TYPE, options),
  ).map((item) => (item instanceof slimdom().Node ? item : atom(item)));
}

/** What Mule's XML module gives: each item as text. */
export function selectTexts(...query: Parameters<typeof selectItems>): string[] {
  return selectItems(...query).map((item) => (typeof item === 'object' ? nodeText(item) : String(item)));
}

function atom(item: unknown): string | number | boolean {
  if (typeof item === 'boolean' || Number.isFinite(item)) return item as boolean | number;
  return item instanceof Date ? item.toISOString() : String(item);
}

export function describingFaults<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { message } = error as Error;
    throw new DataError(`The XPath ${path} failed: ${/\b[A-Z]{4}\d{4}.*/.exec(message)?.[0] ?? message}`);
  }
}

/** Finds faults of syntax, and nothing that depends on a document. */
export function checkXPath(path: string): void {
  describingFaults(path, () => fontoxpath().parseScript(path, {}, new (slimdom().Document)()));
}
