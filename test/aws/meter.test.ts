import { expect, test, vi } from 'vitest';
import { Meter } from '../../src/aws/meter.js';
import { estimateCost } from '../../src/results/cost.js';

test('the time of a fetcher on x86 costs a quarter more', () => {
  vi.useFakeTimers();
  const costs = [false, true].map((isX86) => {
    const meter = new Meter(isX86);
    meter.startInvocation(2048);
    vi.advanceTimersByTime(500_000);
    return estimateCost(meter.take());
  });
  vi.useRealTimers();
  expect(costs).toEqual([0.013334, 0.016667]);
});
