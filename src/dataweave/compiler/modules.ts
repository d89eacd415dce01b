// Modules: the library's, the host's and the app's own `.dwl` files.
import { didYouMean } from '../../values/did-you-mean.ts';
import { legacyLibrary } from '../legacy/library.ts';
import { LIBRARY } from '../library/index.ts';
import { NativeFunction, type NativeModule } from '../runtime/native.ts';
import { selectField } from '../runtime/select.ts';
import { CORE_TYPES, DwType } from '../runtime/types.ts';
import { parseDocument } from '../syntax/parse.ts';
import { Source } from '../syntax/source.ts';
import { type Document, LEGACY_MODULE } from '../syntax/tree.ts';
import { arrow, js, lines } from './code.ts';
import { declareAll, emitBlock } from './declarations.ts';
import type { Program } from './program.ts';
import { type Binding, type Module, Scope, type Unit } from './scope.ts';

const HOST_MODULES = new Set(['Mule', 'dw::Mule', 'Batch', 'dw::Batch', 'MunitTools', 'Munit']);

function nativeModule(members: NativeModule): Module {
  return {
    names: () => Object.keys(members),
    member(name) {
      if (!Object.hasOwn(members, name)) return undefined;
      const member = members[name]!;
      if (member instanceof NativeFunction) return { kind: 'native', name, native: member };
      return member instanceof DwType
        ? { kind: 'type', type: () => member }
        : { kind: 'constant', value: member };
    },
  };
}

function hostModule({ host }: Program, prefix: string): Module {
  return {
    names: () => [],
    member(name) {
      const found =
        host?.hostFunction(prefix + name) ?? (prefix === 'Mule::' ? host?.hostFunction(name) : undefined);
      return found && { kind: 'host', name, host: found };
    },
  };
}

const TYPES: NativeModule = Object.fromEntries(CORE_TYPES);

const CORE_MODULES = [TYPES, LIBRARY.get('dw::Core')!].map(nativeModule);

/** What every script sees with no import. */
export function rootScope(unit: Unit): Scope {
  const scope = new Scope(unit);
  const core = unit.version === 1 ? [nativeModule(legacyLibrary())] : CORE_MODULES;
  scope.opened.push(hostModule(unit.program, ''), ...core);
  return scope;
}

export function requireModule(scope: Scope, name: string, at: number): Module {
  const { program } = scope;
  if (name.startsWith('java!')) {
    const reason = `${name.slice(5).replaceAll('::', '.')} is Java, which Hinny does not run. Write this part in DataWeave`;
    throw scope.error('java-call', reason, at);
  }
  if (name.includes('!')) {
    const reason = `The module loader \`${name.split('!')[0]}!\` is not supported. Declare the types in a .dwl file`;
    throw scope.error('unknown-module', reason, at);
  }
  if (name === LEGACY_MODULE) return nativeModule(legacyLibrary());
  if (HOST_MODULES.has(name)) return hostModule(program, `${name.replace('dw::', '')}::`);
  if (name === 'dw::Core' || name === 'Core') return nativeModule({ ...TYPES, ...LIBRARY.get('dw::Core') });
  const native = LIBRARY.get(name);
  const module = native ? nativeModule(native) : (program.modules.get(name) ?? loadModule(program, name));
  if (module) return module;
  const hint = didYouMean(name, LIBRARY.keys()) || ` There is no ${pathOf(name)} among the app's resources.`;
  throw scope.error('unknown-module', `Unable to resolve module \`${name}\`.${hint}`, at);
}

function pathOf(name: string): string {
  return `${name.replaceAll('::', '/')}.dwl`;
}

/** Only the declarations that the script comes to use are compiled. */
function loadModule(program: Program, name: string): Module | undefined {
  const bytes = program.host?.resource(pathOf(name));
  if (bytes === undefined) return undefined;
  const source = Source.normalised(new TextDecoder().decode(bytes), pathOf(name));
  const document = parseDocument(source, 2);
  const scope = rootScope({ program, source, version: document.version }).child();
  let main: Binding | undefined;
  const module: Module = {
    names: () => [...scope.values.keys(), ...scope.types.keys()],
    member(member) {
      if (member !== 'main' || !document.body) return scope.values.get(member) ?? scope.types.get(member);
      main ??= mappingFunction(scope.parent!, document);
      return main;
    },
  };
  program.modules.set(name, module);
  declareAll(scope, document.declarations, program.preamble);
  return module;
}

/** A mapping's `main` takes an object with a field for each input. */
function mappingFunction(root: Scope, { declarations, body, inputs }: Document): Binding {
  const { program } = root;
  const name = program.name();
  const argument = program.name();
  const scope = root.child();
  let isCompiled = false;
  for (const input of ['payload', 'vars', 'attributes', ...inputs.keys()]) {
    scope.bind(input, js`(${program.call(selectField, argument, program.constant(input))} ?? null)`);
  }
  const read = (): typeof name => {
    if (isCompiled) return name;
    isCompiled = true;
    const statements = [js`${argument} ??= null;`, emitBlock(scope, declarations, body!)];
    const main = arrow([argument], lines(statements));
    program.preamble.push(js`const ${name} = ${main};`);
    return name;
  };
  return { kind: 'value', read };
}
