import type { ProjectFiles } from '../../engine/spec/context.ts';

const READ_OF_PROPERTY = /\bread\(\s*(?:Mule::)?p\(\s*(['"])([\w.:-]+)\1\s*\)\s*\)/g;
const BARE_TEXT = /^(?:[A-Z_]+(?::\d+)?|\d{4}-\d\d-\d\d[\w :.+-]*)$/;

/**
 * MuleSoft's templates take their first watermark from `read(p('name'))`, which runs the property as a script.
 * `read` runs no code here, since its input is usually data. A property is the app's own text, so it is put in
 * place at load. A bare timestamp, or a word such as YESTERDAY, stands for itself.
 */
export function withPropertyScripts(source: string, project: ProjectFiles): string {
  return source.replace(READ_OF_PROPERTY, (call, _, name: string) => {
    const value = project.property(name)?.trim();
    if (!value) return call;
    return BARE_TEXT.test(value) ? `"${value}"` : `(${value})`;
  });
}
