import type { NativeModule } from '../runtime/native.ts';
import { CORE } from './core/index.ts';
import { arraysModule } from './modules/arrays.ts';
import { assertsModule } from './modules/asserts.ts';
import { binariesModule } from './modules/binaries.ts';
import { coercionsModule } from './modules/coercions.ts';
import { cryptoModule } from './modules/crypto.ts';
import { datesModule } from './modules/dates.ts';
import { diffModule } from './modules/diff.ts';
import { dtdModule } from './modules/dtd.ts';
import { mimeModule } from './modules/mime.ts';
import { multipartModule } from './modules/multipart.ts';
import { mathModule, numbersModule } from './modules/numbers.ts';
import { objectsModule } from './modules/objects.ts';
import { periodsModule } from './modules/periods.ts';
import { runtimeModule } from './modules/runtime.ts';
import { stringsModule } from './modules/strings.ts';
import { systemModule } from './modules/system.ts';
import { timerModule } from './modules/timer.ts';
import { treeModule } from './modules/tree.ts';
import { typesModule } from './modules/types.ts';
import { urlModule } from './modules/url.ts';
import { valuesModule } from './modules/values.ts';

const BUILDERS = new Map<string, () => NativeModule>([
  ['dw::Core', () => CORE],
  ['dw::Crypto', cryptoModule],
  ['dw::Runtime', runtimeModule],
  ['dw::System', systemModule],
  ['dw::core::Arrays', arraysModule],
  ['dw::core::Binaries', binariesModule],
  ['dw::core::Dates', datesModule],
  ['dw::core::Numbers', numbersModule],
  ['dw::core::Objects', objectsModule],
  ['dw::core::Periods', periodsModule],
  ['dw::core::Strings', stringsModule],
  ['dw::core::Types', typesModule],
  ['dw::core::URL', urlModule],
  ['dw::module::Mime', mimeModule],
  ['dw::module::Multipart', multipartModule],
  ['dw::test::Asserts', assertsModule],
  ['dw::util::Coercions', coercionsModule],
  ['dw::util::Diff', diffModule],
  ['dw::util::Math', mathModule],
  ['dw::util::Timer', timerModule],
  ['dw::util::Tree', treeModule],
  ['dw::util::Values', valuesModule],
  ['dw::xml::Dtd', dtdModule],
]);

const built = new Map<string, NativeModule | undefined>();

/** The standard library by module name. Every script sees `dw::Core`; the rest are built when first imported. */
export const LIBRARY: Pick<ReadonlyMap<string, NativeModule>, 'get' | 'has' | 'keys'> = {
  has: (name) => BUILDERS.has(name),
  keys: () => BUILDERS.keys(),
  get(name) {
    if (BUILDERS.has(name) && !built.has(name)) built.set(name, BUILDERS.get(name)!());
    return built.get(name);
  },
};
