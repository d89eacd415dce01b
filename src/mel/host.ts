import type { Source } from '../dataweave/syntax/source.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';
import type { DwObject } from '../values/object.ts';
import type { Data } from '../values/value.ts';
import type { Definition } from './syntax/tree.ts';

export type ScopeName =
  'invocation' | 'session' | 'record' | 'inbound' | 'outbound' | 'inboundAttachments' | 'outboundAttachments';

export interface MelEvent {
  payload: Data;
}

/** The objects that describe an event and its app, other than those that MEL builds itself. */
export type ContextName = 'app' | 'mule' | 'flow' | 'exception' | 'id';

export interface MelFunction {
  readonly minArguments: number;
  readonly maxArguments: number;
  /** Only a function that says so may return a promise. */
  readonly waits?: boolean;
  /** Called at load with the first argument, if that is literal text, so that a fault in it is found early. */
  prepare?(first: string): unknown;
  call(event: MelEvent, args: readonly Data[], host: MelHost): MaybePromise<Data>;
}

/** What an app's `<expression-language>` and namespace manager declare. */
export class MelSettings {
  autoResolveVariables = true;
  readonly functions = new Map<string, { readonly definition: Definition; readonly source: Source }>();
  /** Full class names, by the name that an expression uses. */
  readonly imports = new Map<string, string>();
  /** The text of the expression that each alias stands for. */
  readonly aliases = new Map<string, string>();
  readonly namespaces = new Map<string, string>();
  /** Whether any expression changes a map or list in place, so that none may be shared between events. */
  editsInPlace = false;
  /** Whether the map or list may be the payload, and so an item of a collection that is being walked. */
  editsPayload = false;
}

/** What expressions need from the engine. */
export interface MelHost {
  readonly settings: MelSettings;
  readonly functions: Map<string, MelFunction>;
  get(event: MelEvent, scope: ScopeName, name: string): Data | undefined;
  /** `undefined` removes the name. */
  set(event: MelEvent, scope: ScopeName, name: string, data: Data | undefined): void;
  all(event: MelEvent, scope: ScopeName): DwObject;
  context(event: MelEvent, name: ContextName): Data;
  resource(path: string): Uint8Array | undefined;
  property(name: string): string | undefined;
  /** Where `System.out` writes. */
  print(line: string): void;
}

export type Evaluate = (event: MelEvent) => MaybePromise<Data>;
