import { createRequire } from 'node:module';

/** A driver that the user installs, either beside Hinny or in the folder that it is run from. */
export function optionalDriver<Driver>(name: string, installAs: string): Driver {
  const require = createRequire(import.meta.url);
  let path: string;
  try {
    path = require.resolve(name, { paths: [process.cwd(), import.meta.dirname] });
  } catch (cause) {
    throw new Error(
      `its driver is not installed. Run "npm install ${installAs}" in the folder that Hinny runs in`,
      { cause },
    );
  }
  return require(path) as Driver;
}
