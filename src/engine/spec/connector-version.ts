import { existsSync, readFileSync } from 'node:fs';
import type { ProjectFiles } from './context.ts';

/**
 * The major version of the connector that the app was built with: from its POM or, once packaged, its class
 * loader model. It is `undefined` if they do not say, as when a parent POM sets it.
 */
export function connectorVersion(project: ProjectFiles, prefix: string): number | undefined {
  const build = buildDescription(project);
  const sameDependency = '(?:(?!</dependency>)[^}])*?';
  const pattern = `mule-${prefix}-connector["<]${sameDependency}version(?:>|"\\s*:\\s*")\\s*([^<"]+)`;
  const version = new RegExp(pattern).exec(build)?.[1] ?? '';
  const property = /^\$\{(.+)\}/.exec(version)?.[1];
  return Number.parseInt(property ? (build.split(`<${property}>`)[1] ?? '') : version, 10) || undefined;
}

/** A packaged app lists its dependencies in JSON, and a project in its POM. */
function buildDescription(project: ProjectFiles): string {
  const model = project.resource('META-INF/mule-artifact/classloader-model.json');
  if (model) return Buffer.from(model).toString();
  const pom = project.localPath('pom.xml');
  return existsSync(pom) ? readFileSync(pom, 'utf8') : '';
}
