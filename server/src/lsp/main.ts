import { createConnection } from 'vscode-languageserver/node';
import { tuneForEditing } from '../app/check/editor';
import { checkFeature } from './check/feature';
import { settingsFilesFeature } from './check/settings-files';
import { evidenceFeature } from './evidence/feature';
import { serve } from './server';

// Exiting, unlike dying of the signal, ends the processes of a running probe and removes its folders.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => process.exit(1));

// The editor sets these to run its own program as Node. With them, a user's Electron app would not start.
for (const name of ['ELECTRON_RUN_AS_NODE', 'ELECTRON_NO_ASAR']) Reflect.deleteProperty(process.env, name);

tuneForEditing();
serve(createConnection(), [checkFeature, settingsFilesFeature, evidenceFeature]);
