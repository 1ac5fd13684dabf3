"""`backnumber overview score`."""

import json

from backnumber.engine.printing import print_line
from backnumber.evaluation import score_overviews


def run_command(store: str, references: str, model: str) -> int:
    print_line(json.dumps(score_overviews(store, references, model=model)))
    return 0
