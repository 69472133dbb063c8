#!/bin/sh
# Make .venv with $PYTHON, or else with the first Python on the PATH that is new enough.
set -eu

if [ -n "${PYTHON:-}" ]; then
    set -- "$PYTHON"
else
    set -- python3 python3.14 python3.13 python3.12 python3.11 python
fi
for python in "$@"; do
    if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
        "$python" -m venv .venv && exit 0
        echo "$python could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv" >&2
        exit 1
    fi
done
echo "The lab needs Python 3.11 or later, and found none (tried: $*)." >&2
echo "Install one, or name it: make demo PYTHON=/path/to/python3.12" >&2
exit 1
