import type { Expansion, Substitution, Variable } from '../../syntax/shell/heredocs/heredoc';
import type { Problem, Rule } from '../rule';
import { isComment, namesIn, namesInArithmetic, programOf } from '../context/commands';
import { hasDefault, isAmbient, isUpperCase } from '../context/environment';
import { escapeFix, problemAt, setByScript } from '../context/escape';
import { readersMeaning } from '../context/foreign-parameters';
import { belongsToReader } from '../context/foreign-variables';
import type { Script } from '../context/script';
import type { Site } from '../context/site';
import { outcome, quote, readerOf } from '../context/wording';
import { words } from '../../syntax/shell/words';
import { judgeExpansions } from './each';

export const expandsLocally: Rule<Script> = {
  id: 'heredoc/expands-locally',
  severity: 'warning',
  summary: 'Something in a script for another shell is evaluated by this one.',
  happens:
    "The body is expanded before `ssh`, `sudo`, `docker exec` or `bash` starts. `$(hostname)` and `$?` get this shell's values, and a variable that the body sets is still empty.",
  why: 'The other shell acts on the wrong machine\'s facts, or on an empty string, as in `rm -rf "$dir"/*`.',
  remedy:
    'Escape what the other shell should evaluate, as in `\\$(hostname)`. Or quote the delimiter and pass values as arguments: `ssh host bash -s -- "$version" <<\'EOF\'`.',
  limits:
    'Variables that the script sets, and commands such as `date` and `git rev-parse`, count as deliberate. A wrapper function is followed one level deep.',
  examples: [
    {
      fileName: 'remote.sh',
      bad: 'ssh web1 <<EOF\necho "kernel: $(uname -r)"\nEOF\n',
      good: 'ssh web1 <<EOF\necho "kernel: \\$(uname -r)"\nEOF\n',
    },
  ],
  check: (script) =>
    judgeExpansions(script, (site, span) => (site.receiver.kind === 'shell' ? judge(site, span) : undefined)),
};

const OF_THE_USER = words('HOME USER LOGNAME UID EUID SHELL whoami id groups');
const OF_THE_MACHINE = words(
  'HOSTNAME PATH PWD OSTYPE hostname uname nproc arch lsb_release dpkg uptime df free getconf',
);
/** A chroot shares the processors, the disks and the kernel. Only what is installed differs. */
const OF_THE_FILES = words('lsb_release dpkg dpkg-query rpm which command ls');
const SUPPLIES_A_VALUE = words(
  'printf echo basename dirname declare typeset openssl uuidgen base64 seq mktemp pwgen envsubst',
);
const READS_THE_FOLDER = words('pwd ls find du wc cat readlink realpath');
/** "deployed by $USER" and "chown $USER" are about the caller. */
const ABOUT_THE_CALLER =
  /\b(?:deploy|push|sent|upload|trigger|request|launch|start|buil|copi|sync|connect|initiat|install|releas|provision)[^;]{0,60}(?:by|from)[ :=]+["']?(?:\S+@)?$|local|caller|deployer|origin|\b(?:chown|usermod|adduser|gpasswd|setfacl)\b/i;
/** A condition on a variable picks a piece of text, and asks no machine anything. */
const TESTS_A_VALUE = /^\s*(?:if )?(?:\[\[?|test) (?:-[nz] )?"?\$\{?\w/;
const CHANGES_FOLDER = /(?:^|[;&] ?)[ \t]{0,40}(?:cd|pushd) /m;

function judge(site: Site, expansion: Expansion): Problem | undefined {
  if (isComment(site.around(expansion)) || site.around(expansion).before.endsWith('\\$')) return undefined;
  const isMeantHere = /\blocal(?:ly)?\b/.test(site.commentAbove(expansion).replaceAll('/local', ''));
  const written = quote(site.textOf(expansion).replace(/^`([^]*)`$/, '$($1)'));
  const report = (message: string): Problem => {
    const keeps = expansion.kind === 'variable' ? undefined : setByScript(site);
    return problemAt(site, expansion, message, escapeFix(site, expansion, keeps));
  };
  const local = `${written} is evaluated by this shell, so ${readerOf(site)} gets the value from here and not its own.`;

  if (expansion.kind === 'variable') {
    if (isEmptyHere(site, expansion)) {
      return report(`${written} is expanded here, where it is empty, so ${outcome(site, expansion)}.`);
    }
    if (/^[?!]$/.test(expansion.name) || isSetAgainThere(site, expansion.name)) return report(local);
    return !isMeantHere && describesThisShell(site, expansion) ? report(local) : undefined;
  }
  if (expansion.kind === 'malformed') return undefined;
  const names = expansion.kind === 'command' ? namesIn(expansion.code) : namesInArithmetic(site.textOf(expansion));
  if (names.some((name) => isOnlyTheBodys(site, name))) return report(local);
  return expansion.kind === 'command' && !isMeantHere && asksAboutThere(site, expansion) ? report(local) : undefined;
}

function isOnlyTheBodys(site: Site, name: string): boolean {
  return site.defines(name) && !isAmbient(name, site.script.source.dialect) && !site.script.knows(name);
}

function isEmptyHere(site: Site, variable: Variable): boolean {
  const { name, operator } = variable;
  const { script, heredoc } = site;
  if (/^[\d@*#]/.test(name)) {
    if (readersMeaning(site, variable) !== undefined) return true;
    // `bash -s -- a b` gives the inner shell arguments of its own.
    const given = /(?:^| )-[a-z]*s(?: --)? [^\s-]/.test(heredoc.command.words.join(' '));
    return given && name !== '0';
  }
  if (!/^\w/.test(name) || isAmbient(name, script.source.dialect)) return false;
  if (isOnlyTheBodys(site, name)) return true;
  if (hasDefault(operator)) return false;
  const isPassedIn = heredoc.command.words.some((word) => word.includes(`${name}=`));
  if (isPassedIn && script.bindingsOf(name).length === 0 && !script.uses(name)) return true;
  return (
    (belongsToReader(site, variable) ||
      !(isUpperCase(name) || script.importsNames || script.expectedNames.length > 0)) &&
    !script.knows(name)
  );
}

/** The body loops over the name or computes it, whatever the script does with its own. */
function isSetAgainThere(site: Site, name: string): boolean {
  return site.definitionOf(name) === 'computed' && !site.escapedDollars.has(name);
}

function describesThisShell(site: Site, variable: Variable): boolean {
  const { name } = variable;
  const { before, after } = site.around(variable);
  if (name === '$') return !/[\w.-]$/.test(before) && !/^[\w.]/.test(after);
  if (name === 'PWD' && site.firstMatch(CHANGES_FOLDER) < variable.start - before.length) return true;
  if (name === 'PWD' && /\bcd "?$/.test(before)) return false;
  return differsThere(site, name) && !isAboutTheCaller(site, variable, name) && !site.script.sets(name);
}

function asksAboutThere(site: Site, substitution: Substitution): boolean {
  const { code } = substitution;
  const { elsewhere } = site.receiver;
  const program = programOf(code);
  const { before } = site.around(substitution);
  if (program === 'date') return elsewhere === 'host' && /\b(?:remote|server)(?:'s)? (?:time|date|clock)/i.test(before);
  if (SUPPLIES_A_VALUE.has(program) || site.script.hasFunction(program) || TESTS_A_VALUE.test(code)) return false;
  if (elsewhere === 'chroot' && program !== 'cat') return OF_THE_FILES.has(program) && !site.escapesSubstitutions;
  if (OF_THE_USER.has(program) || OF_THE_MACHINE.has(program)) {
    return differsThere(site, program) && !isAboutTheCaller(site, substitution, `(${program}`);
  }
  const file = /[^\s<]{1,200}$/.exec(code.slice(-200))?.[0];
  if (file !== undefined && site.leadUpTo(substitution).includes(`> ${file}`)) return true;
  if (program === 'cat' || program.startsWith('<')) {
    return elsewhere !== undefined && /[\s<"]\/(?:etc|proc|sys|var|run|srv|opt|root)\//.test(code);
  }
  const afterChange = site.firstMatch(CHANGES_FOLDER) < substitution.start - before.length;
  if (afterChange && READS_THE_FOLDER.has(program)) return true;
  if (program === 'git') return afterChange && elsewhere !== undefined && /^\s*echo /.test(before);
  if (elsewhere === undefined || (/^(?:pwd|which|command|realpath|readlink)$/.test(program) && elsewhere === 'user'))
    return false;
  return !ABOUT_THE_CALLER.test(before) && !site.escapesSubstitutions;
}

function differsThere({ receiver: { elsewhere } }: Site, nameOrProgram: string): boolean {
  if (elsewhere === undefined || elsewhere === 'chroot') return false;
  return OF_THE_USER.has(nameOrProgram) || (elsewhere !== 'user' && OF_THE_MACHINE.has(nameOrProgram));
}

/** An author who also writes the escaped form wants both values. */
function isAboutTheCaller(site: Site, expansion: Expansion, escapedForm: string): boolean {
  return (
    site.escapedDollars.has(escapedForm) ||
    ABOUT_THE_CALLER.test(site.around(expansion).before.replace(/\/local\b|\.local\b/g, ''))
  );
}
