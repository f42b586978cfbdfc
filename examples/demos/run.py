"""Run the demos, and save a picture of each."""

import importlib
from pathlib import Path

import common

names = sorted(path.stem for path in Path(__file__).parent.glob("demo*.py"))
parser = common.options(__doc__)
parser.add_argument("--demo", type=int, choices=range(1, len(names) + 1), help="run only this one")
given = parser.parse_args()
chosen = [names[given.demo - 1]] if given.demo else names
common.run(*(importlib.import_module(name).demo for name in chosen), given=given)
