// XML Schema and RELAX NG, by libxml2. It can open nothing but the app's schemas, while it compiles them.
import type { RelaxNGValidator, XmlDocument, XsdValidator } from 'libxml2-wasm';
import { MuleError } from '../../engine/mule-error.ts';
import { XmlErrors } from './shared.ts';

type SchemaLanguage = 'W3C' | 'RELAXNG';
type FindSchema = (path: string) => Uint8Array | undefined;

export interface Violation {
  readonly lineNumber: number;
  readonly columnNumber: number;
  readonly description: string;
}

export type XmlCheck = (xml: string) => Violation[];

const ROOT = 'app:/';
const LEVEL_ERROR = 2;

let libxml2: typeof import('libxml2-wasm');
let findWhileCompiling: FindSchema | undefined;
let loading: Promise<void> | undefined;

/** The library waits for its WebAssembly as it loads, so the CommonJS bundle cannot import it at the top. */
export function prepare(): Promise<void> {
  loading ??= load();
  return loading;
}

async function load(): Promise<void> {
  libxml2 = await import('libxml2-wasm');
  libxml2.xmlRegisterInputProvider({
    match: (url) => url.startsWith(ROOT),
    open(url) {
      const bytes = findWhileCompiling?.(decodeURIComponent(url.slice(ROOT.length)));
      return bytes && libxml2.openBuffer(bytes);
    },
    read: libxml2.readBuffer,
    close(descriptor) {
      libxml2.closeBuffer(descriptor);
      return true;
    },
  });
}

const urlOf = (path: string): string => ROOT + path.split(/[\\/]/).map(encodeURIComponent).join('/');

function disposing<T>(document: XmlDocument, use: (document: XmlDocument) => T): T {
  try {
    return use(document);
  } finally {
    document.dispose();
  }
}

function violationsOf(error: unknown): Violation[] {
  if (!(error instanceof libxml2.XmlLibError)) throw error;
  const faults = error.details.filter(({ level }) => level >= LEVEL_ERROR);
  if (faults.length === 0) return [{ lineNumber: 0, columnNumber: 0, description: error.message.trim() }];
  return faults.map(({ line, col, message }) => ({
    lineNumber: line,
    columnNumber: col,
    description: message.trim(),
  }));
}

export function describeViolations(violations: readonly Violation[]): string {
  return violations.map(({ lineNumber, description }) => `Line ${lineNumber}: ${description}`).join('\n');
}

function schemaOf(namespace: string, children: readonly string[]): Uint8Array {
  const target = namespace && `targetNamespace="${namespace}"`;
  return Buffer.from(
    `<schema xmlns="http://www.w3.org/2001/XMLSchema" ${target}>${children.join('')}</schema>`,
  );
}

/** libxml2 takes one schema, and imports a namespace once, so the files are gathered by namespace. */
function gather(files: ReadonlyMap<string, Uint8Array>, made: Map<string, Uint8Array>): Uint8Array {
  const includes = new Map<string, string[]>();
  for (const [path, bytes] of files) {
    const namespace = disposing(
      libxml2.XmlDocument.fromBuffer(bytes),
      ({ root }) => root.attr('targetNamespace')?.value ?? '',
    );
    const key = namespace.replaceAll('&', '&amp;');
    includes.set(key, [...(includes.get(key) ?? []), `<include schemaLocation="${urlOf(path)}"/>`]);
  }
  const children = [...includes].map(([namespace, list], index) => {
    if (namespace === '') return list.join('');
    made.set(`.namespace-${index}`, schemaOf(namespace, list));
    return `<import namespace="${namespace}" schemaLocation="${ROOT}.namespace-${index}"/>`;
  });
  return schemaOf('', children);
}

function compile(
  paths: readonly string[],
  language: SchemaLanguage,
  find: FindSchema,
): XsdValidator | RelaxNGValidator {
  const files = new Map<string, Uint8Array>();
  for (const path of paths) {
    const bytes = find(path);
    if (!bytes) throw new MuleError(XmlErrors.SCHEMA_NOT_FOUND, `The app has no schema "${path}"`);
    files.set(path, bytes);
  }
  const made = new Map<string, Uint8Array>();
  findWhileCompiling = (path) => made.get(path) ?? find(path);
  try {
    const [bytes, path] =
      files.size === 1 ? [files.get(paths[0]!)!, paths[0]!] : [gather(files, made), '.all'];
    const document = libxml2.XmlDocument.fromBuffer(bytes, { url: urlOf(path) });
    return (language === 'W3C' ? libxml2.XsdValidator : libxml2.RelaxNGValidator).fromDoc(document);
  } catch (error) {
    const reasons = describeViolations(violationsOf(error));
    throw new MuleError(XmlErrors.INVALID_SCHEMA, `The schema ${paths.join(', ')} is invalid. ${reasons}`);
  } finally {
    findWhileCompiling = undefined;
  }
}

/** `list` has the paths, with commas between them. */
export function compileSchemas(list: string, language: SchemaLanguage, find: FindSchema): XmlCheck {
  const validator = compile(list.trim().split(/\s*,\s*/), language, find);
  return (xml) =>
    disposing(parse(xml), (document) => {
      try {
        validator.validate(document);
        return [];
      } catch (error) {
        return violationsOf(error);
      }
    });
}

function parse(xml: string): XmlDocument {
  const { XML_PARSE_HUGE, XML_PARSE_NOENT, XML_PARSE_NO_XXE, XML_PARSE_BIG_LINES } = libxml2.ParseOption;
  // Without `HUGE`, a text of 10 MB is refused, such as an attachment. Entity expansion stays limited.
  const option = XML_PARSE_HUGE | XML_PARSE_NOENT | XML_PARSE_NO_XXE | XML_PARSE_BIG_LINES;
  try {
    return libxml2.XmlDocument.fromBuffer(Buffer.from(xml), { encoding: 'utf-8', option });
  } catch (error) {
    const reasons = describeViolations(violationsOf(error));
    throw new MuleError(XmlErrors.INVALID_INPUT_XML, `The XML cannot be read. ${reasons}`);
  }
}
