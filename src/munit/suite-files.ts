// What has to be known of a suite before it is loaded.
import type { Location } from '../engine/location.ts';
import { readPropertiesFile } from '../engine/settings/property-files.ts';
import { ClassPath } from '../project/files/class-path.ts';
import { isXml, type Layout } from '../project/files/layout.ts';
import { descendantsOf, MalformedXml, parseXml, type XmlNode } from '../project/files/xml-tree.ts';
import { DataError } from '../values/data-error.ts';
import type { PortRequest } from './ports.ts';

export const SUITE_FOLDER = 'src/test/munit';
export const TEST_CLASS_PATH: readonly string[] = ['src/test/resources', SUITE_FOLDER];

export interface TestOutline {
  readonly name: string;
  readonly tags: readonly string[];
  readonly location: Location;
  /** Whether it says so outright, and so need not even load. */
  readonly isIgnored: boolean;
}

export interface Parameterisation {
  readonly name: string | undefined;
  readonly properties: Readonly<Record<string, string>>;
}

export interface SuiteFile {
  readonly file: string;
  /** False for a file of flows and configurations that suites share. */
  readonly isSuite: boolean;
  readonly tests: readonly TestOutline[];
  /** Where each before and after scope is. */
  readonly hooks: readonly Location[];
  readonly ports: readonly PortRequest[];
  readonly parameterisations: readonly Parameterisation[];
  /** Why the file cannot be read. */
  readonly fault?: { readonly message: string; readonly location: Location };
}

export function suiteFilesOf(layout: Layout): SuiteFile[] {
  const classPath = new ClassPath([{ ...layout, classPath: [...TEST_CLASS_PATH, ...layout.classPath] }], []);
  return layout.tree
    .list(SUITE_FOLDER, true)
    .filter(isXml)
    .flatMap((file) => {
      try {
        const root = parseXml(classPath.read(layout, file)!);
        return root.name === 'mule' ? [outline(file, root, classPath)] : [];
      } catch (error) {
        if (!(error instanceof MalformedXml || error instanceof DataError)) throw error;
        const location = error instanceof MalformedXml ? error.location : { file, line: 1, column: 1 };
        const fault = { message: error.message, location };
        return [{ file, isSuite: true, tests: [], hooks: [], ports: [], parameterisations: [], fault }];
      }
    });
}

function outline(file: string, root: XmlNode, classPath: ClassPath): SuiteFile {
  const tests = named(root, 'test').map((node) => ({
    name: attribute(node, 'name') ?? '',
    tags: (attribute(node, 'tags') ?? '').split(',').map((tag) => tag.trim()),
    location: node.location,
    isIgnored: attribute(node, 'ignore') === 'true',
  }));
  const ports = named(root, 'dynamic-port').map((node) => ({
    property: attribute(node, 'propertyName') ?? '',
    min: Number(attribute(node, 'min')) || undefined,
    max: Number(attribute(node, 'max')) || undefined,
  }));
  return {
    file,
    isSuite: tests.length > 0,
    tests,
    hooks: root.children
      .filter(({ name }) => /^munit:(before|after)-/.test(name))
      .map(({ location }) => location),
    ports,
    parameterisations: parameterisationsOf(root, classPath),
  };
}

function parameterisationsOf(root: XmlNode, classPath: ClassPath): Parameterisation[] {
  const byName = new Map<string, Record<string, string>>();
  const path = named(root, 'parameterizations').map((node) => attribute(node, 'file'))[0];
  if (path !== undefined) {
    const resource = classPath.find(path);
    if (!resource) {
      throw new DataError(`The app has no resource "${path}" to take the parameterizations from`);
    }
    for (const [dotted, value] of readPropertiesFile(path, resource.bytes)) {
      const [name = '', ...key] = dotted.split('.');
      byName.set(name, { ...byName.get(name), [key.join('.')]: value });
    }
  }
  for (const node of named(root, 'parameterization')) {
    const pairs = named(node, 'parameter').map((item) => [
      attribute(item, 'propertyName'),
      attribute(item, 'value') ?? '',
    ]);
    byName.set(attribute(node, 'name') ?? '', Object.fromEntries(pairs));
  }
  if (byName.size === 0) return [{ name: undefined, properties: {} }];
  return [...byName].map(([name, properties]) => ({ name, properties }));
}

function named(root: XmlNode, localName: string): XmlNode[] {
  return [...descendantsOf(root)].filter(({ name }) => name === `munit:${localName}`);
}

function attribute(node: XmlNode, name: string): string | undefined {
  return node.attributes.get(name)?.text;
}
