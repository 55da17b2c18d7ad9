/** Milliseconds that never run backwards. `performance.now` would load ten of Node's modules into a short run. */
export function nowMs(): number {
  return process.uptime() * 1000;
}
