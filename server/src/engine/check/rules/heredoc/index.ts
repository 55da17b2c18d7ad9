import type { Script } from '../context/script';
import type { Rule } from '../rule';
import { backtickRuns } from './backtick-runs';
import { badSubstitution } from './bad-substitution';
import { codeInjection } from './code-injection';
import { bash3Parse } from './bash3-parse';
import { earlyTerminator } from './early-terminator';
import { expandsLocally } from './expands-locally';
import { lostBackslash } from './lost-backslash';
import { lostVariable } from './lost-variable';
import { maskedFailure } from './masked-failure';
import { needlessEscape } from './needless-escape';
import { notExpanded } from './not-expanded';
import { readStatus } from './read-status';
import { stdinClash } from './stdin-clash';
import { substitutionRuns } from './substitution-runs';
import { unprivilegedRedirect } from './unprivileged-redirect';
import { unreadInput } from './unread-input';
import { unterminated } from './unterminated';

/** Where two rules report one span, the earlier one stands. */
export const HEREDOC_RULES: readonly Rule<Script>[] = [
  backtickRuns,
  substitutionRuns,
  lostVariable,
  expandsLocally,
  codeInjection,
  lostBackslash,
  badSubstitution,
  notExpanded,
  needlessEscape,
  unterminated,
  earlyTerminator,
  stdinClash,
  unreadInput,
  readStatus,
  maskedFailure,
  unprivilegedRedirect,
  bash3Parse,
];
