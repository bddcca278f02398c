"""Clients run, stream, cancel and answer while servers and their database fail. Then every promise is checked.

cd tests && PYTHONPATH=../conformance python -m faults postgres --faults 1000
"""

import argparse
import sys

from faults.trial import trial

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("database", choices=["postgres", "sqlite"], help="three servers on PostgreSQL, or one on SQLite")
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--seed", type=int, default=1)
args = parser.parse_args()

counts, violations = trial(args.database, args.faults, args.seed)
print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
print(*violations[:50], f"{len(violations)} promises were broken", sep="\n")
sys.exit(bool(violations))
