"""Check source code against a task, as a notebook would."""

import contextlib

import numpy as np

from mclib.tasks import check
from mclib.tasks.seam import judging, perform


def student(source):
    namespace = {"__name__": "__main__", "np": np}
    exec(source, namespace)
    return namespace


def finding(task, source, *hidden):
    namespace, found = student(source), []
    with judging(lambda call: perform(call, namespace), found.append), contextlib.suppress(AssertionError):
        check(task, *hidden)
    (only,) = found
    return only
