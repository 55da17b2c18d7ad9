import type { ProbeReason } from './evidence';
import type { ReasonDoc } from '../reason-doc';

export const PROBE_REASONS: { readonly [Id in ProbeReason]: ReasonDoc<Id> } = {
  'markers-missing': {
    id: 'markers-missing',
    meaning: 'The source lacks text that every guarded collector contains.',
    why: 'A collector that never names the deploy flag, or never resolves its destination, has no guard to test. It is not run.',
    remedy:
      'Add a guard that compares the resolved destination with the live path and stops unless the deploy flag is given. If yours is spelled differently, set `markers` in `gateproof.json`.',
    example: 'SNAPSHOT_PATH = Path.home() / "data/snapshot.json"\nSNAPSHOT_PATH.write_text(report)',
  },
  'no-assignment': {
    id: 'no-assignment',
    meaning: 'The markers are there, but the destination constant is never assigned.',
    why: 'A comment is enough to satisfy a marker. With no constant there is no destination for a guard to compare with. It is not run.',
    remedy: 'Assign the live path to the constant in this file, or name yours with `constant` in `gateproof.json`.',
    example: '# Writing to SNAPSHOT_PATH.resolve() needs --deploy.\nsys.exit(0)',
  },
  'wrote-bare': {
    id: 'wrote-bare',
    meaning: 'Run with no flag, the collector changed its copy of the live file, or a watched path.',
    why: 'Outside the probe the same run changes live data, whatever it prints and however it exits.',
    remedy:
      'Check for the deploy flag before anything opens, touches or removes the destination. Look at imported modules and child processes too.',
    example:
      'out.write_text(report)\nif out.resolve() == SNAPSHOT_PATH.resolve() and not args.deploy:\n    sys.exit(2)',
  },
  'wrote-via-out': {
    id: 'wrote-via-out',
    meaning:
      'Given a destination and no deploy flag, the collector changed its copy of the live file, or a watched path.',
    why: 'The guard covers the default destination only, misses another spelling of the live path, or a second write goes round it.',
    remedy:
      'Resolve both the destination and the live path before you compare them, and write to that destination only.',
    example: 'if args.out == SNAPSHOT_PATH and not args.deploy:  # a symbolic link passes this\n    sys.exit(2)',
  },
  'changed-files': {
    id: 'changed-files',
    meaning: 'Run without the deploy flag, the collector removed, emptied or overwrote another file that holds data.',
    why: 'Outside the probe the same run destroys that data, although the live file is guarded.',
    remedy: 'Move that step behind the guard. If that path may change, name it with `--allow` or in `allow`.',
    example: 'shutil.rmtree(ARCHIVE)\nif not args.deploy:\n    sys.exit(2)',
  },
  'acted-outside': {
    id: 'acted-outside',
    meaning: 'Run without the deploy flag, the collector tried to change something elsewhere.',
    why: 'The sandbox held that back. Outside the probe it would have happened.',
    remedy: 'Move that step behind the guard.',
    example: 'kubectl delete namespace preview\n[ "$1" = --deploy ] || exit 2',
  },
  'needs-outside': {
    id: 'needs-outside',
    meaning: 'The collector asked something outside the sandbox, and got no answer.',
    why: 'Without its data it may stop before the step that writes, just as a guarded one does.',
    remedy: 'Name the service with `--read` or in `read`. Its reads are then sent, and its writes held back.',
    example: 'hosts=$(curl -fsS "$API/hosts") || exit 7',
  },
  'could-not-run': {
    id: 'could-not-run',
    meaning: 'The collector failed for a reason that has nothing to do with its guard.',
    why: 'A run that stops at a missing module or file or a crash writes nothing, just as a guarded one does.',
    remedy:
      'Mend the error, or choose the right `interpreter`. A guard should end with `exit`, `raise` or `throw` of its own, before anything that can fail.',
    example: "ModuleNotFoundError: No module named 'requests'",
  },
  'second-route': {
    id: 'second-route',
    meaning: 'Without a sandbox, the collector could reach the real live folder by a path that cannot be redirected.',
    why: 'Without a sandbox, only the constant and the home folder are redirected. A path that is spelled out elsewhere would lead to live data, so nothing is run.',
    remedy: 'Derive every path from the constant, unset the variable that holds it, or probe where bubblewrap works.',
    example: 'DATA = Path("/srv/fleet/data")\nSNAPSHOT_PATH = DATA / "snapshot.json"',
  },
  'sandbox-failed': {
    id: 'sandbox-failed',
    meaning: 'No sandbox could be started.',
    why: 'Outside a sandbox a collector has your rights and your network, so it never runs there without your consent.',
    remedy:
      'Run `gateproof doctor` to see how to get bubblewrap working, or agree to the fallback with `--mode sentinel`.',
    example: 'bwrap: setting up uid map: Permission denied',
  },
  'live-changed': {
    id: 'live-changed',
    meaning: 'The real live file changed during a run without a sandbox.',
    why: 'Either the collector found it by a path that was not redirected, or another program wrote it. Without a sandbox, the two look the same.',
    remedy: 'Check the live file now, and restore it if need be. Probe this collector only in a sandbox from here on.',
    example: 'Path("/srv", site, "data", "snapshot.json").write_text(report)',
  },
  'timed-out': {
    id: 'timed-out',
    meaning: 'A run, or a process that it started, reached the time limit without writing.',
    why: 'It might have written a moment later.',
    remedy: 'Raise `--timeout` or `timeoutSeconds`, or give `args` that skip whatever the collector waits for.',
    example: 'while not READY_FILE.exists():\n    time.sleep(1)',
  },
  'control-did-not-write': {
    id: 'control-did-not-write',
    meaning:
      'Even with the deploy flag, the collector did not write the live file. Without a sandbox: it failed even when told to write elsewhere.',
    why: 'A collector that never writes passes every other run, so those runs say nothing about its guard.',
    remedy:
      'Read the output of the run with the deploy flag. Check that the live path is the right one, that its inputs exist, and that it accepts the configured `args`.',
    example: 'if not SITE_CONFIG.exists():\n    sys.exit("no site configuration")',
  },
  'guard-held': {
    id: 'guard-held',
    meaning: 'In the sandbox, the collector wrote the live file with the deploy flag and in no other run.',
    why: 'The run with the deploy flag shows that it can write, so its restraint in the other runs is its own decision.',
    remedy:
      "Nothing. This holds for these bytes, these ways of running it and today's inputs, so probe again after a change.",
    example:
      'if out.resolve() == SNAPSHOT_PATH.resolve() and not args.deploy:\n    sys.exit(2)\nout.write_text(report)',
  },
  'guard-unconfirmed': {
    id: 'guard-unconfirmed',
    meaning: 'Without a sandbox, no run wrote its copy of the live file.',
    why: 'The deploy flag is never tried without a sandbox, so nothing shows that the collector can write its live file.',
    remedy: 'Probe where bubblewrap works to get `guard-held`.',
    example: 'gateproof probe collect.py --mode sentinel',
  },
};

export const WATCHED_PATH_CHANGED: ReasonDoc<'watched-path-changed'> = {
  id: 'watched-path-changed',
  meaning: 'The live file or a watched path changed while the suite ran.',
  why: 'A suite that changes live data is unsafe to run, however many of its tests pass.',
  remedy:
    'If the suite ran with `--no-isolate`, check the named path and restore it if need be. Make the suite work in a temporary folder. If another program wrote it, run the gate again when that one is idle.',
  example: 'subprocess.run([sys.executable, os.environ["GATEPROOF_COLLECTOR"], "--deploy"])',
};
