"""Eight penguins of each species, by their standardised bills."""

from typing import Any

import mclib


def given() -> dict[str, Any]:
    penguins = mclib.load_penguins()
    bills = penguins.X[:, :2]
    standard = ((bills - bills.mean(axis=0)) / bills.std(axis=0)).round(1)
    return {"points": [[*bill, k] for k in range(3) for bill in standard[penguins.y == k][::8][:8].tolist()]}
