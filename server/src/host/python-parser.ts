import type { PythonParser } from '../engine/check/syntax/python/parser';
import { nowMs } from './clock';
import { assetPath } from './files/assets';
import { tuneForWebAssembly } from './v8-tuning';

const PARSE_DEADLINE_MS = 10_000;

let loading: Promise<PythonParser> | undefined;

/** Loads the parser on first use. A failed load is tried again by the next caller. */
export function loadPythonParser(): Promise<PythonParser> {
  loading ??= load().catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

async function load(): Promise<PythonParser> {
  tuneForWebAssembly();
  const [{ Language, Parser }, { createPythonParser }] = await Promise.all([
    import('web-tree-sitter'),
    import('../engine/check/syntax/python/parser'),
  ]);
  await Parser.init({ locateFile: assetPath });
  const parser = new Parser();
  parser.setLanguage(await Language.load(assetPath('tree-sitter-python.wasm')));
  return createPythonParser(parser, () => {
    const deadline = nowMs() + PARSE_DEADLINE_MS;
    return () => nowMs() > deadline;
  });
}
