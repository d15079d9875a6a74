#!/usr/bin/env python3
"""Run benchmarks, and print their results as Markdown tables.

A topic is a module bench_TOPIC.py here, with a function run(options). Run make first.

Environment:
  COALPIPE_DATA         public maps and histories (default ../shared/data)
  COALPIPE_BENCH_CACHE  where simulations and peers' estimates are kept (default build/bench)
  GAMMA_SMC, RELATE...  the peers' programs; a peer that is not named is skipped
"""

import argparse
import importlib
import sys
import traceback
from pathlib import Path

import harness


def main() -> None:
    topics = sorted(path.stem[len("bench_") :] for path in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of: {', '.join(topics)}")
    parser.add_argument("--quick", action="store_true", help="small inputs, to check that it runs")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1], metavar="N")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="of each short timing")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(topics):
        parser.error(f"no topic is called {', '.join(sorted(unknown))}")

    print(harness.machine())
    failed = []
    for topic in options.topics or topics:
        print(f"\n## {topic}", flush=True)
        try:
            importlib.import_module(f"bench_{topic}").run(options)
        except harness.Skipped as reason:
            harness.note(f"Skipped: {reason}.")
        except Exception:
            traceback.print_exc()
            failed.append(topic)
    if failed:
        sys.exit(f"failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
