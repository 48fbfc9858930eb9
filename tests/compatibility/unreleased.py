"""Stored JSON that uses the fields which no recorded release has yet."""

import json

_DICE_TERMS = [
    {"count": 3, "sides": 6, "negative": True, "keep": 2, "faces": [6, 1, 2, 3], "explode": 6},
    {"count": 2, "sides": 3, "faces": [-1, 1], "operator": "*", "drop": -1, "is_fudge": True},
    {
        "count": 2, "sides": 10, "faces": [1, 9], "minimum": 1, "maximum": 9,
        "success": {"operator": ">=", "threshold": 8},
        "failure": {"operator": "<=", "threshold": 1},
    },
    {"count": 1, "function": "max", "arguments": [[{"count": 1}], [{"count": 2}]]},
]  # fmt: skip
_EXPRESSION = {"terms": _DICE_TERMS, "comparison": {"operator": ">", "threshold": 7}}
_GT_CHECK = {
    "pool": 2, "called_difficulty": 5, "conditions": [["Wounded", 1]], "dice_modifier": -1,
    "overrides_training": True,
}  # fmt: skip
_GT_CONDITION = {"name": "Wounded", "stats": ["DEX"], "penalty": 1}

UNRELEASED_JSON_VALUES = [
    ("RESULT", json.dumps({"type": "sum", "terms": _DICE_TERMS})),
    ("RESULT", json.dumps({"type": "sum", "expressions": [_EXPRESSION]})),
    ("RESULT", json.dumps({"type": "gt", "check": _GT_CHECK, "dice": [4, 9]})),
    ("SHEET", json.dumps({"type": "gt", "conditions": [_GT_CONDITION]})),
]
