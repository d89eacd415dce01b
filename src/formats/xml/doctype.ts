import { DataError } from '../../values/data-error.ts';
import { DwObject, ObjectBuilder } from '../../values/object.ts';
import { untag } from '../../values/tagged.ts';
import type { Value } from '../../values/value.ts';
import type { Options } from '../options.ts';
import { scalarText } from '../scalar-text.ts';
import type { XmlSource } from './parse.ts';

const DOCTYPE = /^\s*([^\s[]+)(?:\s+(?:SYSTEM|PUBLIC\s+(["'])(.*?)\2)\s+(["'])(.*?)\4)?/s;
/** A comment, or the name of a general entity with its text if it is an internal one. */
const ENTITY = /<!--.*?-->|<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)')?/gs;

/** What `payload.^docType` gives. */
export function parseDoctype(declaration: string): DwObject {
  const [, rootName = '', , publicId, , systemId] = DOCTYPE.exec(declaration) ?? [];
  const fields = new ObjectBuilder().add('rootName', rootName);
  if (publicId !== undefined) fields.add('publicId', publicId);
  if (systemId !== undefined) fields.add('systemId', systemId);
  return fields.build();
}

/** Only entities that stand for plain text are expanded, so none can expand further or name a file. */
export function defineEntities(source: XmlSource, declaration: string, options: Options): void {
  const maxExpansions = options.count('maxEntityCount', 1);
  let expansions = 0;
  const expand = (name: string, text: string | undefined): string => {
    const refusal = (reason: string): Error => source.error(`the entity &${name}; ${reason}`);
    if (text === undefined) throw refusal('is external, and external entities are never fetched');
    if (/[&<]/.test(text)) throw refusal('holds markup or references, and only plain text is expanded');
    if (!options.flag('supportDtd', false)) throw refusal('is expanded only with the option supportDtd=true');
    if (++expansions <= maxExpansions) return text;
    throw source.error(
      `entities are used more often than the option maxEntityCount (${maxExpansions}) allows`,
    );
  };
  const { ENTITIES } = source.parser;
  for (const [, name, double, single] of declaration.matchAll(ENTITY)) {
    // The first declaration counts, and XML's own come before all others.
    if (name === undefined || name in ENTITIES) continue;
    Object.defineProperty(ENTITIES, name, { get: () => expand(name, double ?? single) });
  }
}

export function doctypeText(doctype: Value): string {
  const fields = untag(doctype);
  const part = (name: string): string | undefined => {
    const value = fields instanceof DwObject ? (fields.get(name) ?? null) : null;
    const text = value === null ? undefined : scalarText(value, `The docType's ${name}`);
    if (/["<>]/.test(text ?? '')) throw new DataError(`The docType's ${name} cannot hold a quote, < or >`);
    return text;
  };
  const [rootName, publicId, systemId] = ['rootName', 'publicId', 'systemId'].map(part);
  if (rootName === undefined) throw new DataError('A docType needs a rootName');
  const kind = publicId === undefined ? 'SYSTEM' : `PUBLIC "${publicId}"`;
  return `<!DOCTYPE ${rootName}${systemId === undefined ? '' : ` ${kind} "${systemId}"`}>`;
}
