import { PROPERTY_SOURCE } from '../../engine/spec/property-source.ts';
import { DataError } from '../../values/data-error.ts';
import type { ConfigFiles } from '../files/config-files.ts';
import type { XmlNode } from '../files/xml-tree.ts';
import { type Binder, quietly, siteOf } from './binder.ts';

/** The attribute that names the file. */
const IMPORTS: ReadonlyMap<string, string> = new Map([
  ['import', 'file'],
  ['spring:import', 'resource'],
]);

/**
 * Loads the property sources among the elements, follows their imports, and returns all the others.
 * The name of an imported file may hold a placeholder, and the file may supply more properties.
 */
export async function gatherElements(
  elements: readonly XmlNode[],
  binder: Binder,
  files: ConfigFiles,
): Promise<XmlNode[]> {
  const { specs } = binder.parts;
  const sources: XmlNode[] = [];
  const imports: XmlNode[] = [];
  const others: XmlNode[] = [];
  let unloaded = elements;
  do {
    await specs.loadFor(unloaded);
    for (const node of unloaded) {
      if (IMPORTS.has(node.name)) imports.push(node);
      else if (specs.find(node.name, PROPERTY_SOURCE)) sources.push(withPlainSeparators(node));
      else others.push(node);
    }
    for (let next = takeReady(sources, binder); next; next = takeReady(sources, binder)) {
      addSource(next, binder);
    }

    const nextImport = takeReady(imports, binder) ?? (sources.length === 0 ? imports.shift() : undefined);
    if (!nextImport && sources.length > 0) addSource(sources.shift()!, binder);
    unloaded = nextImport ? importedBy(nextImport, binder, files) : [];
  } while (unloaded.length + sources.length + imports.length > 0);
  return others;
}

/** In a Windows path, a backslash before a placeholder is no escape. */
function withPlainSeparators(node: XmlNode): XmlNode {
  const file = node.attributes.get('file');
  if (file) node.attributes.set('file', { ...file, text: file.text.replace(/\\(?=\$\{)/g, '/') });
  return node;
}

/** Takes out the first element whose placeholders can all be filled by now. */
function takeReady(nodes: XmlNode[], { parts }: Binder): XmlNode | undefined {
  function isReady({ attributes }: XmlNode): boolean {
    try {
      return [...attributes.values()].every(({ text }) => parts.properties.fill(text).missing.length === 0);
    } catch (error) {
      return error instanceof DataError;
    }
  }
  // The name of a file is filled in from the defaults before any other file can give another value.
  const firstDefault = nodes.findIndex(({ name }) => name === 'global-property');
  const index = firstDefault < 0 ? nodes.findIndex(isReady) : firstDefault;
  return index < 0 ? undefined : nodes.splice(index, 1)[0];
}

function addSource(node: XmlNode, binder: Binder): void {
  const { specs, properties, overrides } = binder.parts;
  const spec = specs.find(node.name, PROPERTY_SOURCE)!;
  const name = node.attributes.get('name')?.text;
  if (name !== undefined) overrides.applyTo(node, name);
  const added = quietly(() => properties.add(binder.build(node, spec, siteOf(node, undefined, name))));
  if (!added) binder.hasUnreadProperties = true;
}

function importedBy(node: XmlNode, binder: Binder, files: ConfigFiles): XmlNode[] {
  const { classPath, diagnostics } = binder.parts;
  const written = node.attributes.get(IMPORTS.get(node.name)!);
  const path = written && binder.fill(written);
  const resource = path && classPath.find(path.text);
  if (resource) return files.elementsOf(resource);

  binder.globals.incomplete = true;
  if (!path?.unresolved) {
    const message = path
      ? `The app has no resource "${path.text}" to import`
      : `<${node.name}> names no file`;
    diagnostics.error('missing-resource', node.location, message);
  }
  return [];
}
