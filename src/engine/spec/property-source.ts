import { defineRole, type Role } from './element.ts';
import { resource, type ValueType } from './types.ts';

/** A top-level element that supplies `${…}` values. These are built before all others. */
export interface PropertySource {
  /** Defaults, such as a `global-property`, yield to every other source. */
  readonly isDefault?: boolean;
  /** Whether it wins over the sources declared before it. */
  readonly overridesEarlier?: boolean;
  get(name: string): string | undefined;
}

export const PROPERTY_SOURCE: Role<PropertySource> = defineRole('source of properties');

/** Thrown by `get` for a value that needs something which only a deployment has, such as a key. */
export class PropertyUnavailable extends Error {}

export const propertiesFile: ValueType<{ readonly path: string; readonly bytes: Uint8Array }> = {
  label: 'path of a .properties or YAML file',
  parse: (path, context) => ({ path, bytes: resource.parse(path, context) }),
};
