import { assetPath } from '../files/assets';
import { resolveLinks } from '../files/paths';

const FOR_UBUNTU =
  "On Ubuntu 24.04 and later, and on GitHub's runners, run " +
  '`sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0`.';
// That profile holds whatever the setting above says, and no local addition can lift its `deny capability`.
const FOR_PROFILE =
  'From Ubuntu 25.04 on, an AppArmor profile also denies the right to mount to all that bubblewrap starts. ' +
  'Unload it with `sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict`.';
const FOR_DOCKER =
  'Start a Docker container with `--security-opt seccomp=unconfined --security-opt apparmor=unconfined ' +
  '--security-opt systempaths=unconfined`.';

export const INSTALL_BUBBLEWRAP = 'Install bubblewrap: `apt-get install bubblewrap` or `dnf install bubblewrap`.';

export const ALLOW_NAMESPACES = [
  'The sandbox needs Linux 5.11, and the right to mount in a user namespace.',
  FOR_UBUNTU,
  FOR_PROFILE,
  'Both last until a reboot, and lift that protection for every program.',
  FOR_DOCKER,
].join(' ');

/** For macOS and Windows. */
export function useDevContainer(): string {
  return (
    `To get Linux, copy ${resolveLinks(assetPath('../devcontainer'))} into your project as .devcontainer, and ` +
    "reopen the project in that dev container. It tests your scripts with Linux's tools, not with this machine's."
  );
}
