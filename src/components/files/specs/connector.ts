import type { MuleEvent } from '../../../engine/event.ts';
import type { Dynamic } from '../../../engine/expression.ts';
import type { BuildContext } from '../../../engine/spec/context.ts';
import {
  ConfigError,
  defineElement,
  defineRole,
  type ElementSpec,
  type Field,
  type Role,
} from '../../../engine/spec/element.ts';
import { blankEvent, evaluating } from '../../../engine/spec/evaluating.ts';
import { child, optional } from '../../../engine/spec/fields.ts';
import {
  type Reconnection,
  type ReconnectStrategy,
  reconnecting,
} from '../../../engine/spec/reconnection.ts';
import { ref } from '../../../engine/spec/types.ts';
import type { MaybePromise } from '../../../values/maybe-promise.ts';
import type { FileErrors } from '../engine/errors.ts';
import type { Volume } from '../engine/volume.ts';
import { SIZE_CHECK_FIELDS, type SizeCheckSettings, UNUSED_ENCODING } from './settings.ts';

export interface Connection {
  /** Its attributes may be expressions, so each event may have a volume of its own. */
  volume(event: MuleEvent): MaybePromise<Volume>;
  /** Whether it needs no event, and so can be tried at start. */
  readonly isFixed: boolean;
  readonly reconnection: Reconnection | undefined;
}

export interface FileConfig {
  volume(event: MuleEvent): MaybePromise<Volume>;
  readonly sizeCheck: Dynamic<SizeCheckSettings>;
  readonly reconnect: ReconnectStrategy | undefined;
}

/** What sets File, FTP, FTPS and SFTP apart in Mule 4. */
export interface Connector {
  readonly prefix: string;
  readonly errors: FileErrors;
  readonly connection: ElementSpec<Connection>;
  /** For the local disk, which needs no configuration. */
  readonly defaultConnection?: (context: BuildContext) => Connection;
  /** From this major version of the connector on, `list` gives paths instead of contents. */
  readonly listsPathsFrom?: number;
}

export interface ConfigParts {
  readonly element: ElementSpec<FileConfig>;
  /** For `config-ref`. */
  readonly reference: Field<FileConfig>;
}

export function defineConfig(connector: Connector): ConfigParts {
  const { prefix, defaultConnection } = connector;
  const role: Role<FileConfig> = defineRole(`${prefix}:config`);
  const element = defineElement({
    name: `${prefix}:config`,
    summary: 'A connection, and defaults for the operations that use it.',
    role,
    global: true,
    fields: {
      ...SIZE_CHECK_FIELDS,
      defaultWriteEncoding: UNUSED_ENCODING,
      connection: child(connector.connection),
    },
    create({ connection: written, ...sizeCheck }, context): FileConfig {
      const connection = written ?? defaultConnection?.(context);
      if (!connection) {
        throw new ConfigError(`<${prefix}:config> needs <${prefix}:connection>`, { code: 'missing-value' });
      }
      if (connection.reconnection?.failsDeployment && connection.isFixed) testAtStart(connection, context);
      const reconnect = connection.reconnection?.strategy;
      return { volume: connection.volume, sizeCheck: evaluating(sizeCheck), reconnect };
    },
  });

  const named = optional(ref(role));
  const reference: Field<FileConfig> = {
    description: named.description,
    read(reader, key) {
      const config = named.read(reader, key);
      if (config) return config;
      if (!defaultConnection) {
        throw new ConfigError(`<${reader.context.site.element}> needs "${key}"`, { code: 'missing-value' });
      }
      const { volume } = defaultConnection(reader.context);
      return { volume, sizeCheck: evaluating({}), reconnect: undefined };
    },
  };
  return { element, reference };
}

function testAtStart({ volume, reconnection }: Connection, { runtime }: BuildContext): void {
  const test = async (): Promise<void> => (await volume(blankEvent())).checkWorkingDir();
  runtime.onStart(() =>
    reconnection?.strategy ? reconnecting(reconnection.strategy, runtime, test) : test(),
  );
}
