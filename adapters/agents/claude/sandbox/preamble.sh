# Claude Code runs this inside the sandbox before each command. On Linux the sandbox mounts a
# device over each settings file that the project lacks, on which `git add -A` fails; and it has a
# network of its own, from which only its proxy leads to the ports of this machine.
# `prepare_sandbox` fills in the inner shell's arguments: the workspace, then the ports to open.
if [ -n "${SANDBOX_RUNTIME:-}" ]; then
  sh -c '
    cd "$1" || exit
    {
      theirs=$(git config --path core.excludesFile) || theirs=${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore
      [ -s "$theirs" ] && cat "$theirs"
      echo
      prefix=
      [ -f .git ] || [ -f .git/HEAD ] || prefix=$(git rev-parse --show-prefix)
      echo "/$prefix.automata"  # It is read-only here, which would stop `git stash -u` halfway.
      for name in .[!.]* .claude/*; do [ -c "$name" ] && echo "/$prefix$name"; done
    } > /dev/shm/automata-excludes
    shift
    proxy=${HTTP_PROXY#*//}
    for port; do
      socat "TCP4-LISTEN:$port,bind=127.0.0.1,fork,reuseaddr,backlog=128" \
        "PROXY:127.0.0.1:127.0.0.1:$port,proxyport=${proxy##*:},proxyauth=${proxy%@*}" &
    done
    for port; do
      for attempt in $(seq 200); do
        grep -q ":$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp && break
        sleep 0.005
      done
    done
  ' sh ARGUMENTS < /dev/null > /dev/null 2>&1
  export GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS:+$GIT_CONFIG_PARAMETERS }'core.excludesFile=/dev/shm/automata-excludes'"
fi
