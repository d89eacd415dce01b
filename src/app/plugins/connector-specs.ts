// Turns a user's connector into the same element specs that built-in components have.
import { CoreErrors, ErrorType } from '../../engine/error-type.ts';
import type { MuleEvent } from '../../engine/event.ts';
import type { Expression } from '../../engine/expression.ts';
import { MuleError, messageOf } from '../../engine/mule-error.ts';
import type { Source } from '../../engine/source.ts';
import type { BuildContext } from '../../engine/spec/context.ts';
import {
  defineElement,
  defineRole,
  type ElementSpec,
  type Fields,
  type Role,
  type Settings,
} from '../../engine/spec/element.ts';
import { blankEvent } from '../../engine/spec/evaluating.ts';
import { child, optional, requiredChild } from '../../engine/spec/fields.ts';
import { defineOperation } from '../../engine/spec/operation.ts';
import { SOURCE } from '../../engine/spec/roles.ts';
import { expression, ref } from '../../engine/spec/types.ts';
import { toJs } from '../../formats/index.ts';
import { pollingSource } from '../../polling/poller.ts';
import { SCHEDULING_STRATEGY } from '../../polling/scheduling-strategy.ts';
import { isSecretName } from '../masking/secret-names.ts';
import { FlowResult, messageFrom } from '../trigger.ts';
import type {
  Connector,
  ConnectorConfig,
  ConnectorOperation,
  ConnectorSettings,
  PollingSource,
  PushingSource,
} from './connector.ts';
import { pagesOf } from './polled-pages.ts';
import { PushedMessages } from './pushed-messages.ts';

type Connect = () => Promise<unknown>;

export function specsOf(connector: Connector): ElementSpec<unknown>[] {
  const specs = new ConnectorSpecs(connector);
  return [
    ...(connector.config ? [specs.config(connector.config)] : []),
    ...Object.entries(connector.operations ?? {}).map(([name, operation]) =>
      specs.operation(name, operation),
    ),
    ...Object.entries(connector.sources ?? {}).map(([name, source]) =>
      'poll' in source ? specs.pollingSource(name, source) : specs.pushingSource(name, source),
    ),
  ];
}

class ConnectorSpecs {
  private readonly prefix: string;
  private readonly hasConfig: boolean;
  private readonly role: Role<Connect>;

  constructor({ prefix, config }: Connector) {
    this.prefix = prefix;
    this.hasConfig = config !== undefined;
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
          const values: ConnectorSettings = Object.assign({}, ...(await Promise.all(given)));
          for (const [name, value] of Object.entries(values)) {
            if (typeof value === 'string' && isSecretName(name)) runtime.secrets.add(value);
          }
          const opened = await config.open(values);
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
      fields: this.connectedFields(operation.settings),
      create: (written, context) => {
        const inputFor = this.inputs(operation.settings, written, context);
        return async (event) => {
          const input = Object.assign(new FlowResult(event), await inputFor(event));
          const result = await this.calling(() => operation.run(input));
          return result && messageFrom(result);
        };
      },
    });
  }

  pushingSource(name: string, source: PushingSource<unknown>): ElementSpec<Source> {
    return defineElement({
      ...this.named(name),
      role: SOURCE,
      fields: this.connectedFields(source.settings),
      create: (written, context) => {
        const inputFor = this.inputs(source.settings, written, context);
        return new PushedMessages(context.runtime, context.site.element, (emit) =>
          this.calling(async () => source.start({ ...(await inputFor(blankEvent())), emit })),
        );
      },
    });
  }

  pollingSource(name: string, source: PollingSource<unknown>): ElementSpec<Source> {
    return defineElement({
      ...this.named(name),
      role: SOURCE,
      fields: { ...this.connectedFields(source.settings), '#schedule': requiredChild(SCHEDULING_STRATEGY) },
      create: (written, context) => {
        const inputFor = this.inputs(source.settings, written, context);
        const pages = pagesOf((mark) =>
          this.calling(async () => source.poll({ ...(await inputFor(blankEvent())), mark })),
        );
        return pollingSource(pages, written['#schedule'], context.runtime);
      },
    });
  }

  private connectedFields(names: readonly string[] | undefined): Fields {
    return { ...this.fieldsOf(names), 'config-ref': optional(ref(this.role)) };
  }

  /** What every function of a plug-in is given. */
  private inputs(
    names: readonly string[] | undefined,
    written: Settings<Fields>,
    context: BuildContext,
  ): (event: MuleEvent) => Promise<{ settings: ConnectorSettings; connection: unknown }> {
    const connect = written['config-ref'] as Connect | undefined;
    if (this.hasConfig && !connect) {
      context.warn(
        'no-connection',
        'The plug-in gets no connection here. If it needs one, add a "config-ref".',
      );
    }
    return async (event) => ({
      settings: await valuesOf(names, written, event),
      connection: await connect?.(),
    });
  }

  private async calling<T>(plugIn: () => T | Promise<T>): Promise<T> {
    try {
      return await plugIn();
    } catch (error) {
      throw this.errorOf(error, 'ERROR');
    }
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
