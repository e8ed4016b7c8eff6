import socket
import struct

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mclib.grading.sandbox.host.reports import read_report
from mclib.grading.sandbox.incidents import Incident
from mclib.grading.sandbox.wire import MAX_BYTES, Broken, Channel

ANY = st.recursive(st.none() | st.booleans() | st.integers() | st.text(max_size=5), st.lists, max_leaves=3)
OUTPUT = st.fixed_dictionaries(
    {
        "output_type": st.sampled_from(["stream", "error", "display_data", "execute_result", "other"]),
        "name": st.just("stdout") | ANY,
        "data": st.dictionaries(st.sampled_from(["text/plain", "image/png", "application/javascript"]), ANY),
        **dict.fromkeys(["text", "ename", "evalue", "traceback"], ANY),
    }
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(OUTPUT | ANY, max_size=4) | ANY, ANY)
def test_any_report_becomes_valid_outputs(outputs, junk):
    run = read_report({"outputs": outputs, "incidents": {"JUDGE": junk, "PATH": junk}, "findings": [junk]})
    nbformat.v4.new_code_cell(outputs=nbformat.from_dict(run.outputs))  # which validates
    assert (run.findings, list(run.incidents)) == ([], [Incident.PATH])


@pytest.mark.parametrize("data", [struct.pack("!I", MAX_BYTES), b"\0\0\0\1{", b"\0\0\0\2[]", b"\0\0\0\1\xff"])
def test_what_is_no_message_breaks_the_channel(data):
    near, far = socket.socketpair()
    with near, far, pytest.raises(Broken):
        far.sendall(data)
        Channel(near).receive(5)
