import { createConnection } from 'vscode-languageserver/node';
import { tuneForEditing } from '../app/check/editor';
import { checkFeature } from './check/feature';
import { settingsFilesFeature } from './check/settings-files';
import { evidenceFeature } from './evidence/feature';
import { serve } from './server';

// Exiting, unlike dying of the signal, ends the processes of a running probe and removes its folders.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.once(signal, () => process.exit(1));

tuneForEditing();
serve(createConnection(), [checkFeature, settingsFilesFeature, evidenceFeature]);
