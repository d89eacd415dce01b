import { isUtf8 } from 'node:buffer';
import { readPropertiesFile } from '../../engine/settings/property-files.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import { defineElement, type ElementSpec, inertElement, refusedElement } from '../../engine/spec/element.ts';
import { inert, optional, refused, required, withDefault } from '../../engine/spec/fields.ts';
import { PROPERTY_SOURCE, type PropertySource } from '../../engine/spec/property-source.ts';
import { flag, missingResource, oneOf, secret, text } from '../../engine/spec/types.ts';
import { ALGORITHMS, CIPHER_MODES } from './decryption.ts';
import { decrypting } from './secure-source.ts';

const UNRESOLVABLE = inert(
  'A property is looked for in every source, and one that is in none is always reported.',
);
const SYSTEM_FIRST = inert('-D and the environment always come first.');

/** `location` is a list of files, of which the later ones win. */
function readLocations(
  location: string,
  mayBeMissing: boolean,
  encoding: string | undefined,
  { project }: BuildContext,
): PropertySource {
  const paths = location
    .split(',')
    .map((path) => path.trim())
    .filter(Boolean);
  return new Map(
    paths.flatMap((path) => {
      const bytes = project.resource(path);
      if (!bytes && !mayBeMissing) throw missingResource(path);
      // Java reads these files as Latin-1 unless it is told otherwise.
      return bytes
        ? [...readPropertiesFile(path, bytes, encoding ?? (isUtf8(bytes) ? undefined : 'ISO-8859-1'))]
        : [];
    }),
  );
}

const placeholder = defineElement({
  name: 'context:property-placeholder',
  summary: 'Properties from files.',
  role: PROPERTY_SOURCE,
  global: true,
  fields: {
    location: withDefault(text, ''),
    'ignore-resource-not-found': withDefault(flag, 'false'),
    'file-encoding': optional(text),
    'ignore-unresolvable': UNRESOLVABLE,
    'system-properties-mode': SYSTEM_FIRST,
    'local-override': SYSTEM_FIRST,
    order: inert('Sources are searched in the order that they are declared.'),
    'properties-ref': refused('Put the properties in a file, and name it in "location".'),
  },
  create: (settings, context) =>
    readLocations(
      settings.location,
      settings['ignore-resource-not-found'],
      settings['file-encoding'],
      context,
    ),
});

const securePlaceholder = defineElement({
  name: 'secure-property-placeholder:config',
  summary: 'Properties from files, some of them encrypted.',
  role: PROPERTY_SOURCE,
  global: true,
  fields: {
    location: required(text),
    key: required(secret),
    encryptionAlgorithm: withDefault(oneOf(ALGORITHMS), 'AES'),
    encryptionMode: withDefault(oneOf(CIPHER_MODES), 'CBC'),
    ignoreResourceNotFound: withDefault(flag, 'false'),
    fileEncoding: optional(text),
    ignoreUnresolvablePlaceholders: UNRESOLVABLE,
    systemPropertiesMode: SYSTEM_FIRST,
  },
  create({ key, encryptionAlgorithm: algorithm, encryptionMode: mode, ...file }, context) {
    const values = readLocations(file.location, file.ignoreResourceNotFound, file.fileEncoding, context);
    return decrypting(values, { key, algorithm, mode, useRandomIVs: false }, context.runtime.secrets);
  },
});

export const elements: readonly ElementSpec<unknown>[] = [
  placeholder,
  securePlaceholder,
  inertElement('context:annotation-config', 'It concerns only Java classes.'),
  refusedElement('context:component-scan', 'Java classes cannot run without a JVM.'),
];
