# shellcheck shell=bash
# Sourced by the scripts that need a desktop where there is none.

# Starts Xvfb of the given size, such as 1024x900, with a window manager, and exports DISPLAY.
# Both end with the script.
start_hidden_desktop() {
  local number
  unset XDG_SESSION_TYPE WAYLAND_DISPLAY
  # Job control gives each a process group of its own, so that Ctrl-C does not reach them.
  set -m
  coproc XVFB { exec Xvfb -displayfd 1 -noreset -screen 0 "$1x24" 2>/dev/null; }
  hidden_desktop=("$XVFB_PID")
  trap 'kill "${hidden_desktop[@]}" 2>/dev/null' EXIT
  read -r -t 30 number <&"${XVFB[0]}" || { echo "Xvfb did not start; run it by hand to see why." >&2; exit 1; }
  export DISPLAY=:$number
  openbox &>/dev/null </dev/null &
  hidden_desktop+=($!)
  set +m
  for _ in {1..100}; do
    [[ $(xprop -root _NET_SUPPORTING_WM_CHECK) == *"window id"* ]] && break
    sleep 0.1
  done
}
