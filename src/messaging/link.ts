import { CoreErrors } from '../engine/error-type.ts';
import { MuleError } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import { type Reconnection, reconnecting } from '../engine/spec/reconnection.ts';
import type { MaybePromise } from '../values/maybe-promise.ts';

export interface Connection {
  readonly isOpen: boolean;
  close(): Promise<void>;
}

/** With `failsDeployment`, the app does not start until it has connected. */
export function connectAtStart(
  connect: () => unknown,
  reconnection: Reconnection | undefined,
  runtime: Runtime,
): void {
  if (!reconnection?.failsDeployment) return;
  const { strategy } = reconnection;
  runtime.onStart(async () => {
    await (strategy ? reconnecting(strategy, runtime, connect) : connect());
  });
}

/** A configuration's one connection: made on first use, and again on the first use after it is lost. */
export class Link<C extends Connection> {
  private readonly connect: () => Promise<C>;
  private current: C | undefined = undefined;
  private connecting: Promise<C> | undefined = undefined;
  private isClosed = false;

  constructor(connect: () => Promise<C>, reconnection: Reconnection | undefined, runtime: Runtime) {
    this.connect = connect;
    connectAtStart(() => this.get(), reconnection, runtime);
    // First in the list is last to run, after the listeners that use the connection.
    runtime.stopHooks.unshift(() => this.close());
  }

  get(): MaybePromise<C> {
    if (this.current?.isOpen) return this.current;
    this.connecting ??= this.open().finally(() => {
      this.connecting = undefined;
    });
    return this.connecting;
  }

  private async open(): Promise<C> {
    if (!this.isClosed) this.current = await this.connect();
    if (!this.isClosed) return this.current!;
    await this.close();
    throw new MuleError(CoreErrors.CONNECTIVITY, 'The app has stopped');
  }

  private async close(): Promise<void> {
    this.isClosed = true;
    if (this.current?.isOpen) await this.current.close();
  }
}
