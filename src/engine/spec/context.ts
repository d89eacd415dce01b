import type { Data } from '../../values/value.ts';
import type { Expression } from '../expression.ts';
import type { Location, Site } from '../location.ts';
import type { Step } from '../processor.ts';
import type { Runtime } from '../runtime.ts';
import type { Accepted, Role } from './element.ts';

/** The app's files and properties. */
export interface ProjectFiles {
  readonly name: string;
  readonly muleVersion: 3 | 4;
  /** A file on the app's class path, such as `dwl/order.dwl`. */
  resource(path: string): Uint8Array | undefined;
  property(name: string): string | undefined;
  /** An absolute local path: after `--map-path`, and relative to `base` or else the project's folder. */
  localPath(path: string, base?: string): string;
}

/** What an element's `create`, and the types of its fields, can ask of the app being loaded. */
export interface BuildContext {
  readonly runtime: Runtime;
  readonly project: ProjectFiles;
  readonly site: Site;
  /** The top-level element with this name, built on demand. Throws if it is missing or of another role. */
  global<T>(role: Role<T>, name: string): T;
  /** The same for elements that may refer to each other, as flows do. Call the result only at run time. */
  lateGlobal<T>(role: Role<T>, name: string): () => T;
  /** Every top-level element of a role, for an attribute that may be left out when there is just one. */
  globals<T>(role: Role<T>): T[];
  /** A hazard that does not stop the app. The message includes the remedy. */
  warn(code: string, message: string): void;
}

/** The text of an attribute or element, with its placeholders filled in. */
export interface RawText {
  readonly text: string;
  readonly location: Location;
  /** Whether it still holds a placeholder that only a deployment can fill, which `check` allows. */
  readonly unresolved: boolean;
}

export interface TextContext extends BuildContext {
  /** Compiles text that is literal, or holds `#[…]`, in the app's expression language. `show` writes the parts of a mixture. */
  template(text: string, show?: (data: Data) => string): Expression;
  /** Compiles a whole DataWeave script. `resource` is its path, if it is not written in place. */
  script(text: string, resource?: string): Expression;
}

/** How a field gets at its element. Whatever it takes is no longer reported as unknown. */
export interface ElementReader {
  readonly context: BuildContext;
  attribute(name: string): RawText | undefined;
  /** With its placeholders left in. */
  unfilledAttribute(name: string): string | undefined;
  ownText(): RawText | undefined;
  childText(element: string): RawText | undefined;
  /** Builds the matching children that no earlier field has taken. */
  children<T>(accepts: Accepted<T>, most?: number): T[];
  /** Builds the processors among the children. */
  steps(): Step[];
  /** Runs `parse`, and reports what it throws at the text's place. */
  parse<T>(raw: RawText, parse: (text: string, context: TextContext) => T): T;
}
