import { Namespace } from '../../values/key.ts';

export const XML_NAMESPACE: Namespace = new Namespace('xml', 'http://www.w3.org/XML/1998/namespace');
export const XSI_NAMESPACE: Namespace = new Namespace('xsi', 'http://www.w3.org/2001/XMLSchema-instance');

/** The key of text that lies beside child elements. */
export const TEXT_KEY = '__text';

/** The prefixes in force, innermost first. The default namespace has the empty prefix. */
export interface Scope {
  readonly namespace: Namespace;
  readonly outer: Scope | undefined;
}

export function lookUp(scope: Scope | undefined, prefix: string): Namespace | undefined {
  let link = scope;
  while (link !== undefined && link.namespace.prefix !== prefix) link = link.outer;
  return link?.namespace.uri === '' ? undefined : link?.namespace;
}
