import io
import zipfile

import pytest

from catalog.sources import archives
from catalog.sources.archives import open_archive
from catalog.sources.text import UnreadableFile
from catalog.sources.xml_files import parse_xml


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_only_the_members_that_are_read_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with open_archive(zipped({"Data\\extract": "0" * 5000, "book.xml": "<a/>"})) as archive:
        assert archive.names == ["Data/extract", "book.xml"]
        assert archive.read("book.xml") == b"<a/>"
        with pytest.raises(UnreadableFile, match="unpacks to more than"):
            archive.read("Data/extract")


def test_an_archive_that_is_cut_short_says_so():
    with pytest.raises(UnreadableFile, match="cut short"), open_archive(zipped({"a": "b"})[:-10]):
        pass


def test_an_archive_with_a_nameless_member_is_damaged():
    packed = zipped({"book.xml": "<a/>"}).replace(b"book.xml", b"\0ook.xml")
    with pytest.raises(UnreadableFile, match="has no name"), open_archive(packed):
        pass


def test_xml_is_read_whatever_encoding_it_declares():
    assert (
        parse_xml("\n<?xml version='1.0' encoding='utf-16'?><a name='Größe &lt;'/>").get("name") == "Größe <"
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        ("<a>" * 300, "nested deeper"),
        ("<a>\n<b></a>", "not valid XML: mismatched tag: line 2"),
    ],
)
def test_bad_xml_is_refused(text, reason):
    with pytest.raises(UnreadableFile, match=reason):
        parse_xml(text)
