from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from lab.report.markdown import MAX_CHARACTERS, to_markdown
from lab.report.parts import Bullets, Document, Folded, Paragraph, Quote, Section, Table, name

MARKUP = ["<b>", "</details>", "*", "_", "`", "```", "|", "\\", "[a](b)", "![", "~~", "&amp;", "1.", "-", "+", "="]
texts = st.lists(st.sampled_from([*MARKUP, "> ", "# ", "a", " ", "\n", "---"]), max_size=6).map("".join)


def rendered(part):
    markdown = to_markdown(Document("t", "s", [Section("id", "title", [part])]))
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown).split("</h2>\n")[1]


def as_html(text):
    return escape(" ".join(text.split()), quote=False)


@given(texts.filter(str.strip))
def test_text_stays_text(text):
    assert rendered(Paragraph(text)).replace("\u2060", "") == f"<p>{as_html(text)}</p>\n"
    assert f"<li>{as_html(text)}</li>" in rendered(Bullets([text])).replace("\u2060", "")
    assert f"<td>{as_html(text)}</td>\n<td>next</td>" in rendered(Table(("a", "b"), [(text, "next")])).replace(
        "\u2060", ""
    )
    assert rendered(Quote(text)) == f'<pre><code class="language-text">{escape(text, quote=False)}\n</code></pre>\n'


@pytest.mark.parametrize("text", ["a|b", "`a`", "<b>", "a_b*"])
def test_names_stay_whole_in_a_table(text):
    assert f"<td><code>{as_html(text)}</code></td>" in rendered(Table(("a",), [(name(text),)]))


def test_a_long_report_still_fits_a_pull_request():
    assert "detail" in rendered(Folded("More", [Paragraph("detail")]))
    assert rendered(Folded("More", [Paragraph("x" * MAX_CHARACTERS)])) == "<p>More: see <code>report.html</code>.</p>\n"


def test_nobody_is_notified_and_no_issue_is_linked():
    page = rendered(Paragraph("ask @someone about #12"))
    assert "@someone" not in page and "#12" not in page
