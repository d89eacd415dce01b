import { Instant, LocalDateTime, type ZoneId } from '@js-joda/core';
import { daysInMonth } from '../values/time-parse.ts';
import type { CronExpression } from './cron-expression.ts';
import type { Schedule } from './schedule.ts';

export function cronSchedule(cron: CronExpression, zone: ZoneId): Schedule {
  return {
    followsWallClock: true,
    first: (now) => nextAfter(cron, zone, now),
    next: (previous, now) => nextAfter(cron, zone, Math.max(previous, now)),
  };
}

/** As in Quartz, a time that the clocks skip does not fire, and one that they repeat fires the second time. */
function nextAfter(cron: CronExpression, zone: ZoneId, after: number): number | undefined {
  const from = LocalDateTime.ofInstant(Instant.ofEpochSecond(Math.floor(after / 1000) + 1), zone);
  for (const time of wallTimesFrom(cron, from)) {
    const zoned = time.atZone(zone).withLaterOffsetAtOverlap();
    if (zoned.toLocalDateTime().equals(time)) return zoned.toEpochSecond() * 1000;
  }
  return undefined;
}

function* wallTimesFrom(cron: CronExpression, from: LocalDateTime): Generator<LocalDateTime> {
  const firstDay = dayNumber(from.year(), from.monthValue(), from.dayOfMonth());
  for (const year of cron.years.filter((year) => year >= from.year())) {
    for (const month of cron.months) {
      for (let day = 1; day <= daysInMonth(year, month); day++) {
        const number = dayNumber(year, month, day);
        if (number < firstDay || !cron.isDay(year, month, day)) continue;
        const earliest = number === firstDay ? from.toLocalTime().toSecondOfDay() : 0;
        for (const time of timesOfDay(cron, earliest)) yield LocalDateTime.of(year, month, day, ...time);
      }
    }
  }
}

function* timesOfDay(cron: CronExpression, earliest: number): Generator<[number, number, number]> {
  for (const hour of cron.hours) {
    for (const minute of cron.minutes) {
      const start = hour * 3600 + minute * 60;
      if (start + 60 <= earliest) continue;
      for (const second of cron.seconds) if (start + second >= earliest) yield [hour, minute, second];
    }
  }
}

function dayNumber(year: number, month: number, day: number): number {
  return year * 10_000 + month * 100 + day;
}
