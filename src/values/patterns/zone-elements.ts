// The pieces of a date pattern that write and read offsets and zones.
import { LocalDateTime, ZoneOffset } from '../time.ts';
import { findZone } from '../zone.ts';
import { cached } from './cache.ts';
import { type Element, type Reading, readText } from './date-elements.ts';
import { DEFAULT_LOCALE } from './locale.ts';

/** The regions that Java reads these abbreviations as. Others are read as `findZone` reads them. */
const ABBREVIATIONS = Object.entries({
  'America/New_York': 'EST EDT ET',
  'America/Chicago': 'CST CDT CT',
  'America/Denver': 'MST MDT MT',
  'America/Los_Angeles': 'PST PDT PT',
  'America/Anchorage': 'AKST AKDT',
  'America/Halifax': 'AST ADT',
  'America/St_Johns': 'NST NDT',
  'America/Sao_Paulo': 'BRT BRST',
  'Pacific/Honolulu': 'HST',
  'Europe/London': 'BST',
  'Europe/Lisbon': 'WET WEST',
  'Europe/Paris': 'CET CEST',
  'Europe/Bucharest': 'EET EEST',
  'Europe/Moscow': 'MSK',
  'Africa/Johannesburg': 'SAST',
  'Asia/Kolkata': 'IST',
  'Asia/Singapore': 'SGT',
  'Asia/Hong_Kong': 'HKT',
  'Asia/Tokyo': 'JST',
  'Asia/Seoul': 'KST',
  'Australia/Perth': 'AWST',
  'Australia/Adelaide': 'ACST ACDT',
  'Australia/Sydney': 'AEST AEDT',
  'Pacific/Auckland': 'NZST NZDT',
});

/** Intl abbreviates a zone only in the locales where the abbreviation is familiar. */
const ABBREVIATING_LOCALES = [
  'en-US',
  'en-GB',
  'en-AU',
  'en-IN',
  'en-CA',
  'en-SG',
  'en-HK',
  'en-ZA',
  'pt-BR',
];

const ZONE_ID = /(?:GMT|UTC|UT)?[+-]\d\d:\d\d(?::\d\d)?|[A-Z][A-Za-z_]*(?:\/[A-Za-z][\w+-]*)*/y;

/** By the number of pattern letters: +01[30], +0130, +01:30, +0130[15], +01:30[:15]. */
const OFFSET_TEXTS = [
  /([+-])(\d\d)(\d\d)?/y,
  /([+-])(\d\d)(\d\d)/y,
  /([+-])(\d\d):(\d\d)/y,
  /([+-])(\d\d)(\d\d)(\d\d)?/y,
  /([+-])(\d\d):(\d\d)(?::(\d\d))?/y,
];
const GMT_OFFSET_TEXT = /([+-])(\d\d?)(?::(\d\d))?(?::(\d\d))?/y;

function matchHere(reading: Reading, pattern: RegExp): RegExpExecArray | null {
  pattern.lastIndex = reading.position;
  return pattern.exec(reading.text);
}

function readOffset(reading: Reading, pattern: RegExp): boolean {
  const [text, sign, hours, minutes = '00', seconds = '00'] = matchHere(reading, pattern) ?? [];
  const offset = text && findZone(`${sign}${hours}:${minutes}:${seconds}`);
  if (!text || !(offset instanceof ZoneOffset)) return false;
  reading.offset = offset;
  reading.position += text.length;
  return true;
}

function readZeroOffset(reading: Reading, text: string): boolean {
  if (!readText(reading, text)) return false;
  reading.offset = ZoneOffset.UTC;
  return true;
}

/** `X` and `x`, one to five times. */
export function offsetElement(letters: number, zeroIsZ: boolean): Element {
  const shown = (id: string): string => {
    const full = id === 'Z' ? '+00:00' : id;
    const cut = letters > 3 ? full : full.slice(0, letters === 1 && full.startsWith('00', 4) ? 3 : 6);
    return letters === 3 || letters === 5 ? cut : cut.replaceAll(':', '');
  };
  const textOf = cached((id) => (id === 'Z' && zeroIsZ ? id : shown(id)));
  return {
    name: 'offset',
    write: ({ offset }) => offset && textOf(offset.id()),
    read: (reading) =>
      (zeroIsZ && readZeroOffset(reading, 'Z')) || readOffset(reading, OFFSET_TEXTS[letters - 1]!),
  };
}

/** GMT-5, or in full GMT-05:00. */
export function gmtOffsetElement(full: boolean): Element {
  const shown = (id: string): string => (full ? id : id.replace(/^(.)0/, '$1').replace(/:00$/, ''));
  return {
    name: 'offset',
    write: ({ offset }) => offset && (offset.id() === 'Z' ? 'GMT' : `GMT${shown(offset.id())}`),
    read(reading) {
      if (!readZeroOffset(reading, 'GMT')) return false;
      readOffset(reading, GMT_OFFSET_TEXT);
      return true;
    },
  };
}

function readZone(reading: Reading, regionOf: (name: string) => string): boolean {
  const name = matchHere(reading, ZONE_ID)?.[0];
  const zone = name && findZone(regionOf(name));
  if (!zone) return false;
  reading.zone = zone;
  reading.position += name.length;
  return true;
}

export const ZONE_ID_ELEMENT: Element = {
  name: 'time zone',
  write: ({ zone }) => zone?.id(),
  read: (reading) => readZone(reading, (name) => name),
};

type ZoneNameStyle = 'short' | 'long' | 'shortGeneric' | 'longGeneric';

function intlZoneName(zone: string, style: ZoneNameStyle, locale: string, epochMillis: number): string {
  const format = new Intl.DateTimeFormat(locale, { timeZone: zone, timeZoneName: style });
  return format.formatToParts(epochMillis).find((part) => part.type === 'timeZoneName')!.value;
}

function zoneName(zone: string, style: ZoneNameStyle, locale: string, epochMillis: number): string {
  if (style.startsWith('long')) return intlZoneName(zone, style, locale, epochMillis);
  for (const candidate of [locale, ...ABBREVIATING_LOCALES]) {
    const name = intlZoneName(zone, style, candidate, epochMillis);
    if (/^[A-Z]+$/.test(name)) return name;
  }
  const long = intlZoneName(zone, style === 'short' ? 'long' : 'longGeneric', DEFAULT_LOCALE, epochMillis);
  return long.startsWith('GMT') ? long : long.replace(/[^A-Z]/g, '');
}

const regionsByLongName = cached((locale) => {
  const regions = new Map<string, string>();
  for (const region of ['UTC', 'GMT', ...ABBREVIATIONS.map(([id]) => id)]) {
    for (const month of [0, 6]) {
      const name = intlZoneName(region, 'long', locale, Date.UTC(2024, month));
      if (!regions.has(name)) regions.set(name, region);
    }
  }
  return regions.set('Greenwich Mean Time', 'GMT');
});

function readLongZoneName(reading: Reading, locale: string): boolean {
  for (const [name, region] of regionsByLongName(locale)) {
    if (!readText(reading, name)) continue;
    reading.zone = findZone(region);
    return true;
  }
  return false;
}

const regionOfAbbreviation = cached(
  (name) => ABBREVIATIONS.find(([, names]) => names.split(' ').includes(name))?.[0] ?? name,
);

/** EST, or Eastern Standard Time. */
export function zoneNameElement(style: ZoneNameStyle, locale: string): Element {
  const names = new Map<string, string>();
  const isLong = style.startsWith('long');
  return {
    name: 'time zone',
    write({ zone, offset, date, time }) {
      if (!zone || !offset || !date || !time) return undefined;
      const id = zone.id();
      if (/^(Z|UT|(GMT|UTC|UT)?[+-].*)$/.test(id) || (!isLong && (id === 'GMT' || id === 'UTC'))) return id;
      const key = id + offset.id();
      if (!names.has(key)) {
        names.set(
          key,
          zoneName(id, style, locale, LocalDateTime.of(date, time).toEpochSecond(offset) * 1000),
        );
      }
      return names.get(key);
    },
    read: (reading) =>
      (isLong && readLongZoneName(reading, locale)) || readZone(reading, regionOfAbbreviation),
  };
}
