"""What the threshold figure is given: the model of the page on judging a classifier, on its test set."""

from typing import Any

import numpy as np

import mclib


def given() -> dict[str, Any]:
    """The confusion matrix at each of the thresholds 0, 0.005, ..., 1."""
    table = mclib.load_bird_strikes()
    kept = np.isin(table["damage"], ["None", "Minor", "Medium", "Substantial"]) & (table["speed"] != "")
    size, speed, phase, operator, damage = (
        table[name][kept] for name in ("size", "speed", "phase", "operator", "damage")
    )
    X = np.column_stack(
        [
            size == "Medium",
            size == "Large",
            speed.astype(float) / 100,
            phase == "Climb",
            operator == "BUSINESS",
            operator == "MILITARY",
        ]
    )
    strikes = mclib.Dataset(X, (damage != "None").astype(np.intp), (), ("unharmed", "damaged"), "")
    train, test = strikes.split(held_out=0.4)
    q = mclib.LogisticRegression(l2=0.001).fit(train.X, train.y).predict_proba(test.X)[:, 1]
    return {"counts": [mclib.confusion_matrix(test.y, q >= step / 200, g=2).tolist() for step in range(201)]}
