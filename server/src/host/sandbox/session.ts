import {
  closeSync,
  constants,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { Socket } from 'node:net';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { causeOf, errorCode } from '../files/paths';
import { removeTree } from '../files/temporary';
import { findProgram } from '../process/programs';
import { LONGEST_TIMER_MS, readWhatIsQueued } from '../process/run-process';
import { SHELL_LINE_PRELUDE, shellLine } from '../process/shell-line';
import { NetworkNamespace } from '../services/namespace';
import { Conversation } from './conversation';
import { devicesToProtect, isolationOptions, underStrace } from './isolation';
import { heldPath, Layers, type LayerSetting } from './layers';
import { kernelText } from './machine';
import { OWN_FOLDER } from './mounts';
import type { SandboxCommand } from './runner';
import { combine, type Seeds } from './seeds';
import { StandIns } from './stand-ins';
import { straceOptions, type Tracing } from './strace';
import { listenToTrace, type WriteTrace } from './write-trace';
import { layerSizeOptions } from './write-limit';

export interface SessionSetting extends LayerSetting {
  readonly bubblewrap: string;
  readonly strace: string | undefined;
  readonly tracing?: Tracing;
  readonly writeTrace?: WriteTrace | undefined;
  /** Bubblewrap's options for the files and sockets through which services are reached. */
  readonly serviceMounts?: readonly string[];
  /** The working and home folders, where every change must be seen or else nothing runs. */
  readonly work: readonly string[];
  /** Places that the command is likely to write in. */
  readonly workplaces: readonly string[];
  /** An ended session whose writes this one starts from. */
  readonly setup?: Session | undefined;
  readonly writeLimitBytes: number;
  /** Called while the inner sandbox comes up. */
  readonly meanwhile: (session: Session) => void;
  readonly signal: AbortSignal | undefined;
}

/** The sandbox did not come up, for the reason in the message. */
export class StartError extends Error {}

// Bubblewrap mounts overlays itself only from 0.11 on, and then hides what was written. So an outer bubblewrap gives
// this shell the right to mount them, and the shell becomes the inner one. Node's own pipes are sockets, on which
// `> /dev/stdout` fails.
const HOLDER = `${SHELL_LINE_PRELUDE}
cd "$1" && command -p mkfifo stdout stderr trace && echo "held $$" >&2 && read -r gateproof_line || exit
[ ! -s fstab ] || (PATH=/usr/bin:/bin:/usr/sbin:/sbin:$PATH; exec mount -n -a -T fstab)
echo mounted >&2 && IFS= read -r gateproof_line && eval "exec $gateproof_line 3>&2 >stdout 4>stderr 5<arguments 6>info"`;

// Bubblewrap's own failure exits 1, as a refusal might, so this shell reports on descriptor 3. After each command it
// waits for every other process in the sandbox, since a late writer counts.
const SUPERVISOR = `${SHELL_LINE_PRELUDE}
exec 2>&4 4>&-; echo ready >&3
while IFS= read -r gateproof_line; do
  (eval "$gateproof_line") </dev/null 3>&-
  echo "exit $?" >&3
  while kill -s 0 -- -1; do command -p sleep 0.02 || sleep 0.02; done 2>/dev/null
  read -r gateproof_load </proc/loadavg; echo "idle \${gateproof_load##* }" >&3
done`;

const START_TIMEOUT_MS = 60_000;
/** Not `supervisor` or the like, which a command's `pgrep -f` might look for. */
const SUPERVISOR_FILE = 'gateproof.sh';

/** One running sandbox, which takes commands until it is closed. */
export class Session {
  /** Where we reach the session's own folder. */
  folder = '';
  /** Where we reach the sandbox's `/proc`. */
  processes = '';
  layers: Layers | undefined;
  standIns: StandIns | undefined;
  /** Absent with the real network. */
  namespace: NetworkNamespace | undefined;
  onOutput: SandboxCommand['onOutput'];
  readonly conversation: Conversation;
  /** The start of a command that runs in this session's outer namespaces. A set-up keeps them for that. */
  private readonly entering: string[] = [];
  private readonly base: string;
  /** Nothing of a command runs in it. */
  private isIdle = false;
  private readonly releases: (() => void)[] = [];

  private constructor(
    private readonly setting: SessionSetting,
    readonly hasNetwork: boolean,
  ) {
    const { bubblewrap, privileged, setup, signal } = setting;
    this.base = mkdtempSync(path.join(setting.folder, 'session-'));
    const outer = [
      setup?.entering ?? [],
      [bubblewrap, '--die-with-parent', '--dev-bind', '/', '/'],
      // After a set-up, its user namespace is ours. In a new one its mounts would be locked, and in the overlays' way.
      privileged || setup ? [] : ['--unshare-user', '--uid', '0', '--gid', '0'],
      privileged ? [] : ['--cap-add', 'ALL'],
      ['--tmpfs', this.base],
    ].flat();
    this.conversation = new Conversation([...outer, '/bin/sh', '-c', HOLDER, 'sh', this.base], signal);
  }

  /** `moreSeeds` is asked while the outer sandbox comes up. */
  static async start(setting: SessionSetting, hasNetwork: boolean, moreSeeds: () => Seeds): Promise<Session> {
    const session = new Session(setting, hasNetwork);
    const timer = setTimeout(() => session.conversation.kill(), START_TIMEOUT_MS);
    try {
      await session.setUp(moreSeeds());
      return session;
    } catch (error) {
      session.conversation.kill();
      await session.close();
      throw errorCode(error) === undefined ? error : new StartError(`it cannot be set up, since ${causeOf(error)}`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** Gives the exit code, and the highest process id that the sandbox has used, if it lived to tell. */
  async run(
    line: string,
    graceMs = Infinity,
  ): Promise<{ readonly exitCode: number | undefined; readonly lastProcess: number }> {
    const { conversation } = this;
    this.isIdle = false;
    let timer: NodeJS.Timeout | undefined;
    const exited = conversation.ask(undefined, 'exit').then((code) => {
      timer = setTimeout(() => conversation.kill(), Math.min(graceMs, LONGEST_TIMER_MS));
      return code;
    });
    const [code, last] = await Promise.all([exited, conversation.ask(line, 'idle')]).finally(() => clearTimeout(timer));
    this.isIdle = last !== undefined;
    await readWhatIsQueued();
    // A command that takes the shell down with it leaves bubblewrap's code, which tells the signal.
    return {
      exitCode: code === undefined ? await conversation.ended : Number(code),
      lastProcess: Number(last ?? Infinity),
    };
  }

  async close(): Promise<void> {
    // The kernel takes a while to undo the mounts, which only layers on a disk must wait for.
    if (this.isIdle && !this.setting.store.isOnDisk) this.conversation.drop();
    else await this.conversation.end();
    this.layers?.close();
    this.namespace?.close();
    for (const letGo of this.releases.splice(0)) letGo();
    removeTree(this.base);
  }

  private async setUp(moreSeeds: Seeds): Promise<void> {
    const { setting, base } = this;
    const holder = await this.expect(undefined, 'held');
    this.folder = this.hold(`/proc/${holder}/root${base}`);
    if (this.hasNetwork) this.holdNamespaces(holder);
    for (const stream of ['stdout', 'stderr'] as const) this.listen(stream);
    mkdirSync(`${this.folder}/own`);
    writeFileSync(`${this.folder}/own/${SUPERVISOR_FILE}`, SUPERVISOR);
    this.standIns = new StandIns(`${this.folder}/own`);
    if (setting.store.isOnDisk) {
      const onDisk = mkdtempSync(`${base}-`);
      this.releases.push(() => removeTree(onDisk));
      symlinkSync(onDisk, `${this.folder}/written`);
    } else mkdirSync(`${this.folder}/written`);

    const folder = { inside: base, outside: this.folder };
    const seeds = combine(moreSeeds, setting.seeds);
    const layers = (this.layers = new Layers(folder, { ...setting, seeds }, setting.setup?.layers));
    await layers.prepare(this.otherMounts());
    await this.expect('', 'mounted');
    this.checkLayers(layers.open());
    this.checkDevices(holder);

    const mounts = setting.mounts.argsFor((source) => layers.mountOf(source), path.join(base, 'own'));
    const isolation = ['--info-fd', '6', ...isolationOptions(setting.privileged, this.hasNetwork)];
    const all = [...isolation, ...mounts, ...(setting.serviceMounts ?? []), ...layers.uncoveredSeeds()];
    writeFileSync(`${this.folder}/arguments`, [...all, ''].join('\0'));
    const supervisor = ['/bin/sh', `${OWN_FOLDER}/${SUPERVISOR_FILE}`];
    const line = shellLine([setting.bubblewrap, '--args', '5', ...this.tracer(), ...supervisor]);
    await Promise.all([this.expect(line, 'ready'), nextTurn().then(() => setting.meanwhile(this))]);
    this.isIdle = true;
    const firstProcess = /"child-pid": (\d+)/.exec(readFileSync(`${this.folder}/info`, 'utf8'))?.[1] ?? '';
    this.processes = `/proc/${firstProcess}/root/proc`;
    if (!this.hasNetwork) this.namespace = new NetworkNamespace(firstProcess, setting.privileged ? undefined : holder);
  }

  private hold(file: string): string {
    const descriptor = openSync(file, 'r');
    this.releases.push(() => closeSync(descriptor));
    return heldPath(descriptor);
  }

  private holdNamespaces(holder: string): void {
    const held = (kind: string): string => this.hold(`/proc/${holder}/ns/${kind}`);
    const user = this.setting.privileged ? [] : [`--user=${held('user')}`, '--preserve-credentials'];
    this.entering.push(findProgram('nsenter', '/') ?? '/usr/bin/nsenter', `--mount=${held('mnt')}`, ...user);
  }

  private tracer(): string[] {
    const { strace, tracing = {}, writeTrace } = this.setting;
    if (!strace) return ['--'];
    if (!writeTrace) return underStrace([strace, ...straceOptions(tracing)]);
    const trace = listenToTrace(this.folder, tracing, writeTrace, (line) => this.conversation.onTrace?.(line));
    this.releases.push(trace.close);
    return underStrace([strace, ...trace.options]);
  }

  private otherMounts(): string[] {
    const { writeLimitBytes, store } = this.setting;
    const limit = `limit . tmpfs remount,${layerSizeOptions(writeLimitBytes + store.seededBytes)} 0 0`;
    return [limit, ...devicesToProtect().map((device) => `${device} ${device} none bind,ro,nosuid 0 0`)];
  }

  private checkDevices(holder: string): void {
    const devices = devicesToProtect();
    const mounts = devices.length > 0 ? kernelText(`/proc/${holder}/mountinfo`) : '';
    const open = devices.find((device) => !mounts.includes(` ${device} ro,`));
    if (open) throw new StartError(`${open} cannot be made read-only`);
  }

  private checkLayers(failed: readonly string[]): void {
    const { mounts, work } = this.setting;
    const needed = [...work, '/'].map((folder) => mounts.layerOver(folder));
    const missing = needed.find((folder) => folder !== undefined && failed.includes(folder));
    if (!missing) return;
    const cause = /^mount: \S+ (.*?)\.?$/m.exec(this.conversation.remarks())?.[1] ?? 'mount failed';
    throw new StartError(`no overlay can be mounted on ${missing} (${cause})`);
  }

  private listen(stream: 'stdout' | 'stderr'): void {
    const fd = openSync(`${this.folder}/${stream}`, constants.O_RDWR | constants.O_NONBLOCK);
    const pipe = new Socket({ fd, readable: true, writable: false });
    pipe.on('data', (chunk: Buffer) => this.onOutput?.(chunk, stream));
    this.releases.push(() => pipe.destroy());
  }

  private async expect(line: string | undefined, word: string): Promise<string> {
    const answer = await this.conversation.ask(line, word);
    if (answer !== undefined) return answer;
    const lastLine = this.conversation.remarks().trim().split('\n').at(-1)?.replace(/\.$/, '');
    throw new StartError(lastLine || `bwrap exited with ${await this.conversation.ended}`);
  }
}
