/*! The icons are Codicons, (c) Microsoft Corporation, under CC BY 4.0: https://creativecommons.org/licenses/by/4.0/ */
import archive from '@vscode/codicons/src/icons/archive.svg';
import arrowDown from '@vscode/codicons/src/icons/arrow-small-down.svg';
import arrowUp from '@vscode/codicons/src/icons/arrow-small-up.svg';
import blocked from '@vscode/codicons/src/icons/circle-slash.svg';
import check from '@vscode/codicons/src/icons/check.svg';
import chevronLeft from '@vscode/codicons/src/icons/chevron-left.svg';
import chevronRight from '@vscode/codicons/src/icons/chevron-right.svg';
import circle from '@vscode/codicons/src/icons/circle-large.svg';
import close from '@vscode/codicons/src/icons/close.svg';
import copy from '@vscode/codicons/src/icons/copy.svg';
import diff from '@vscode/codicons/src/icons/diff.svg';
import error from '@vscode/codicons/src/icons/error.svg';
import exportIcon from '@vscode/codicons/src/icons/export.svg';
import goToFile from '@vscode/codicons/src/icons/go-to-file.svg';
import history from '@vscode/codicons/src/icons/history.svg';
import info from '@vscode/codicons/src/icons/info.svg';
import loading from '@vscode/codicons/src/icons/loading.svg';
import pass from '@vscode/codicons/src/icons/pass.svg';
import play from '@vscode/codicons/src/icons/play.svg';
import question from '@vscode/codicons/src/icons/question.svg';
import refresh from '@vscode/codicons/src/icons/refresh.svg';
import runAll from '@vscode/codicons/src/icons/run-all.svg';
import save from '@vscode/codicons/src/icons/save.svg';
import shield from '@vscode/codicons/src/icons/shield.svg';
import stop from '@vscode/codicons/src/icons/debug-stop.svg';
import beaker from '@vscode/codicons/src/icons/beaker.svg';
import trash from '@vscode/codicons/src/icons/trash.svg';
import unverified from '@vscode/codicons/src/icons/unverified.svg';
import verified from '@vscode/codicons/src/icons/verified.svg';
import warning from '@vscode/codicons/src/icons/warning.svg';
import type { VNode } from 'preact';

const MARKUP = {
  archive,
  arrowDown,
  arrowUp,
  blocked,
  check,
  chevronLeft,
  chevronRight,
  circle,
  close,
  copy,
  diff,
  error,
  export: exportIcon,
  goToFile,
  history,
  info,
  loading,
  pass,
  play,
  question,
  refresh,
  runAll,
  save,
  shield,
  stop,
  beaker,
  trash,
  unverified,
  verified,
  warning,
};

export type IconName = keyof typeof MARKUP;

interface Shape {
  readonly d: string;
  readonly rule: 'evenodd' | 'nonzero';
}

const shapes = new Map<IconName, readonly Shape[]>();

/** Decoration only: the word beside it, or its button's label, carries the meaning. */
export function Icon({ name }: { readonly name: IconName }): VNode {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      {shapesOf(name).map(({ d, rule }) => (
        <path d={d} fill-rule={rule} />
      ))}
    </svg>
  );
}

/** Lifts the paths out once, so that the page never sets markup from a string. */
function shapesOf(name: IconName): readonly Shape[] {
  let found = shapes.get(name);
  if (!found) {
    const paths = new DOMParser().parseFromString(MARKUP[name], 'image/svg+xml').querySelectorAll('path');
    found = [...paths].map((path) => ({
      d: path.getAttribute('d') ?? '',
      rule: path.getAttribute('fill-rule') === 'evenodd' ? 'evenodd' : 'nonzero',
    }));
    shapes.set(name, found);
  }
  return found;
}
