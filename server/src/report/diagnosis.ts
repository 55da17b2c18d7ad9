import type { Diagnosis, HealthCheck } from '../engine/run/diagnosis';
import { printable, type Paint, type Tone } from './terminal';

const TONES: Readonly<Record<HealthCheck['state'], Tone>> = { ok: 'good', limited: 'undecided', broken: 'bad' };
const STATE_WIDTH = 9;
const TOPIC_WIDTH = 14;

export function diagnosisText({ checks }: Diagnosis, paint: Paint): string {
  const lines = checks.flatMap(({ topic, state, detail, remedy }) => [
    paint(TONES[state], state.padEnd(STATE_WIDTH)) + topic.padEnd(TOPIC_WIDTH) + printable(detail),
    ...(remedy ? [' '.repeat(STATE_WIDTH + TOPIC_WIDTH) + remedy] : []),
  ]);
  return lines.join('\n');
}
