"""The tasks of sheet 6 that turn a raw table into numbers."""

from collections import Counter

import numpy as np

from mclib.tasks import Attempt, Case, CodeTask, Mistake

from ._common import LIBRARIES, TRANSPOSED, leak, not_finite

damage_labels = CodeTask(
    "damage_labels(words)",
    [
        Case(["None", "Substantial", "Minor", "None", "Medium"], expect=[0, 2, 1, 0, 1]),
        Case(["C", "Substantial", "", "None", "B", "Unknown"], expect=[-1, 2, -1, 0, -1, -1]),
    ],
    mistakes=[
        Mistake(
            "None taken for a gap",
            'The word `"None"` is a finding: the aircraft was not damaged. A gap is the empty text.',
            lambda a: (a.got[a.words == "None"] == -1).all(),
        ),
        Mistake(
            "alphabetical order",
            "You number the words that occur, in the order of the alphabet. The classes are fixed by what "
            "the words mean.",
            lambda a: a.gives(np.unique(a.words, return_inverse=True)[1]),
        ),
        Mistake(
            "unknown taken for a grade",
            "A word that is not on the scale gets a class. Not knowing the damage is not the same as knowing "
            "that there was none, or some.",
            lambda a: a.gives(np.where(a.expected < 0, a.got, a.expected)),
        ),
        Mistake(
            "rows dropped",
            "Return one label for **every** word, so that the labels still line up with the other columns.",
            lambda a: len(a.got) < len(a.words),
        ),
        Mistake(
            "unforeseen word",
            "Your function fails on a word that it has not been told about. Any other word gets -1.",
            lambda a: a.error.startswith("KeyError") or "is not in list" in a.error,
        ),
    ],
    forbidden=LIBRARIES,
)


def _has_columns_for(a: Attempt, words: np.ndarray, least: int) -> bool:
    """The result is as wide as these words would make it, and the right one is not."""
    width = sum(count >= least for count in Counter(words.tolist()).values()) + 1
    return a.got.shape == (len(a.new), width) != a.expected.shape


encode_category = CodeTask(
    "encode_category(known, new, least)",
    [
        Case(
            ["gull", "gull", "crow", "owl", "gull", "crow", "tern", "hawk", "dove"],
            ["owl", "gull", "deer", "crow", "deer", "gull", "swan", "swan"],
            2,
            expect=[[0, 0, 1], [0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 1], [0, 0, 1]],
        ),
        Case(["Day", "Night", "Dusk", "Day"], ["Night", "Day"], 1, expect=[[0, 0, 1, 0], [1, 0, 0, 0]]),
        Case(["Taxi", "Climb"], ["Climb", "Climb", "Climb"], 2, expect=[[1], [1], [1]]),
    ],
    mistakes=[
        TRANSPOSED,
        Mistake(
            "known rows encoded",
            "The result has one row for each word of `new`. `known` only decides what the columns are.",
            lambda a: len(a.got) == len(a.known),
        ),
        Mistake(
            "no column for the others",
            "A rare or unseen word gets a row of zeros. It should get a 1 in a last column, which is there "
            "even if no word needs it.",
            lambda a: a.gives(a.expected[:, :-1]) or a.gives(np.c_[a.expected[:, :-1], np.zeros(len(a.new))]),
        ),
        Mistake(
            "column order",
            "You have the right columns in another order. Sort the categories, and put the others last.",
            lambda a: sorted(a.got.T.tolist()) == sorted(a.expected.T.tolist()),
        ),
        leak(
            "The words of `new` have a say in which columns there are. A model is fitted before the new "
            "strikes happen, so only `known` may decide that.",
            lambda a: any(_has_columns_for(a, words, a.least) for words in (a.new, np.r_[a.known, a.new])),
        ),
        Mistake(
            "rare categories kept",
            "Every known word has a column. Only those that occur at least `least` times should.",
            lambda a: _has_columns_for(a, a.known, 1),
        ),
        Mistake(
            "more than for at least",
            "A word that occurs exactly `least` times has earned its column.",
            lambda a: _has_columns_for(a, a.known, a.least + 1),
        ),
        Mistake(
            "unforeseen word",
            "Your function fails on a word that has no column of its own. New data always bring some.",
            lambda a: a.error.startswith("KeyError") or "is not in list" in a.error,
        ),
    ],
    forbidden=LIBRARIES,
)

_SCALE_LEAKED = "The new values have a say in the mean or the spread. Both must come from `known`."
_GAP_AS_ZERO = "The gaps count as speeds of 0, which drags the mean down. Use the recorded values only."

encode_number = CodeTask(
    "encode_number(known, new)",
    [
        Case(
            ["140", "", "100", "0", "160"],
            ["", "250", "120", "0"],
            expect=[[0.0, 1.0], [2.4333213, 0.0], [0.3244428, 0.0], [-1.6222142, 0.0]],
            wrong={
                Mistake(
                    "zero taken for a gap",
                    'A parked aircraft has the speed `"0"`, which is a recorded value.',
                ): [[0.0, 1.0], [4.6770717, 0.0], [-0.5345225, 0.0], [0.0, 1.0]],
                Mistake(
                    "gaps counted in the spread",
                    "You fill the gaps first, which makes the standard deviation smaller. "
                    "Take it over the recorded values.",
                ): [[0.0, 1.0], [2.7205359, 0.0], [0.3627381, 0.0], [-1.8136906, 0.0]],
                Mistake(
                    "n - 1 for n",
                    "Here the standard deviation divides by the number of values, as `np.std` does.",
                ): [[0.0, 1.0], [2.1073181, 0.0], [0.2809757, 0.0], [-1.4048787, 0.0]],
            },
        ),
        Case(["1.5", "2.5"], ["3", "2", "0.5"], expect=[[2.0, 0], [0.0, 0], [-3.0, 0]]),
        Case(["10", "", "30"], [""], expect=[[0, 1]]),
    ],
    mistakes=[
        TRANSPOSED,
        Mistake(
            "gap read as a number",
            "The empty text is no number, and one NaN spoils a whole mean. Set the gaps aside first.",
            lambda a: "could not convert string" in a.error or "invalid literal" in a.error or not_finite(a),
        ),
        Mistake(
            "gaps not marked",
            "The second column should hold 1 for a gap, and 0 for a recorded value.",
            lambda a: (
                a.gives(a.expected[:, 0])
                or a.gives(a.expected[:, :1])
                or a.gives(np.c_[a.expected[:, 0], 1 - a.expected[:, 1]])
            ),
        ),
        leak(_SCALE_LEAKED, lambda a: _centre(a) in (_mean(a.new), _mean(np.r_[a.known, a.new]))),
        Mistake(
            "gap taken for zero",
            _GAP_AS_ZERO,
            lambda a: _centre(a) == _mean(np.where(a.known == "", "0", a.known)) != _mean(a.known),
        ),
    ],
    forbidden=LIBRARIES,
)


def _mean(words: np.ndarray) -> float:
    return round(float(words[words != ""].astype(float).mean()), 4)


def _centre(a: Attempt) -> float:
    """The value that the answer's scale maps to 0."""
    recorded = a.new != ""
    return round(float(np.polyfit(a.got[recorded, 0], a.new[recorded].astype(float), 1)[1]), 4)
