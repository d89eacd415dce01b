// What the JSON API answers with. The page imports these types, and nothing else of the server.
import type { BatchInstanceReport } from '../app/state-actions/batches.ts';
import type { ListedFailure, ShownFailure } from '../app/state-actions/failed.ts';
import type { FailedCounts, FailureGroup, NodeReport, QueueReport } from '../app/state-actions/status.ts';
import type { StoreEntry } from '../app/state-actions/stores.ts';
import type { WatermarkReport } from '../app/state-actions/watermarks.ts';
import type { Location } from '../engine/location.ts';

export type { BatchInstanceReport, FailureGroup, ListedFailure, StoreEntry, WatermarkReport };

/** Times that are numbers are in milliseconds since the epoch. */
export interface Overview {
  readonly app: string;
  readonly phase: 'starting' | 'running' | 'stopping';
  readonly now: number;
  /** When this version of the app was loaded. All counts start there. */
  readonly loadedAt: number;
  readonly memoryBytes: number;
  readonly sources: readonly SourceView[];
  /** Absent while the state cannot be reached. */
  readonly state: OverviewOfState | undefined;
}

export interface OverviewOfState {
  readonly failed: FailedCounts;
  readonly watermarks: readonly WatermarkReport[];
  readonly queued: number;
  readonly nodes: number;
}

export type Health = 'waiting' | 'running' | 'listening' | 'paused' | 'standby' | 'stalled' | 'failing';

export interface SourceView {
  readonly flow: string;
  readonly element: string;
  readonly health: Health;
  /** Why it is stalled or failing. */
  readonly reason: string | undefined;
  readonly isScheduled: boolean;
  readonly lastRunAt: number | undefined;
  readonly nextRunAt: number | undefined;
  readonly runs: number;
  readonly failures: number;
  /** Runs in each of the last seconds, oldest first. */
  readonly rates: readonly number[];
}

export interface Measures {
  readonly calls: number;
  readonly errors: number;
  readonly inFlight: number;
  readonly meanMs: number;
}

export interface DiagramNode {
  readonly id: number;
  /** A lane is a part of a scope, such as a `when` or a batch step. */
  readonly kind: 'source' | 'processor' | 'lane';
  readonly element: string;
  readonly label: string | undefined;
  /** Its most telling attribute. */
  readonly detail: string | undefined;
  readonly measures: Measures | undefined;
  readonly children: readonly DiagramNode[];
}

export interface FlowView {
  readonly name: string;
  readonly location: Location;
  readonly health: Health | undefined;
  /** The measures of the root are those of the runs that its source began. */
  readonly root: DiagramNode;
}

export interface Excerpt {
  readonly location: Location;
  readonly lines: readonly { readonly number: number; readonly text: string }[];
}

export interface ProcessorView {
  readonly excerpt: Excerpt;
  readonly lastError: { readonly text: string; readonly at: number } | undefined;
  /** The flow or job that it calls. */
  readonly callee: string | undefined;
}

export interface JobView {
  readonly name: string;
  /** Records finished in each of the last seconds, oldest first. */
  readonly rates: readonly number[];
  /** Newest first. */
  readonly instances: readonly BatchInstanceReport[];
}

export interface FailedFilter {
  readonly place?: string | undefined;
  readonly type?: string | undefined;
  readonly search?: string | undefined;
}

export interface FailedPage {
  /** Of the whole list, whatever the filter. */
  readonly groups: readonly FailureGroup[];
  readonly matching: number;
  /** How many of the matching items come before this page. */
  readonly newer: number;
  readonly newestId: string | undefined;
  /** Newest first. */
  readonly items: readonly ListedFailure[];
}

export interface FailureView extends ShownFailure {
  readonly excerpt: Excerpt | undefined;
}

export interface StateView {
  readonly watermarks: readonly WatermarkReport[];
  readonly stores: readonly { readonly name: string; readonly entries: number }[];
  readonly queues: readonly QueueReport[];
  readonly nodes: readonly NodeReport[];
  readonly thisNode: string;
}

export interface StorePage {
  readonly entries: readonly StoreEntry[];
  readonly hasMore: boolean;
}
