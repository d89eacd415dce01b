import type { ElementSpec } from '../../engine/spec/element.ts';
import { FILE } from './local/connector.ts';
import { type Connector, defineConfig } from './specs/connector.ts';
import { defineMatcher } from './specs/matcher.ts';
import { defineOperations } from './specs/operations.ts';

function elementsOf(connector: Connector): ElementSpec<unknown>[] {
  const parts = { connector, config: defineConfig(connector), matcher: defineMatcher(connector.prefix) };
  return [parts.config.element, parts.matcher.element, ...defineOperations(parts)];
}

export const elements: readonly ElementSpec<unknown>[] = [FILE].flatMap(elementsOf);
