"""Figures for the chapter on losses."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mclib import brier_score, conditional_risk, log_loss, zero_one_loss
from mclib._inputs import Floats
from mclib.plots import _draw, _simplex
from mclib.plots.style import BLUE, INK, MUTED, panels, plot
from mclib.risk import Loss

_TRIANGLE = (4.8, 3.9)
_FIRST_IS_TRUE = ("class 1 (true)", "class 2", "class 3")


@plot()
def bayes_error(ax: Axes, lengths: Floats, joint: Floats, names: Sequence[str]) -> None:
    """Each class's share of the density of one feature, and the part that even the best rule gets wrong."""
    for k, name in enumerate(names):
        ax.plot(lengths, joint[:, k], label=name, **_draw.line(k))
    missed = joint.sum(axis=1) - joint.max(axis=1)
    ax.fill_between(lengths, missed, color=INK, alpha=0.3, linewidth=0, label="errors")
    for change in np.flatnonzero(np.diff(joint.argmax(axis=1))):
        ax.axvline(lengths[change : change + 2].mean(), color=MUTED, linestyle=":", linewidth=1.2)
    ax.set(xlabel="petal length (cm)", ylabel="prior × density", ylim=(0, None))


@plot(_TRIANGLE)
def zero_one_simplex(ax: Axes) -> None:
    """The 0-1 loss of the most probable class, when class 1 is true."""
    _simplex.frame(ax, _FIRST_IS_TRUE)
    for k in range(3):
        own, after, before = np.roll(np.eye(3), -k, axis=0)
        kite = np.array([own, (own + after) / 2, np.full(3, 1 / 3), (own + before) / 2])
        loss = zero_one_loss([0], [k])[0]
        outline = _simplex.to_plane(kite)
        ax.fill(*outline.T, facecolor=BLUE, alpha=0.02 + 0.4 * loss, linewidth=0)
        ax.plot(*outline[1:3].T, "-", color=MUTED, linewidth=1)
        across, up = outline.mean(axis=0)
        ax.text(across, up, f"$h = {k + 1}$\nloss {loss:.0f}", ha="center", va="center")


@plot(_TRIANGLE)
def loss_simplex(ax: Axes, loss: Loss, levels: Sequence[float]) -> None:
    """A loss on probabilities, when class 1 is true."""
    _simplex.frame(ax, _FIRST_IS_TRUE)
    _simplex.contours(ax, lambda predictions: loss(np.zeros(len(predictions), int), predictions), levels)


@plot(_TRIANGLE)
def risk_simplex(
    ax: Axes, loss: Loss, frequencies: Floats, names: Sequence[str], levels: Sequence[float]
) -> None:
    """The empirical risk of each constant prediction, with a star at the class frequencies."""
    _simplex.frame(ax, names)
    _simplex.contours(ax, lambda predictions: conditional_risk(loss, frequencies, predictions), levels)
    _draw.star(ax, *_simplex.to_plane(frequencies))


@plot()
def binary_losses(ax: Axes) -> None:
    """The three losses for two classes, against the probability given to the true one."""
    right = np.linspace(0.005, 1, 400)
    y, predictions = np.zeros(len(right), int), np.column_stack([right, 1 - right])
    ax.plot(right, log_loss(y, predictions), label="log-loss", **_draw.line(0))
    ax.plot(right, brier_score(y, predictions) / 2, label="binary Brier score", **_draw.line(1))
    ax.plot(right, zero_one_loss(y, predictions), label="0-1 loss", **_draw.line(2))
    ax.set(xlabel="probability given to the true class", ylabel="loss", xlim=(0, 1), ylim=(-0.05, 4))


@panels((6.6, 3.6))
def constraint(figure: Figure, frequencies: Floats) -> None:
    """Both risks of a constant for two classes, in the whole plane and not only on the simplex."""
    axes = figure.subplots(1, 2, sharey=True)
    # The library's losses refuse a vector that is no distribution, which is just what is drawn here.
    risks: dict[str, _draw.Scorer] = {
        "Brier score": lambda t: ((np.eye(2) - t[:, None]) ** 2).sum(axis=2) @ frequencies,
        "log-loss": lambda t: -np.log(t) @ frequencies,
    }
    all_shifts = ([0.15, 0.35, 0.55], [-0.18, 0, 0.25, 0.55])
    for ax, (name, risk), shifts in zip(axes, risks.items(), all_shifts, strict=True):
        ax.set(xlim=(0.01, 1.4), ylim=(0.01, 1.4), aspect="equal", title=name, xlabel=r"$\theta_1$")
        across, up, values = _draw.over_plane(ax, risk)
        # One level line through each of some points on a diagonal, where its label goes.
        places = frequencies + np.array(shifts)[:, None]
        levels = risk(places)
        ax.contour(across, up, values, np.sort(levels), colors=BLUE, linewidths=1.2, linestyles="-")
        for shift, place, level in zip(shifts, places, levels, strict=True):
            if not shift:  # the star is here, so go along the line that touches the simplex
                place = np.array([1.25, np.exp(-(level + frequencies[0] * np.log(1.25)) / frequencies[1])])
            _draw.level_label(ax, place, f"{level:.2f}".replace("-", "−"))
        ax.plot([0, 1], [1, 0], "--", color=INK, linewidth=1.5, label=r"$\theta_1 + \theta_2 = 1$")
        _draw.star(ax, frequencies[0], frequencies[1], "class frequencies")
    axes[0].set(ylabel=r"$\theta_2$")


@panels()
def logarithm_bounds(figure: Figure) -> None:
    """The logarithm lies under its tangent at 1, and over its chords."""
    tangent, chord = figure.subplots(1, 2, sharey=True)
    u = np.linspace(0.15, 4, 200)
    for ax in (tangent, chord):
        ax.plot(u, np.log(u), **_draw.line(0))
        ax.set(xlabel="$u$", xlim=(0, 4), ylim=(-1.7, 2))
    tangent.plot(u, u - 1, **_draw.line(1))
    tangent.plot(1, 0, "o", color=INK)
    tangent.text(1.5, 1.4, "$u - 1$")
    tangent.text(2.8, 0.65, r"$\log u$")
    tangent.set(title="under its tangent", ylabel="value")
    ends = np.array([0.4, 3.6])
    chord.plot(ends, np.log(ends), marker="s", **_draw.line(1))
    for height, text, offset in (
        (np.log(ends.mean()), "log of the mean", (-62, 11)),
        (np.log(ends).mean(), "mean of the logs", (0, -17)),
    ):
        chord.plot(ends.mean(), height, "o", color=INK)
        chord.annotate(text, (ends.mean(), height), offset, textcoords="offset points", fontsize=10)
    chord.set(title="over its chords")


@panels((6.6, 2.9))
def honesty(figure: Figure, chance: float) -> None:
    """The expected loss of each report, when class 1 of two has the probability `chance`."""
    axes = figure.subplots(1, 3)
    report = np.linspace(0.3, 0.98, 341)
    truth, predictions = [1 - chance, chance], np.column_stack([1 - report, report])
    risks = {
        "Brier score": conditional_risk(brier_score, truth, predictions),
        "log-loss": conditional_risk(log_loss, truth, predictions),
        "cubic loss": chance * (1 - report) ** 3 + (1 - chance) * report**3,
    }
    for ax, (name, risk) in zip(axes, risks.items(), strict=True):
        ax.plot(report, risk)
        ax.axvline(chance, color=MUTED, linestyle="--", linewidth=1.2, label="true probability")
        _draw.star(ax, report[risk.argmin()], risk.min(), "best report")
        ax.set(title=name, xlabel=r"report $\pi_1$", ylabel="conditional risk", xticks=[0.4, 0.6, 0.8, 1])


@plot(_TRIANGLE)
def entropy(ax: Axes) -> None:
    """The entropy of each distribution over three classes."""
    _simplex.frame(ax, ["(1, 0, 0)", "(0, 1, 0)", "(0, 0, 1)"])
    _simplex.contours(ax, lambda p: -(p * np.log(p)).sum(axis=1), [0.5, 0.8, 0.95, 1.05])
    _draw.star(ax, *_simplex.to_plane(np.full(3, 1 / 3)))
