"""Where the server is and the key to it, neither of which may reach a file or the terminal whole."""

import os
from dataclasses import dataclass, field

import httpx
import regex

from lab.errors import BadInput

KEY_VARIABLE = "LAB_API_KEY"
_SHOWN_CHARACTERS = 300
_ADDRESS = regex.compile(r"https?://[^\s\"']+|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?")


@dataclass(frozen=True)
class Address:
    root: str = field(repr=False)
    """Without `/v1`."""
    host: str
    """All of it that a message may show."""
    key: str = field(repr=False)

    def quotable(self, text: str) -> str:
        """A server's words as one short line, without the key or an address, which some repeat in their errors."""
        hidden = _ADDRESS.sub("[address]", text.replace(self.key, "[key]") if self.key else text)
        hidden = hidden.replace(self.host, "[address]")
        return "".join(filter(str.isprintable, " ".join(hidden.split())[:_SHOWN_CHARACTERS]))


def read_address(text: str) -> Address:
    text = text.strip()
    if any(mark in text for mark in "@?#"):
        raise BadInput(f"--endpoint: give the address alone, with no password or query. Put a key in {KEY_VARIABLE}.")
    try:
        url = httpx.URL(text if "://" in text else f"http://{text}")
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or "%" in url.host or not 0 <= (url.port or 0) < 2**16:
        raise BadInput("--endpoint: is not an http or https address. Write it like http://localhost:8080.")
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not all("!" <= character <= "~" and character not in '"\\' for character in key):
        raise BadInput(f"{KEY_VARIABLE}: holds a space, a quote or a character outside ASCII. Set it to the key alone.")
    root = str(url).rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
    return Address(root, url.netloc.decode(), key)
