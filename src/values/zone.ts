import { createRequire } from 'node:module';
import { Instant, ZonedDateTime, ZoneId, ZoneOffset } from '@js-joda/core';

const OFFSET = /^(GMT|UTC|UT)?([+-])(\d\d?)(?::?(\d\d)(?::?(\d\d))?)?$/;
const FIXED_ZONES = new Set(['Z', 'UTC', 'GMT', 'UT']);
const MAX_CACHED_ZONES = 2_000;

/** Java's `ZoneId.SHORT_IDS`, which DataWeave accepts. */
const SHORT_IDS = new Map(
  Object.entries({
    ACT: 'Australia/Darwin',
    AET: 'Australia/Sydney',
    AGT: 'America/Argentina/Buenos_Aires',
    ART: 'Africa/Cairo',
    AST: 'America/Anchorage',
    BET: 'America/Sao_Paulo',
    BST: 'Asia/Dhaka',
    CAT: 'Africa/Harare',
    CNT: 'America/St_Johns',
    CST: 'America/Chicago',
    CTT: 'Asia/Shanghai',
    EAT: 'Africa/Addis_Ababa',
    ECT: 'Europe/Paris',
    EST: '-05:00',
    HST: '-10:00',
    IET: 'America/Indiana/Indianapolis',
    IST: 'Asia/Kolkata',
    JST: 'Asia/Tokyo',
    MIT: 'Pacific/Apia',
    MST: '-07:00',
    NET: 'Asia/Yerevan',
    NST: 'Pacific/Auckland',
    PLT: 'Asia/Karachi',
    PNT: 'America/Phoenix',
    PRT: 'America/Puerto_Rico',
    PST: 'America/Los_Angeles',
    SST: 'Pacific/Guadalcanal',
    VST: 'Asia/Ho_Chi_Minh',
  }),
);

const zones = new Map<string, ZoneId>();
let regions: Set<string> | undefined;
let system: ZoneId | undefined;

/** Loads the rules of every region, which takes a while. */
function regionIds(): ReadonlySet<string> {
  if (regions === undefined) {
    createRequire(import.meta.url)('@js-joda/timezone');
    regions = new Set(ZoneId.getAvailableZoneIds());
  }
  return regions;
}

/** The zone for `Z`, `-03:00`, `GMT+2`, `PST` or `Europe/Paris`. Use this, never `ZoneId.of`, which lacks regions. */
export function findZone(id: string): ZoneId | undefined {
  const cached = zones.get(id);
  if (cached) return cached;
  const zone = resolveZone(SHORT_IDS.get(id) ?? id);
  if (zone && zones.size < MAX_CACHED_ZONES) zones.set(id, zone);
  return zone;
}

function resolveZone(id: string): ZoneId | undefined {
  if (FIXED_ZONES.has(id)) return ZoneId.of(id);
  const [, prefix = '', sign, hours, minutes = '0', seconds = '0'] = OFFSET.exec(id) ?? [];
  if (sign === undefined) return /^[A-Z]/.test(id) && regionIds().has(id) ? ZoneId.of(id) : undefined;
  const total = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  if (total > 18 * 3600 || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  return ZoneId.ofOffset(prefix, ZoneOffset.ofTotalSeconds(sign === '-' ? 0 - total : total));
}

/** The zone of this process. Most servers run on UTC, which needs no rules. */
export function systemZone(): ZoneId {
  if (system === undefined) {
    const year = new Date().getFullYear();
    const isUtc = [0, 6].every((month) => new Date(year, month).getTimezoneOffset() === 0);
    const named = isUtc ? ZoneOffset.UTC : findZone(Intl.DateTimeFormat().resolvedOptions().timeZone ?? '');
    system = named ?? ZoneOffset.ofTotalMinutes(0 - new Date().getTimezoneOffset());
  }
  return system;
}

/** A moment given as milliseconds since 1970, such as `Date.now()`. */
export function dateTimeAt(epochMillis: number, zone: ZoneId = systemZone()): ZonedDateTime {
  return ZonedDateTime.ofInstant(Instant.ofEpochMilli(Math.floor(epochMillis)), zone);
}
