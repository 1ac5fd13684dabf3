"""python -m tests.fuzz [TARGET...] --seconds N, with atheris on the path.

A fault is an undeclared error or a slow reading. The first input of each kind is kept.
"""

import argparse
import multiprocessing
import random
import re
import signal
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

SLOW_SECONDS = 1  # of processor time
STRETCHED_BYTES = 60_000  # enough for quadratic time to show
VALUE = re.compile(rb'(?<==")[^"<>]*|(?<=: ")[^"]*|(?<=>)[^<>]+|\d+')
EXTREMES = [b"", b" ", b"0", b"-1", b"1e308", b"1e-320", b"nan", b"9" * 400, b"9" * 5000]
EXTREMES += [b"\\u0000", b"\\ud800", "²".encode(), "İ".encode(), "٣".encode(), b"//["]


class SlowRead(BaseException):
    """Not an Exception, which a reader might catch."""


def interrupt(*_):
    raise SlowRead


def mutate(data, max_bytes, seed):
    """Besides libFuzzer's changes, which mostly break XML and JSON, change one value alone."""
    choose = random.Random(seed).choice
    if seed % 3 or not (values := list(VALUE.finditer(data))):
        return atheris.Mutate(data, max_bytes)
    old = choose(values)
    new = choose([choose(EXTREMES), choose(values)[0], atheris.Mutate(old[0], len(old[0]) + 20)])
    return (data[: old.start()] + new + data[old.end() :])[:max_bytes]


def stretch_input(data):
    """Coverage does not see into a regular expression, so its cost is tried by repetition."""
    choose = random.Random(data).choice
    offset = choose(range(len(data) + 1))
    fragment = data[offset : offset + choose([1, 1, 2, 3, 5, 9, 30])] or b" "
    return (
        data[:offset]
        + fragment * (STRETCHED_BYTES // len(fragment))
        + choose([b"", b"x"])
        + data[offset:]
    )


def fuzz(name, target, options):
    directory = options.folder / name
    (corpus := directory / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds):
        target.read(seed)  # late imports are not to count as slowness
        (corpus / f"seed-{number}").write_bytes(seed)

    def run(data):
        data = stretch_input(data) if options.stretch else data
        try:
            signal.setitimer(signal.ITIMER_PROF, SLOW_SECONDS)
            target.read(data)
        except target.errors:
            pass
        except (Exception, SlowRead) as error:
            frames = traceback.extract_tb(error.__traceback__)
            project_frames = [
                frame for frame in frames if "/backnumber/" in frame.filename
            ] or frames
            frame = project_frames[-1]
            kind = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if not (fault_path := directory / f"fault-{kind}").exists():
                fault_path.write_bytes(data)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    signal.signal(signal.SIGPROF, interrupt)
    flags = [f"-max_total_time={options.seconds}", f"-artifact_prefix={directory}/fault-"]
    flags += ["-max_len=8192", "-timeout=20", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([name, str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="all, if none is named")
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--stretch", action="store_true", help="look for super-linear time")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "fuzz"))
    options = parser.parse_args()
    sys.path.insert(0, str(Path(__file__).parents[1]))
    # Counting branches would slow long inputs down.
    with atheris.instrument_imports(include=["fuzz" if options.stretch else "backnumber"]):
        from fuzz.targets import TARGETS
    if unknown := set(options.targets) - TARGETS.keys():
        parser.error(f"{min(unknown)} is none of {', '.join(TARGETS)}")
    faults = []
    for name in options.targets or TARGETS:
        print(name, flush=True)
        # libFuzzer ends the process that it runs in.
        child = multiprocessing.get_context("fork").Process(
            target=fuzz, args=(name, TARGETS[name], options)
        )
        child.start()
        child.join()
        faults += [f"{name} ended with status {child.exitcode}"] * bool(child.exitcode)
        faults += map(str, (options.folder / name).glob("fault-*"))
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
