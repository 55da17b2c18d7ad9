import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { ROOT } from '../support/folders';

// The tokenizer of VS Code, in the version that vscode-tmgrammar-test brings.
const require = createRequire(createRequire(import.meta.url).resolve('vscode-tmgrammar-test/package.json'));
const { Registry, INITIAL } = require('vscode-textmate');
const oniguruma = require('vscode-oniguruma');
const onigLib = oniguruma
  .loadWASM(new Uint8Array(readFileSync(require.resolve('vscode-oniguruma/release/onig.wasm'))).buffer)
  .then(() => ({
    createOnigScanner: (sources) => new oniguruma.OnigScanner(sources),
    createOnigString: (text) => new oniguruma.OnigString(text),
  }));

const readJson = (...parts: string[]) => JSON.parse(readFileSync(path.join(...parts), 'utf8'));

/**
 * Tokenizes with the grammars that these extensions and ours contribute in their manifests. Gives the
 * pieces of the text to which one of ours gave a scope, each with the innermost such scope.
 */
export async function ourTokens(scope: string, text: string, extensions: string[] = []): Promise<[string, string][]> {
  const grammars = [ROOT, ...extensions].flatMap((folder) =>
    readJson(folder, 'package.json').contributes.grammars.map((grammar) => ({ ...grammar, folder })),
  );
  const registry = new Registry({
    onigLib,
    loadGrammar: async (name) => {
      const found = grammars.find(({ scopeName }) => scopeName === name);
      return found && readJson(found.folder, found.path);
    },
    getInjections: (name) => grammars.filter(({ injectTo }) => injectTo?.includes(name)).map((one) => one.scopeName),
  });
  const grammar = await registry.loadGrammar(scope);
  let state = INITIAL;
  return text.split('\n').flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const ours = scopes.findLast((name) => name.endsWith('.gateproof'));
      const piece = line.slice(startIndex, endIndex).trim();
      return ours && piece ? [[piece, ours.replace(/\.gateproof$/, '')]] : [];
    });
  });
}
