import type { Secrets } from '../engine/settings/secrets.ts';
import type { Diagnostic } from '../project/diagnostics.ts';
import { decodeXml } from '../project/files/xml-tree.ts';
import type { Project } from '../project/load-project.ts';

const EXCERPT_WIDTH = 100;
/** An element that could not be built has not registered its secrets, so these are masked by name. */
const SECRET_ATTRIBUTE =
  /((?:passw\w*|passphrase|secret|token|\bkey|[a-z]Key)["']?\s*=\s*)("[^"]*"|'[^']*')/gi;

/** The same for a property, whose name is one attribute and whose value is the next. */
const SECRET_PROPERTY =
  /(\b(?:name|key)\s*=\s*["'][\w.-]*(?:passw|passphrase|pwd|secret|token|[.a-z]key)[\w.-]*["']\s+value\s*=\s*)("[^"]*"|'[^']*')/gi;

export function formatDiagnostics(
  diagnostics: readonly Diagnostic[],
  project: Project,
  secrets: Secrets,
): string {
  const sourceLine = lineReader(project, secrets);
  return diagnostics
    .map(({ severity, file, line, column, message }) => {
      const heading = `${file}:${line}:${column}: ${severity}: ${message}`;
      const text = /\.(xml|dwl)$/i.test(file) ? sourceLine(file, line) : undefined;
      return text === undefined ? heading : `${heading}\n${excerpt(text, line, column)}`;
    })
    .join('\n\n');
}

/** Gives the lines of the app's files, with secrets masked. */
export function lineReader(
  { sources }: Project,
  secrets: Secrets,
): (file: string, line: number) => string | undefined {
  const linesByFile = new Map<string, string[]>();
  return (file, line) => {
    const bytes = sources.get(file);
    if (bytes && !linesByFile.has(file)) linesByFile.set(file, decodeXml(bytes).split('\n'));
    const text = linesByFile.get(file)?.[line - 1];
    return (
      text && secrets.mask(text.replace(SECRET_PROPERTY, maskedValue).replace(SECRET_ATTRIBUTE, maskedValue))
    );
  };
}

/** It keeps the length, so that columns still match. */
function maskedValue(whole: string, name: string, quoted: string): string {
  return quoted.includes('${') ? whole : `${name}"${'*'.repeat(quoted.length - 2)}"`;
}

function excerpt(text: string, line: number, column: number): string {
  const indent = text.length - text.trimStart().length;
  const start = Math.max(column - EXCERPT_WIDTH / 2, Math.min(indent, column - 1));
  const before = `  ${line} | ${start > indent ? '…' : ''}`;
  const shown = text.slice(start, start + EXCERPT_WIDTH).replaceAll('\t', ' ');
  const after = start + EXCERPT_WIDTH < text.length ? '…' : '';
  return `${before}${shown}${after}\n${' '.repeat(before.length + column - 1 - start)}^`;
}
