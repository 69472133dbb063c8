import os
from pathlib import Path

import pytest

from lab.common.files import read_text
from lab.errors import BadInput


def test_a_device_that_never_ends_is_refused_at_the_limit():
    with pytest.raises(BadInput, match="larger than the limit of 1,000,000 bytes"):
        read_text(Path("/dev/zero"))


def test_a_pipe_is_read_as_a_file_is():
    out, into = os.pipe()
    os.write(into, b"\xef\xbb\xbfa\r\nb\rc\n")
    os.close(into)
    assert read_text(Path(f"/dev/fd/{out}"), limit=10) == "a\nb\nc\n"
    os.close(out)
