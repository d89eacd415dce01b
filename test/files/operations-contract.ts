import { randomBytes } from 'node:crypto';
import { readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Site } from './site.ts';

const NAMES = '<set-payload value="#[payload map $.attributes.fileName]"/>';

/** What the operations do on every file system. */
export function operationsContract(newSite: () => Site) {
  function siteWith(files = {}, modified?: number) {
    const site = newSite();
    site.put(files, modified);
    return site;
  }

  describe('read', () => {
    test('gives the content, typed by its extension, and the attributes', async () => {
      const site = siteWith({ 'in/orders.csv': 'id,name\n1,Zoë\n' }, 1_700_000_000);
      const result = await site.run('<x:read path="in/orders.csv"/>');
      expect(result.payload).toEqual([{ id: '1', name: 'Zoë' }]);
      expect(result.attributes).toMatchObject({
        fileName: 'orders.csv',
        size: 15,
        regularFile: true,
        directory: false,
        symbolicLink: false,
      });
      expect(result.attributes.path).toMatch(/^\/.*\/in\/orders\.csv$/);
      const time = result.attributes[site.isLocal ? 'lastModifiedTime' : 'timestamp'];
      expect(Date.parse(time)).toBe(1_700_000_000_000);
    });

    test('honours the output type and encoding', async () => {
      const site = siteWith({ 'a.dat': Buffer.from('n;m\né;2\n', 'latin1') });
      const read = `<x:read path="a.dat" outputMimeType='application/csv; separator=";"' outputEncoding="ISO-8859-1"/>`;
      expect((await site.run(read)).payload).toEqual([{ n: 'é', m: '2' }]);
    });

    test.each([0, 1, 32_000, 64_000, 5_000_001])(
      'and write carry %i bytes exactly, even once the source is deleted',
      async (size) => {
        const bytes = randomBytes(size);
        const site = siteWith({ 'a.bin': bytes });
        await site.run('<x:read path="a.bin"/><x:delete path="a.bin"/><x:write path="b.bin"/>');
        expect(readFileSync(site.path('b.bin')).equals(bytes)).toBe(true);
      },
    );

    test('refuses a missing file and a folder', async () => {
      const site = siteWith({ 'in/': '' });
      expect(await site.failure('<x:read path="none.txt"/>')).toBe('ILLEGAL_PATH');
      expect(await site.failure('<x:read path="in"/>')).toBe('ILLEGAL_PATH');
    });
  });

  describe('write', () => {
    test('creates folders, replaces the content, and leaves the message alone', async () => {
      const site = siteWith();
      const result = await site.run(
        `<x:write path="a/b/c.json"/>
         <x:write path="a/b/c.json"><x:content>#[output application/json indent=false --- {n: 1}]</x:content></x:write>`,
        { payload: 'a much longer first content' },
      );
      expect(site.files()).toEqual({ 'a/b/c.json': '{"n": 1}' });
      expect(result.payload).toBe('a much longer first content');
    });

    test.each(['a b.txt', ' lead.txt', 'Grüße 日本.txt', '-l', 'a[1]?.txt', '50%;type=dir; x'])(
      'handles the name "%s"',
      async (name) => {
        const site = siteWith();
        const path = `${name}/${name}`;
        const result = await site.run(
          `<x:write path="#[vars.path]"/><x:list directoryPath="#[vars.name]"/>
         <set-payload value="#[payload map [$.attributes.fileName, sizeOf($.payload)]]"/>`,
          { payload: 'abc', vars: { path, name } },
        );
        expect(site.files()).toEqual({ [path]: 'abc' });
        expect(result.payload).toEqual([[name, 3]]);
      },
    );

    test('keeps the permissions of the file that it replaces', async () => {
      const site = siteWith({ 'a.txt': 'old' });
      site.restrict('a.txt', 0o600);
      await site.run('<x:write path="a.txt"/>', { payload: 'new' });
      expect(site.text('a.txt')).toBe('new');
      // Only FTP's optional SITE CHMOD could do it there, and then only after the upload.
      if (!site.prefix.startsWith('ftp')) expect(statSync(site.path('a.txt')).mode & 0o777).toBe(0o600);
    });

    test('a reader sees the old file or the new one, never a part', async () => {
      const size = 4_000_000;
      const site = siteWith({ 'a.bin': Buffer.alloc(size, 'a') });
      const sizes = new Set();
      const watcher = setInterval(() => sizes.add(statSync(site.path('a.bin')).size), 0);
      await site
        .run('<x:write path="a.bin"/>', { payload: Buffer.alloc(size + 1, 'b') })
        .finally(() => clearInterval(watcher));
      expect([...sizes.add(statSync(site.path('a.bin')).size)]).toEqual([size, size + 1]);
    });

    test('CREATE_NEW lets exactly one of several writers through', async () => {
      const site = siteWith();
      const { app } = await site.start('<flow name="main"><x:write path="a.txt" mode="CREATE_NEW"/></flow>');
      const results = await Promise.allSettled(
        ['1', '2', '3'].map((payload) => app.trigger('main', { payload })),
      );
      expect(results.map((result) => result.reason?.type.identifier)).toEqual([
        undefined,
        'FILE_ALREADY_EXISTS',
        'FILE_ALREADY_EXISTS',
      ]);
      expect(site.files()).toEqual({ 'a.txt': '1' });
    });

    test('concurrent appends do not interleave', async () => {
      const site = siteWith();
      const { app } = await site.start(
        '<flow name="main"><x:write path="out/log.txt" mode="APPEND" lock="true"/></flow>',
      );
      const lines = [...'abcdef'].map((letter, index) => `${letter.repeat(index % 2 ? 1_500_000 : 10)}\n`);
      await Promise.all(lines.map((payload) => app.trigger('main', { payload })));
      expect(site.text('out/log.txt') === lines.join('')).toBe(true);
    });

    test('refuses what cannot be written, and changes nothing', async () => {
      const site = siteWith({ 'in/a.txt': 'a' });
      const input = { payload: 'x' };
      expect(await site.failure('<x:write path="no/a.txt" createParentDirectories="false"/>', input)).toBe(
        'ILLEGAL_PATH',
      );
      expect(await site.failure('<x:write path="in"/>', input)).toBe('ILLEGAL_PATH');
      expect(await site.failure('<x:write path="in" mode="APPEND"/>', input)).toBe('ILLEGAL_PATH');
      expect(await site.failure('<x:write path="in/a.txt/b"/>', input)).toBe('ILLEGAL_PATH');
      expect(await site.failure('<x:write path="in/a.txt"/>', { payload: null })).toBe('ILLEGAL_CONTENT');
      expect(site.files()).toEqual({ 'in/a.txt': 'a' });
    });

    test('a denied permission names the file, and heals', async () => {
      const site = siteWith({ 'out/': '' });
      const { app } = await site.start('<flow name="main"><x:write path="out/a.txt"/></flow>');
      const write = () => site.unprivileged(() => app.trigger('main', { payload: 'x' }));
      const restore = site.restrict('out', 0o555);
      await expect(write()).rejects.toMatchObject({
        type: { identifier: 'ACCESS_DENIED' },
        message: expect.stringContaining('out/a.txt'),
      });
      restore();
      await write();
      expect(site.files()).toEqual({ 'out/a.txt': 'x' });
    });

    test('writes in place, with a warning, where the folder allows no new file', async () => {
      const site = siteWith({ 'out/a.txt': 'old' });
      const { app, logs } = await site.start('<flow name="main"><x:write path="out/a.txt"/></flow>');
      site.restrict('out', 0o555);
      await site.unprivileged(() => app.trigger('main', { payload: 'new' }));
      expect(site.files()).toEqual({ 'out/a.txt': 'new' });
      expect(logs.join()).toContain('written in place');
    });

    test('does not create a missing working directory', async () => {
      const site = siteWith();
      site.connection = site.connection.replace(/workingDir="[^"]*/, '$&/unmounted');
      expect(await site.failure('<x:write path="out/a.txt"/>', { payload: 'x' })).toBe('FILE_DOESNT_EXIST');
      expect(site.has('unmounted')).toBe(false);
    });
  });

  describe('list', () => {
    const tree = { 'in/a.json': '{"n":1}', 'in/b.CSV': 'bb', 'in/sub/c.json': '{"n":22}' };

    test('gives messages, with a null payload for a folder', async () => {
      const result = await siteWith(tree).run(
        `<x:list directoryPath="in" recursive="true"/>
         <set-payload value="#[payload filter ($.attributes.fileName != 'b.CSV') map [$.attributes.fileName, $.payload]]"/>`,
      );
      expect(result.payload).toEqual([
        ['a.json', { n: 1 }],
        ['sub', null],
        ['c.json', { n: 22 }],
      ]);
    });

    test('foreach sees each file as its message', async () => {
      const site = siteWith(tree);
      await site.run(
        `<x:list directoryPath="in"><x:matcher directories="EXCLUDE"/></x:list>
         <foreach><x:write path="#['out/' ++ attributes.fileName]"/><x:delete path="#[attributes.path]"/></foreach>`,
      );
      expect(site.files()).toEqual({
        'out/a.json': '{"n":1}',
        'out/b.CSV': 'bb',
        'in/sub/c.json': '{"n":22}',
      });
    });

    test.each([
      ['filenamePattern="*.json"', ['a.json', 'c.json']],
      ['filenamePattern="*.{csv,txt}" caseSensitive="false"', ['b.CSV']],
      ['filenamePattern="regex:^[bc]\\."', ['b.CSV', 'c.json']],
      ['pathPattern="**/sub/*"', ['c.json']],
      ['directories="REQUIRE"', ['sub']],
      ['regularFiles="REQUIRE" minSize="7" maxSize="7"', ['a.json']],
      ['regularFiles="REQUIRE" notUpdatedInTheLast="1" timeUnit="DAYS"', ['b.CSV']],
      ['regularFiles="REQUIRE" updatedInTheLast="#[1]" timeUnit="DAYS"', ['a.json', 'c.json']],
    ])('matches %s', async (rules, names) => {
      const site = siteWith(tree);
      site.put({ 'in/b.CSV': 'bb' }, 1_000_000_000);
      const result = await site.run(
        `<x:list directoryPath="in" recursive="true"><x:matcher ${rules}/></x:list>${NAMES}`,
      );
      expect(result.payload).toEqual(names);
    });

    test('sorts and cuts a subset', async () => {
      const site = siteWith({ a: '333', b: '1', c: '22' });
      const list =
        '<x:list directoryPath="."><x:subset criteria="SIZE" order="ASCENDING" offset="2" limit="1"/></x:list>';
      expect((await site.run(list + NAMES)).payload).toEqual(['c']);
    });

    test('refuses a missing folder and a file', async () => {
      const site = siteWith({ 'a.txt': '' });
      expect(await site.failure('<x:list directoryPath="none"/>')).toBe('ILLEGAL_PATH');
      expect(await site.failure('<x:list directoryPath="a.txt"/>')).toBe('ILLEGAL_PATH');
    });
  });

  describe('copy, move, rename, delete and create-directory', () => {
    test('work on files and on whole folders', async () => {
      const site = siteWith({
        'a.txt': 'a',
        'tree/b.txt': 'b',
        'tree/deep/c.txt': 'c',
        'moved/tree/d.txt': 'd',
      });
      await site.run(
        `<x:copy sourcePath="a.txt" targetPath="copies/one" renameTo="a2.txt"/>
         <x:copy sourcePath="tree" targetPath="copies"/>
         <x:move sourcePath="tree" targetPath="moved" overwrite="true"/>
         <x:rename path="a.txt" to="z.txt"/>
         <x:delete path="copies/tree/deep"/>
         <x:create-directory directoryPath="new/empty"/>`,
      );
      expect(site.files()).toEqual({
        'z.txt': 'a',
        'copies/one/a2.txt': 'a',
        'copies/tree/b.txt': 'b',
        'moved/tree/b.txt': 'b',
        'moved/tree/deep/c.txt': 'c',
        'moved/tree/d.txt': 'd',
      });
      expect([site.has('new/empty'), site.has('tree')]).toEqual([true, false]);
    });

    test('replace a file only when told to', async () => {
      const site = siteWith({ 'a.txt': 'new', 'done/a.txt': 'old' });
      expect(await site.failure('<x:move sourcePath="a.txt" targetPath="done"/>')).toBe(
        'FILE_ALREADY_EXISTS',
      );
      expect(await site.failure('<x:copy sourcePath="a.txt" targetPath="done"/>')).toBe(
        'FILE_ALREADY_EXISTS',
      );
      expect(await site.failure('<x:create-directory directoryPath="done"/>')).toBe('FILE_ALREADY_EXISTS');
      await site.run(
        '<x:move sourcePath="a.txt" targetPath="." overwrite="true"/><x:move sourcePath="a.txt" targetPath="done" overwrite="true"/>',
      );
      expect(site.files()).toEqual({ 'done/a.txt': 'new' });
    });

    test.each([
      '<x:delete path="none"/>',
      `<x:delete path="#['']"/>`,
      '<x:move sourcePath="in" targetPath="in/sub"/>',
      '<x:move sourcePath="in/a.txt" targetPath="no" createParentDirectories="false"/>',
      '<x:move sourcePath="in/a.txt" targetPath="in" renameTo="../a.txt"/>',
      '<x:rename path="in/a.txt" to="sub/b.txt"/>',
      '<x:rename path="in/a.txt" to=".."/>',
    ])('refuse %s', async (operation) => {
      const site = siteWith({ 'in/a.txt': 'a' });
      expect(await site.failure(operation)).toBe('ILLEGAL_PATH');
      expect(site.files()).toEqual({ 'in/a.txt': 'a' });
    });

    test('delete removes a link, and not what it leads to', async () => {
      const site = siteWith({ 'keep/a.txt': 'a', 'in/b.txt': 'b' });
      symlinkSync('../keep', site.path('in/link'));
      await site.run('<x:delete path="in"/>');
      expect(site.files()).toEqual({ 'keep/a.txt': 'a' });
    });
  });
}
