"""Microsoft's `.prompty`: front matter, then a template of messages under lines such as `system:`."""

import regex

from lab.errors import BadInput
from lab.tryout.prompt_files.formats.chat import system_text
from lab.tryout.prompt_files.sources import PromptSource
from lab.tryout.prompt_files.taken import Taken

SIGN = r"(?im)\A\s*+---(?>(?s:.*?)^---)\s*+#? ?system: *$"

_FRONT_MATTER = regex.compile(r"\s*+(---|\+\+\+) *\n(?<settings>(?s:.*?))(?<end>^\1 *$|\Z)", regex.MULTILINE)
_MODEL = regex.compile(r"^model:.*(?:\n(?: .*)?$)*+", regex.MULTILINE)


def read(text: str, source: PromptSource) -> Taken:
    """Only the library's parser is used: its loader reads the files and environment variables that a prompt names."""
    from prompty import Agent, PromptyChatParser

    settings = {}
    if front := _FRONT_MATTER.match(text):
        if not front["end"]:
            raise BadInput(f"{source.label}: its front matter never ends. Close it with a line of {front[1]}.")
        text = text[front.end() :]
        if model := _MODEL.search(front["settings"]):
            settings["model"] = model[0].split()
    messages = [(message.role, message.text) for message in PromptyChatParser().parse(Agent(), text)]
    return system_text(source, messages, settings, template=r"\{[{%#][^}\n]*\}*")
