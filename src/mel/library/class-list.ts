import type { Data } from '../../values/value.ts';
import type { MelFunction } from '../host.ts';
import type { JavaClass, StaticMethod } from './java-class.ts';
import { JAVA_LANG } from './java-lang.ts';
import { JAVA_UTIL } from './java-util.ts';
import { MULE_CLASSES } from './mule-classes.ts';

/** Every class that an expression can use, by its full name. */
export const CLASSES: ReadonlyMap<string, JavaClass> = new Map(
  Object.entries({ ...JAVA_LANG, ...JAVA_UTIL, ...MULE_CLASSES }),
);

/** Those that Mule imports itself come first. The others save an app from a missing import. */
const PACKAGES = [
  'java.lang',
  'java.util',
  'java.net',
  'java.math',
  'java.util.regex',
  'java.text',
  'org.mule.transport',
];

/** Classes of the packages that Mule imports, which would otherwise be taken for variables. */
const UNLISTED =
  /^(Runtime|Process|ProcessBuilder|Class|ClassLoader|File|InetAddress|URL|URI|Socket|Scanner|DataTypeFactory)$/;
const QUALIFIED =
  /^(?:java|javax|org|com|net|io|sun|groovy)(?:\.[a-z_]\w*)*\.[A-Z]|^(?:[a-z]\w*\.){3,}[A-Z][a-z]\w*$/;

export function listedName(written: string, packages: readonly string[]): string | undefined {
  return [written, ...[...packages, ...PACKAGES].map((prefix) => `${prefix}.${written}`)].find((name) =>
    CLASSES.has(name),
  );
}

export function looksLikeClass(written: string): boolean {
  return UNLISTED.test(written) || QUALIFIED.test(written);
}

export function constantOf({ constants = {} }: JavaClass, name: string): Data | undefined {
  return Object.hasOwn(constants, name) ? constants[name] : undefined;
}

export function staticMethodOf(
  { methods = {} }: JavaClass,
  name: string,
): StaticMethod | MelFunction | undefined {
  return Object.hasOwn(methods, name) ? methods[name] : undefined;
}
