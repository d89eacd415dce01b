// What `mvn test` would give the suites, by the settings of the MUnit plug-in in pom.xml.
import type { Layout } from '../project/files/layout.ts';
import { descendantsOf, MalformedXml, parseXml, type XmlNode } from '../project/files/xml-tree.ts';
import { DataError } from '../values/data-error.ts';
import type { PortRequest } from './ports.ts';

export interface MavenSettings {
  readonly properties: Readonly<Record<string, string>>;
  readonly ports: readonly PortRequest[];
}

const localName = ({ name }: XmlNode): string => name.slice(name.indexOf(':') + 1);
const textIn = ({ text }: XmlNode): string => text?.text.trim() ?? '';

export function mavenSettingsOf({ tree }: Layout): MavenSettings {
  const bytes = tree.read('pom.xml');
  if (!bytes) return { properties: {}, ports: [] };
  const pom = parsePom(bytes);
  const plugins = named([pom], 'plugin').filter(({ children }) =>
    children.some((child) => textIn(child) === 'munit-maven-plugin'),
  );
  const own = new Map(pairsIn(pom.children.filter((child) => localName(child) === 'properties')));
  const flags = named(plugins, 'argLine').flatMap((line) => [...textIn(line).matchAll(/-D([^\s=]+)=(\S*)/g)]);
  const written = [
    ...pairsIn(named(plugins, 'environmentVariables')),
    ...flags.map(([, name, value]) => [name!, value!] as const),
    ...pairsIn(named(plugins, 'systemPropertyVariables')),
  ];
  const filled = written
    .map(
      ([name, value]) =>
        [name, value.replace(/\$\{([^}]+)\}/g, (whole, key) => own.get(key) ?? whole)] as const,
    )
    // What is left would have come from Maven's command line.
    .filter(([, value]) => !value.includes('${'));
  const ports = named(plugins, 'dynamicPort').map((node) => ({ property: textIn(node) }));
  return { properties: Object.fromEntries(filled), ports };
}

function parsePom(bytes: Uint8Array): XmlNode {
  try {
    return parseXml({ file: 'pom.xml', bytes });
  } catch (error) {
    throw error instanceof MalformedXml
      ? new DataError(`pom.xml:${error.location.line}: ${error.message}`)
      : error;
  }
}

function named(roots: readonly XmlNode[], name: string): XmlNode[] {
  return roots.flatMap((root) => [...descendantsOf(root)]).filter((node) => localName(node) === name);
}

function pairsIn(parents: readonly XmlNode[]): (readonly [string, string])[] {
  return parents.flatMap(({ children }) =>
    children.map((child) => [localName(child), textIn(child)] as const),
  );
}
