import { ConfigError } from '../../engine/spec/element.ts';
import { DwObject, EMPTY_OBJECT } from '../../values/object.ts';
import { Shape } from '../../values/shape.ts';

interface Route<Target> {
  readonly segments: readonly string[];
  /** `undefined` for any. */
  readonly methods: readonly string[] | undefined;
  readonly parameters: Shape;
  readonly target: Target;
}

interface Match<Target> {
  readonly target: Target;
  readonly uriParams: DwObject;
}

/** The HTTP status stands for no match. */
type Found<Target> = Match<Target> | 400 | 404 | 405;

/** Joins parts of a path with one slash between them, and one in front. */
export function joinPaths(...parts: string[]): string {
  return `/${parts.filter(Boolean).join('/')}`.replace(/\/{2,}/g, '/');
}

/** Finds the listener for a path. A literal segment wins over `{parameter}`, which wins over `*`. */
export class Router<Target> {
  private readonly routes: Route<Target>[] = [];
  private last: { method: string; path: string; found: Found<Target> } | undefined = undefined;

  add(path: string, methods: readonly string[] | undefined, target: Target): void {
    const segments = segmentsOf(path);
    const pattern = patternOf(segments);
    const clashes = (other: Route<Target>): boolean =>
      patternOf(other.segments) === pattern &&
      (methods && other.methods
        ? methods.some((method) => other.methods!.includes(method))
        : methods === other.methods);
    if (this.routes.some(clashes)) {
      throw new ConfigError(`Another listener on this port already takes ${path}`, { field: 'path' });
    }

    const parameters = Shape.of(segments.filter(isParameter).map((segment) => segment.slice(1, -1)));
    this.routes.push({ segments, methods, parameters, target });
    this.routes.sort((a, b) => compareRanks(rankOf(a), rankOf(b)));
  }

  find(method: string, path: string): Found<Target> {
    if (this.last?.path !== path || this.last.method !== method) {
      this.last = { method, path, found: this.search(method, path) };
    }
    return this.last.found;
  }

  private search(method: string, path: string): Found<Target> {
    const segments = decodedSegments(path);
    if (!segments) return 400;
    let status: 404 | 405 = 404;
    for (const route of this.routes) {
      if (!matches(route.segments, segments)) continue;
      if (!route.methods || route.methods.includes(method)) {
        return { target: route.target, uriParams: parametersOf(route, segments) };
      }
      status = 405;
    }
    return status;
  }
}

function segmentsOf(path: string): string[] {
  return path.split('/').filter((segment) => segment !== '');
}

function decodedSegments(path: string): string[] | undefined {
  try {
    return path.includes('%') ? segmentsOf(path).map(decodeURIComponent) : segmentsOf(path);
  } catch {
    return undefined;
  }
}

function isParameter(segment: string): boolean {
  return segment[0] === '{' && segment.endsWith('}');
}

function patternOf(segments: readonly string[]): string {
  return segments.map((segment) => (isParameter(segment) ? '{}' : segment)).join('/');
}

/** One digit for each segment, then one for the methods. The lowest text is tried first. */
function rankOf({ segments, methods }: Route<unknown>): string {
  const digits = segments.map((segment, index) => {
    if (segment === '*') return index === segments.length - 1 ? '5' : '4';
    return isParameter(segment) ? '3' : '2';
  });
  return `${digits.join('')}${methods ? '0' : '1'}`;
}

function compareRanks(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}

function matches(pattern: readonly string[], segments: readonly string[]): boolean {
  const takesRest = pattern.at(-1) === '*';
  if (takesRest ? segments.length < pattern.length - 1 : segments.length !== pattern.length) return false;
  return pattern.every((part, index) => part === segments[index] || part === '*' || isParameter(part));
}

function parametersOf(
  { segments: pattern, parameters }: Route<unknown>,
  segments: readonly string[],
): DwObject {
  if (parameters.names.length === 0) return EMPTY_OBJECT;
  return new DwObject(
    parameters,
    segments.filter((_, index) => isParameter(pattern[index] ?? '')),
  );
}
