import { expect, test } from 'vitest';
import { recoveryDueAt, secondsToNextTick } from '../../src/aws/timing.js';

const QUIET = { isBusy: false, ageMs: 0, levelAgeMs: Infinity, dueInMs: Infinity };

test.each([
  ['a tick that nobody asked for', {}, 120],
  ['a wake-up', { isBusy: true }, 1],
  ['a wake-up on the second day', { isBusy: true, ageMs: 86_400_000 }, 10],
  ['a level that lanes wait for, which has just opened', { isBusy: true, ageMs: 86_400_000, levelAgeMs: 0 }, 1],
  ['such a level after a minute', { levelAgeMs: 60_000 }, 30],
  ['a retry that is due sooner', { dueInMs: 4200 }, 5],
  ['a host that is paused', { dueInMs: 90_000 }, 90],
])('the wait after %s', (_, activity, seconds) => {
  expect(secondsToNextTick({ ...QUIET, ...activity })).toBe(seconds);
});

test.each([
  ['no turn', 0, [], Infinity],
  ['a fetcher that renews its lease', 1, [40_000], Infinity],
  ['one that has missed a renewal', 1, [12_000], 12_000],
  ['a turn that nobody has taken', 2, [40_000], 60_000],
  ['one that was sent again after its lease ran out', 1, [-5], 60_000],
])('the look for lost turns, with %s', (_, turnsOut, leaseEnds, dueAt) => {
  expect(recoveryDueAt(turnsOut, leaseEnds, 0)).toBe(dueAt);
});
