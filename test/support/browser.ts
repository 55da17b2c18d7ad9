import { chromium } from 'playwright-core';

const OFFLINE_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

/** Starts the Chromium that `need(context, 'chromium')` found. It resolves no host name. The caller closes it. */
export function launchBrowser(executablePath: string) {
  return chromium.launch({ executablePath, args: OFFLINE_FLAGS });
}
