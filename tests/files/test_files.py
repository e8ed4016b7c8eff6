"""Text in any encoding, and files that are written whole or not at all."""

import errno

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mclib.files.archives import file_name
from mclib.files.text import decode, spreadsheet_text
from mclib.files.writing import replacing, write_whole


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_text_is_read_and_can_be_written_back_byte_for_byte(encoding):
    data = "id;name\r\n1;Zoë – “Müller”\r\n".encode(encoding)
    read = decode(data)
    assert read.text == "id;name\r\n1;Zoë – “Müller”\r\n"
    assert read.encode(read.text) == data


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("Iñigo Pérez", "Anna Schäfer", "Inês Araújo", "Émile")),
        pytest.param("Niccolò Rossi", "cp1252", marks=pytest.mark.xfail(reason="a lone ò passes for ň")),
        *((name, "cp1250") for name in ("Tomáš Dvořák", "Petr Růžička", "Ivana Kovačić")),
        *((name, page) for name in ("Иван Петров", "Юлия") for page in ("cp1251", "koi8-r", "utf-16-le")),
    ],
)
def test_one_name_is_enough_to_read_a_roster(name, encoding):
    text = f"id,name\r\ns1,Tom Baker\r\ns2,{name}\r\n"
    read = decode(text.encode(encoding))
    assert (read.text, read.encode(text)) == (text, text.encode(encoding))


@pytest.mark.parametrize(("name", "encoding"), [("Jörg Weiß", "cp437"), ("Ольга Попова", "cp866")])
def test_a_name_in_a_zip_is_read_in_its_console_code_page(name, encoding):
    assert file_name(f"{name}/hw.ipynb".encode(encoding)) == f"{name}/hw.ipynb"


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from([b"", b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff", b"\xff\xfe\0\0"]), st.binary())
def test_any_bytes_come_back(mark, rest):
    read = decode(mark + rest)
    assert read.encode(read.text) == mark + rest


def test_a_failed_write_leaves_the_last_good_file_and_names_it(tmp_path):
    write_whole(path := tmp_path / "grades.csv", "good")
    with pytest.raises(OSError, match=r"grades\.csv"), replacing(path) as draft:
        draft.write_text("cu")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("grades.csv", "good")]


def test_no_text_is_a_formula():
    texts = ("=1+1", " @x", "-2", "\tx", "a=b", None)
    assert list(map(spreadsheet_text, texts)) == ["'=1+1", "' @x", "'-2", "'\tx", "a=b", ""]
