import { posix } from 'node:path';
import { messageOf } from '../../engine/mule-error.ts';
import { readPropertiesFile } from '../../engine/settings/property-files.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { ClassPath, Resource } from './class-path.ts';
import { isXml, type Layout } from './layout.ts';
import { withBeanAsElement } from './spring-beans.ts';
import { descendantsOf, MalformedXml, parseXml, type XmlNode } from './xml-tree.ts';

const ROOTS = ['mule', 'mule-domain', 'domain:mule-domain', 'spring:beans'];
const MULE_4_DESCRIPTORS = ['mule-artifact.json', 'META-INF/mule-artifact/mule-artifact.json'];
const MULE_3_ELEMENT =
  /^(poll|enricher|expression-component|dw:.*|sfdc:.*|objectstore:.*|context:.*|db:\w+-config|batch:(input|commit|execute)|.*bound-endpoint|.*exception-strategy|.*-transformer)$/;
const MULE_3_EXPRESSION = /\b(flowVars|sessionVars|inboundProperties|outboundProperties)\b/;

/** Reads an app's XML files, each once, and gives their top-level elements. */
export class ConfigFiles {
  private readonly classPath: ClassPath;
  private readonly diagnostics: Diagnostics;
  private readonly loaded = new Set<string>();

  constructor(classPath: ClassPath, diagnostics: Diagnostics) {
    this.classPath = classPath;
    this.diagnostics = diagnostics;
  }

  /** The files that the descriptor lists or, if it lists none, every Mule file of the folder. */
  ofApp(layout: Layout): XmlNode[] {
    if (layout.onlyConfig) return this.elementsOf(this.classPath.read(layout, layout.onlyConfig)!);
    const listed = this.listedFiles(layout);
    if (listed.length > 0) return listed.flatMap((resource) => this.elementsOf(resource));

    const { tree, configFolder } = layout;
    const found = tree
      .list(configFolder, configFolder !== '.')
      .filter((path) => isXml(path) && isMuleFile(tree.readStart(path)))
      .map((path) => this.classPath.read(layout, path)!);
    if (found.length === 0) {
      const message = `${layout.name} has no Mule configuration: no XML file in src/main/mule, in src/main/app or at its top`;
      this.diagnostics.error('no-config', { file: '.', line: 1, column: 1 }, message);
    }
    return found.flatMap((resource) => this.elementsOf(resource));
  }

  elementsOf(resource: Resource): XmlNode[] {
    if (this.loaded.has(resource.file)) return [];
    this.loaded.add(resource.file);
    try {
      const root = parseXml(resource);
      if (ROOTS.includes(root.name)) return unwrapped(root);
      const message = `The root element is <${root.name}>, where a Mule file has <mule>`;
      this.diagnostics.error('not-mule', root.location, message);
    } catch (error) {
      const location = error instanceof MalformedXml ? error.location : startOf(resource);
      this.diagnostics.error('malformed-xml', location, messageOf(error));
    }
    return [];
  }

  private listedFiles(layout: Layout): Resource[] {
    const paths = [posix.join(layout.configFolder, 'mule-deploy.properties'), ...MULE_4_DESCRIPTORS];
    const descriptor = paths.map((path) => this.classPath.read(layout, path)).find(Boolean);
    if (!descriptor) return [];
    const location = startOf(descriptor);
    try {
      return listedNames(descriptor).flatMap((name) => {
        const resource = this.classPath.read(layout, posix.join(layout.configFolder, name));
        const found = resource ?? this.classPath.find(name);
        if (!found) {
          this.diagnostics.error('missing-resource', location, `It lists "${name}", which is missing`);
        }
        return found ?? [];
      });
    } catch (error) {
      this.diagnostics.error('malformed-descriptor', location, `It cannot be read: ${messageOf(error)}`);
      return [];
    }
  }
}

function listedNames({ file, bytes }: Resource): string[] {
  const names: string[] = file.endsWith('.json')
    ? (JSON.parse(new TextDecoder().decode(bytes)).configs ?? [])
    : (readPropertiesFile(file, bytes).get('config.resources')?.split(',') ?? []);
  return names.map((name) => name.trim()).filter(Boolean);
}

/** Folders of configuration also hold Maven, logging and sample files, and Studio's `<types:mule>`. */
function isMuleFile(start: Uint8Array): boolean {
  // The tag is ASCII, so the charset does not matter once the zeros of UTF-16 are gone.
  const text = Buffer.from(start).toString('latin1').replaceAll('\0', '');
  return /<(mule:)?mule[\s>]|<(\w+:)?mule-domain[\s>]/.test(text);
}

function unwrapped(wrapper: XmlNode): XmlNode[] {
  return wrapper.children.flatMap((node) =>
    node.name === 'spring:beans' ? unwrapped(node) : [withBeanAsElement(node)],
  );
}

function startOf({ file }: Resource): { file: string; line: number; column: number } {
  return { file, line: 1, column: 1 };
}

/** For an app whose layout does not tell. */
export function muleVersionOf(elements: readonly XmlNode[]): 3 | 4 {
  const isMule3 = (node: XmlNode): boolean =>
    MULE_3_ELEMENT.test(node.name) ||
    (node.name === 'http:listener-config' && node.attributes.has('port')) ||
    [...node.attributes.values()].some(({ text }) => MULE_3_EXPRESSION.test(text));
  const isTopLevelJob = elements.some(({ name }) => name === 'batch:job');
  return isTopLevelJob || elements.some((element) => descendantsOf(element).some(isMule3)) ? 3 : 4;
}
