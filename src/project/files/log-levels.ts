import { LOG_LEVELS, type LogLevel, type LogLevels } from '../../engine/log.ts';
import type { Diagnostics } from '../diagnostics.ts';
import type { ClassPath } from './class-path.ts';
import { descendantsOf, MalformedXml, parseXml } from './xml-tree.ts';

/** Takes the levels from the app's `log4j2.xml`. Its appenders are not used: logs go to standard output. */
export function applyLog4jLevels(classPath: ClassPath, levels: LogLevels, diagnostics: Diagnostics): void {
  const resource = classPath.find('log4j2.xml');
  if (!resource) return;
  try {
    for (const { name, attributes } of descendantsOf(parseXml(resource))) {
      const level = logLevelNamed(attributes.get('level')?.text ?? '');
      const category = /root$/i.test(name) ? '' : attributes.get('name')?.text;
      if (level && category !== undefined && /(root|logger)$/i.test(name)) levels.set(category, level);
    }
  } catch (error) {
    if (!(error instanceof MalformedXml)) throw error;
    diagnostics.warn('malformed-xml', error.location, `${error.message} The default log levels apply.`);
  }
}

export function logLevelNamed(name: string): LogLevel | undefined {
  const spelling = name.toUpperCase();
  return spelling === 'ALL' ? 'TRACE' : LOG_LEVELS.find((level) => level === spelling);
}
