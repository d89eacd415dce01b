// What the main thread and the transform worker say to each other.
import type { MessagePort } from 'node:worker_threads';
import type { CompileOptions, HostFunction } from '../script.ts';
import type { ScriptPosition } from '../script-error.ts';
import type { FileHandle, Parcel } from './parcel.ts';

export interface WorkerData {
  /** Answers arrive here, and are counted in shared memory, so that the worker can wait for one synchronously. */
  readonly answers: MessagePort;
  readonly answered: Int32Array;
}

export interface Task extends Omit<CompileOptions, 'host'> {
  readonly scriptId: number;
  readonly source: string;
  readonly method: 'run' | 'evaluate' | 'evaluateTyped';
}

export interface InputData {
  readonly parcel: Parcel;
  /** The same for each use of one large document, so that it is parsed once. */
  readonly documentId: number | undefined;
}

/** What a running script may ask of the main thread. */
export interface Services {
  binding(name: string): InputData;
  variable(name: string): InputData | undefined;
  resource(path: string): Uint8Array | undefined;
  signature(name: string): Omit<HostFunction, 'call'> | undefined;
  call(name: string, args: Parcel): Parcel;
  log(line: string): void;
  /** A file for large results, which outlives the worker. */
  outbox(): FileHandle;
}

export interface Question {
  readonly service: keyof Services;
  readonly args: readonly unknown[];
}

/** Null if the service failed. */
export type Answer = { readonly value: unknown } | null;

export interface Failure {
  readonly code: string;
  readonly reason: string;
  readonly position: ScriptPosition | undefined;
  /** Of the `RuntimeError` behind it. */
  readonly kind: string | undefined;
}

export type Outcome =
  | { readonly result: Parcel; readonly mediaType: string | undefined }
  | { readonly failure: Failure }
  | { readonly declined: true };

export type WorkerMessage = { readonly job: number } & (
  | { readonly question: Question }
  | { readonly outcome: Outcome }
);
