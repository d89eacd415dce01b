// Turns a user's connector into the same element specs that built-in components have.
import { backOffDelay } from '../engine/concurrency/back-off.ts';
import { CoreErrors, ErrorType } from '../engine/error-type.ts';
import type { MuleEvent } from '../engine/event.ts';
import type { Expression } from '../engine/expression.ts';
import type { Flow } from '../engine/flow.ts';
import { MuleError, messageOf } from '../engine/mule-error.ts';
import type { Runtime } from '../engine/runtime.ts';
import type { Source } from '../engine/source.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  type Fields,
  type Role,
  type Settings,
} from '../engine/spec/element.ts';
import { blankEvent } from '../engine/spec/evaluating.ts';
import { child, optional } from '../engine/spec/fields.ts';
import { defineOperation } from '../engine/spec/operation.ts';
import { SOURCE } from '../engine/spec/roles.ts';
import { expression, ref } from '../engine/spec/types.ts';
import { toJs } from '../formats/index.ts';
import type {
  Connector,
  ConnectorConfig,
  ConnectorOperation,
  ConnectorSettings,
  ConnectorSource,
  SourceInput,
} from './connector.ts';
import { eventFor, FlowResult, messageFrom } from './trigger.ts';

type Connect = () => Promise<unknown>;

export function specsOf(connector: Connector): ElementSpec<unknown>[] {
  const specs = new ConnectorSpecs(connector.prefix);
  return [
    ...(connector.config ? [specs.config(connector.config)] : []),
    ...Object.entries(connector.operations ?? {}).map(([name, operation]) =>
      specs.operation(name, operation),
    ),
    ...Object.entries(connector.sources ?? {}).map(([name, source]) => specs.source(name, source)),
  ];
}

class ConnectorSpecs {
  private readonly prefix: string;
  private readonly role: Role<Connect>;

  constructor(prefix: string) {
    this.prefix = prefix;
    this.role = defineRole(`${prefix} configuration`);
  }

  config(config: ConnectorConfig<unknown>): ElementSpec<Connect> {
    const fields = this.fieldsOf(config.settings);
    const connection = defineElement({
      ...this.named(config.connection ?? 'connection'),
      fields,
      create: (settings) => settings,
    });
    return defineElement({
      ...this.named(config.name ?? 'config'),
      role: this.role,
      global: true,
      fields: { ...fields, '#connection': child(connection) },
      create: (settings, { runtime }) => {
        let opening: Promise<unknown> | undefined;
        const open = async (): Promise<unknown> => {
          const given = [settings, settings['#connection'] ?? {}].map((part) =>
            valuesOf(config.settings, part, blankEvent()),
          );
          const opened = await config.open(Object.assign({}, ...(await Promise.all(given))));
          runtime.onStop(async () => void (await config.close?.(opened)));
          return opened;
        };
        return () => {
          opening ??= open().catch((error) => {
            opening = undefined;
            throw this.errorOf(error, 'CONNECTIVITY');
          });
          return opening;
        };
      },
    });
  }

  operation(name: string, operation: ConnectorOperation<unknown>): ElementSpec<unknown> {
    return defineOperation({
      ...this.named(name),
      fields: { ...this.fieldsOf(operation.settings), 'config-ref': optional(ref(this.role)) },
      create: (written) => async (event) => {
        const settings = await valuesOf(operation.settings, written, event);
        const input = Object.assign(new FlowResult(event), {
          settings,
          connection: await written['config-ref']?.(),
        });
        try {
          const result = await operation.run(input);
          return result && messageFrom(result);
        } catch (error) {
          throw this.errorOf(error, 'ERROR');
        }
      },
    });
  }

  source(name: string, source: ConnectorSource<unknown>): ElementSpec<Source> {
    return defineElement({
      ...this.named(name),
      role: SOURCE,
      fields: { ...this.fieldsOf(source.settings), 'config-ref': optional(ref(this.role)) },
      create: (written, { runtime }) =>
        restartingSource(runtime, async (emit) => {
          const settings = await valuesOf(source.settings, written, blankEvent());
          return source.start({ settings, connection: await written['config-ref']?.(), emit });
        }),
    });
  }

  private named(name: string): { name: string; summary: string } {
    return { name: this.prefix === 'core' ? name : `${this.prefix}:${name}`, summary: 'From a plug-in.' };
  }

  private fieldsOf(names: readonly string[] = []): Fields {
    return Object.fromEntries(
      names.map((name) => [name, optional(expression, { in: this.named(name).name })]),
    );
  }

  private errorOf(error: unknown, fallback: string): MuleError {
    if (error instanceof MuleError) return error;
    const given = (error as { type?: unknown } | null)?.type;
    const identifier = typeof given === 'string' ? given.toUpperCase() : fallback;
    const parent = identifier === 'CONNECTIVITY' ? CoreErrors.CONNECTIVITY : CoreErrors.ANY;
    return new MuleError(new ErrorType(this.prefix.toUpperCase(), identifier, parent), messageOf(error), {
      cause: error,
    });
  }
}

async function valuesOf(
  names: readonly string[] = [],
  written: Settings<Fields>,
  event: MuleEvent,
): Promise<ConnectorSettings> {
  const values: Record<string, unknown> = {};
  for (const name of names) {
    const setting = written[name] as Expression | undefined;
    if (setting) values[name] = toJs(await setting.evaluate(event));
  }
  return values;
}

/** A source that cannot start is tried again with back-off, as the built-in ones are. */
function restartingSource(
  runtime: Runtime,
  begin: (emit: SourceInput<unknown>['emit']) => Promise<() => unknown>,
): Source {
  let stopped = new AbortController();
  let starting: Promise<(() => unknown) | undefined> | undefined;

  async function keepStarting(flow: Flow, signal: AbortSignal): Promise<(() => unknown) | undefined> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return await begin(async (message) => flow.process(eventFor(flow, message)));
      } catch (error) {
        runtime.reportFault(error, flow.name);
        if (runtime.once) break;
        await runtime.clock.sleep(backOffDelay(failures), signal);
      }
    }
    return undefined;
  }

  return {
    async start(flow) {
      stopped = new AbortController();
      starting = keepStarting(flow, stopped.signal);
      if (runtime.once) await starting;
    },
    async stop() {
      stopped.abort();
      await (await starting)?.();
    },
  };
}
