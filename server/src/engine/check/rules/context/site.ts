import { factsOfCode, type Facts } from '../../syntax/shell/heredocs/facts';
import { decodeFrame, frameOf, sliceFrame, type Frame } from '../../syntax/shell/heredocs/frame';
import type { Expansion, Heredoc } from '../../syntax/shell/heredocs/heredoc';
import { oncePerSource } from '../../syntax/shell/source';
import { Passage } from './passage';
import { receiverOf, type Receiver } from './receiver';
import { scriptOf, type Script } from './script';

/** One heredoc of a script. */
export class Site extends Passage {
  readonly kind = 'heredoc';
  /** Empty when it is unclear where the body ends: that is the one finding then. */
  readonly expansions: readonly Expansion[];
  readonly isDelimited: boolean;
  private knownFacts?: Facts;

  constructor(
    readonly heredoc: Heredoc,
    script: Script,
  ) {
    super(heredoc, script);
    const { ending } = heredoc;
    this.isDelimited = ending.kind === 'terminated' || (ending.kind === 'missed' && ending.nearMiss !== undefined);
    this.expansions = this.isDelimited ? heredoc.expansions : [];
  }

  protected findReceiver(): Receiver {
    return receiverOf(this.heredoc, this.script);
  }

  /** The body as its receiver gets it, with the expansions left as written. */
  get received(): Frame {
    const { body, delimiter, stripsTabs } = this.heredoc;
    let frame = sliceFrame(frameOf(this.script.source.text), body.start, body.end);
    if (stripsTabs) frame = decodeFrame(frame, /^\t+/gm, () => '');
    return delimiter.quoted ? frame : decodeFrame(frame, /\\[$`\\]/g, (escape) => escape.slice(1));
  }

  /** The body read as the shell script that its receiver gets. Offsets are the source's. */
  get bodyFacts(): Facts {
    return (this.knownFacts ??= factsOfCode(this.received));
  }
}

export const sitesIn = oncePerSource((source): readonly Site[] => {
  const script = scriptOf(source);
  return script.heredocs.map((heredoc) => new Site(heredoc, script));
});
