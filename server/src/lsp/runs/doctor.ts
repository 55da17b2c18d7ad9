import { diagnosisText } from '../../report/diagnosis';
import { painter } from '../../report/terminal';
import { pathOf } from './params';
import type { Responder } from './responder';

export function answerDoctor(responder: Responder): void {
  responder.answer('gateproof/doctor', async ({ folderUri, pythonInterpreter, editorPython }, { signal }) => {
    const { diagnose } = await import('../../app/doctor');
    const diagnosis = await diagnose({ cwd: pathOf(folderUri), interpreter: pythonInterpreter, editorPython, signal });
    return {
      mode: diagnosis.mode,
      problems: diagnosis.checks.flatMap(({ state, detail }) => (state === 'ok' ? [] : detail)),
      text: diagnosisText(diagnosis, painter(false)),
    };
  });
}
