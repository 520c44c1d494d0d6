"""For whoever writes a contract: `python -m ecgen_verify.functions FOLDER NAME[:FIXED,...]...` proves only those."""

import argparse
import sys
import time
from pathlib import Path

from ecgen_verify.claims import Fault
from ecgen_verify.folder import read_folder
from ecgen_verify.functions.build import Build
from ecgen_verify.functions.executor.machine import Instance
from ecgen_verify.functions.prove import prove
from ecgen_verify.source.dialects import dialects
from ecgen_verify.source.library import Library


def _instance(text: str) -> Instance:
    name, _, fixed = text.partition(":")
    return name, tuple(int(each, 0) for each in fixed.split(",") if each)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="+", type=_instance)
    parser.add_argument("-v", "--verbose", action="store_true", help="show slow questions, and where a proof stops")
    parser.add_argument("-r", "--recursive", action="store_true", help="prove the contracts that these use, too")
    parser.add_argument("-d", "--dialect", type=int, default=0)
    arguments = parser.parse_args()
    library = Library(read_folder(arguments.folder))
    build, failed = Build(library, dialects(library.folder)[arguments.dialect]), False
    for instance in arguments.names:
        start, title = time.process_time(), f"{instance[0]}{list(instance[1]) or ''}"
        try:
            proof = prove(build, instance, arguments.verbose)
        except Fault as fault:
            if arguments.verbose:
                raise
            print(f"{title} FAILS at {fault.location}: {fault.detail} {getattr(fault, 'inputs', None) or ''}")
            failed = True
            continue
        cost = f"{proof.search.paths} paths, {proof.search.queries} queries, {time.process_time() - start:.2f} s"
        uses = sorted({name for name, _ in proof.contracts} | proof.foundations)
        print(f"{title} holds ({cost}); uses {' '.join(uses) or 'nothing'}", flush=True)
        if arguments.recursive:
            arguments.names += sorted(proof.contracts - set(arguments.names))
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
