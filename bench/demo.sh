#!/usr/bin/env bash
# Records Debian's own python3, xz, sqlite3 and gcc, none built with frame pointers, and reports.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
trace=$checkout/build/demo.xlens
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH=$checkout/build:/usr/bin:/bin XLENS_RUNTIME_DIR=$scratch/sessions
export WORKLOADS=$checkout/bench/workloads

cat >work.sh <<'SCRIPT'
python3 "$WORKLOADS/mixed.py" 1
head -c 3000000 /usr/bin/python3 | xz >python3.xz
sqlite3 :memory: <"$WORKLOADS/queries.sql" >answers
sh "$WORKLOADS/compile.sh" 30
SCRIPT

show() {
	printf '\n$ xlens %s\n' "${*//$checkout\//}"
	xlens "$@"
}

show record -o "$trace" -- sh work.sh
show report "$trace" top-down --where process=sqlite3 --min-percent 20
show report "$trace"
