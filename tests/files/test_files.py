"""Text in any encoding, and files that are written whole or not at all."""

import errno

import pytest

from mclib.files.text import decode, spreadsheet_text
from mclib.files.writing import replacing, write_whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_is_read_and_can_be_written_back_byte_for_byte(encoding):
    data = "id;name\r\n1;Zoë – “Müller”\r\n".encode(encoding)
    read = decode(data)
    assert read.text == "id;name\r\n1;Zoë – “Müller”\r\n"
    assert read.encode(read.text) == data


def test_a_failed_write_leaves_the_last_good_file_and_names_it(tmp_path):
    write_whole(path := tmp_path / "grades.csv", "good")
    with pytest.raises(OSError, match=r"grades\.csv"), replacing(path) as draft:
        draft.write_text("cu")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("grades.csv", "good")]


def test_no_text_is_a_formula():
    texts = ("=1+1", " @x", "-2", "\tx", "a=b", None)
    assert list(map(spreadsheet_text, texts)) == ["'=1+1", "' @x", "'-2", "'\tx", "a=b", ""]
