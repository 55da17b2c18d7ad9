/** The body of a `bwrap` whose children get no capability, as under AppArmor's `bwrap-userns-restrict`. */
export function withoutCapabilities(bubblewrap: string) {
  return `for word do shift; [ "$word" = --cap-add ] && word=--cap-drop; set -- "$@" "$word"; done
exec '${bubblewrap}' --cap-drop ALL "$@"`;
}
