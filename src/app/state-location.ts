import { join } from 'node:path';
import { type Layout, locate } from '../project/files/layout.ts';

const POM = /^META-INF\/maven\/.+\/pom\.xml$/;
/** The parts of a POM that name other artifacts. */
const OTHER_ARTIFACTS =
  /<!--.*?-->|<(parent|dependencyManagement|dependencies|build|profiles|reporting|distributionManagement)\b.*?<\/\1>/gs;
const VERSION_SUFFIX = /-\d+\.\d+.*$/;

/** `given` is what `--state` says. It reads none of the app's configuration. */
export function stateLocation(app: string, given: string | undefined): string {
  return given ?? join(locate(app).home, '.hinny');
}

/**
 * What keeps an app's state apart from others' in a database. It has to be the same for every version of the
 * app, wherever a node keeps it, packaged or not: so it is the Maven artifact's name where there is one.
 */
export function stateName({ name, tree, onlyConfig }: Layout): string {
  if (onlyConfig !== undefined) return name;
  const path = tree.list('META-INF/maven', true).find((file) => POM.test(file)) ?? 'pom.xml';
  const pom = new TextDecoder().decode(tree.read(path)).replace(OTHER_ARTIFACTS, '');
  return /<artifactId>\s*([^<\s$]+)\s*</.exec(pom)?.[1] ?? name.replace(VERSION_SUFFIX, '');
}
