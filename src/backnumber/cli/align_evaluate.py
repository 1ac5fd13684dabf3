"""`backnumber align-evaluate`."""

import json

from backnumber.engine.printing import print_line
from backnumber.evaluation import evaluate_links


def run_command(store: str, links: str, only_listed: bool) -> int:
    print_line(json.dumps(evaluate_links(store, links, only_listed=only_listed)))
    return 0
