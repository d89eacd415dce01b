import type { ErrorType } from '../error-type.ts';
import type { BuildContext, ElementReader } from './context.ts';

/** What an element yields, and so where it may stand and what may refer to it: a processor, a database. */
export interface Role<T> {
  readonly label: string;
  /** Never set: it carries the type. */
  readonly yields?: T;
}

export function defineRole<T>(label: string): Role<T> {
  return { label };
}

/** What the reference page says of a field. */
export type FieldDescription =
  | {
      readonly kind: 'value';
      readonly type: string;
      readonly required: boolean;
      readonly default?: string | undefined;
      /** The child element that may hold the value, or `#text` for the element's own text. */
      readonly place?: string | undefined;
    }
  | { readonly kind: 'children'; readonly accepts: Accepted<unknown>; readonly count: '0..1' | '1' | '0..n' }
  | { readonly kind: 'inert' | 'refused'; readonly reason: string };

/** Some particular elements, or any that has a role. */
export type Accepted<T> = ElementSpec<T> | readonly ElementSpec<T>[] | Role<T>;

/** An attribute, text or kind of child. `key` is its name in the spec, which for an attribute is its XML name. */
export interface Field<T> {
  readonly description: FieldDescription;
  read(reader: ElementReader, key: string): T;
}

export type Fields = Readonly<Record<string, Field<unknown>>>;

export type Settings<F extends Fields> = {
  readonly [K in keyof F]: F[K] extends Field<infer T> ? T : never;
};

export interface ElementDefinition<F extends Fields, T> {
  /** As in `db:select`; core elements have no prefix. */
  readonly name: string;
  /** One line, for the reference page. */
  readonly summary: string;
  /** Without one, the element stands only where another spec names it. */
  readonly role?: Role<T>;
  /** Whether it may stand at the top level, where others refer to it by its `name`. */
  readonly global?: boolean;
  /** Whether it is built before the other top-level elements, because it changes how they are read. */
  readonly early?: boolean;
  /** Read in this order. An attribute or child that no field takes is an error. */
  readonly fields: F;
  readonly errors?: readonly ErrorType[];
  /** Builds, and connects to nothing. Throws `ConfigError` for settings that do not go together. */
  create(settings: Settings<F>, context: BuildContext): T;
}

export interface ElementSpec<T> extends ElementDefinition<Fields, T> {
  /** Why the element, and all inside it, has no effect here. */
  readonly inert?: string;
  /** Why the element is not supported, and what to do instead. */
  readonly refused?: string;
}

/** The one declaration of an element. Its validation, settings type and reference page all come from this. */
export function defineElement<F extends Fields, T>(definition: ElementDefinition<F, T>): ElementSpec<T> {
  return definition as ElementSpec<T>;
}

/** An element that is accepted, and does nothing, wherever it is listed among a namespace's elements. */
export function inertElement(name: string, reason: string): ElementSpec<undefined> {
  return { name, summary: reason, inert: reason, fields: {}, create: () => undefined };
}

export function refusedElement(name: string, advice: string): ElementSpec<undefined> {
  return { name, summary: advice, refused: advice, fields: {}, create: () => undefined };
}

/** A problem with an app's configuration. It is reported at the element, or at `field` if that is given. */
export class ConfigError extends Error {
  override name = 'ConfigError';
  readonly field: string | undefined;
  readonly code: string;

  constructor(message: string, options: { readonly field?: string; readonly code?: string } = {}) {
    super(message);
    this.field = options.field;
    this.code = options.code ?? 'invalid-value';
  }
}
