export type { FailedItemSummary } from '../engine/failed/failed-list.ts';
export type { LifeCycleEvents } from '../engine/life-cycle.ts';
export type { LogEntry, LogLevel } from '../engine/log.ts';
export { MuleError } from '../engine/mule-error.ts';
export type { Diagnostic } from '../project/diagnostics.ts';
export type { App, StartOptions } from './app.ts';
export {
  type AppOptions,
  type CheckOptions,
  type CheckResult,
  checkApp,
  InvalidApp,
  loadApp,
} from './load.ts';
export {
  type Connector,
  type ConnectorConfig,
  type ConnectorMessage,
  type ConnectorOperation,
  type ConnectorSettings,
  type ConnectorSource,
  defineConnector,
  type OperationInput,
  type PollInput,
  type PollResult,
  type SourceInput,
} from './plugins/connector.ts';
export type { RunSummary } from './summary.ts';
export type { FlowResult, TriggerInput } from './trigger.ts';
