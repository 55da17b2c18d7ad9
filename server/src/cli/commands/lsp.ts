import type { Command } from 'commander';
import { startLanguageServer } from '../../app/language-server';

export function register(program: Command): void {
  program
    .command('lsp')
    .description('run the language server, for any editor')
    .requiredOption('--stdio', 'talk over standard input and output')
    .option('--clientProcessId <pid>', 'end when this process does')
    .action(startLanguageServer);
}
