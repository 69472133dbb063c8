import pytest

from lab.report.privacy import without_homes


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ("see /home/a.user/m.gguf.", "see ~/m.gguf."),
        ("'/Users/someone'", "'~'"),
        (r"C:\Users\A User\m.gguf", r"~\m.gguf"),
        ("file:///root/m", "file://~/m"),
        ("/srv/people/me/m", "~/m"),
        ("/srv/people/men example.com/home/page /rooted", "/srv/people/men example.com/home/page /rooted"),
    ],
)
def test_home_folders(monkeypatch, text, public):
    monkeypatch.setenv("HOME", "/srv/people/me")
    assert without_homes(text) == public
