// Apart from keys.ts, so that parsing a command line loads nothing that signs.
export { noteKeyFile } from '../../host/ledger/key-files';
